"""Recordings in `gclab sweep` and `gclab minheap`. program_full_scale_test.py has those on a JVM."""

import shutil

from study_support import StudyTest, read
from support import FIXTURES

RECORDING = FIXTURES / "recordings" / "orders.gcr"
STUDY = 'workloads = "app.gcr"\ncollectors = "serial"\nheaps = "recommended"\ninvocations = 1\n'
MIB = 1 << 20


class Recordings(StudyTest):
    def setUp(self):
        super().setUp()
        self.recording = self.folder / "app.gcr"
        shutil.copy(RECORDING, self.recording)

    def test_it_takes_mutators_and_work_but_neither_scale_nor_seed(self):
        self.succeed(*self.study(STUDY + 'seed = [1, 2]\nscale = 0.5\nmutators = [1, 2]\n'
                                         '[workload."./app.gcr"]\nwork = 0.25\n'))
        self.assertEqual([each["options"] for each in read(self.out / "study.json")["workloads"]],
                         [{"scale": None, "mutators": n, "seed": None, "work": 0.25} for n in (1, 2)])
        results = [run["result"] for run in self.runs()]
        self.assertEqual([(each["outcome"], each["mutators"], each["work"]) for each in results],
                         [("ok", 1, 0.25), ("ok", 2, 0.25)])
        self.assertFalse(any(each["recording"]["too_coarse"] for each in results))

    def test_a_folder_grows_with_a_moved_recording_and_refuses_another(self):
        arguments = self.study(STUDY + "work = 0.1\n")
        self.succeed(*arguments)
        before = self.stamps()
        moved = str(self.recording.rename(self.folder / "moved.gcr"))
        self.succeed(*self.study(STUDY.replace("app.gcr", moved) + "work = [0.1, 0.2]\n"))
        self.assertEqual(len(self.runs()), 2)
        self.assertLessEqual(before.items(), self.stamps().items())

        plan = self.out / "study.json"
        plan.write_text(plan.read_text().replace(read(plan)["workloads"][0]["recording"]["hash"], "0"))
        shutil.copy(RECORDING, self.recording)
        self.assert_refused(self.study(STUDY + "work = [0.1, 0.2]\n"), "the recording app.gcr has changed")

    def test_a_damaged_recording_is_refused_before_anything_runs(self):
        self.recording.write_bytes(RECORDING.read_bytes()[:-100])
        self.assert_refused(self.study(STUDY), "study.toml:1: ", "app.gcr")
        self.assertFalse(self.out.exists())

    def test_a_mistake_in_its_table_names_the_line(self):
        for table, cause in (('[workload."app.gcr"]\nseed = 2', '6: "seed" does not apply'),
                             ('[workload."ap.gcr"]\nwork = 2', "5: there is no recording"),
                             ("[workload.app.gcr]\nwork = 2", "5: a recording's path needs quotes"),
                             ('[workload."app.gcr"]\ncommand = "make run"', "6: a command must start with"),
                             ('[workload."app.gcr"]\ndirectory = "."', '6: "directory" is where'),
                             ('[workload.trees]\ncommand = "java App"', "5: only a recording has")):
            self.assert_refused(self.study(STUDY + table), "study.toml:" + cause)

    def test_the_minimum_heap_is_enough_and_a_grain_less_is_not(self):
        least = self.json_of("minheap", str(RECORDING))["bytes"]
        for size, status in ((least, 0), (least - 2 * MIB, 3)):
            self.succeed("run", str(RECORDING), "-XX:+UseSerialGC", f"-Xms{size}", f"-Xmx{size}",
                         status=status)
        self.assert_refused(("minheap", str(RECORDING), "--scale", "2"), "does not apply to a recording")
