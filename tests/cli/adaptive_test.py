"""The size policy, the boundary, the overhead limit and histograms, as results and logs show them."""

import itertools
import re

from support import SMALL, VERIFY, WORKLOADS, CliTest, checksum_of, parse_json, sampled


class AdaptiveTest(CliTest):
    def replay(self, text, *arguments, status=0):
        """The result and the log."""
        path = self.saved("s.gcs", text)
        done = self.succeed("replay", path, "-XX:+UseParallelGC", *arguments, "--json", "-", status=status)
        return parse_json(done.stdout), done.stderr

    def test_the_log_and_the_result_give_each_decision_and_its_reason(self):
        # No run meets this throughput goal.
        result, log = self.replay("garbage 100m 1k", "-XX:InitialHeapSize=24m", "-Xmx192m",
                                  "-XX:GCTimeRatio=1000000000", "-XX:+PrintAdaptiveSizePolicy",
                                  "-XX:+PrintTenuringDistribution")
        collections = result["collections"]
        decisions = [decision for one in collections for decision in one["sizing"]["decisions"]]
        self.assertEqual(decisions[0],
                         {"subject": "eden", "from": 6 << 20, "to": 12 << 20, "reason": "throughput"})
        self.assertEqual([one["eden_capacity"] for one in collections[1:]],
                         [one["to"] for one in decisions[:-1]])
        self.assertEqual(re.findall(r"(?m)^AdaptiveSizePolicy::.*", log),
                         ["AdaptiveSizePolicy::{subject}: {from} -> {to} ({reason})".format(**one)
                          for one in decisions])
        young_cost = collections[0]["sizing"]["young_cost"]
        self.assertIn(f"costs minor_time: {young_cost:f} major_cost: 0.000000", log)
        self.assertIn("Desired survivor size 1048576 bytes, new threshold 7 (max 15)", log)

    def test_a_scenario_that_a_fixed_boundary_fails_completes_with_a_moving_one(self):
        text = "flags -Xms60m -Xmx60m -Xmn30m\nlist a 200 64k\nalloc b 35m\ngarbage 50m 1k\n"
        self.assertEqual(self.replay(text, status=3)[0]["out_of_memory_cause"], "Java heap space")
        result, _ = self.replay(text, "-XX:+UseAdaptiveGCBoundary", *VERIFY)
        self.assertIsNone(result["out_of_memory_cause"])
        self.assertGreater(result["collections"][-1]["old_capacity"], 47 << 20)

    def test_the_overhead_limit_is_an_outcome_of_its_own(self):
        text = "flags -Xms16m -Xmx16m -Xmn8m -XX:-UseTLAB\nalloc a 8190k\nalloc b 6100k\ngarbage 1m 30k\n"
        result, log = self.replay(text, "-XX:GCTimeLimit=0", status=3)
        self.assertEqual(result["out_of_memory_cause"], "GC overhead limit exceeded")
        self.assertIn("(GC overhead limit exceeded)", log)

    def test_histograms_count_by_type_around_each_full_collection(self):
        result, log = self.replay("list t 3 8\nweak w t\ngarbage 80 8\ngc", "-XX:-ScavengeBeforeFullGC",
                                  "-XX:+PrintClassHistogramBeforeFullGC",
                                  "-XX:+PrintClassHistogramAfterFullGC")
        [full] = result["collections"]
        self.assertEqual(full["histogram_before"][0], {"type": "data[] (tag 0)", "objects": 13, "bytes": 312})
        self.assertEqual([(row["type"], row["objects"]) for row in full["histogram_after"]],
                         [("data[] (tag 0)", 3), ("references[] (tag 0)", 1), ("weak reference", 1)])
        self.assertIn("[Class Histogram (before full gc): \n num     #instances         #bytes  class name\n"
                      f"{'-' * 46}\n   1:            13            312  data[] (tag 0)\n", log)
        self.assertIn(f"Total             5 {full['old_after']:14}\n", log)

    def test_a_histogram_has_a_workloads_names(self):
        result = self.json_of("run", "trees", *SMALL, "-XX:+PrintClassHistogramAfterFullGC")
        histogram = result["collections"][-1]["histogram_after"]
        self.assertEqual(histogram[0]["type"], "node")
        self.assertEqual(sum(row["objects"] for row in histogram), result["summary"]["live_objects"])

    def test_checksums_hold_with_every_feature_on(self):
        folder = self.scratch()
        archive = f"-XX:SharedArchiveFile={folder}/archive"
        self.replay("perm list t 100 100", archive, "-Xshare:dump")
        features = ("--scale", "0.02", "-XX:InitialHeapSize=4m", "-Xmx40m", "-XX:+ForceAdaptiveSizePolicy",
                    "-XX:+UseAdaptiveGCBoundary", archive, "-Xshare:on", "-XX:+CMSClassUnloadingEnabled",
                    f"-XX:PerfDataSaveFile={folder}/counters", "-XX:PerfDataSamplingInterval=1",
                    "--mutators", "4")
        others = itertools.cycle((("--dialect", "jdk7"), ("-XX:MaxGCPauseMillis=1", "-XX:+UseNUMA"),
                                  ("-XX:GCTimeRatio=0",), ("-XX:+VerifyAfterGC",), ()))
        for name, collector in sampled(itertools.product(WORKLOADS, self.hotspots_collectors())):
            with self.subTest(workload=name, collector=collector):
                result = self.json_of("run", name, "--collector", collector, *features, *next(others))
                self.assertEqual(result["checksum"], checksum_of(name, 0.02, 4))
