"""`gclab check`: sound collectors pass, and faulty ones fail with a report."""

import os
import shlex
import signal
import subprocess

from support import GCLAB, IS_SAMPLED, CliTest, child_of, parse_json, plugin, sampled, stat_of

# The timeout allows for sanitizers on a busy machine.
QUICK = ("--scale", "0.02", "--timeout", "200")
ONE_CASE = ("check", "serial", "--case", "graph", "--scale", "0.05")
ENDLESS = ("check", "serial", "--scale", "1000", "--jobs", "1")


def figures_of(result):
    return [(case["objects"], case["collections"], case["comparisons"]) for case in result["cases"]]


class Collectors(CliTest):
    def test_every_built_in_one_passes_every_case(self):
        # Between them, these run every kernel.
        sample = ("parallel", "cms", "g1", "immix", "sticky-immix", "lxr", "shenandoah")
        for collector in sample if IS_SAMPLED else self.collectors():
            with self.subTest(collector):
                done = subprocess.run([GCLAB, "check", collector, *QUICK], capture_output=True, text=True,
                                      timeout=500, check=False)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertRegex(done.stdout, r"seed 1: \d+ passed, 0 failed, 0 skipped\n$")

    def test_it_says_when_a_concurrent_collector_ran_no_cycle(self):
        case = ("--case", "concurrent-moves", *QUICK, "-XX:CMSInitiatingOccupancyFraction=100")
        self.assertIn("no concurrent phase ran", self.succeed("check", "cms", *case).stderr)
        self.assertNotIn("no concurrent phase", self.succeed("check", "serial", *case).stderr)

    def test_an_immediate_may_be_swapped_for_another_that_is_the_same_word(self):
        result = self.json_of("check", "serial", "--case", "immediates", "--seed", "152")
        self.assertEqual(result["summary"]["passed"], 1)

    def test_a_pair_names_a_collector(self):
        result = self.json_of("check", "parnew+tenured", "--case", "graph", *QUICK)
        self.assertEqual(result["collector"], "parnew")

    def test_references_may_stay_when_a_flag_weakens_explicit_collections(self):
        for flag in ("-XX:+DisableExplicitGC", "-XX:+ExplicitGCInvokesConcurrent",
                     "-XX:-UseCMSCompactAtFullCollection"):
            with self.subTest(flag):
                self.succeed("check", "cms", "--case", "references", flag, *QUICK, "--scale", "0.2")


