"""A short, seeded slice of scripts/soak, and that it tells of what goes wrong."""

import re
import subprocess
import sys

from support import GCLAB, IS_SAMPLED, ROOT, CliTest


class Soak(CliTest):
    def soak(self, *arguments, gclab=GCLAB):
        return subprocess.run(
            [sys.executable, "-B", ROOT / "scripts" / "soak", "5", "--gclab", gclab, *arguments],
            capture_output=True,
            text=True,
            check=False,
        )

    def impostor(self, fault):
        """A command that is gclab, but for `fault` in each run that is verified or checks a case."""
        script = self.scratch() / "gclab"
        script.write_text(f'#!/bin/sh\ncase "$*" in *GCDelaySeed*) {fault};; *) exec "{GCLAB}" "$@";; esac\n')
        script.chmod(0o755)
        return script

    def test_finds_nothing(self):
        done = self.soak("--seed", "1", "--cases", "4" if IS_SAMPLED else "16")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"runs_ok +[1-9]")
        self.assertRegex(done.stdout, r"conformance_cases +[1-9]")

    def test_prints_a_command_that_repeats_a_crash(self):
        done = self.soak("--seed", "1", "--cases", "1", gclab=self.impostor("exit 134"))
        self.assertEqual(done.returncode, 1)
        command = re.search(r"exit status 134\s+To repeat it:\n(.*)", done.stdout)[1]
        self.assertEqual(subprocess.run(command, shell=True, check=False).returncode, 134)

    def test_says_why_a_case_failed(self):
        done = self.soak("--seed", "1", "--cases", "1", gclab=self.impostor("echo a lost object; exit 1"))
        self.assertIn("a lost object", done.stdout)

    def test_ends_a_hang(self):
        done = self.soak(
            "--seed", "1", "--cases", "1", "--timeout", "0.2", gclab=self.impostor("exec sleep 600")
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn("still running after 0.2 s", done.stdout)

    def test_notices_a_wrong_checksum(self):
        done = self.soak(
            "--seed",
            "1",
            "--cases",
            "4",
            gclab=self.impostor(
                f"""[ "$1" = run ] && exec "{GCLAB}" run trees --scale 0.001 --json -; echo '{{}}'"""
            ),
        )
        self.assertRegex(done.stdout, r"checksum \w{16} and not \w{16}")
