"""A study that grows in its folder: by rounds or cells that are asked for, or until it is precise enough."""

import json
import shutil

from study_support import TINY, StudyTest, read
from support import FIXTURES, plugin


class Growing(StudyTest):
    def grow(self, *arguments):
        """Runs nothing again, and leaves each cell its number."""
        stamps, cells = self.stamps(), read(self.out / "study.json")["cells"]
        done = self.succeed(*arguments)
        self.assertLessEqual(stamps.items(), self.stamps().items())
        for before, after in zip(cells, read(self.out / "study.json")["cells"]):
            for key in ("workload", "collector", "threads", "heap_bytes", "vary"):
                self.assertEqual(before[key], after[key])
        return done

    def test_from_three_to_five_rounds_and_by_a_collector(self):
        self.succeed(*self.study(TINY), "--invocations=3")
        self.grow(*self.study(TINY), "--invocations=5", "--collectors=parallel,serial")
        self.assertEqual([(run["result"]["config"]["collector"], run["joined"]) for run in self.runs()],
                         [("serial", 0), ("parallel", 3)] * 5)
        self.grow("sweep", self.out / "study.toml", "--out", self.out)
        self.assertEqual(len(self.runs()), 10)

    def test_by_workloads_heaps_options_and_values_of_a_flag(self):
        study = (*self.study(TINY), "--invocations=1")
        self.succeed(*study, "--vary=SurvivorRatio=4")
        self.grow(*study, "--workloads=lru,trees", "--heaps=4x,16MB", "--mutators=2,1",
                  "--vary=SurvivorRatio=2,4")
        runs = self.runs()
        self.assertEqual((len(runs), {run["outcome"] for run in runs}), (16, {"ok"}))
        inputs = read(self.out / "study.json")["workloads"]
        for run in runs:
            own, result = inputs[run["input"]], run["result"]
            self.assertEqual((result["workload"], result["mutators"], result["checksum"]),
                             (own["name"], own["options"]["mutators"], own["checksum"]))
            self.assertEqual(result["config"]["heap_max"],
                             4 * own["minimum_heap"]["bytes"] if run["heap"] == "4x" else 16 << 20)

    def test_by_a_plug_in(self):
        self.succeed(*self.study(TINY))
        self.grow(*self.study(TINY), *plugin("semispace"), "--collectors=serial,semispace")
        self.assertEqual(len(self.runs()), 4)

    def test_another_baseline_or_name_runs_nothing(self):
        self.succeed(*self.study(TINY), "--collectors=serial,g1")
        self.grow(*self.study(TINY), "--collectors=serial,g1", "--baseline=g1", "--name=Mine")
        plan = read(self.out / "study.json")
        self.assertEqual((plan["settings"]["baseline"], plan["name"]), ("g1", "Mine"))

    def test_what_would_drop_or_change_results_is_refused_and_leaves_the_folder_as_it_was(self):
        text = TINY.replace('"serial"', '"serial", "mine"')
        text += "threads = 1\n[variant.mine]\ncollector = 'parallel'"
        self.succeed(*self.study(text))
        before = read(self.out / "study.json"), (self.out / "study.toml").read_text()
        for more, phrase in (("--invocations=1", "has 2 rounds, and a study can only grow"),
                             ("--collectors=mine,g1", 'keep the cell with collector "serial"'),
                             ("--seed=2,3", '"seed" has changed'), ("--window=run", '"window" has changed'),
                             ("--vary=SurvivorRatio=4,8", "varied flag"),
                             ("--threads=1,2", "several counts turn adaptive sizing off")):
            self.assert_refused((*self.study(text), more), phrase)
        self.assert_refused(self.study(text + "\nflags = '-Xmn2m'"),
                            '"flags" of the variant "mine" has changed')
        self.assertEqual((read(self.out / "study.json"), (self.out / "study.toml").read_text()), before)

    def test_a_study_that_was_typed_in_its_folder_is_not_overwritten(self):
        self.out.mkdir()
        (self.out / "study.toml").write_text("# Mine\n" + TINY)
        for rounds in (1, 2):
            self.succeed("sweep", self.out / "study.toml", "--out", self.out, f"--invocations={rounds}")
        self.assertEqual((self.out / "study.toml").read_text(), "# Mine\n" + TINY)

    def test_after_a_rebuild_it_takes_new_sides_and_no_more_of_the_old(self):
        self.succeed(*self.study(TINY))
        self.pretend_another_build()
        for more in (), ("--invocations=3",), ("--collectors=serial,g1", "--heaps=16m,32m"):
            self.assert_refused((*self.study(TINY), *more), "the build of gclab has changed")
        for _ in range(2):
            self.grow(*self.study(TINY), "--collectors=serial,g1")
        self.assertEqual([run["build"] == "0" for run in self.runs()], [True, False] * 2)

    def test_a_folder_of_the_first_release_grows_and_tells_the_two_builds_apart(self):
        shutil.copytree(FIXTURES / "results" / "study-schema-1", self.out)
        study, plan = ("sweep", self.out / "study.toml", "--out", self.out), read(self.out / "study.json")
        self.grow(*study)
        self.assertEqual(read(self.out / "study.json"), plan)
        self.grow(*study, "--baseline=parallel")
        self.assertEqual(read(self.out / "study.json")["build"], plan["build"])
        done = self.grow(*study, "--invocations=3", "--collectors=parallel,g1")
        self.assertIn("gclab 0.1.0 began this study", done.stderr)
        self.assertEqual([(run["outcome"], "build" in run) for run in self.runs()].count(("ok", True)), 8)
        self.assertEqual(read(self.out / "study.json")["earlier_builds"], [plan["build"]])


