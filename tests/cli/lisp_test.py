"""Runs examples/embed's interpreter."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import GCLAB, ROOT, WIDTHS, plugin, sampled

LISP = Path(GCLAB).with_name("lisp")
PROGRAMS = ROOT / "examples" / "embed" / "programs"
# Each collector's flags, and what a log shows only if that collector ran.
COLLECTORS = {
    ("-XX:+UseSerialGC",): ("[DefNew", "[Tenured"),
    ("-XX:+UseParNewGC",): ("[ParNew", "[Tenured"),
    ("-XX:+UseParallelGC",): ("[PSYoungGen", "[ParOldGen"),
    ("-XX:+UseParallelGC", "-XX:-UseParallelOldGC"): ("[PSYoungGen", "[PSOldGen"),
    ("-XX:+UseConcMarkSweepGC",): ("[ParNew", "[CMS"),
    ("-XX:+UseConcMarkSweepGC", "-XX:-UseParNewGC"): ("[DefNew", "[CMS"),
}
SMALL = ("-Xms6m", "-Xmx6m", "-Xmn1536k", "-XX:ParallelGCThreads=2")
OUTPUTS = {
    "closures": "counters 20001 101\nchain 12502500\n"
                "ring (19998 . 399920004) (19999 . 399960001) (19997 . 399880009)\n",
    "symbols": "(name10000 name20000 name30000 name40000)\n"
               "kept 4\nsame t\nafter-cutting 1\nafter-dropping 0\n",
    "threads": "leaves (6400 12800 19200 25600)\nsame (t t t)\n",
}
SPIN = "(define (spin) (spin))"
HOARD = "(define (hoard list) (hoard (cons list list)))"
MIN = -2**63


class LispTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def lisp(self, *arguments, status=0, stdout=subprocess.PIPE):
        """The finished process, which must have exited with `status`."""
        done = subprocess.run([LISP, *arguments], cwd=self.folder, stdout=stdout, stderr=subprocess.PIPE,
                              text=True, errors="replace", timeout=300, check=False)
        self.assertEqual(done.returncode, status, f"{arguments}\n{done.stderr}")
        return done

    def run_source(self, source, *flags, encoding="utf-8", **options):
        (self.folder / "a.lisp").write_bytes(source.encode(encoding))
        return self.lisp(*SMALL, *flags, "a.lisp", **options)

    def assert_outputs(self, outputs):
        for source, output in outputs.items():
            with self.subTest(source=source[:80]):
                self.assertEqual(self.run_source(source).stdout, output)

    def assert_errors(self, messages):
        """Exit 2, and standard error starts with the file's name and the message."""
        for source, message in messages.items():
            with self.subTest(source=source[:80]):
                start = f"a.lisp:{message}"
                self.assertEqual(self.run_source(source, status=2).stderr[:len(start)], start)


class Programs(LispTest):
    def test_each_has_an_expected_output(self):
        self.assertEqual({path.stem for path in PROGRAMS.glob("*.lisp")}, set(OUTPUTS))

    def test_each_gives_it_on_every_collector_at_both_widths(self):
        for name, collector, width in sampled(itertools.product(OUTPUTS, COLLECTORS, WIDTHS)):
            with self.subTest(name=name, collector=collector, width=width):
                done = self.lisp(*collector, width, *SMALL, "-XX:+VerifyAfterGC", "-XX:+PrintGCDetails",
                                 "-Xloggc:gc.log", PROGRAMS / f"{name}.lisp")
                self.assertEqual(done.stdout, OUTPUTS[name])
                log = (self.folder / "gc.log").read_text()
                for phrase in ("(Allocation Failure)", "(System.gc())", *COLLECTORS[collector]):
                    self.assertIn(phrase, log)

    def test_each_gives_it_on_the_example_collectors(self):
        for name, collector in sampled(itertools.product(OUTPUTS, ("semispace", "marksweep"))):
            with self.subTest(name=name, collector=collector):
                done = self.lisp(*plugin(collector), f"-XX:GCCollector={collector}",
                                 *SMALL, "-XX:+VerifyAfterGC", PROGRAMS / f"{name}.lisp")
                self.assertEqual(done.stdout, OUTPUTS[name])

    def test_one_that_needs_no_collection_runs_without_any(self):
        done = self.lisp(*plugin("nogc"), "-XX:GCCollector=nogc", "-Xmx256m",
                         PROGRAMS / "closures.lisp")
        self.assertEqual(done.stdout, OUTPUTS["closures"])

    def test_each_gives_it_beside_concurrent_cycles(self):
        for name, output in OUTPUTS.items():
            with self.subTest(name=name):
                done = self.lisp("-XX:+UseConcMarkSweepGC", *SMALL, "-XX:CMSInitiatingOccupancyFraction=0",
                                 "-XX:MaxTenuringThreshold=0", "-XX:+VerifyDuringGC", "-XX:+VerifyAfterGC",
                                 PROGRAMS / f"{name}.lisp")
                self.assertEqual(done.stdout, output)


