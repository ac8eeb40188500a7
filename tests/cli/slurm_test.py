"""`gclab sweep --executor slurm` against stand-ins, for what a Slurm of one node cannot show."""

import json
import os
import re
import shlex
import sys
import unittest
from pathlib import Path
from unittest import mock

from study_support import TINY, StudyTest, read
from support import FIXTURES, plugin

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

    def test_a_node_surveys_and_replays_a_recording(self):
        self.set_state(node_cpus=CPUS)
        recording = FIXTURES / "recordings" / "orders.gcr"
        self.succeed(*self.study(TINY.replace('"16m"', '"4x"')), *SLURM, f"--workloads={recording}")
        [surveyed] = read(self.out / "study.json")["workloads"]
        self.assertEqual([(run["result"]["checksum"], run["heap_bytes"]) for run in self.runs()],
                         [(surveyed["checksum"], 4 * surveyed["minimum_heap"]["bytes"])] * 2)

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

    def test_arrays_fit_max_array_tasks(self):
        text = TINY.replace("= 2", "= 3")
        self.set_state(max_array_tasks=0)
        self.assert_refused((*self.study(text), *SLURM), "no job arrays", "max_array_tasks")
        self.set_state(max_array_tasks=2)
        self.submit(text)
        self.assertEqual([(job["F"], job["K"]) for job in self.jobs()], [(7, 0), (7, 1), (8, 0)])

    def test_only_the_reasons_that_do_not_pass_are_explained(self):
        lasting = {"QOSMaxWallDurationPerJobLimit": 'lower "time"', "AssocMaxCpuPerJobLimit": "whole node",
                   "AssocMaxCpuMinutesPerJobLimit": "that long", "QOSMaxGRESPerNode": "more of a node",
                   "QOSMaxMemoryPerJob": 'set "mem"', "AssocMaxMemPerNode": 'set "mem"',
                   "QOSMinGRES": "less than", "AssocGrpBillingMinutes": "granted", "InvalidQOS": "QOS",
                   "DependencyNeverSatisfied": "depends", "JobHeldAdmin": "administrator",
                   "launch failed requeued held": "failed to launch", "PartitionTimeLimit": "partition",
                   "Reservation night was deleted": "no longer exists", "BadConstraints": "no node",
                   "ReqNodeNotAvail, UnavailableNodes:n[1-4]": "drained",
                   "Job's QOS not permitted to use this partition (a allows b not c)": "does not admit"}
        passing = ["Priority", "Resources", "Dependency", "JobArrayTaskLimit", "BeginTime", "Reservation",
                   "QOSMaxJobsPerUserLimit", "QOSMaxNodePerUserLimit", "AssocMaxJobsLimit", "QOSGrpCpuLimit",
                   "AssocGrpCPURunMinutesLimit", "ReqNodeNotAvail, Reserved for maintenance", "Licenses",
                   "ReqNodeNotAvail, May be reserved for other job", "MaxCpuPerAccount"]
        self.submit()
        job = self.jobs()[0]
        # Warnings come in alphabetical order, so this one ends them.
        last = "user env retrieval failed requeued held"
        self.set_state(jobs=[job | {"r": reason} for reason in [*lasting, *passing, last]]
                       + [job | {"K": 1, "T": "RUNNING", "r": "NodeDown"}])
        told = {}
        for line in self.start(*self.study(TINY), *SLURM).stdout:
            if last in line:
                break
            told.update(re.findall(r"may never start a job \((.*)\): (.*)", line))
        self.assertEqual(sorted(told), sorted(lasting))
        for reason, phrase in lasting.items():
            self.assertIn(phrase, told[reason])