class Stopping(StudyTest):
    def rounds_after(self, *options):
        self.succeed(*self.study(TINY.replace("invocations = 2", "")), *options)
        plan = read(self.out / "study.json")
        self.assertEqual(len(self.runs()), plan["settings"]["invocations"])
        return plan["settings"]["invocations"], plan["stopped"]

    def five_rounds_that_took(self, key, values):
        shutil.rmtree(self.out, ignore_errors=True)
        self.rounds_after("--invocations=5")
        for path, value in zip(self.record_files(), values):
            path.write_text(json.dumps(read(path) | {key: value}))

    def test_at_the_precision(self):
        self.five_rounds_that_took("wall_seconds", [100, 102, 98, 101, 104])  # 101 ± 2.749%
        self.assertEqual(self.rounds_after("--precision=2.76%"), (5, "precision"))
        self.assertEqual(self.rounds_after("--precision=0.0273", "--invocations=6"), (6, "invocations"))

    def test_before_a_round_that_the_budget_has_no_room_for(self):
        self.five_rounds_that_took("seconds", [600] * 5)
        self.assertEqual(self.rounds_after("--budget=59 min", "--precision=0.01%"), (5, "budget"))
        self.assertEqual(self.rounds_after("--budget=1h", "--invocations=6"), (6, "invocations"))

    def test_a_precision_needs_five_rounds_and_any_budget_gets_one(self):
        self.assertEqual(self.rounds_after("--budget=0.001"), (1, "budget"))
        self.assertEqual(self.rounds_after("--precision=50%", "--invocations=4"), (4, "invocations"))

    def test_a_cell_that_fails_is_not_waited_for(self):
        failing = (*plugin("nogc"), "--collectors=nogc", "--heaps=2m")
        self.assertEqual(self.rounds_after("--precision=0.01%", *failing), (5, "precision"))

    def test_after_a_rebuild_a_new_side_gets_the_rounds_that_the_others_have(self):
        self.assertEqual(self.rounds_after("--budget=1h", "--invocations=2"), (2, "invocations"))
        self.pretend_another_build()
        self.succeed(*self.study(TINY), "--budget=1h", "--invocations=9", "--collectors=serial,g1")
        self.assertEqual([run["collector"] for run in self.runs()], ["serial", "g1"] * 2)
