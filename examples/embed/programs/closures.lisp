; Closures keep their variables while collections move them, and a tail call takes no stack.

(define (make-counter)
  (define count 0)
  (lambda () (set! count (+ count 1)) count))

(define (repeat times action)
  (if (> times 0)
      (begin (action) (repeat (- times 1) action))))

(define fast (make-counter))
(define slow (make-counter))
(repeat 100 (lambda () (slow) (repeat 200 fast)))
(display 'counters (fast) (slow))

; A chain of 5,000 closures, each of which adds its number and calls the next.
(define (chain n next)
  (if (= n 0)
      next
      (chain (- n 1) (lambda (total) (next (+ total n))))))

(define add-all (chain 5000 (lambda (total) total)))
(repeat 10 (lambda () (add-all 0)))
(display 'chain (add-all 0))

; After the collection the ring is old, so only the write barrier tells of the young pairs put into it.
(define ring (cons () (cons () (cons () ()))))
(set-cdr! (cdr (cdr ring)) ring)
(gc)

(define (fill cell n)
  (if (< n 20000)
      (let ((square (* n n)))
        (set-car! cell (cons n square))
        (fill (cdr cell) (+ n 1)))))

(fill ring 0)
(display 'ring (car ring) (car (cdr ring)) (car (cdr (cdr ring))))
