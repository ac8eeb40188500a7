"""A study's predicted cells beside its measured ones, and the counts that suit a machine."""

import json
import os
import shlex
import shutil
import unittest

from study_support import TINY, StudyTest, read
from support import GCLAB

PARALLEL = TINY.replace('"serial"', '"parallel"').replace("invocations = 2", "invocations = 1")


class Planning(StudyTest):
    def cells(self, text, *options, **how):
        listed = self.json_of(*self.study(text), "--dry-run", *options, **how)["cells"]
        return [cell.removeprefix("trees, ").replace(", heap 16m", "") for cell in listed]

    def test_only_a_side_with_workers_is_predicted(self):
        self.assertEqual(self.cells(PARALLEL + "threads = 2\npredict = [2, 64]", "--collectors=serial,g1"),
                         ["serial, 2 threads", "g1, 2 threads", "g1, 2 threads, predicted",
                          "g1, 64 threads, predicted"])

    def test_without_threads_nothing_is_measured(self):
        self.assertEqual(self.cells(PARALLEL + "predict = 4", "--predict=1024"),
                         ["parallel, 1024 threads, predicted"])

    def test_a_side_that_is_simulated_by_its_own_flags_runs_each_count_once(self):
        text = PARALLEL + "threads = [1, 2]\npredict = [2, 3]\n[variant.parallel]\nflags = '-XX:GCExecutor="
        self.assertEqual(self.cells(text + "simulated'"),
                         [f"parallel, {each}, predicted" for each in ("1 thread", "2 threads", "3 threads")])
        self.assertIn("parallel is predicted without -XX:GCExecutor=tasks",
                      self.succeed(*self.study(text + "tasks'"), "--dry-run").stderr)

    def test_another_build_is_predicted_if_it_has_the_simulator(self):
        old = self.folder / "old"
        old.write_text(f'#!/bin/sh\n[ "$1" = flags ] || exec {shlex.quote(GCLAB)} "$@"\n')
        old.chmod(0o755)
        text = PARALLEL + "threads = 1\npredict = 1\n[variant.parallel]\ngclab = "
        self.assertEqual(len(self.cells(text + json.dumps(GCLAB))), 2)
        self.assertEqual(self.cells(text + "'old'"), ["parallel, 1 thread"])

    @unittest.skipUnless(shutil.which("java"), "needs a JDK")
    def test_a_jvm_is_never_predicted(self):
        text = PARALLEL + "predict = 2\n[variant.parallel]\njava = 'java'"
        self.assertEqual(self.cells(text, "--threads=2"), ["parallel, 2 threads"])
        self.assert_refused(self.study(text), ":7: parallel is not predicted", 'give "threads"')

    def test_the_machine_stands_for_the_counts_that_suit_it(self):
        one = {min(os.sched_getaffinity(0))}
        self.assertEqual(self.cells(PARALLEL + "threads = ['Machine', 1, 3]",
                                    preexec_fn=lambda: os.sched_setaffinity(0, one)),
                         ["parallel, 1 thread", "parallel, 3 threads"])
        self.succeed(*self.study(TINY), "--threads=machine", "--invocations=1")
        cpus = read(next(self.out.glob("machines/*.json")))["usable_cpus"]
        self.assertEqual([run["threads"] for run in self.runs()],
                         [2**n for n in range(10) if 2**n < cpus] + [cpus])

    def test_a_mistake_is_refused_with_its_line(self):
        for more, options, phrase in (
                ("predict = [1025]", (), ":6: predict takes a whole number from 1 to 1024"),
                ("predict = []", (), ':6: "predict" is empty'),
                ("predict = 2", ("--collectors=serial",), "serial is not predicted, since it has no workers"),
                ("predict = 2\n[vary]\nGCExecutor = ['gang']", (), ':8: GCExecutor is varied, and "predict"'),
                ("predict = 2\n[variant.parallel]\nflags = '-XX:ParallelGCThreads=3'", (), ":8: both the"),
                ("threads = 'machine'", ("--executor=slurm",), ':6: "machine" would count this host')):
            self.assert_refused((*self.study(PARALLEL + more), *options), phrase)


class Running(StudyTest):
    def test_a_folder_gains_predictions_that_run_with_the_flags_of_its_measurements(self):
        study = self.study(PARALLEL + "threads = [1, 2]")
        self.succeed(*study)
        stamps = self.stamps()
        for _ in range(2):
            self.succeed(*study, "--predict=2,8")
        self.assertLessEqual(stamps.items(), self.stamps().items())
        runs = self.runs()
        self.assertEqual([(run["outcome"], run["result"]["config"]["parallel_gc_threads"], run["prediction"],
                           run["result"]["prediction"]) for run in runs],
                         [("ok", count, is_so, is_so) for count, is_so in ((1, 0), (2, 0), (2, 1), (8, 1))])
        self.assertEqual(set(runs[1]["arguments"]) ^ set(runs[2]["arguments"]), {"-XX:GCExecutor=simulated"})
        self.assert_refused((*study, "--predict=8"), "keep the predicted cell")

    def test_a_folder_of_predictions_gains_measurements(self):
        study = self.study(PARALLEL + "predict = [1, 2]")
        self.succeed(*study)
        self.succeed(*study, "--threads=2")
        self.assertEqual([run["result"]["prediction"] for run in self.runs()], [True, True, False])

    def test_the_precision_does_not_wait_for_a_prediction(self):
        study = self.study(PARALLEL + "threads = 1\npredict = 1")
        self.succeed(*study, "--invocations=5")
        for path in self.record_files():
            record = read(path)
            path.write_text(json.dumps(record | {"wall_seconds": 1 + record["round"] * record["prediction"]}))
        self.succeed(*study, "--invocations=6", "--precision=1%")
        self.assertEqual((len(self.runs()), read(self.out / "study.json")["stopped"]), (10, "precision"))