class PlugIns(CliTest):
    def test_the_examples_and_other_sound_ones_pass(self):
        examples = [(name, name) for name in ("semispace", "marksweep", "remset", "baker")]
        others = [("every_part", "Eager+Thorough"),
                  *(("planted_bugs", name) for name in ("copier", "lines", "drifter"))]
        for library, collector in examples + sampled(others):
            with self.subTest(collector):
                summary = self.json_of("check", collector, *plugin(library), *QUICK)["summary"]
                self.assertEqual((summary["failed"], summary["skipped"]), (0, 0))

    def test_one_that_never_reclaims_passes_what_is_not_skipped(self):
        cases = self.json_of("check", "nogc", *plugin("nogc"), *QUICK)["cases"]
        verdicts = {case["name"]: case["verdict"] for case in cases}
        self.assertEqual((verdicts["out-of-memory"], verdicts["graph"]), ("skipped", "passed"))
        self.assertRegex(self.succeed("check", "nogc", *plugin("nogc"), "--list").stdout,
                         "out-of-memory .*skipped")

    def test_each_planted_bug_is_shown_with_its_object_and_path_and_repeats(self):
        for collector, name in (("lost-root", "roots"), ("SkippedCard+Tenured", "old-to-young"),
                                ("double-copy", "graph"), ("uncleared-weak", "reference-lives")):
            with self.subTest(collector):
                [case] = self.json_of("check", collector, *plugin("planted_bugs"), "--case", name,
                                      "--timeout", "200", status=1)["cases"]
                self.assertEqual(case["verdict"], "failed")
                self.assertRegex(case["reason"], "(?s)object: .*path: ")
                self.succeed(*shlex.split(case["repeat"])[1:], status=1)

    def assert_fails(self, collector, name, pattern=".", verdicts=("failed",)):
        if "TSAN_OPTIONS" in os.environ:
            self.skipTest("a collector with a planted bug need not be free of races")
        with self.subTest(collector):
            [case] = self.json_of("check", collector, *plugin("planted_bugs"), "--case", name, *QUICK,
                                  "--scale", "0.2", status=1)["cases"]
            self.assertIn(case["verdict"], verdicts)
            self.assertRegex(case["reason"], pattern)

    def test_a_fault_in_a_load_barrier_is_named(self):
        self.assert_fails("short-load-filter", "graph", "filter does not pass its old address")
        # Here the stale address may be reused, or followed by the collector, before the kit meets it.
        self.assert_fails("short-load-filter", "mid-cycle-threads", verdicts=("failed", "crashed"))
        for name in ("mid-cycle-threads", "graph"):
            self.assert_fails("stale-load", name, "slow path gave its old address")
        for name in ("mid-cycle", "mid-cycle-threads"):
            self.assert_fails("plain-healing", name, "load barrier has undone a store")

    def test_a_lost_store_is_traced_to_the_filter_or_to_the_log(self):
        self.assert_fails("short-store-filter", "huge-arrays", "store: +the store filter did not pass it")
        self.assert_fails("unflushed-log", "old-to-young", r"store: +before_store\(\) heard of it.*flushed")

    def test_a_hole_that_is_not_free_is_named(self):
        self.assert_fails("shared-line", "graph", "gave memory that a live object occupies")

    def test_a_copy_that_drops_a_hash_is_named(self):
        self.assert_fails("dropped-hash", "graph", "(?s)identity hash has changed.*without a hash.*path: ")

    def test_a_false_description_is_named(self):
        self.assert_fails("says-fixed", "fixed-addresses", "(?s)description is false.*moves is kNever")
        self.assert_fails("says-in-pauses", "graph", "(?s)description is false.*moves is kInPauses")
        self.assert_fails("says-pins", "pins", "the address at which it was pinned|does not lead to its")
        self.assert_fails("says-conservative", "conservative", "path: +a word (on the stack|in a Cons)")
        self.assert_fails("says-walkable", "tiny-heap", "CollectorTraits::walkable")

    def test_the_description_picks_the_cases(self):
        names = {collector: {case["name"] for case in self.json_of(
            "check", collector, *plugin("planted_bugs"), "--list")["cases"]}
            for collector in ("copier", "lines", "drifter")}
        self.assertEqual(names["lines"] ^ names["copier"], {"fixed-addresses", "pins"})
        self.assertEqual(names["drifter"] ^ names["copier"], {"mid-cycle", "mid-cycle-threads"})
        self.assertNotIn("mid-cycle", names["copier"])

    def test_a_crash_or_a_hang_in_the_collector_fails_the_case(self):
        for collector, timeout, verdict in (("crash", "200", "crashed"), ("hang", "1", "hung")):
            [case] = self.json_of("check", collector, *plugin("planted_bugs"), "--case", "roots",
                                  "--timeout", timeout, status=1)["cases"]
            self.assertEqual(case["verdict"], verdict)


