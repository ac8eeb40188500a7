"""The figures in a log are those of the JSON, and a pause is there once and at full length."""

import json
import re
from collections import Counter

from support import FIXTURES, CliTest

RECORD = re.compile(r" (\d+)K->(\d+)K\((\d+)K\)(?:, \[Metaspace: .*?\])?, ([\d.]+) secs\] \[Times")
STOPPED = re.compile(r"threads were stopped: ([\d.]+) seconds")
SPLITTING = ("-XX:+PrintGCDetails", "-XX:+PrintTenuringDistribution", "-XX:+PrintHeapAtGC")
# 8 MB survive, with room for 4. It is the only pause, and so the longest on any machine.
FAILING = """
flags -Xms18m -Xmx18m -Xmn16m -XX:SurvivorRatio=6 -XX:-UseAdaptiveSizePolicy
list kept 8000 1k
garbage 6m 16k
"""


def kilobytes(collection, *keys):
    return sum(collection[key] for key in keys) // 1024


class LogFiguresTest(CliTest):
    def replay(self, scenario, *arguments):
        done = self.succeed("replay", scenario, *arguments, "--json", "-")
        return json.loads(done.stdout), done.stderr

    def test_a_promotion_failure_is_one_whole_pause_in_the_json_the_maximum_and_the_log(self):
        scenario = self.saved("failing.gcs", FAILING)
        for collector in ("serial", "parnew", "parallel", "parallel-serial-old"):
            with self.subTest(collector):
                result, log = self.replay(scenario, "--collector", collector, *SPLITTING,
                                          "-XX:+PrintGCApplicationStoppedTime")
                outline = [(c["pause"], c["kind"], c["promotion_failed"]) for c in result["collections"]]
                self.assertEqual(outline, [(0, "young", True), (0, "full", False)])
                seconds = sum(collection["seconds"] for collection in result["collections"])
                self.assertAlmostEqual(result["summary"]["max_pause_seconds"], seconds, places=9)

                self.assertEqual(len(re.findall(r"promotion failed|--\[", log)), 1)
                [stopped] = STOPPED.findall(log)
                self.assertAlmostEqual(float(stopped), seconds, delta=1e-7)
                self.assertAlmostEqual(sum(float(record[3]) for record in RECORD.findall(log)), seconds,
                                       delta=2e-7)

    def test_a_promotion_failure_is_one_whole_pause_under_a_concurrent_collector_too(self):
        scenario = self.saved("failing.gcs", FAILING)
        for collector, phrase in (("cms", "promotion failed"), ("g1", "to-space exhausted")):
            with self.subTest(collector):
                result, log = self.replay(scenario, "--collector", collector, *SPLITTING,
                                          "-XX:+PrintGCApplicationStoppedTime")
                pauses = Counter()
                for collection in result["collections"]:
                    pauses[collection["pause"]] += collection["seconds"]
                [failed] = [c["pause"] for c in result["collections"] if c["promotion_failed"]]
                self.assertEqual((failed, log.count(phrase)), (0, 1))
                self.assertAlmostEqual(float(STOPPED.findall(log)[0]), pauses[0], delta=1e-7)
                self.assertAlmostEqual(result["summary"]["max_pause_seconds"], max(pauses.values()), places=9)

    def test_every_format_gives_the_sizes_and_times_of_the_json(self):
        scenario = FIXTURES / "scenarios" / "system-gc-pc.gcs"
        for flag, pattern, unit, per_second in (
                ("-XX:+PrintGCDetails", RECORD, 1, 1),
                ("-verbose:gc", r"(\d+)K->(\d+)K\((\d+)K\), ([\d.]+) secs", 1, 1),
                ("-Xlog:gc", r"(\d+)M->(\d+)M\((\d+)M\) ([\d.]+)ms", 1024, 1000)):
            result, log = self.replay(scenario, flag)
            self.assertTrue(result["collections"])
            for collection, (*sizes, time) in zip(result["collections"], re.findall(pattern, log),
                                                  strict=True):
                self.assertEqual([int(size) for size in sizes],
                                 [kilobytes(collection, f"young_{what}", f"old_{what}") // unit
                                  for what in ("before", "after", "capacity")])
                self.assertAlmostEqual(float(time) / per_second, collection["seconds"], delta=1e-6)

    def test_each_generation_has_the_sizes_of_the_json(self):
        for name in ("promotion-failure-serial", "system-gc-pc"):
            result, log = self.replay(FIXTURES / "scenarios" / f"{name}.gcs", "-XX:+PrintGCDetails")
            for part, kind, names in (("young", "young", "DefNew|PSYoungGen"),
                                      ("old", "full", "Tenured|ParOldGen")):
                logged = re.findall(rf"\[(?:{names})[^:]*: (\d+)K->(\d+)K\((\d+)K\)(?!\] \[ParOld)", log)
                self.assertEqual([[int(size) for size in sizes] for sizes in logged],
                                 [[kilobytes(c, f"{part}_{what}") for what in ("before", "after", "capacity")]
                                  for c in result["collections"] if c["kind"] == kind])

    def test_a_skipped_young_collection_leaves_its_time_to_the_full_one(self):
        result, log = self.replay(FIXTURES / "scenarios" / "guarantee-serial.gcs", "-verbose:gc")
        for collection, time in zip(result["collections"], re.findall(r"([\d.]+) secs", log), strict=True):
            self.assertAlmostEqual(float(time), collection["seconds"], delta=1e-7)

    def test_the_heap_after_a_collection_is_the_resized_one(self):
        result, log = self.replay(FIXTURES / "scenarios" / "grow-serial.gcs", "-XX:+PrintHeapAtGC")
        totals = [int(total) for total in re.findall(r"tenured generation +total (\d+)K", log)]
        full = next(c for c in result["collections"] if c["kind"] == "full")
        after, next_before = totals[2 * full["pause"] + 1:][:2]
        self.assertGreater(after, kilobytes(full, "old_capacity"))
        self.assertEqual(after, next_before)
