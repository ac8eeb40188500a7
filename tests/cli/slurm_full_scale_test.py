"""`gclab sweep --executor slurm`, on a real Slurm of one node that the test starts on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from unittest import mock

from study_support import AWKWARD, TINY, StudyTest
from support import ROOT, await_result, plugin

SLURM = ("--executor", "slurm")
LOCAL_SLURM = ROOT / "scripts" / "slurm-local.sh"


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def jobs(*options):
    return slurm("squeue", "--noheader", "--array", "--format=%i", *options)


def free_pair_of_ports():
    for port in range(16817, 17817, 2):
        with socket.socket() as first, socket.socket() as second:
            try:
                first.bind(("127.0.0.1", port))
                second.bind(("127.0.0.1", port + 1))
                return port
            except OSError:
                continue
    raise AssertionError("no two ports are free")


@unittest.skipUnless(shutil.which("sbatch") and shutil.which("/usr/sbin/slurmd"), "Slurm is not installed")
class Slurm(StudyTest):
    @classmethod
    def setUpClass(cls):
        state = cls.enterClassContext(tempfile.TemporaryDirectory())
        limits = "MaxArraySize=3\nSchedulerParameters=max_array_tasks=2,batch_sched_delay=0,sched_interval=1"
        settings = {"LOCAL_SLURM_EXTRA": limits, "LOCAL_SLURM_PORT": str(free_pair_of_ports())}
        done = subprocess.run([LOCAL_SLURM, "start", state], capture_output=True, text=True, check=False,
                              env=os.environ | settings)
        if "does not resolve to a loopback address" in done.stderr:
            raise unittest.SkipTest(done.stderr)
        cls.addClassCleanup(slurm, LOCAL_SLURM, "stop", state)
        if done.returncode != 0:
            raise AssertionError(done.stderr)
        cls.enterClassContext(mock.patch.dict(os.environ, SLURM_CONF=f"{state}/slurm.conf"))

    def test_more_tasks_than_an_array_holds_in_a_folder_with_an_awkward_name(self):
        self.out = self.folder / AWKWARD
        study = self.study(TINY + "[slurm]\npartition = 'local'\ntime = '10:00'")
        self.succeed(*study, *SLURM, "--workloads=trees,list", "--collectors=serial,parallel")
        self.assertEqual([run["outcome"] for run in self.runs()], ["ok"] * 8)
        self.assertEqual(len(list(self.out.glob("slurm/*.out"))), 4)
        self.assertEqual(list(self.folder.rglob("x")), [])

    def test_the_node_finds_the_minimum_heap_and_decides_the_workers(self):
        cpus = os.sched_getaffinity(0)
        self.succeed(*self.study(TINY), *SLURM, "--heaps=3x", "--collectors=parallel", "--invocations=1",
                     env=os.environ | {"SBATCH_WAIT": "1", "SBATCH_MEM_PER_CPU": "1T"},
                     preexec_fn=lambda: os.sched_setaffinity(0, [min(cpus)]))
        [run] = self.runs()
        self.assertEqual(run["result"]["config"]["parallel_gc_threads"],
                         self.json_of("sizes", "--collector=parallel")["parallel_gc_threads"])
        self.assertEqual(len(list(self.out.glob("slurm/*.out"))), 2)

    def test_options_from_a_batch_script_with_a_throttle_and_relative_paths(self):
        (self.folder / "nodes").write_text(socket.gethostname().partition(".")[0])
        study = self.study(TINY + """[slurm]\noptions = '''
            #SBATCH --mem-per-cpu 1M --hold
            #SBATCH -a 0-99%1
            #SBATCH -o logs/%A_%a.txt -F nodes'''""")
        process = self.start(*study, *SLURM, "--invocations=3")
        await_result(lambda: "JobHeld" in process.stdout.readline() or process.poll() is not None)
        first, second = sorted(set(jobs("--format=%F")), key=int)
        self.assertIn("ArrayTaskThrottle=1", slurm("scontrol", "show", "job", first))
        self.assertIn(f"afterany:{first}_*", jobs("--format=%E", f"--jobs={second}")[0])
        slurm("scontrol", "release", f"{first},{second}")
        self.assertIn("3 ok", process.communicate(timeout=200)[0])
        self.assertEqual(len(list(self.folder.glob("logs/*_?.txt"))), 3)

    def test_a_folder_with_a_backslash(self):
        self.out = self.folder / "a\\b %j"
        self.succeed(*self.study(TINY), *SLURM)
        self.assertTrue((self.out / "slurm" / "tasks.out").exists())

    def test_jobs_outlive_ctrl_c_and_are_picked_up_and_a_cancelled_one_is_submitted_again(self):
        study = (*self.study(TINY + "[slurm]\noptions = ['--hold']"), "--invocations=3")
        first = self.start(*study, *SLURM)
        await_result(lambda: "JobHeld" in first.stdout.readline() or first.poll() is not None)
        os.killpg(first.pid, signal.SIGINT)
        first.wait()
        held = sorted(jobs())
        self.assertEqual(len(held), 3)
        self.assert_refused(study, "Slurm still has jobs")

        slurm("scontrol", "update", f"JobId={held[0].partition('_')[0]}", "Comment=another", "Name=another")
        with mock.patch.dict(os.environ, SQUEUE_STATES="RUNNING", SQUEUE_PARTITION="absent"):
            second = self.start(*study, *SLURM)
        await_result(lambda: "submitted: 0, already in Slurm: 3" in second.stdout.readline()
                     or second.poll() is not None)
        slurm("scancel", held[0])
        slurm("scontrol", "release", ",".join(held[1:]))
        self.assertIn("2 ok, 1 not run", second.communicate(timeout=200)[0])
        self.assertEqual(second.returncode, 1)

        kept = self.stamps()
        self.assertIn("submitted: 1,", self.succeed(*self.study(TINY), "--invocations=3", *SLURM).stderr)
        self.assertLess(kept.items(), self.stamps().items())

    def test_a_requeued_task_keeps_what_it_did_and_records_no_crash(self):
        process = self.start(*self.study(TINY), *SLURM, *plugin("planted_bugs"),
                             "--collectors=serial,hang,parnew",
                             "--invocations=1", "--timeout=5")
        await_result((self.out / "runs/0/1/gc.log").exists)
        [job] = jobs()
        slurm("scontrol", "requeue", job)
        await_result(lambda: jobs("--states=PENDING"))
        kept = self.stamps()
        # Not Slurm's two minutes, but a later second than the one in which it revoked the job's credential.
        slurm("scontrol", "update", f"JobId={job}", "StartTime=now+3")
        said = process.communicate(timeout=400)[0]
        self.assertEqual([run["outcome"] for run in self.runs()], ["ok", "timeout", "ok"], said)
        self.assertLess(kept.items(), self.stamps().items())

    def test_what_slurm_refuses_is_passed_on(self):
        self.assert_refused((*self.study(TINY + "[slurm]\npartition = 'absent'"), *SLURM),
                            "invalid partition")