class Options(FakeSlurmTest):
    def given(self, options, keys=""):
        """What sbatch gets for each array of a study that has these options."""
        self.set_state(jobs=[])
        self.submit(f"{TINY}[slurm]\noptions = {json.dumps(options)}\n{keys}")
        return [job["options"] for job in self.jobs() if job["K"] == 0]

    def assert_given(self, options, expected, keys=""):
        [given] = self.given(options, keys)
        self.assertEqual({name: given.get(name) for name in expected}, expected)

    def test_they_are_read_as_a_batch_script_has_them(self):
        script = ("#!/bin/sh\r\n#SBATCH -p big -t10  # it's short\r\n##SBATCH --hold\r\n"
                  "#SBATCH --constraint='a&b' --nice -5\r\n")
        self.assert_given([script, "--comment=Bob's \"last\" try", "--hint", "nomultithread", "-k", "-Q"],
                          {"partition": "big", "time": "10", "hold": None, "constraint": "a&b", "nice": "-5",
                           "comment": "Bob's \"last\" try", "hint": "nomultithread", "no-kill": "",
                           "quiet": None, "mem": "0"}, keys="partition = 'small'")

    def test_memory_by_the_cpu_or_gpu_replaces_all_of_the_nodes(self):
        self.assert_given(["--mem-per-cpu=2G"], {"mem": None, "mem-per-cpu": "2G"})
        self.assert_given(["--mem-per-g 2G"], {"mem": None, "mem-per-gpu": "2G"})

    def test_paths_start_from_the_studys_file_and_a_jobs_streams_from_its_own_folder(self):
        home = self.folder = self.folder / "100%"
        home.mkdir()
        escaped = str(home).replace("%", "%%")
        self.assert_given(["-o logs/%j.out", "--error=/dev/null", "-F nodes", "--export-file=a/../env",
                           "-w", "n[1-3]"],
                          {"output": f"{escaped}/logs/%j.out", "error": "/dev/null", "chdir": str(self.out),
                           "nodefile": f"{home}/nodes", "export-file": f"{home}/env", "nodelist": "n[1-3]",
                           "exclude": f"{home}/bad"}, keys="exclude = './bad'")
        self.assertTrue((home / "logs").is_dir())
        self.assert_given(["-e err", "-D work", "-F nodes"],
                          {"error": f"{escaped}/work/err", "chdir": f"{home}/work",
                           "nodefile": f"{home}/nodes"})
        self.change_jobs(j="renamed")
        self.assertIn("submitted: 0, already in Slurm: 2", self.submit())

    def test_a_throttle_is_taken_however_it_is_written(self):
        for options in (["--array=%4"], ["--array", "0-99%4"], ["-a%4"], ["#SBATCH -a 1,3%4"]):
            self.assert_given(options, {"array": "0,1%4", "dependency": None})

    def test_throttled_arrays_follow_each_other_on_one_cluster_and_so_do_those_of_a_later_sweep(self):
        text = TINY.replace("= 2", "= 5") + "[slurm]\noptions = '-a %2 -d afterok:3'\nclusters = 'home,far'"
        self.submit(text)
        self.set_state(jobs=[job for job in self.jobs() if job["F"] != 8])
        self.submit(text)
        self.assertEqual([[job["options"][name] for name in ("array", "clusters", "dependency")]
                          for job in self.jobs() if job["K"] == 0],
                         [["0,1%2", "home,far", "afterok:3"], ["0%2", "far", "afterany:7:8,afterok:3"],
                          ["0,1%2", "far", "afterany:7:9,afterok:3"]])

    def test_what_cannot_be_honoured_is_refused_with_its_line(self):
        for option, cause in (("-J mine", "--job-name"), ("--job=mine", "--job-name"),
                              ("--wrap=true", "--wrap"), ("--test-only", "no job"),
                              ("--array=0-9", "--array=%4"), ("--array=%many", "throttle"),
                              ("--mem-per-cpu=1G", "--mem or --mem-per-cpu"), ("-o ~/log", '"~"'),
                              ("-a %2 -d after:1?after:2", '"?"'), ("--export-file=3", "descriptor"),
                              ("--output", "--output needs a file"), ("-exclusive", "two dashes"),
                              ("-Z", "unknown option"), ("-Hk", "unknown option"),
                              ("--comment two words", '"words" is no option'), ("-C 'a", "never closes"),
                              ("--comment --hold", "--comment needs a value")):
            with self.subTest(option):
                study = self.study(f"{TINY}[slurm]\nmem = '4G'\noptions = [\n{json.dumps(option)}]")
                self.assert_refused((*study, *SLURM), "study.toml:9: ", cause)
        self.assertEqual(self.jobs(), [])
