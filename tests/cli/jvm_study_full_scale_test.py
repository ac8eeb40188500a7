"""A JVM as a side of a study: the one on the path."""

import re
from pathlib import Path

from hprof_writer import Writer
from study_support import TINY, StudyTest, read
from support import GCLAB, ROOT

SIDES = TINY.replace('["serial"]', '["g1", "hotspot"]').replace("16m", "32m").replace("= 2", "= 1")
HOTSPOT = '[variant.hotspot]\njava = "java"\n'


class JvmSides(StudyTest):
    def test_it_gets_the_studys_heap_threads_and_flags_but_for_those_that_it_lacks(self):
        done = self.succeed(*self.study(SIDES + HOTSPOT + "collector = 'g1'"), "--workloads=requests",
                            "--work=2", "--threads=2", "-XX:GCStealPolicy=random",
                            "-XX:MaxTenuringThreshold=2")
        self.assertIn("hotspot runs without -XX:GCStealPolicy=random", done.stderr)
        ours, theirs = (run["result"] for run in self.runs())
        self.assertEqual([run["outcome"] for run in self.runs()], ["ok", "ok"])
        self.assertEqual(ours["latency"]["count"], theirs["latency"]["count"])
        for key in ("collector", "heap_max", "parallel_gc_threads"):
            self.assertEqual(ours["config"][key], theirs["config"][key])
        self.assertEqual(theirs["provenance"]["given_flags"]["MaxTenuringThreshold"], "2")
        side = read(self.out / "study.json")["variants"][1]
        self.assertEqual(side["java"]["version"], theirs["provenance"]["java"]["version"])
        self.assertIn("hotspot", self.succeed("report", self.out).stdout)

    def test_a_variant_that_is_named_after_a_collector_has_it(self):
        self.succeed(*self.study(TINY + '[variant.Serial]\njava = "java"'), "--heaps=32m", "--invocations=1")
        [run] = self.runs()
        self.assertEqual((run["result"]["config"]["collector"], run["has_workers"]), ("serial", False))

    def test_what_it_cannot_run_is_refused_with_its_line(self):
        (self.folder / "a.hprof").write_bytes(Writer().dump())
        for text, phrase in ((SIDES + HOTSPOT + "collector = 'cms'", ":8: "),
                             (SIDES + HOTSPOT + "flags = '-XX:+UseNUMAA'", ":8: "),
                             (SIDES.replace("trees", "a.hprof") + HOTSPOT, ":6: a JVM cannot run a.hprof")):
            self.assert_refused(self.study(text), "study.toml" + phrase)
            self.assertFalse(self.out.exists())

    def test_the_manuals_studies_are_sound_but_for_their_jvms(self):
        studies = list((ROOT / "bench" / "studies").glob("*.toml"))
        self.assertTrue(studies)
        for path in studies:
            text = re.sub(r'java = "../[^"]*", ', "", path.read_text())
            text = re.sub(r'java = "../[^"]*"', 'collector = "g1"', text)
            text = re.sub('collector = "(zgc|shenandoah)"', 'collector = "g1"', text)
            text = text.replace("../../build/release", str(Path(GCLAB).parents[1]))
            with self.subTest(path.name):
                self.assertGreater(self.json_of(*self.study(text), "--dry-run")["invocations"], 1)