class Options(CliTest):
    def test_the_list_covers_both_widths_with_and_without_the_verifier(self):
        cases = self.json_of("check", "serial", "--list")["cases"]
        for width in "+-":
            for verifier in "+-":
                wanted = {f"-XX:{width}UseCompressedOops", f"-XX:{verifier}VerifyAfterGC"}
                self.assertTrue(any(wanted <= set(case["flags"]) for case in cases), wanted)
        lines = self.succeed("check", "serial", "--list").stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines], [case["name"] for case in cases])

    def test_the_result_has_the_figures_of_each_case(self):
        result = self.json_of(*ONE_CASE, "--seed", "-7")
        [case] = result.pop("cases")
        self.assertEqual(result, {"schema": 1, "outcome": "ok", "collector": "serial", "seed": -7,
                                  "scale": 0.05, "summary": {"passed": 1, "failed": 0, "skipped": 0}})
        self.assertEqual((case["name"], case["verdict"], case["reason"]), ("graph", "passed", None))
        self.assertGreater(min(case["objects"], case["collections"], case["comparisons"]), 0)

    def test_the_seed_and_the_scale_decide_the_work(self):
        usual = figures_of(self.json_of(*ONE_CASE))
        self.assertEqual(figures_of(self.json_of(*ONE_CASE, "--in-process")), usual)
        self.assertNotEqual(figures_of(self.json_of(*ONE_CASE, "--seed", "2")), usual)
        self.assertGreater(figures_of(self.json_of(*ONE_CASE, "--scale", "0.1")), usual)

    def test_the_repeat_command_does_the_same_again(self):
        result = self.json_of(*ONE_CASE, "--seed", "5", "--dialect", "jdk7", "-Xmx6m", "-Dnote=it's $HOME")
        [case] = result["cases"]
        words = shlex.split(case["repeat"])
        self.assertEqual(words[-2:], ["-Xmx6m", "-Dnote=it's $HOME"])
        again = self.json_of(*words[1:])
        self.assertEqual((figures_of(again), again["cases"][0]["flags"]), (figures_of(result), case["flags"]))

    def test_the_user_s_flags_override_the_case_s(self):
        log = self.succeed(*ONE_CASE, "--in-process", "-Xmn3m", "-XX:+PrintGCDetails")
        self.assertIn("def new generation   total 2816K", log.stdout)

    def test_the_log_of_a_case_that_passes_is_dropped(self):
        self.assertNotIn("[GC", self.succeed(*ONE_CASE, "-verbose:gc").stdout)

    def test_any_executor_can_be_delayed(self):
        self.succeed("check", "parallel", "--case", "delayed-workers", "-XX:GCExecutor=tbb", *QUICK)

    def test_bad_input_is_refused(self):
        for arguments, phrase in {
            (): "COLLECTOR",
            ("paralel",): 'no collector "paralel"',
            ("paralel", "--list"): 'no collector "paralel"',
            ("serial", "--case", "grapf"): 'did you mean "graph"',
            ("serial", "--collector", "cms"): "drop --collector",
            ("serial", "-XX:+UseParallelGC"): "contradicts",
            ("serial", "-XX:+NoSuchFlag"): "NoSuchFlag",
            ("serial", "-Xms1g"): "case roots",
            ("parallel", "-XX:GCStealPolicy=absent"): "absent",
            ("serial", "--seed", "x"): "--seed",
            ("serial", "--scale", "0"): "--scale",
            ("serial", "--timeout", "nan"): "--timeout",
            ("serial", "--jobs", "0"): "--jobs",
            ("serial", "--jobs", "2", "--in-process"): "--in-process",
        }.items():
            with self.subTest(arguments):
                self.assert_refused(("check", *arguments), phrase)


class Isolation(CliTest):
    def start(self, *arguments):
        process = self.enterContext(subprocess.Popen([GCLAB, *arguments], stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        return process

    def test_a_crash_fails_its_case(self):
        process = self.start(*ENDLESS, "--case", "graph", "--timeout", "200")
        os.kill(child_of(process), signal.SIGKILL)
        text = process.communicate(timeout=200)[0]
        self.assertEqual(process.returncode, 1)
        self.assertIn("graph crashed:\n  the process was killed by signal 9", text)
        self.assertIn("check serial --case graph --seed 1 --scale 1000", text)

    def test_a_hang_fails_its_case_and_the_child_is_ended(self):
        process = self.start(*ENDLESS, "--case", "graph", "--timeout", "1", "--json", "-")
        child = child_of(process)
        os.kill(child, signal.SIGSTOP)
        result = parse_json(process.communicate(timeout=200)[0])
        self.assertEqual((process.returncode, result["outcome"]), (1, "failed"))
        self.assertEqual(result["cases"][0]["verdict"], "hung")
        self.assertIsNone(stat_of(child))
