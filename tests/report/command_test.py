"""`gclab report` as users run it: the files that it writes, and what it refuses."""

import os
import shutil
from unittest import mock
from xml.etree import ElementTree

from made_up import AWKWARD, STORED, ReportTest, read, rows_of, write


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

    def test_one_run_is_reported_beside_its_json(self):
        stored = shutil.copy(STORED.with_name("run-schema-1.json"), folder := self.scratch())
        self.assertIn("lru spends 88% of its time in 3 pauses", self.report(stored))
        self.assertTrue((folder / "run-schema-1-report" / "figures" / "1-lru-run-occupancy.svg").exists())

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

    def test_a_folder_that_cannot_be_written(self):
        (file := self.scratch() / "file").touch()
        self.assert_refused(["report", str(STORED), "--out", str(file)], "cannot write", str(file))

    def test_a_python_that_is_absent(self):
        self.enterContext(mock.patch.dict(os.environ, GCLAB_PYTHON="no-such-python"))
        self.assert_refused(["report", str(STORED)], "GCLAB_PYTHON", "no-such-python")
