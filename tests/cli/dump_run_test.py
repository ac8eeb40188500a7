"""How a dump is run: its heap, its collections, and real dumps against the oracle."""

import os
import pty
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from hprof_writer import BYTE, LONG, REFERENCE, Writer
from support import ROOT, VERIFY, WIDTHS, CliTest, parse_json

MIB = 1 << 20


def of_kind(result: Any, kind: str) -> list[Any]:
    return [collection for collection in result["collections"] if collection["kind"] == kind]


class FittedHeap(CliTest):
    """On a list of 8 MiB whose nodes each hold an array, some of them large."""

    NODES = 20_000
    path: str

    @classmethod
    def setUpClass(cls) -> None:
        hprof = Writer()
        parts = [hprof.class_dump(1, fields=[REFERENCE, REFERENCE, LONG]), hprof.root(2)]
        for own in range(2, 2 * cls.NODES + 2, 2):
            following = own + 2 if own < 2 * cls.NODES else 0
            parts.append(hprof.instance(own, 1, (REFERENCE, following), (REFERENCE, own + 1), (LONG, own)))
            parts.append(hprof.primitive_array(own + 1, BYTE, b"x" * (100_000 if own % 2000 == 0 else 284)))
        cls.path = f"{cls.enterClassContext(tempfile.TemporaryDirectory())}/list.hprof"
        Path(cls.path).write_bytes(hprof.dump(*parts))

    def run_with(self, *flags: str) -> Any:
        result = self.json_of("run", self.path, "-XX:+UseParallelGC", *flags)
        self.assertEqual(result["summary"]["live_objects"], 2 * self.NODES + 1)
        self.assertEqual(result["checksum"], result["dump"]["checksum_before"])
        return result

    def assert_copied_until_promoted(self, result: Any) -> None:
        young = of_kind(result, "young")
        self.assertEqual(result["dump"]["load_pauses"], 0)
        self.assertEqual((young[0]["young_before"], young[0]["old_before"]), (result["dump"]["bytes"], 0))
        self.assertEqual([one["old_after"] > 0 for one in young], [False] * (len(young) - 1) + [True])
        self.assertEqual(young[-1]["young_after"], 0)
        kinds = [one["kind"] for one in result["collections"]]
        self.assertEqual(kinds, ["young"] * len(young) + ["full"] * 4)

    def test_the_graph_loads_in_eden_and_is_copied_until_it_ages_out(self) -> None:
        for width in WIDTHS:
            for workers in (1, 64):
                with self.subTest(width=width, workers=workers):
                    result = self.run_with(width, f"-XX:ParallelGCThreads={workers}")
                    self.assert_copied_until_promoted(result)
                    self.assertGreater(result["summary"]["young_count"], 1)

    def test_early_promotion_brings_no_extra_full_collection(self) -> None:
        for threshold in (0, 1, 2):
            result = self.run_with(f"-XX:MaxTenuringThreshold={threshold}")
            self.assert_copied_until_promoted(result)
            summary = result["summary"]
            self.assertEqual(summary["young_count"], threshold + 1)
            self.assertGreaterEqual(summary["promoted_bytes"], result["dump"]["reachable_bytes"])
            self.assertEqual((summary["allocated_bytes"], summary["survived_bytes"]),
                             (0, (threshold + 1) * summary["promoted_bytes"]))

    def test_young_collections_end_though_nothing_is_promoted(self) -> None:
        summary = self.run_with("-XX:+NeverTenure")["summary"]
        self.assertEqual((summary["young_count"], summary["full_count"]), (16, 4))

    def test_a_scavenge_precedes_full_collections_only_on_request(self) -> None:
        result = self.run_with("-XX:+AlwaysTenure", "-XX:+ScavengeBeforeFullGC")
        self.assertEqual(result["summary"]["young_count"], 1 + 4)

    def test_a_roomy_flag_holds_and_the_rest_is_still_fitted(self) -> None:
        for flag, key, size in (("-Xmx300m", "heap_max", 300), ("-Xms300m", "heap_initial", 300),
                                ("-Xmn90m", "young_max", 90), ("-XX:OldSize=100m", "old_initial", 100)):
            with self.subTest(flag):
                result = self.run_with(flag)
                self.assertEqual(result["config"][key], size * MIB)
                self.assert_copied_until_promoted(result)
        self.assert_copied_until_promoted(self.run_with("-XX:NewRatio=3"))

    def test_collections_during_loading_are_not_measured_and_change_nothing(self) -> None:
        result = self.run_with("-Xmn1m", *VERIFY)
        self.assertGreater(result["dump"]["load_pauses"], 5)
        self.assertEqual({collection["cause"] for collection in result["collections"]}, {"System.gc()"})
        self.assertEqual(result["checksum"], self.run_with()["checksum"])

    def test_the_objects_alignment_changes_their_size_and_nothing_else(self) -> None:
        plain, aligned = self.run_with(), self.run_with("-XX:ObjectAlignmentInBytes=64")
        self.assertEqual(aligned["checksum"], plain["checksum"])
        self.assertGreater(aligned["dump"]["bytes"], plain["dump"]["bytes"])

    def test_a_tight_heap_is_enough(self) -> None:
        self.assertEqual(self.run_with("-Xmx12m", *VERIFY)["config"]["heap_max"], 12 * MIB)

    def test_the_largest_heap_need_not_be_aligned(self) -> None:
        for flag in ("-Xmx25m", "-Xmx25000k", "-Xmx25000001"):
            self.assertIn("-XX:-UseTLAB", self.run_with(flag)["dump"]["fitted_flags"])

    def test_the_full_collections_cannot_be_disabled(self) -> None:
        self.assertEqual(self.run_with("-XX:+DisableExplicitGC")["summary"]["full_count"], 4)

    def test_no_output_overwrites_the_dump(self) -> None:
        for output in (["--json", self.path], [f"-Xloggc:{self.path}"], [f"-Xlog:gc:{self.path}"]):
            self.assert_refused(["run", self.path, *output], "the input")
        self.run_with()

    def test_a_heap_that_is_too_small_exits_3_with_the_json(self) -> None:
        result = self.json_of("run", self.path, "-Xmx6m", status=3)
        self.assertEqual(result["outcome"], "out_of_memory")
        self.assertEqual(result["dump"]["objects"], 2 * self.NODES + 1)

    def test_progress_is_shown_only_on_a_terminal(self) -> None:
        self.assertEqual(self.succeed("run", self.path).stderr, "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.succeed("run", self.path, stderr=terminal)
        self.assertIn(b"indexing the dump", os.read(screen, 1000))


@unittest.skipUnless(shutil.which("javac"), "needs a JDK, 17 or later, on the PATH")
class RealDumps(CliTest):
    def assert_agrees_with_the_oracle(self, dump: Path) -> None:
        oracle = ["java", str(ROOT / "tests" / "oracles" / "HprofFacts.java"), str(dump), "--details"]
        facts = parse_json(subprocess.check_output(oracle, text=True))
        self.assert_shape(dump, facts)
        keys = ("objects", "roots", "reachable_objects", "reachable_references", "dangling_references")
        checksums = set()
        for collector in self.collectors():
            for width, workers in zip(WIDTHS * 2, (1, 2, 3, 8)):
                with self.subTest(dump=dump.name, collector=collector, width=width, workers=workers):
                    result = self.json_of("run", str(dump), "--collector", collector, width, *VERIFY,
                                          f"-XX:ParallelGCThreads={workers}", "-XX:MaxTenuringThreshold=2",
                                          "--unreachable=drop")
                    self.assertEqual([result["dump"][key] for key in keys], [facts[key] for key in keys])
                    self.assertEqual(result["summary"]["live_objects"], facts["reachable_objects"])
                    if width == WIDTHS[0]:
                        self.assertEqual(result["dump"]["reachable_bytes"], facts["reachable_model_bytes"])
                    checksums |= {result["checksum"], result["dump"]["checksum_before"]}
        self.assertEqual(len(checksums), 1)

    def test_a_dump_of_the_jdk_s_own_xslt_processor(self) -> None:
        jdk = Path(shutil.which("javac") or "").resolve().parents[1]
        folder = self.scratch()
        subprocess.check_output([ROOT / "scripts/dumps/make-dumps.sh", "--dump", "xslt:200", jdk, folder])
        self.assert_agrees_with_the_oracle(folder / "xslt.hprof")

    @unittest.skipUnless(os.environ.get("GCLAB_TEST_DUMPS"), "set GCLAB_TEST_DUMPS to a folder of heap dumps")
    def test_other_people_s_dumps(self) -> None:
        folder = Path(os.environ["GCLAB_TEST_DUMPS"])
        dumps = sorted([*folder.glob("*.hprof"), *folder.glob("*.hprof.gz")])
        self.assertTrue(dumps, f"{folder} holds no dump")
        for dump in dumps:
            self.assert_agrees_with_the_oracle(dump)
