"""`gclab report` as users run it: the files that it writes, and what it refuses."""

import os
import re
import shutil
from unittest import mock
from xml.etree import ElementTree

from made_up import AWKWARD, FIXTURES, STORED, ReportTest, read, rows_of, write


def outputs(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Files(ReportTest):
    def test_a_real_sweep_gives_a_page_a_table_and_three_files_a_figure(self):
        out = self.scratch() / "out"
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.scratch())))
        self.succeed("sweep", "--workloads", "requests", "--collectors", "serial,parallel,cms,g1",
                     "--threads", "1,2", "--heaps", "2m,8m,12m", "--scale", "0.01", "--invocations", "2",
                     "--out", str(out))
        self.assertIn(f"The report is {out / 'report.html'}", self.report(out))
        rows = rows_of(out / "results.csv")
        self.assertEqual(len(rows), len(list(out.glob("runs/*/*/invocation.json"))))
        self.assertEqual({row["outcome"] for row in rows}, {"ok", "out_of_memory"})
        self.assertEqual(sorted(float(row["wall_seconds"]) for row in rows if row["wall_seconds"]),
                         sorted(read(path)["wall_seconds"] for path in out.glob("runs/*/*/result.json")))
        for name in ("speedup-young", "workers-young", "space-total", "lbo-wall", "lbo-cpu", "tail-pauses",
                     "tail-simple", "tail-metered-full", "mmu", "bmu", "run-occupancy", "run-collections"):
            figure = out / "figures" / f"1-requests-{name}"
            self.assertTrue(ElementTree.parse(figure.with_suffix(".svg")).getroot().tag.endswith("svg"))
            self.assertTrue(figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF"))
            self.assertTrue(rows_of(figure.with_suffix(".csv")))

    def test_a_stored_study_gives_the_same_bytes_wherever_it_lies(self):
        first, second = self.scratch(), self.scratch()
        moved = shutil.copytree(STORED, self.scratch() / "moved")
        self.report(STORED, "--out", first)
        self.report(moved, "--out", second)
        self.assertEqual(outputs(first), outputs(second))
        self.assertEqual(len(rows_of(first / "results.csv")), 4)
        self.assertIn("transparent huge pages madvise", (first / "report.html").read_text())

    def test_the_table_has_the_flags_that_the_page_gives_a_cell(self):
        def unsteady(cell, record, result):
            result["wall_seconds"] *= 1 + record["round"] * (cell["collector"] == "serial")
            record["throttled"] = (record["round"], cell["collector"]) == (0, "serial")
        self.report(study := self.study(threads=(1,), edit=unsteady))
        self.assertEqual([row["flags"] for row in rows_of(study / "results.csv")],
                         ["noisy throttled", "noisy", "noisy", "", "", ""])
        self.assertEqual(rows_of(study / "results.csv")[0]["noisy_figures"], "wall_seconds")

    def test_one_run_is_reported_beside_its_json(self):
        stored = shutil.copy(STORED.with_name("run-schema-1.json"), folder := self.scratch())
        self.assertIn("lru spends 88% of its time in 3 pauses", self.report(stored))
        self.assertTrue((folder / "run-schema-1-report" / "figures" / "1-lru-run-occupancy.svg").exists())

    def test_a_collection_without_workers_is_not_drawn_as_idle(self):
        result = read(STORED.with_name("run-schema-1.json"))
        result["collections"][0]["workers"] = []
        write(stored := self.scratch() / "run.json", result)
        self.report(stored)
        rows = rows_of(stored.with_name("run-report") / "figures" / "1-lru-run-collections.csv")
        rows = [row for row in rows if row["collection, in order"] == "1.0"]
        first = {row["series"]: float(row["time (ms)"]) for row in rows}
        self.assertEqual(first["idle"], 0)
        self.assertAlmostEqual(first["without workers"], 1e3 * result["collections"][0]["seconds"], 3)

    def test_a_study_that_has_not_begun_says_so(self):
        shutil.rmtree((study := self.study()) / "runs")
        self.assertIn("unfinished: 0 of 12 invocations", self.report(study))

    def test_it_removes_its_own_stale_figures_and_no_others(self):
        out = self.scratch()
        self.report(STORED.with_name("run-schema-1.json"), "--out", out)
        (out / "figures" / "mine.svg").write_text("mine")
        shutil.rmtree((study := self.study()) / "runs")
        self.report(study, "--out", out)
        self.assertEqual([path.name for path in out.glob("figures/*.svg")], ["mine.svg"])

    def test_names_stay_text_in_a_spreadsheet_and_a_figure(self):
        names = ("=1+1", "+a", "-b", "@c", "$x^{$ \x1b")
        study = self.study(workloads=(f"={AWKWARD}",), collectors=names, threads=(1,), vary=({"=F": "-1"},))
        self.assertNotIn("\x1b", self.report(study))
        row = rows_of(study / "results.csv")[0]
        self.assertEqual((row["workload"], row["collector"], row["'=F"]), (f"'={AWKWARD}", "'=1+1", "-1"))
        for path in study.rglob("*.csv"):
            texts = [text for row in rows_of(path) for text in (*row, *row.values())]
            self.assertFalse([text for text in texts if text.startswith(("=", "+", "@", "-b"))])
        for path in study.glob("figures/*.svg"):
            self.assertIn("<script>", "".join(ElementTree.parse(path).getroot().itertext()), path)


class Pauses(ReportTest):
    def replay(self, text, *flags):
        """The result, and the findings and the row of its report."""
        (scenario := self.scratch() / "s.gcs").write_text(text)
        run = scenario.with_name("run.json")
        self.succeed("replay", scenario, "-XX:+UseSerialGC", *flags, "--json", run)
        findings = self.report(run)
        self.page = (run.with_name("run-report") / "report.html").read_text()
        [row] = rows_of(run.with_name("run-report") / "results.csv")
        return read(run), findings, row

    def test_a_promotion_failure_is_one_pause_at_its_full_length(self):
        result, findings, row = self.replay("list kept 8000 1k\ngarbage 6m 16k", "-Xms18m", "-Xmx18m",
                                            "-Xmn16m", "-XX:SurvivorRatio=6", "-XX:+PrintHeapAtGC",
                                            "-XX:+PrintTenuringDistribution")
        self.assertEqual([one["promotion_failed"] for one in result["collections"]], [True, False])
        seconds = sum(one["seconds"] for one in result["collections"])
        self.assertAlmostEqual(float(row["max_pause_seconds"]), seconds, places=9)
        number, unit = re.search(r"in 1 pause\b.*? the longest is ([\d.]+)\s(m?s)", findings).groups()
        self.assertAlmostEqual(float(number) / (1000 if unit == "ms" else 1) / seconds, 1, delta=0.05)

    def test_a_cycles_pauses_have_columns_of_their_own(self):
        run = self.scratch() / "run.json"
        self.succeed("replay", FIXTURES / "scenarios" / "cycle-cms.gcs", "--json", run)
        self.assertIn("Other pauses take", self.report(run))
        [row] = rows_of(run.with_name("run-report") / "results.csv")
        self.assertEqual((row["full_count"], float(row["full_seconds"]), row["other_count"]), ("0", 0, "2"))
        self.assertAlmostEqual(float(row["young_seconds"]) + float(row["other_seconds"]),
                               float(row["pause_seconds"]))

    def test_a_run_without_one_has_no_nan_or_infinity(self):
        _, findings, row = self.replay("alloc a 1k", "-Xmx16m")
        self.assertEqual(float(row["pause_seconds"]), 0)
        self.assertNotRegex(" ".join([findings, *row.values(), re.sub("<[^>]*>", " ", self.page)]),
                            r"(?i)\b(nan|inf)\b")


class Refusals(ReportTest):
    def test_what_is_no_study(self):
        self.assert_refused(["report", str(self.scratch())], "it has no study.json")
        self.assert_refused(["report", "absent"], "absent: No such file")
        self.assert_refused(["report", str(STORED / "study.json")], "for a study, give its folder")
        self.assert_refused(["report", str(STORED / "study.toml")], "study.toml", "line 1")

    def test_a_damaged_file_is_named_and_nothing_is_written(self):
        for name, change, cause in (
                ("study.json", {"schema": 2}, "its schema is 2"),
                ("runs/1/2/invocation.json", {"cell": 1}, "it belongs in runs/1/1"),
                ("runs/1/2/result.json", {"wall_seconds": "soon"}, "'soon' is not"),
                ("runs/1/2/result.json", {"summary": {}}, "it lacks the key"),
                ("runs/1/2/result.json", {"provenance": {"commit": "other"}}, "another build")):
            study = self.study()
            write(study / name, read(study / name) | change)
            self.assert_refused(["report", str(study)], name, cause)
            self.assertFalse((study / "report.html").exists())

    def test_a_python_that_is_absent(self):
        self.enterContext(mock.patch.dict(os.environ, GCLAB_PYTHON="no-such-python"))
        self.assert_refused(["report", str(STORED)], "GCLAB_PYTHON", "no-such-python")
