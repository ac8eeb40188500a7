"""What a plug-in declares reaches the result, the table, the trace and the logs."""

import re

from support import VERIFY, CliTest, checksum_of, parse_json, plugin

PLUGIN = plugin("own_events")
RUN = ("run", "trees", "--scale", "0.02", "-Xms24m", "-Xmx24m", *PLUGIN, "--collector", "declaring")
KINDS = ("half_flip", "nursery_flip", "full")


def values(result):
    return {name: metric["value"] for name, metric in result["metrics"].items()}


class OwnEvents(CliTest):
    def test_the_result_has_its_kinds_causes_spaces_steps_and_phases(self):
        result = self.json_of(*RUN, *VERIFY)
        self.assertEqual(result["checksum"], checksum_of("trees", 0.02, 1))
        collections, summary = result["collections"], result["summary"]
        kinds = [each["kind"] for each in collections]
        self.assertEqual(set(kinds), set(KINDS))
        self.assertEqual([summary[f"{total}_count"] for total in ("other", "young", "full")],
                         [kinds.count(kind) for kind in KINDS])
        self.assertEqual({(each["kind"], each["counts_as"], each["cause"], each["explicit"])
                          for each in collections},
                         {("half_flip", "other", "Half Full", False), ("full", "full", "System.gc()", True),
                          ("nursery_flip", "young", "Half Full", False)})
        self.assertEqual({each["name"] for each in result["concurrent_phases"]}, {"tidy-up"})
        for each in collections:
            self.assertEqual(each["spaces"]["half"], {key: each[f"old_{key}"]
                                                      for key in ("before", "after", "capacity")})
            self.assertEqual(each["spaces"]["spare"]["capacity"], 12 << 20)
            (step,) = each["steps"]
            self.assertEqual(step["name"], "copy half")
            self.assertTrue(0 <= step["start_seconds"] - each["start_seconds"] <= each["seconds"])

    def test_metrics_and_stalls_are_those_of_the_window(self):
        result = self.json_of(*RUN, "--warmup", "1", "--window", "run", "--mutators", "3")
        self.assertEqual({name: metric["unit"] for name, metric in result["metrics"].items()},
                         {"requests": "count", "paced": "count", "kept": "bytes", "copying": "seconds",
                          "wall_seconds": "=<b>units</b>"})
        found, summary = values(result), result["summary"]
        self.assertEqual(found["kept"], sum(each["old_after"] for each in result["collections"]))
        self.assertIsInstance(found["kept"], int)
        self.assertEqual(found["wall_seconds"], 0)
        self.assertTrue(0 < found["copying"] <= summary["pause_seconds"])
        self.assertEqual(summary["stall_count"], found["paced"])
        self.assertIn(found["requests"] - 4 * found["paced"], range(3 * 3 + 1))
        self.assertTrue(0 < summary["max_stall_seconds"] < summary["stall_seconds"])

    def test_a_collector_that_declares_nothing_has_no_metrics_and_no_stalls(self):
        run = ("run", "trees", "--scale", "0.002", "--collector", "serial")
        result = self.json_of(*run)
        self.assertEqual(result["metrics"], {})
        self.assertEqual([result["summary"][key] for key in ("stall_count", "max_stall_seconds")], [0, 0])
        self.assertNotIn("stalls", self.succeed(*run).stdout)

    def test_the_table_has_a_row_for_each_kind_and_metric(self):
        table = self.succeed(*RUN).stdout
        for row in (*(rf"{kind} +[1-9]" for kind in KINDS), r"metric +kept \d+ bytes", r"stalls +[1-9]"):
            self.assertRegex(table, f"(?m)^{row}")

    def test_the_trace_has_counter_tracks_and_stalls_that_do_not_overlap(self):
        path = self.scratch() / "trace.json"
        result = self.json_of(*RUN, "--mutators", "3", "--trace", path)
        events = parse_json(path.read_text())["traceEvents"]
        self.assertLessEqual({*KINDS, "copy half", "tidy-up"}, {event["name"] for event in events})
        kept = [event["args"]["bytes"] for event in events if (event["ph"], event["name"]) == ("C", "kept")]
        self.assertEqual((kept[0], kept[-1], kept), (0, values(result)["kept"], sorted(kept)))
        self.assertGreater(len(set(kept)), 2)
        stalls = sorted((each["tid"], each["ts"], each["dur"]) for each in events if each["name"] == "pacing")
        self.assertEqual(len(stalls), result["summary"]["stall_count"])
        for (track, start, length), later in zip(stalls, stalls[1:]):
            self.assertLessEqual((track, start + length), later[:2])

    def test_the_logs_use_its_names(self):
        classic = self.succeed(*RUN, "-XX:+PrintGCDetails").stdout
        self.assertRegex(classic, r"\[GC \(Half Full\) \(half_flip\) \d+K->\d+K\(\d+K\), [\d.]+ secs\]")
        self.assertRegex(classic, r"tenured generation +total [1-9].*\n  half space [1-9]")
        self.assertIn("concurrent-tidy-up", classic)
        unified = self.succeed(*RUN, "-Xlog:gc").stdout
        self.assertEqual(set(re.findall(r"(Pause .*?|Concurrent Tidy Up) \d", unified)),
                         {"Pause Half Flip (Half Full)", "Pause Nursery Flip (Half Full)",
                          "Pause Full (System.gc())", "Concurrent Tidy Up"})
        numbers = re.findall(r"GC\((\d+)\) Pause", unified)
        self.assertEqual(len(set(numbers)), len(numbers))

    def test_a_bad_or_repeated_metric_is_refused(self):
        for collector, phrase in (("repeated-metric", 'metric "copying" is declared twice'),
                                  ("misnamed-metric", 'metric "Slow paths": a name is'),
                                  ("unitless-metric", 'metric "slow_paths": a unit is')):
            self.assert_refused(("run", "trees", *PLUGIN, "--collector", collector), phrase)