class Language(LispTest):
    def test_forms_and_built_ins(self):
        self.assert_outputs({
            "": "",
            "(display '(a (b 'c) ()) (cons 1 2) car (lambda () 1))":
                "(a (b (quote c)) ()) (1 . 2) <a built-in> <a closure>\n",
            f"(display (/ -7 2) (remainder -7 2) (remainder {MIN} -1) {MIN})": f"-3 -1 0 {MIN}\n",
            "(display (eq? 5 5) (eq? '(1) '(1)) (null? ()) (if () 1) (if 0 1 2))": "t () t () 1\n",
            "(define x ()) (display x (let ((x 1) (y x)) (set! x 2) (cons x y)) x)": "() (2) ()\n",
            "(define (f x) (define x 2) (define (a) (b)) (define (b) x) (a)) (display (f 1))": "2\n",
            "(define x 1) (let () (define x 2)) (gc) (display x)": "1\n",
        })

    def test_a_tail_call_takes_no_stack(self):
        self.assert_outputs({
            "(define (f n) (let ((m (- n 1))) (begin (if (= m 0) 'done (f m))))) (display (f 100000))":
                "done\n"})

    def test_line_ends_a_byte_order_mark_and_blank_lines_change_nothing(self):
        for start, end in itertools.product(("", "\ufeff"), ("\n", "\r\n", "\r")):
            source = start + end.join(["(display 'é) ; one", "", " \t", "(display", "  x) ; five"])
            with self.subTest(source=source):
                done = self.run_source(source, status=2)
                self.assertEqual((done.stdout, done.stderr), ("é\n", "a.lisp:5: unbound symbol x\n"))


class Threads(LispTest):
    def test_a_thread_that_nobody_joins_runs_to_its_end(self):
        self.assert_outputs({"(spawn (lambda () (gc) (spawn (lambda () (gc) (display 1)))))": "1\n"})

    def test_a_pause_gets_past_a_loop_that_does_not_allocate(self):
        self.assert_outputs({
            "(define done ()) (define (wait) (if done 1 (wait))) (define waiter (spawn wait))"
            "(gc) (gc) (gc) (set! done t) (display (join waiter))": "1\n"})

    def test_an_error_in_any_thread_stops_them_all(self):
        self.assert_errors({
            "(join (spawn (lambda ()\n(car 1))))": "2: car: expected a pair, got an integer",
            "(spawn (lambda ()\nx))": "2: unbound symbol x",
            f"{SPIN} (spawn (lambda ()\nx)) (spin)": "2: unbound symbol x",
            f"{SPIN} (spawn spin)\nx": "2: unbound symbol x",
            "\n(spawn (lambda (x) x))": "2: the operator takes 1 argument, not 0",
        })

    def test_only_the_parent_joins_and_only_once(self):
        start, message = "(define a (spawn (lambda () 1)))", "1: join: a thread is joined once"
        self.assert_errors({f"{start} (join a) (join a)": message,
                            f"{start} (join (spawn (lambda () (join a))))": message})


