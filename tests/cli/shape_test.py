"""`gclab shape`, on written dumps and on workloads. dump_run_test.py tries it on real dumps."""

import gzip
import random
import shutil
import subprocess
import unittest

from hprof_writer import BYTE, INT, LONG, REFERENCE, Writer
from support import ROOT, SMALL, WIDTHS, CliTest, parse_json, plugin

HPROF = Writer()
WORKERS = [str(2 ** power) for power in range(11)]
WALKED = ("roots", "reachable_objects", "reachable_references", "depth")
# Levels of 1, 3 and 1 objects, and garbage with a dangling reference.
DIAMOND = HPROF.dump(HPROF.root(1), HPROF.root(1), HPROF.root(99), HPROF.object_array(1, 2, 3, 4, 0, 1),
                     HPROF.object_array(2, 5), HPROF.object_array(3, 5, 5), HPROF.primitive_array(4),
                     HPROF.primitive_array(5), HPROF.object_array(6, 1, 99))


def tangle(hprof, seed, count):
    """Objects of every kind in no order, some twice, with null, dangling and repeated references."""
    draw = random.Random(seed)

    def target():
        return draw.choice([0, draw.randrange(1, count + 50), draw.randrange(1, count + 50)])

    parts = [hprof.class_dump(1, fields=[REFERENCE, INT], statics=[(REFERENCE, target()), (LONG, 7)]),
             hprof.class_dump(2, 1, [BYTE, REFERENCE], constants=[(REFERENCE, target())]),
             *(hprof.root(target()) for _ in range(20))]
    for own in [*range(3, count), *draw.sample(range(3, count), 20)]:
        parts.append(draw.choice([
            hprof.instance(own, 1, (REFERENCE, target()), (INT, own)),
            hprof.instance(own, 2, (BYTE, 1), (REFERENCE, target()), (REFERENCE, target()), (INT, own)),
            hprof.object_array(own, *(target() for _ in range(draw.randrange(12)))),
            hprof.primitive_array(own, INT, bytes(8))]))
    draw.shuffle(parts)
    return hprof.dump(*parts)


class Dumps(CliTest):
    def test_a_level_ends_before_the_next_starts(self):
        shape = self.json_of("shape", self.saved("test.hprof", DIAMOND))
        self.assertEqual([shape[key] for key in WALKED], [1, 5, 7, 3])
        self.assertEqual((shape["objects"], shape["dangling_references"], shape["prediction"]), (6, 1, True))
        self.assertEqual(list(shape["utilization"]), WORKERS)
        self.assertEqual([shape["utilization"][key] for key in WORKERS[:3]], [1, 0.625, 0.416667])
        self.assertEqual(shape["speedup_ceiling"]["1024"], 1.666667)

    def test_the_text_has_the_facts_and_is_labelled_a_prediction(self):
        text = self.succeed("shape", self.saved("test.hprof", DIAMOND)).stdout
        for pattern in (r"\nreachable objects +5\n", "prediction", r"\n +2 +0\.625 +1\.25\n"):
            self.assertRegex(text, pattern)

    @unittest.skipUnless(shutil.which("javac"), "needs a JDK, 17 or later, on the PATH")
    def test_the_facts_are_the_oracle_s(self):
        classes = self.scratch()
        subprocess.check_call(["javac", "-d", classes, ROOT / "tests" / "oracles" / "HprofFacts.java"])
        chain = (HPROF.object_array(own, own + 1) for own in range(1, 100_000))
        too_wide_for_a_heap = HPROF.class_dump(1, statics=[(REFERENCE, 1)] * 65_535)
        dumps = {"empty": HPROF.dump(), "diamond": DIAMOND, "chain": HPROF.dump(HPROF.root(1), *chain),
                 "wide": HPROF.dump(too_wide_for_a_heap), "tangle": tangle(HPROF, 1, 10_000),
                 "gzip, 4-byte ids": gzip.compress(tangle(Writer(4), 2, 500))}
        for name, content in dumps.items():
            with self.subTest(name):
                path = self.saved("test.hprof", content)
                facts = parse_json(subprocess.check_output(["java", "-cp", classes, "HprofFacts", path]))
                self.assert_shape(path, facts)

    def test_heap_flags_have_no_effect(self):
        self.assertIn("no effect", self.succeed("shape", self.saved("test.hprof", DIAMOND), "-Xmx1").stderr)

    def test_bad_input_is_refused(self):
        path = self.saved("test.hprof", DIAMOND)
        self.assert_refused(("shape", path, "--scale", "2"), "--scale")
        self.assert_refused(("shape", path, "--json", path), "the input")
        self.assert_refused(("shape", self.saved("test.hprof", DIAMOND[:-20])), "offset")
        self.assert_refused(("shape", "absent.hprof"), "absent.hprof")


class Workloads(CliTest):
    def test_a_list_offers_nothing_until_there_are_several(self):
        one, four = (self.json_of("shape", "list", *SMALL, "--mutators", count) for count in ("1", "4"))
        self.assertGreater(one["depth"], 50_000)
        self.assertAlmostEqual(four["depth"] / one["depth"], 1 / 4, places=2)
        self.assertAlmostEqual(four["speedup_ceiling"]["1024"] / one["speedup_ceiling"]["1024"], 4, places=1)
        self.assertEqual((one["objects"], one["classes"], one["dangling_references"]), (None, None, None))

    def test_the_graph_is_that_before_the_drops_under_every_collector(self):
        job = ("requests", *SMALL, "--mutators", "2", "--seed", "5")
        expected = self.json_of("shape", *job)
        after_the_drops = self.json_of("run", *job)["summary"]["live_objects"]
        self.assertGreater(expected["reachable_objects"], after_the_drops)
        for turn, collector in enumerate(self.collectors()):
            shape = self.json_of("shape", *job, "--collector", collector, WIDTHS[turn % 2])
            self.assertEqual(shape, expected)

    def test_every_kind_of_root_counts_and_no_dead_target_of_a_reference(self):
        for flags in ((), ("-XX:+UseVMThread",), ("--collector", "cms", WIDTHS[1])):
            shape = self.json_of("shape", "serving", *plugin("every_part"), "-Xmx16m", *flags)
            self.assertEqual([shape[key] for key in WALKED], [3, 5, 3, 2])

    def test_a_weak_reference_is_no_short_cut(self):
        shape = self.json_of("shape", "indexed", *plugin("every_part"), "-Xmx16m")
        self.assertEqual([shape[key] for key in WALKED], [2, 201, 299, 100])

    def test_the_walk_follows_objects_that_are_being_moved(self):
        shapes = [self.json_of("shape", "lru", *plugin("planted_bugs"), "--scale", "0.01", "-Xmx32m",
                               "--collector", collector) for collector in ("serial", "drifter")]
        self.assertEqual(*([shape[key] for key in WALKED] for shape in shapes))

    def test_running_out_of_memory_exits_3_with_the_json(self):
        shape = self.json_of("shape", "arrays", "-Xmx8m", status=3)
        self.assertEqual(shape["outcome"], "out_of_memory")
        self.assertEqual((shape["depth"], shape["utilization"]), (None, None))
