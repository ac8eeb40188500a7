"""Runs examples/c-api, whose references an optimising compiler keeps where it likes."""

import subprocess
import sys
import unittest
from pathlib import Path

from support import GCLAB, ROOT, VERIFY, WIDTHS

FOLDER = Path(GCLAB).parent
SOUND = "695970 nodes made; the trees and the array are sound\n"


class Gcbench(unittest.TestCase):
    def gcbench(self, *arguments, status=0):
        done = subprocess.run([FOLDER / "gcbench", *arguments], capture_output=True, text=True, timeout=300,
                              check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_it_needs_no_root_under_any_collector_that_scans_stacks(self):
        for collector in ("immix", "sticky-immix", "lxr"):
            for layout in (*WIDTHS, "-XX:HeapBaseMinAddress=6g", "-XX:HeapBaseMinAddress=160g"):
                with self.subTest(collector=collector, layout=layout):
                    done = self.gcbench("--depth", "12", f"-XX:GCCollector={collector}", "-Xmx4m", layout,
                                        "-XX:+ZapUnusedHeapArea", "-XX:ImmixDefragment=always", "-verbose:gc",
                                        *(VERIFY if layout == WIDTHS[0] else ()))
                    self.assertIn(SOUND, done.stdout)
                    self.assertGreater(done.stdout.count("GC"), 3)

    def test_it_needs_no_flag(self):
        self.assertEqual(self.gcbench("--depth", "12").stdout, SOUND)

    def test_a_failure_has_a_message_and_a_status(self):
        self.assertIn("immix, sticky-immix, lxr", self.gcbench("-XX:+UseG1GC", status=2).stderr)
        self.assertIn("--depth takes", self.gcbench("--depth", status=2).stderr)
        self.assertIn("out of memory", self.gcbench("-Xmx4m", status=3).stderr)

    @unittest.skipUnless((FOLDER / "gcbench-boehm").exists() and (FOLDER / "gcbench-cpp").exists(),
                         "needs Boehm's collector and the microbenchmarks")
    def test_the_comparison_runs_all_three_builds(self):
        table = subprocess.run([sys.executable, ROOT / "bench" / "gcbench" / "compare.py", FOLDER, "--depth",
                                "14", "--rounds", "2"], capture_output=True, text=True, check=True).stdout
        self.assertRegex(table, r"\| 12m \| [\d.]+ \| `lxr` \| [\d.]+ \[.*\] \| [\d.]+ \[.*\] \|\n$")
