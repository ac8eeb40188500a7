"""`gclab minheap`. tests/bench has the search's arithmetic."""

from study_support import StudyTest
from support import plugin

TREES = ("trees", "--scale", "0.02")
MIB = 1 << 20


class MinimumHeap(StudyTest):
    def test_the_answer_is_enough_and_a_grain_less_is_not(self):
        found = self.json_of("minheap", *TREES)
        self.assertEqual((found["collector"], found["probes"][0]["bytes"]), ("serial", 8 * MIB))
        for size, status in ((found["bytes"], 0), (found["bytes"] - 2 * MIB, 3)):
            self.succeed("run", *TREES, "-XX:+UseSerialGC", f"-Xms{size}", f"-Xmx{size}", status=status)

    def test_it_is_cached_by_all_that_it_depends_on(self):
        def is_cached(*more):
            return self.json_of("minheap", "trees", "--scale", "0.002", *more)["cached"]
        self.assertEqual([is_cached(), is_cached(), is_cached("--no-cache")], [False, True, False])
        for change in (("--seed", "2"), ("--mutators", "2"), ("-XX:-UseCompressedOops",),
                       ("--collector", "cms")):
            self.assertFalse(is_cached(*change), change)

    def test_a_collector_that_needs_more_gets_more(self):
        semispace = self.json_of("minheap", *TREES, *plugin("semispace"), "--collector", "semispace")
        self.assertGreater(semispace["bytes"], self.json_of("minheap", *TREES, "-XX:+UseSerialGC")["bytes"])

    def test_a_crash_stops_the_search(self):
        done = self.succeed("minheap", *TREES, *plugin("planted_bugs"), "--collector", "crash", status=1)
        self.assertIn("trees in a heap of 8 MiB: ", done.stderr)

    def test_bad_input_is_refused(self):
        self.assert_refused(("minheap", "tres"), 'did you mean "trees"')
        self.assert_refused(("minheap", "absent.hprof"), "cannot read the heap dump")
        self.assert_refused(("minheap", *TREES, "-Xmx1g"), "sets -Xms and -Xmx itself")
