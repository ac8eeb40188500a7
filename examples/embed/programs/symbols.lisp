; The symbol table is weak: a symbol stays in it only while something else refers to it.

(define at-start (symbol-count))
(define (report label)
  (gc)
  (display label (- (symbol-count) at-start)))

; Interns name1 to name40000, and keeps one in 10,000.
(define (sample n kept)
  (if (= n 0)
      kept
      (let ((symbol (intern 'name n)))
        (sample (- n 1) (if (= (remainder n 10000) 0) (cons symbol kept) kept)))))

(define kept (sample 40000 ()))
(display kept)
(report 'kept)
(display 'same (eq? (car kept) (intern 'name 10000)))

(set-cdr! kept ())
(report 'after-cutting)
(set! kept ())
(report 'after-dropping)
