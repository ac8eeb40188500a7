"""`gclab report A B`."""

from made_up import STORED, ReportTest, rows_of, side, write_sides
from report import folders, terminal
from report.documents import BadInput

G1, SERIAL = side("g1"), side("serial")


class Folders(ReportTest):
    def compare(self, first, second):
        self.made = folders.report_of(first, second)
        self.parts = self.made.parts
        return " ".join(" ".join(terminal.lines_of(self.made)).split())

    def test_it_is_written_beside_them_and_each_row_says_where_it_is_from(self):
        top = self.scratch()
        first = write_sides(top / "before", [G1], vary=({"Stride": "1"}, {}))
        second = write_sides(top / "after", [G1], vary=({},), slowness=lambda _: 0.5, rounds=2)
        self.assertIn("B takes less wall time than A under g1, 0.50×", self.report(first, second))
        rows = rows_of(top / "before-vs-after" / "results.csv")
        self.assertEqual([(row["folder"], row["Stride"]) for row in rows],
                         [(str(first), "1")] * 3 + [(str(first), "")] * 3 + [(str(second), "")] * 2)
        self.assertEqual([path.parent.name for path in top.rglob("report.html")], ["before-vs-after"])

    def test_like_cells_meet_in_a_geometric_mean_and_the_rest_are_named(self):
        first = self.sides(G1, SERIAL, workloads="ab", noise=0)
        factors = {"a": 2, "b": 8, "c": 99}
        second = self.sides(G1, workloads="cba", noise=0, slowness=lambda cell: factors[cell["workload"]])
        text = self.compare(first, second)
        for phrase in ("B takes more wall time than A under g1, 4.00×", "Only A has 2 cells",
                       "a serial, heap 2x", "Only B has 1 cell. On c.", "sides and settings are the same"):
            self.assertIn(phrase, text)

    def test_a_drift_that_pairing_would_cancel_stays_in_the_interval(self):
        def drifting(_, record, result):
            result["wall_seconds"] *= 1 + record["round"]
        first, second = (self.sides(G1, edit=drifting, slowness=lambda _: factor) for factor in (1, 0.9))
        self.assertIn("no measurable difference in wall time under g1, 0.90×", self.compare(first, second))

    def test_it_says_what_differs(self):
        def plan(study):
            study["build"] = study["build"] | {"compiler": "Clang 14"}
            study["settings"]["window"] = "run"
        text = self.compare(self.sides(side("jvm", "g1", 17)),
                            self.sides(side("jvm", "g1", 25), plan=plan, cpus=8))
        for row in ("build compiler GNU 12.2.0 Clang 14", "machine usable cpus 64 8",
                    "settings window all run", "jvm JDK 17.0.1 0000000 25.0.1"):
            self.assertIn(row, text)

    def test_what_changes_the_measurement_comes_first_and_builds_and_machines_beside_the_verdict(self):
        def plan(study):
            study["settings"].update(window="run", warmup=2, timeout=1)
        first = self.sides(G1)
        text = self.compare(first, self.sides(G1, plan=plan, cpus=8))
        self.assertRegex(text, "^! A and B were not measured alike. warmup: 0 in A, 2 in B. "
                               "window: all in A, run in B. [^:]* are alike, and the machines differ. Wall")
        self.compare(first, self.sides(side("g1", flags=["-Xmn2m"]),
                                       edit=lambda _, record, __: record.update(build="other")))
        self.assertEqual((self.made.warnings, self.parts[0].verdict.details), ([], [
            "The builds of gclab differ, and the machines are alike. A and B define g1 differently."]))

    def test_heaps_match_by_value_and_dumps_by_hash(self):
        def study(multiple, size, name, digest):
            def plan(made):
                made["workloads"][0].update(name=name, options=None, dump={"path": name, "hash": digest})
                made["cells"][0].update(heap=multiple)
                made["cells"][1].update(heap=size, heap_multiple=None)
            return self.sides(G1, heaps=(2, 16), plan=plan)
        first = study("2x", "32m", "a.hprof", "11")
        self.assertNotIn("Only", self.compare(first, study("2.0x", "32MB", "moved.hprof", "11")))
        self.assertIn("Only B has 1 cell", self.compare(first, study("2x", "recommended", "a.hprof", "11")))
        with self.assertRaisesRegex(BadInput, "(?s)no cell in common.*hash 11.*hash 22"):
            self.compare(first, study("2x", "32m", "a.hprof", "22"))

    def test_a_folder_of_the_last_release_compares_with_a_new_one(self):
        second = self.sides(side("parallel"), workloads=("requests",), options=({"scale": 0.002},))
        self.assertIn("Only A has 1 cell", self.compare(STORED, second))
        self.assertTrue(self.parts[0].verdict.scores[0].columns[0].points[0].y)

    def test_the_same_folder_twice_and_nothing_in_common_are_refused(self):
        first, second = self.sides(G1), self.sides(G1, options=({"work": 2},))
        (link := self.scratch() / "link").symlink_to(first)
        self.assert_refused(["report", str(first), str(link)], "are the same")
        self.assert_refused(["report", str(first), str(second)], "no cell in common", "work 1", "work 2")
        self.assert_refused(["report", str(first), "absent"], "absent: No such file")
