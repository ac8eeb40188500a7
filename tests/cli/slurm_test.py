"""`gclab sweep --executor slurm` against stand-ins, for what a Slurm of one node cannot show."""

import json
import os
import shlex
import sys
import unittest
from pathlib import Path
from unittest import mock

from study_support import TINY, StudyTest, read
from support import plugin

SLURM = ("--executor", "slurm")
CPUS = sorted(os.sched_getaffinity(0))


class FakeSlurmTest(StudyTest):
    def setUp(self):
        super().setUp()
        self.state = self.folder / "slurm.json"
        self.state.write_text(json.dumps({"jobs": [], "next_job": {"home": 7, "far": 7}}))
        for command in ("sbatch", "squeue", "scontrol"):
            words = (sys.executable, "-BS", Path(__file__).with_name("fake_slurm.py"), self.state, command)
            (self.folder / command).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
            (self.folder / command).chmod(0o755)
        self.enterContext(mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"))

    def set_state(self, **changes):
        self.state.write_text(json.dumps(read(self.state) | changes))

    def jobs(self):
        return read(self.state)["jobs"]

    def change_jobs(self, **changes):
        self.set_state(jobs=[job | changes for job in self.jobs()])

    def said_until(self, phrase, *arguments, **variables):
        """The line of a sweep that has the phrase. The sweep is then stopped."""
        with mock.patch.dict(os.environ, variables):
            process = self.start(*arguments, *SLURM)
        lines = []
        for line in process.stdout:
            if phrase in line:
                process.terminate()
                process.wait()
                return line
            lines.append(line)
        self.fail("".join(lines))

    def submit(self, text=TINY, **variables):
        return self.said_until("tasks submitted", *self.study(text), **variables)


class Nodes(FakeSlurmTest):
    @unittest.skipIf(len(CPUS) < 2, "the node must have more CPUs than the submitting host")
    def test_the_node_decides_the_workers_and_the_minimum_heap(self):
        self.set_state(node_cpus=CPUS[:2])
        study = self.study(TINY.replace('"16m"', '"4x"').replace("serial", "parallel"))
        self.succeed(*study, *SLURM, "--invocations=1", preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        [run] = self.runs()
        usable = read(self.out / "machines" / f"{run['machine']}.json")["usable_cpus"]
        self.assertEqual((run["threads"], run["result"]["config"]["parallel_gc_threads"]), (usable, usable))
        minimum = self.json_of("minheap", "trees", "--scale=0.002",
                               preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:2]))
        self.assertEqual((minimum["cached"], 4 * minimum["bytes"]), (True, run["heap_bytes"]))
        self.assertEqual(len(self.jobs()), 2)

    def test_a_crash_in_a_nodes_search_for_the_minimum_heap_is_passed_on(self):
        self.set_state(node_cpus=CPUS)
        study = self.study(TINY.replace('"16m"', '"2x"').replace("trees", "fickle") + "reference = 'crash'")
        for submitted in (1, 2):
            done = self.succeed(*study, *SLURM, *plugin("planted_bugs"), *plugin("every_part"), status=1)
            self.assertIn("fickle in a heap of 8 MiB: ", done.stderr)
            self.assertEqual(len(self.jobs()), submitted)

    def test_a_queued_search_for_the_minimum_heap_is_picked_up(self):
        text = TINY.replace('"16m"', '"2x"')
        self.assertIn("submitted: 1, already in Slurm: 0", self.submit(text))
        self.assertIn("submitted: 0, already in Slurm: 1", self.submit(text))
        self.assert_refused(self.study(text), "Slurm still has jobs")

    def test_the_submitting_shell_says_where_jobs_run_and_nothing_else(self):
        self.submit(SBATCH_PARTITION="big", SBATCH_WAIT="1", SLURM_HINT="nomultithread", SLURM_CONF="kept",
                    SLURM_JOB_ID="1")
        job = self.jobs()[0]
        self.assertEqual((job["variables"], job["options"]["propagate"]),
                         (["SBATCH_PARTITION", "SLURM_CONF"], "NONE"))


class Queue(FakeSlurmTest):
    def assert_picked_up(self, text=TINY, **variables):
        self.assertIn("submitted: 0, already in Slurm: 2", self.submit(text, **variables))
        self.assertEqual(len(self.jobs()), 2)

    def test_filters_in_the_environment_hide_no_task(self):
        self.submit()
        self.assert_picked_up(SQUEUE_STATES="RUNNING", SQUEUE_PARTITION="other", SLURM_CLUSTERS="far")

    def test_a_task_is_known_whatever_its_comment_name_and_state(self):
        self.submit()
        for changes in ({"k": "the site's"}, {"T": "SUSPENDED"}, {"j": "renamed"}):
            self.change_jobs(**changes)
            self.assert_picked_up()

    def test_a_task_that_ended_or_whose_id_is_another_jobs_is_submitted_again(self):
        self.submit()
        for changes in ({"T": "TIMEOUT"}, {"j": "another", "Z": "/"}):
            self.change_jobs(**changes)
            self.assertIn("submitted: 2, already in Slurm: 0", self.submit())
        self.set_state(jobs=[])
        self.assertIn("submitted: 2, already in Slurm: 0", self.submit())

    def test_tasks_on_another_cluster_are_found_there_with_or_without_the_setting(self):
        self.assertIn("scancel --clusters=far --name=",
                      self.submit(TINY + "[slurm]\noptions = '--clusters=far'"))
        for setting in ("clusters = ['home', 'far']", "options = ['-M', 'far']", "options = '-Mfar'", ""):
            self.assert_picked_up(f"{TINY}[slurm]\n{setting}")
        self.assert_refused(self.study(TINY), "Slurm still has jobs")

    def test_arrays_fit_the_cluster_that_the_environment_names(self):
        self.submit(TINY.replace("= 2", "= 3"), SBATCH_CLUSTERS="far")
        self.assertEqual([(job["cluster"], job["F"], job["K"]) for job in self.jobs()],
                         [("far", 7, 0), ("far", 7, 1), ("far", 8, 0)])
        self.assertIn("submitted: 0, already in Slurm: 3", self.submit(TINY.replace("= 2", "= 3")))

    def test_a_queue_that_does_not_answer_is_not_an_empty_one(self):
        self.submit()
        self.set_state(is_down=True)
        for executor in (SLURM, ()):
            self.assert_refused((*self.study(TINY), *executor), "squeue failed", "Unable to contact")
        self.assertEqual((len(self.jobs()), self.runs()), (2, []))

    def test_a_job_whose_id_never_came_back_is_waited_for(self):
        self.set_state(loses_answers=True)
        self.assert_refused((*self.study(TINY), *SLURM), "Socket timed out")
        self.set_state(loses_answers=False)
        self.assertIn("not on record: 2", self.said_until("tasks", *self.study(TINY)))
        self.assertEqual(len(self.jobs()), 2)
