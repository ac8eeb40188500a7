"""Replays and their real programs, from made-up folders whose answers are known. Nothing is drawn."""

from made_up import ReportTest, side
from report import folders

SERIAL, G1, HOTSPOT = side("serial"), side("g1"), side("hotspot", "serial", 25)
RECORDING = {"java": "21.0.2", "allocated_bytes": 2**30, "peak_live_bytes": 48 * 2**20,
             "resolution_bytes": 2**20, "unlinked_share": 0.8, "too_coarse": False}


def as_recordings(plan):
    for each in plan["workloads"]:
        if each["name"].endswith(".gcr"):
            each |= {"recording": {"path": "/r/" + each["name"], "hash": "7" * 32},
                     "options": {"scale": None, "mutators": 1, "seed": None, "work": 1}}


def as_replay_or_program(cell, _, result):
    """The real program computes for ten seconds, and pauses twice as long as its replay."""
    if not cell["workload"].endswith(".gcr"):
        return
    result["latency"] = None
    if "java" in result["provenance"]:
        result |= {"program": ["java", "App"], "wall_seconds": 10, "cpu_seconds": 20, "checksum": None}
        result["summary"]["pause_seconds"] *= 2
    else:
        result["recording"] = RECORDING | {"too_coarse": cell["collector"] == "g1"}


def column(scores, label):
    points = next(each.points for each in scores.columns if each.label == label)
    return {row: round(point.y.mean, 1) if point.y else point.gap for row, point in zip(scores.rows, points)}


class Recordings(ReportTest):
    def recorded(self, *sides, workloads=("app.gcr",), **options):
        return self.sides(*sides, workloads=workloads, edit=as_replay_or_program, plan=as_recordings,
                          **options)

    def test_a_replay_meets_its_program_in_pauses_alone(self):
        text = self.outline(self.recorded(SERIAL, HOTSPOT, heaps=(2, 3), noise=1e-4))
        self.assertRegex(text, "^The baseline, serial, pauses least: it takes 50% less pause time")
        self.assertIn("gclab's pause time is 0.50×", text)
        [ranking] = self.parts[0].verdict.scores
        self.assertEqual([column(ranking, f"{each} time")["hotspot"] for each in ("wall", "CPU", "pause")],
                         ["not comparable", "not comparable", 2])
        self.assertNotIn("collection adds", text)
        for name in ("space-total", "space-mutator", "lbo-wall", "lbo-cpu", "mmu"):
            drawn = {each.label for each in self.chart(name).series if any(point.y for point in each.points)}
            self.assertEqual({label.partition(":")[0] for label in drawn}, {"serial"}, name)

    def test_the_programs_own_times_are_still_listed(self):
        self.outline(self.recorded(SERIAL, HOTSPOT))
        self.assertEqual({row["wall_seconds"] for row in self.results() if row["jdk"]}, {"10"})
        self.assertRegex(self.table("Mean of a run")[1][1], "^10.0 ")
        self.assertIn("running the real programs", self.parts[0].methods[0])

    def test_wall_time_ranks_replays_alone_and_programs_alone(self):
        for sides in ((SERIAL, side("parallel")), (HOTSPOT, side("older", "serial", 17))):
            self.outline(self.recorded(*sides))
            self.assertIn("wall time", self.parts[0].verdict.headline)

    def test_twins_keep_their_wall_time_beside_a_recording(self):
        self.outline(self.recorded(SERIAL, HOTSPOT, workloads=("app.gcr", "w")))
        [ranking] = self.parts[0].verdict.scores
        self.assertEqual(column(ranking, "wall time")["hotspot"], 1)
        self.assertIn("on w only", ranking.note)

    def test_a_lone_side_says_which_it_is_and_a_replay_gives_no_share_of_time(self):
        text = self.outline(self.recorded(SERIAL))
        self.assertRegex(text, r"The replay of app.gcr spends [^%;]+ pauses;")
        text = self.outline(self.recorded(HOTSPOT))
        self.assertRegex(text, r"The real program of app.gcr spends [\d.]+% of its time")

    def test_a_real_programs_own_threads_are_not_taken_for_a_busy_machine(self):
        def busy(cell, record, result):
            as_replay_or_program(cell, record, result)
            record["load_average"] = 200
        for other, is_blamed in ((HOTSPOT, False), (side("parallel"), True)):
            folder = self.sides(SERIAL, other, workloads=["app.gcr"], edit=busy, plan=as_recordings)
            self.assertEqual("The machine was busy" in self.outline(folder), is_blamed)

    def test_what_a_recording_knows_is_said_once(self):
        text = self.outline(self.recorded(SERIAL, side("parallel"), heaps=(2, 3)))
        self.assertEqual(text.count("app.gcr 21.0.2 1 GiB 48 MiB 1 MiB 80%"), 1)
        self.assertEqual(self.made.warnings, [])

    def test_a_coarse_recording_is_a_warning_and_marks_its_ratios(self):
        text = self.outline(self.recorded(SERIAL, G1))
        self.assertEqual([each.headline for each in self.made.warnings],
                         ["1 cell collected more often than app.gcr can resolve."])
        self.assertIn("g1 †", text)

    def test_two_folders_do_not_compare_a_program_with_a_replay_in_wall_time(self):
        report = folders.report_of(self.recorded(SERIAL), self.recorded(side("serial", jdk=25)))
        verdict = report.parts[0].verdict
        self.assertIn("B takes more pause time than A", verdict.headline)
        self.assertEqual(column(verdict.scores[0], "wall time"), {"serial": "not comparable"})
