; Threads share the heap and the symbol table. Any of them may start a collection, which stops them all.

(define (tree depth)
  (if (= depth 0) 1 (cons (tree (- depth 1)) (tree (- depth 1)))))

(define (leaves node)
  (if (pair? node) (+ (leaves (car node)) (leaves (cdr node))) node))

(define (map f list)
  (if list (cons (f (car list)) (map f (cdr list)))))

; Calls f on each element, each in a thread of its own.
(define (parallel-map f list)
  (map join (map (lambda (x) (spawn (lambda () (f x)))) list)))

; Every thread reads this tree, while it makes and drops trees of its own.
(define shared (tree 10))

(define (work rounds total)
  (if (= rounds 0)
      total
      (work (- rounds 1) (+ total (+ (leaves shared) (leaves (tree 8)))))))

(display 'leaves (parallel-map (lambda (rounds) (work rounds 0)) '(5 10 15 20)))

; Threads that race to intern the same names get the same symbols.
(define (names n list)
  (if (= n 0) list (names (- n 1) (cons (intern 'name n) list))))

(define (same? a b)
  (if a (if (eq? (car a) (car b)) (same? (cdr a) (cdr b))) t))

(define lists (parallel-map (lambda (n) (names n ())) '(3000 3000 3000)))
(gc)
(display 'same (map (lambda (list) (same? list (car lists))) lists))
