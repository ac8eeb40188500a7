"""What a result, a log and a trace say of G1, and the workloads under its cycles."""

import itertools
import re

from support import SMALL, VERIFY, WORKLOADS, CliTest, checksum_of, parse_json, sampled

# Half of what is promoted dies, and a cycle and mixed collections follow.
SCENARIO = """flags -XX:+UseG1GC -Xms64m -Xmx64m -Xmn4m -XX:MaxTenuringThreshold=0 -XX:ParallelGCThreads=1 \
-XX:+ExplicitGCInvokesConcurrent
refs table 64
refs doomed 64
""" + "".join(f"list a 10 8k\nset table {i} a\nlist a 10 8k\nset doomed {i} a\n" for i in range(64)) + """
garbage 4m 1k
drop doomed
gc
alloc huge 2m
drop huge
garbage 16m 1k
"""


class Result(CliTest):
    def replay(self, *arguments):
        done = self.succeed("replay", self.saved("mixed.gcs", SCENARIO), *arguments, "--json", "-")
        return parse_json(done.stdout), done.stderr

    def test_mixed_collections_count_as_young_and_the_pauses_of_a_cycle_as_neither(self):
        result, _ = self.replay()
        summary, collections = result["summary"], result["collections"]
        self.assertEqual([kind for kind, _ in itertools.groupby(one["kind"] for one in collections)],
                         ["young", "remark", "cleanup", "young", "mixed", "young"])
        self.assertEqual((summary["young_count"], summary["full_seconds"], summary["completed_cycles"]),
                         (len(collections) - 2, 0, 1))
        self.assertEqual(summary["other_count"], 2)
        self.assertAlmostEqual(summary["other_seconds"],
                               summary["remark_seconds"] + summary["cleanup_seconds"])
        self.assertAlmostEqual(sum(summary[f"{kind}_seconds"] for kind in ("young", "remark", "cleanup")),
                               summary["pause_seconds"])
        sets = [one["collection_set"] for one in collections if "collection_set" in one]
        self.assertEqual(sum(one["old_regions"] > 0 for one in sets), summary["mixed_count"])
        self.assertEqual(sum(one["humongous_reclaimed"] for one in sets), 1)
        self.assertEqual(summary["remembered_set_bytes"], (64 << 20) // 512 * 5)

    def test_both_logs_name_each_pause_and_give_the_regions_of_the_result(self):
        result, log = self.replay("-Xlog:gc*::none")
        self.assertEqual([name for name, _ in itertools.groupby(re.findall(r"Young \((.*?)\).*ms", log))],
                         ["Normal", "Concurrent Start", "Prepare Mixed", "Mixed", "Normal"])
        self.assertEqual([int(count) for count in re.findall(r"Old regions: \d+->(\d+)", log)],
                         [one["regions"]["old"] for one in result["collections"] if "collection_set" in one])
        result, log = self.replay("-XX:+PrintGCDetails")
        self.assertEqual(re.findall(r"\[GC (?:pause \(.*?\) \()?(young|mixed|remark|cleanup)", log),
                         [one["kind"] for one in result["collections"]])

    def test_the_trace_has_the_pauses_and_the_phases(self):
        path = self.scratch() / "trace.json"
        self.replay("--trace", str(path))
        self.assertLessEqual({"mixed", "remark", "cleanup", "merge remembered sets", "root-region-scan"},
                             {one["name"] for one in parse_json(path.read_text())["traceEvents"]})


class Workloads(CliTest):
    def test_checksums_hold_through_cycles_in_a_tight_heap(self):
        variants = itertools.cycle((("-XX:ConcGCThreads=2", "-XX:GCCopyOrder=breadth"),
                                    ("-XX:G1HeapRegionSize=2m", "-XX:-UseCompressedOops", "-XX:+UseNUMA"),
                                    ("-XX:GCExecutor=tbb", "-XX:+UseDynamicNumberOfGCThreads")))
        for name, variant in sampled(zip(WORKLOADS, variants)):
            with self.subTest(name, variant=variant):
                result = self.json_of("run", name, *SMALL, "--mutators", "4", "-XX:+UseG1GC", *variant,
                                      *VERIFY, "-XX:ParallelGCThreads=2", "-XX:+VerifyDuringGC",
                                      "-XX:InitiatingHeapOccupancyPercent=0",
                                      "-XX:+ExplicitGCInvokesConcurrent")
                self.assertEqual(result["checksum"], checksum_of(name, 0.02, 4))
                self.assertGreater(result["summary"]["completed_cycles"], 0)
