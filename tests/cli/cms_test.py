"""What a result, a log and a trace say of CMS's cycles and free lists."""

import itertools
import re

from support import FIXTURES, SMALL, WORKLOADS, CliTest, checksum_of, parse_json, sampled

CYCLE = ("replay", str(FIXTURES / "scenarios" / "cycle-cms.gcs"))
FRAGMENTED = ("replay", str(FIXTURES / "scenarios" / "fragment-alloc-cms.gcs"))
PHASES = ["mark", "preclean", "sweep", "reset"]


class Result(CliTest):
    def test_a_cycle_has_its_pauses_its_phases_and_their_cost(self):
        result = self.json_of(*CYCLE)
        summary, phases = result["summary"], result["concurrent_phases"]
        marks = [one for one in result["collections"] if one["kind"] != "young"]
        self.assertEqual([(one["kind"], one["trigger"]) for one in marks],
                         [("initial_mark", "request"), ("remark", None)])
        self.assertEqual([(phase["name"], phase["abandoned"]) for phase in phases],
                         [(name, False) for name in PHASES])
        self.assertEqual((summary["completed_cycles"], summary["other_count"]), (1, 2))
        self.assertEqual((summary["full_count"], summary["full_seconds"]), (0, 0))
        self.assertAlmostEqual(summary["other_seconds"], sum(one["seconds"] for one in marks))
        self.assertAlmostEqual(summary["concurrent_cpu_seconds"], sum(one["cpu_seconds"] for one in phases))
        self.assertTrue(0 < summary["concurrent_cpu_seconds"] <= summary["gc_cpu_seconds"])

    def test_the_free_blocks_show_why_an_allocation_failed_and_agree_with_the_log(self):
        done = self.succeed(*FRAGMENTED, "-XX:PrintFLSStatistics=2", "--json", "-")
        [full] = [one for one in parse_json(done.stdout)["collections"] if one["kind"] == "full"]
        before, after = full["free_blocks_before"], full["free_blocks_after"]
        self.assertEqual(before["bytes"], full["old_capacity"] - full["old_before"])
        self.assertTrue(before["largest"] < 24 << 20 < before["bytes"])
        self.assertGreater(before["fragmentation"], 0.9)
        self.assertEqual((after["count"], after["fragmentation"]), (1, 0))
        self.assertIn(f" free={before['bytes'] // 8} frag={before['fragmentation']:.4f}\n", done.stderr)

    def test_promotion_behind_a_huge_array_is_the_same_work_on_either_side_of_a_power_of_two(self):
        scenario = self.scratch() / "behind.gcs"

        def work(heap, array):
            scenario.write_text(f"alloc big {array}m\nrepeat 3\nlist small 20000 16\ngarbage 12m 16k\nend")
            result = self.json_of("replay", scenario, "--collector", "cms", f"-Xms{heap}m", f"-Xmx{heap}m",
                                  "-Xmn16m", "-XX:MaxTenuringThreshold=0", "-XX:SurvivorRatio=6",
                                  "-XX:+UseCMSInitiatingOccupancyOnly")
            self.assertGreater(result["collections"][0]["old_before"], array << 20)
            return [(one["kind"], sum(worker["objects"] for worker in one["workers"]))
                    for one in result["collections"]]

        for heap, power in sampled(((400, 32), (1500, 512))):
            below = work(heap, power - 1)
            self.assertEqual([kind for kind, objects in below if objects > 20000], ["young"] * 3)
            self.assertEqual(below, work(heap, power + 1))

    def test_other_collectors_have_neither(self):
        result = self.json_of("run", "lru", *SMALL, "-XX:PrintFLSStatistics=1")
        self.assertEqual(result["concurrent_phases"], [])
        self.assertIsNone(result["collections"][0]["free_blocks_after"])

    def test_the_dictionary_choice_earns_a_note(self):
        [note] = self.json_of(*CYCLE, "-XX:CMSDictionaryChoice=1")["config"]["warnings"]
        self.assertIn("CMSDictionaryChoice=1 has no effect", note)

    def test_the_trace_has_a_track_for_the_phases(self):
        path = self.scratch() / "trace.json"
        self.succeed(*CYCLE, "--trace", str(path))
        events = parse_json(path.read_text())["traceEvents"]
        self.assertEqual([event["name"] for event in events if event.get("cat") == "concurrent"], PHASES)
        self.assertLessEqual({"initial_mark", "initial mark", "remark", "rescan"},
                             {one["name"] for one in events})

    def test_the_unified_log_gives_a_cycle_one_number(self):
        log = self.succeed(*CYCLE, "-Xlog:gc::none", "--json", "-").stderr
        self.assertEqual(re.findall(r"GC\(2\) ([A-Za-z ]+) .*ms", log),
                         ["Pause Initial Mark", "Concurrent Mark", "Concurrent Preclean", "Pause Remark",
                          "Concurrent Sweep", "Concurrent Reset"])


class Workloads(CliTest):
    def test_checksums_hold_while_cycles_run(self):
        variants = itertools.cycle((("-XX:ConcGCThreads=3",), ("-XX:-UseParNewGC", "-XX:-UseCompressedOops"),
                                    ("-XX:+CMSScavengeBeforeRemark", "-XX:GCExecutor=tbb")))
        for name, variant in zip(WORKLOADS, variants):
            with self.subTest(name, variant=variant):
                result = self.json_of("run", name, *SMALL, "--mutators", "4", "-XX:+UseConcMarkSweepGC",
                                      *variant, "-XX:CMSTriggerInterval=0", "-XX:+VerifyDuringGC",
                                      "-XX:+ExplicitGCInvokesConcurrent")
                self.assertEqual(result["checksum"], checksum_of(name, 0.02, 4))
                self.assertGreater(result["summary"]["completed_cycles"], 0)