class Errors(LispTest):
    def test_the_command_line(self):
        program = PROGRAMS / "closures.lisp"
        for arguments, phrase in {
            (): "usage: lisp",
            (program, program): "usage: lisp",
            ("none.lisp",): "none.lisp: No such file",
            (".",): ".: Is a directory",
            ("-XX:+UseNoGC", program): "UseNoGC",
            ("-Xmxlots", program): "-Xmxlots",
        }.items():
            with self.subTest(arguments=arguments):
                self.assertIn(phrase, self.lisp(*arguments, status=2).stderr)

    def test_text_that_cannot_be_read(self):
        self.assert_errors({
            "\n(car\n(f)": "2: this ( is never closed",
            "(f)\n)": "2: this ) closes nothing",
            "(f ')": "1: nothing follows this '",
            "'(1 . 2)": "1: there are no dotted lists",
            '(display "a")': "1: there are no dotted lists and no strings",
            f"{-MIN}": f"1: {-MIN} does not fit",
        })
        self.assertIn("must be UTF-8", self.run_source("(gc)", encoding="utf-16", status=2).stderr)

    def test_bad_syntax(self):
        sources = ["(quote)", "(if 1)", "(if 1 2 3 4)", "(begin)", "(set! 1 2)",
                   "(define x)", "(define x 1 2)", "(define () 1)", "(define (f 1) 1)", "(define ((f)) 1)",
                   "(lambda x 1)", "(lambda (x))", "(lambda ((x)) 1)",
                   "(let x 1)", "(let (x) 1)", "(let (()) 1)", "(let ((1 2)) 1)"]
        self.assert_errors({source: "1: bad syntax; write " + source[:3] for source in sources})
        self.assert_errors({"(define if 1)": "1: if is a keyword"})

    def test_wrong_names_types_and_counts(self):
        self.assert_errors({
            "(set! x\n1)": "1: unbound symbol x",
            "(+ 1\n'a)": "1: +: expected an integer, got a symbol",
            "(set-cdr! () 1)": "1: set-cdr!: expected a pair, got the empty list",
            "(join 1)": "1: join: expected a thread",
            "(spawn 1)": "1: spawn: expected a closure",
            "(1 2)": "1: the operator is an integer, not a procedure",
            "(cons 1)": "1: cons takes 2 arguments, not 1",
            "(define (f x) x)\n(f 1 2)": "2: f takes 1 argument, not 2",
        })

    def test_arithmetic_without_a_result(self):
        self.assert_errors({f"({name} {MIN} -1)": f"1: {name}: the result does not fit" for name in "+*/"})
        self.assert_errors({f"(- {MIN} 1)": "1: -: the result does not fit",
                            "(/ 1 0)": "1: /: division by zero",
                            "(remainder 1 0)": "1: remainder: division by zero"})

    def test_depth_and_cycles_end_in_a_message(self):
        self.assert_errors({
            "(" * 100000: "1: lists nest too deep",
            "'" * 100000: "1: lists nest too deep",
            "(define (f) (+ 1 (f))) (f)": "1: recursion is too deep",
            "(define (f) (define x (f)) x) (join (spawn f))": "1: recursion is too deep",
            "(define a (cons 1 2)) (set-car! a a) (display a)": "1: display: the list is circular",
            f"(define a (cons {MIN} 2)) (set-cdr! a a) (display a)": "1: display: the list is circular",
        })

    def test_output_that_cannot_be_written(self):
        with open("/dev/full", "wb") as full:
            self.assertIn("cannot write", self.run_source("(display 1)", status=2, stdout=full).stderr)

    def test_a_full_heap_exits_3_from_any_thread(self):
        calls = ("(hoard ())", "(spawn (lambda () (hoard ())))")
        for collector, call in zip(COLLECTORS, itertools.cycle(calls)):
            with self.subTest(collector=collector, call=call):
                self.assertIn("out of memory", self.run_source(HOARD + call, *collector, status=3).stderr)


if __name__ == "__main__":
    unittest.main()
