"""Shenandoah from the command line: cycles back to back, with copies that fail."""

import subprocess

from support import FIXTURES, GCLAB, CliTest, sampled

STRESS = ("-XX:ShenandoahGCHeuristics=aggressive", "-XX:+G1EvacuationFailureALot",
          "-XX:G1EvacuationFailureALotCount=20", "-XX:G1EvacuationFailureALotInterval=2",
          "-XX:+ZapUnusedHeapArea")
VERIFY = ("-XX:+VerifyAfterGC", "-XX:+VerifyDuringGC")
CHOSEN = ("-XX:+UseShenandoahGC", "-Xms16m", "-Xmx16m")


class UnderStress(CliTest):
    def test_the_kit_passes(self):
        done = subprocess.run([GCLAB, "check", "shenandoah", "--scale", "0.02", "--timeout", "200", *STRESS],
                              capture_output=True, text=True, timeout=500, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_workloads_keep_their_checksums(self):
        for name in sampled(entry["name"] for entry in self.json_of("workloads")["workloads"]):
            with self.subTest(name):
                job = ("run", name, "--scale", "0.005", "--mutators", "2")
                result = self.json_of(*job, *CHOSEN, *STRESS, *VERIFY, "-XX:ConcGCThreads=2")
                self.assertEqual(result["checksum"], self.json_of(*job)["checksum"])

    def test_a_recording_keeps_its_checksum(self):
        job = ("run", str(FIXTURES / "recordings" / "orders.gcr"))
        result = self.json_of(*job, *CHOSEN, *STRESS, *VERIFY)
        self.assertEqual(result["checksum"], self.json_of(*job)["checksum"])


class Reports(CliTest):
    JOB = ("run", "trees", "--scale", "0.02", "--window", "run", *CHOSEN)

    def test_the_result_has_the_waits_beside_the_pauses(self):
        result = self.json_of(*self.JOB, "-XX:ShenandoahInitFreeThreshold=0")
        self.assertGreater(result["summary"]["stall_seconds"], 0)
        self.assertIn("init-mark", {collection["kind"] for collection in result["collections"]})

    def test_both_logs_name_the_pauses_and_the_phases(self):
        self.assertRegex(self.succeed(*self.JOB, "-Xlog:gc").stdout,
                         r"(?s)(GC\(\d+\)) Pause Init Mark.*\1 Concurrent Mark.*\1 Pause Final Mark")
        self.assertRegex(self.succeed(*self.JOB, "-XX:+PrintGCDetails").stdout,
                         r"(?s)init-mark.*concurrent-mark")
