"""The report goes by codes, and shows names that it does not know. Old results are given their codes."""

import html
import os

from made_up import FIXTURES, ReportTest, read, rows_of, write
from report import reading
from support import plugin

STORED_RUN = FIXTURES / "results" / "run-schema-1.json"
TREES = ("run", "trees", "--scale", "0.002", "-Xmx16m")


class Codes(ReportTest):
    def result_of(self, document):
        write(path := self.scratch() / "run.json", document)
        return reading.read(path)[0].results[0]

    def test_a_stored_result_is_judged_by_its_words(self):
        stored = read(STORED_RUN)
        self.assertNotIn("warning_codes", stored["config"])
        self.assertNotIn("degraded", self.result_of(stored).flags)
        for warning, lacking in (
                ("the workers could not all be pinned to CPUs", "pinning"),
                ("memory is not placed on NUMA nodes: mbind failed: Invalid argument", "NUMA placement"),
                ("memory is not placed on NUMA nodes: hwloc describes another machine", "NUMA placement"),
                ("oneTBB runs only 2 of the 4 workers", "the thread count")):
            stored["config"]["warnings"] = [warning]
            self.assertEqual(self.result_of(stored).flags["degraded"], lacking)
        stored["config"] |= {"warnings": ["using base pages for the rest"], "large_page_bytes": 2**21}
        stored["provenance"]["given_flags"]["UseLargePages"] = "true"
        self.assertEqual(self.result_of(stored).flags["degraded"], "large pages")

    def test_a_jvm_lacks_large_pages_if_most_of_its_touched_heap_does(self):
        stored = read(STORED_RUN)
        stored["provenance"]["java"] = {"home": "jdk", "version": "25", "vm": "HotSpot"}
        stored["provenance"]["given_flags"] |= {"UseTransparentHugePages": "true", "AlwaysPreTouch": "true"}
        for share, lacking in ((0.03, "large pages"), (0.9, None)):
            stored["config"]["large_page_bytes"] = share * stored["config"]["heap_initial"]
            self.assertEqual(self.result_of(stored).flags.get("degraded"), lacking)

    def test_a_stored_result_keeps_its_kinds_and_its_failures(self):
        stored = read(STORED_RUN)
        first = stored["collections"][0]
        stored["collections"] = [first | {"kind": kind} for kind in ("mixed", "remark", "remark")]
        stored["collections"].append(first | {"kind": "full", "cause": "System.gc()",
                                              "interrupted_cycle": True})
        result = self.result_of(stored)
        self.assertEqual([account.collections for account in result.accounts.values()], [1, 1, 2])
        self.assertEqual((result.figures["other_count"], result.figures["stall_count"]), (2, 0))
        self.assertEqual(result.facts.failures, ())
        stored["collections"][-1]["cause"] = "Allocation Failure"
        self.assertEqual(self.result_of(stored).facts.failures, ("an interrupted concurrent cycle",))

    def test_a_new_result_is_judged_by_its_codes_alone(self):
        fresh = self.json_of(*TREES, "--collector", "parallel", "-XX:+UseNUMA", "-XX:ParallelGCThreads=1",
                             env=os.environ | {"HWLOC_SYNTHETIC": "node:2 core:1 pu:1"})
        self.assertEqual(fresh["config"]["warning_codes"], ["other_machine"])
        fresh["config"]["warnings"] = ["the workers could not all be pinned to CPUs"]
        flags = self.result_of(fresh).flags
        self.assertIn("a synthetic topology", flags["not_for_timing"])
        self.assertEqual(flags["degraded"], "NUMA placement")

    def test_what_a_plug_in_declares_reaches_the_csv_and_the_page(self):
        study = self.saved("study.toml", f"""
            workloads = ["trees"]
            collectors = ["serial", "declaring"]
            plugins = ["{plugin("own_events")[1]}"]
            heaps = ["4m"]
            threads = [1]
            scale = 0.004
            invocations = 2""")
        out = self.scratch() / "out"
        self.succeed("sweep", study, "--out", out, env=os.environ | {"XDG_CACHE_HOME": str(self.scratch())})
        self.report(out)
        rows = {(row["collector"], row["invocation"]): row for row in rows_of(out / "results.csv")}
        own, serial = rows["declaring", "0"], rows["serial", "0"]
        result = next(each for each in map(read, out.glob("runs/0/*/result.json")) if each["metrics"])
        self.assertEqual(int(own["kept"]), result["metrics"]["kept"]["value"])
        self.assertEqual(int(own["stall_count"]), result["summary"]["stall_count"])
        self.assertEqual(float(own["wall_seconds"]), result["wall_seconds"])
        self.assertEqual(own["metric.wall_seconds"], "0")
        self.assertEqual(int(own["step.copy half.count"]), len(result["collections"]))
        self.assertEqual(int(own["kind.half_flip.count"]), result["summary"]["other_count"])
        self.assertEqual(int(own["phase.tidy-up.count"]), len(result["concurrent_phases"]))
        self.assertEqual((serial["kept"], serial["cause.Half Full.count"]), ("", "0"))
        page = (out / "report.html").read_text()
        for name in ("kept", "copying", "half_flip", "Half Full", "copy half", "tidy-up"):
            self.assertIn(f"<td>{name}</td>", page)
        self.assertIn(html.escape("=<b>units</b>"), page)
