"""What `gclab run` measures of a workload: the warm-up, the window, and the latency of requests."""

import math

from support import SMALL, CliTest, checksum_of, plugin, sampled

TREES = ("run", "trees", *SMALL)
REQUESTS = ("run", "requests", *SMALL)
KINDS = ("simple", "metered_100ms", "metered_full")
FIGURES = ("p50", "p90", "p99", "p999", "max")


def causes(result):
    return [collection["cause"] for collection in result["collections"]]


class Window(CliTest):
    def test_by_default_it_holds_all_of_the_only_run(self):
        result = self.json_of(*TREES)
        self.assertEqual((result["warmup"], result["window"]), (0, "all"))
        self.assertIn("System.gc()", causes(result))

    def test_it_can_leave_out_the_final_collections_but_not_the_checksum(self):
        usual_causes = {"g1": "G1 Evacuation Pause", "shenandoah": "Concurrent GC"}
        for collector in self.collectors():
            result = self.json_of(*TREES, "--collector", collector, "--window", "run", "--warmup", "1")
            self.assertEqual((result["window"], result["checksum"]), ("run", checksum_of("trees", 0.02, 1)))
            self.assertIn(usual_causes.get(collector, "Allocation Failure"), causes(result))
            self.assertNotIn("System.gc()", causes(result))

    def test_a_warm_up_is_not_measured_and_leaves_nothing_behind(self):
        log = self.scratch() / "gc.log"
        cold = self.json_of(*REQUESTS, "-XX:+UseSerialGC")
        warm = self.json_of(*REQUESTS, "-XX:+UseSerialGC", "--warmup", "2", f"-Xloggc:{log}")
        self.assertEqual((warm["warmup"], warm["checksum"]), (2, cold["checksum"]))
        self.assertEqual(log.read_text().count("System.gc()"), 2 * (3 + 1) + 3)
        self.assertEqual(causes(warm).count("System.gc()"), 3)
        self.assertEqual(warm["collections"][0]["old_before"], 0)
        self.assertEqual(warm["latency"]["count"], cold["latency"]["count"])

    def test_collections_just_before_an_empty_window_leave_zeros_and_nulls(self):
        log = self.scratch() / "gc.log"
        for collector in sampled(self.collectors()):
            result = self.json_of("run", "lru", "--scale", "0.001", "-Xms96m", "-Xmx96m", "-Xmn64m",
                                  "--collector", collector, "--warmup", "1", "--window", "run",
                                  "-XX:ParallelGCThreads=8", f"-Xloggc:{log}")
            self.assertIn("System.gc()", log.read_text())
            self.assertEqual(result["collections"], [])
            summary = result["summary"]
            self.assertEqual([key for key, value in summary.items() if value], ["allocated_bytes"], collector)
            self.assertEqual([summary[f"{key}_pause_seconds"] for key in ("min", "mean", "max")],
                             [None, None, 0])

    def test_a_warm_up_that_runs_out_of_memory_measures_nothing(self):
        result = self.json_of("run", "arrays", "-Xmx8m", "--warmup", "1", status=3)
        self.assertEqual((result["outcome"], result["collections"]), ("out_of_memory", []))

    def test_bad_values_and_dumps_are_refused(self):
        for option, value in (("--warmup", "-1"), ("--warmup", "101"), ("--window", "some")):
            self.assert_refused((*TREES, option, value), option, value)
        for option, value in (("--warmup", "0"), ("--window", "all")):
            self.assert_refused(("run", "absent.hprof", option, value), option, "heap dump")


class Latency(CliTest):
    def test_every_request_of_every_mutator_is_in_each_distribution(self):
        latency = self.json_of(*REQUESTS, "--mutators", "3")["latency"]
        self.assertEqual(latency["count"], 60_000)
        for kind in KINDS:
            figures = [latency[kind][figure] for figure in FIGURES]
            self.assertEqual(figures, sorted(figures))
            for figure in FIGURES:
                self.assertGreaterEqual(latency[kind][figure], latency["simple"][figure])
            bounds, counts = zip(*latency[kind]["histogram"])
            self.assertEqual((sum(counts), list(bounds)), (60_000, sorted(set(bounds))))
            self.assertNotIn(0, counts)
            self.assertTrue(bounds[-2] < latency[kind]["max"] <= bounds[-1])
            for bound in bounds:
                self.assertAlmostEqual(math.remainder(32 * math.log2(bound * 1e9), 1), 0)

    def test_recording_changes_neither_the_checksum_nor_what_is_allocated(self):
        on, off = (self.json_of(*REQUESTS, "-XX:+UseSerialGC", *option) for option in ((), ("--no-latency",)))
        self.assertIsNone(off["latency"])
        self.assertEqual({on["checksum"], off["checksum"]}, {checksum_of("requests", 0.02, 1)})
        self.assertEqual(*([one["young_before"] for one in result["collections"]] for result in (on, off)))

    def test_a_request_is_one_operation_on_the_splay_tree_or_up_to_eight_lookups_in_the_cache(self):
        for name, work, count in (("splay", 1, 4_000), ("splay", 2.5, 10_000), ("lru", 1, 5_000),
                                  ("lru", 0.001, 6), ("requests", 0.5, 30_000)):
            result = self.json_of("run", name, *SMALL, "--mutators=2", f"--work={work}")
            self.assertEqual(result["latency"]["count"], count, name)

    def test_more_requests_than_memory_can_time_are_refused(self):
        self.assert_refused(("run", "requests", "--scale=100", "--work=1000", "--mutators=1000", "-Xmx16m"),
                            "timing 300000000000 requests", "--no-latency")

    def test_the_table_has_a_line_for_it(self):
        self.assertRegex(self.succeed(*REQUESTS).stdout, r"\nlatency +60000 requests")

    def test_other_jobs_and_failed_ones_have_none(self):
        self.assertIsNone(self.json_of(*TREES)["latency"])
        self.assertIsNone(self.json_of("run", "requests", "--scale", "0.2", "-Xmx8m", status=3)["latency"])

    def test_a_plug_in_records_its_own(self):
        latency = self.json_of("run", "serving", *plugin("every_part"), "-Xmx16m")["latency"]
        self.assertEqual(latency["count"], 50)
        self.assertEqual((latency["simple"]["p99"], latency["simple"]["p999"]), (None, None))
