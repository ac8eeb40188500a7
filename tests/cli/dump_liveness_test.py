"""What is live in a dump: the strength of its references, and the objects whose holders HotSpot omits."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from hprof_writer import BYTE, INT, LONG, REFERENCE, Writer
from study_support import StudyTest, read
from support import ROOT, VERIFY, WIDTHS

HPROF = Writer()
ITEM, BASE, SOFT, WEAK, FINAL, PHANTOM, ENTRY, LOOKALIKE, CLASS, VALUE_MAP, CHUNK, THREAD = range(1, 13)
FIELDS = ("discovered", "next", "queue", "referent")
CLASSES = {ITEM: ("Item", 0, ["link"]),
           BASE: ("java/lang/ref/Reference", 0, FIELDS),
           SOFT: ("java/lang/ref/SoftReference", BASE, []),
           WEAK: ("java/lang/ref/WeakReference", BASE, []),
           FINAL: ("java/lang/ref/FinalReference", BASE, []),
           PHANTOM: ("java/lang/ref/PhantomReference", BASE, []),
           ENTRY: ("Entry", WEAK, ["referent", "next"]),
           LOOKALIKE: ("my/WeakReference", 0, FIELDS),
           CLASS: ("java/lang/Class", 0, ["classValueMap"]),
           VALUE_MAP: ("java/lang/ClassValue$ClassValueMap", 0, ["table"]),
           CHUNK: ("jdk/internal/vm/StackChunk", 0, []),
           THREAD: ("java/lang/VirtualThread", 0, ["chunk"])}


def dump(*parts, roots=(), spell=str):
    """With the classes above, and their names."""
    texts = sorted({text for name, _, fields in CLASSES.values() for text in (name, *fields)})
    string = {text: number for number, text in enumerate(texts, 1)}
    names = [HPROF.string(string[text], spell(text)) for text in texts]
    names += [HPROF.load_class(own, string[name]) for own, (name, _, _) in CLASSES.items()]
    classes = [HPROF.class_dump(own, superclass, [LONG, *[REFERENCE] * len(fields)],
                                field_names=[0, *map(string.get, fields)])
               for own, (_, superclass, fields) in CLASSES.items()]
    return HPROF.dump(*parts, *classes, *map(HPROF.root, roots), names=names)


def instance(own, of_class, *own_fields, **fields_of_reference):
    values = []
    above = of_class
    while above:
        _, above, fields = CLASSES[above]
        targets = [fields_of_reference.get(name, 0) for name in FIELDS] if fields is FIELDS else own_fields
        values += [(LONG, own), *((REFERENCE, target) for target in targets[:len(fields)])]
    return HPROF.instance(own, of_class, *values)


def item(own, link=0):
    return instance(own, ITEM, link)


def chain(first, length):
    return b"".join(item(own, own + 1 if own + 1 < first + length else 0)
                    for own in range(first, first + length))


class LivenessTest(StudyTest):
    def run_dump(self, content, *options):
        return self.json_of("run", self.saved("test.hprof", content), *VERIFY, *options)

    def assert_live(self, content, count, *options):
        """Besides the classes, and by every account."""
        result = self.run_dump(content, *options)
        shape = self.json_of("shape", self.saved("test.hprof", content), *options)
        self.assertEqual(result["summary"]["live_objects"] - len(CLASSES), count)
        for key in ("reachable_objects", "reachable_references", "roots", "inferred_roots", "unreachable"):
            self.assertEqual(shape[key], result["dump"][key], key)
        self.assertEqual(shape["reachable_objects"], result["summary"]["live_objects"])
        return shape


class References(LivenessTest):
    # One of each strength with a chain of its own, and a weak one to an object that is held.
    MIXED = dump(*(instance(100 + kind, kind, referent=1000 * kind) + chain(1000 * kind, 300)
                   for kind in (SOFT, WEAK, FINAL, PHANTOM)),
                 instance(120, WEAK, referent=121), item(121),
                 HPROF.primitive_array(122, BYTE, bytes(3 << 20)),
                 roots=[100 + SOFT, 100 + WEAK, 100 + FINAL, 100 + PHANTOM, 120, 121, 122])
    LIVE_IN_MIXED = len(CLASSES) + 7 + 2 * 300

    def test_a_collection_clears_weak_and_phantom_referents_and_keeps_soft_and_final_ones(self):
        for kind, live in ((WEAK, 1), (PHANTOM, 1), (SOFT, 4), (FINAL, 4), (LOOKALIKE, 4)):
            with self.subTest(CLASSES[kind][0]):
                self.assert_live(dump(instance(20, kind, referent=30), chain(30, 3), roots=[20]), live)

    def test_names_may_have_dots(self):
        content = dump(instance(20, WEAK, referent=30), item(30), roots=[20],
                       spell=lambda name: name.replace("/", "."))
        self.assert_live(content, 1)

    def test_a_subclass_is_as_weak_but_its_own_fields_are_strong_whatever_their_names(self):
        self.assert_live(dump(instance(20, ENTRY, 30, 40, referent=50, queue=60),
                              item(30), chain(40, 2), chain(50, 8), chain(60, 4), roots=[20]), 8)

    def test_a_reference_that_was_found_dead_holds_what_it_still_names(self):
        self.assert_live(dump(instance(20, PHANTOM, referent=30, next=20), item(30), roots=[20]), 2)

    def test_discovered_chains_pending_references_but_no_active_ones(self):
        for referent, live in ((0, 3), (30, 2)):
            self.assert_live(dump(instance(20, WEAK, referent=referent, discovered=21), instance(21, WEAK),
                                  item(30), roots=[20, 30]), live)

    def test_a_dead_final_reference_revives_nothing(self):
        self.assert_live(dump(instance(20, FINAL, referent=30), item(30)), 0)

    def test_a_weak_reference_is_no_short_cut_for_a_tracer(self):
        weak = [instance(own, WEAK, referent=own + 100) for own in range(100, 150)]
        shape = self.assert_live(dump(*weak, chain(200, 50), roots=[200, *range(100, 150)]), 100)
        self.assertEqual(shape["depth"], 50)

    def test_the_checksum_sees_a_referent_and_its_strength(self):
        def checksum(kind, referent):
            return self.run_dump(dump(instance(20, kind, referent=referent), item(30), item(31),
                                      roots=[20, 30, 31]))["checksum"]
        self.assertEqual(len({checksum(kind, to) for kind in (WEAK, SOFT, PHANTOM) for to in (30, 31)}), 6)

    def test_every_collector_and_heap_keeps_the_same(self):
        checksums = set()
        for turn, collector in enumerate(self.collectors()):
            for heap in ((), ("-Xmx10m", "-Xmn1m")):
                with self.subTest(collector=collector, heap=heap):
                    result = self.run_dump(self.MIXED, "--collector", collector, WIDTHS[turn % 2], *heap)
                    self.assertEqual(result["summary"]["live_objects"], self.LIVE_IN_MIXED)
                    checksums |= {result["checksum"], result["dump"]["checksum_before"]}
        self.assertEqual(len(checksums), 1)

    def test_soft_referents_go_as_the_policy_says_and_leave_the_checksum(self):
        # Verifying so many objects makes the collections last a millisecond, which the policy needs.
        content = dump(instance(20, SOFT, referent=30), chain(30, 5), chain(100, 20_000), roots=[20, 100])
        kept, cleared = (self.run_dump(content, f"-XX:SoftRefLRUPolicyMSPerMB={ms}") for ms in (10**6, 0))
        self.assertEqual(kept["summary"]["live_objects"] - cleared["summary"]["live_objects"], 5)
        self.assertEqual(kept["checksum"], cleared["checksum"])

    def test_a_heap_of_references_loads_without_a_collection(self):
        owns = range(100, 60_100)
        weak = instance(1, WEAK, referent=20)
        result = self.json_of("run", self.saved("test.hprof", dump(
            *(weak[:1] + HPROF.ids(own) + weak[9:] for own in owns), item(20), roots=[20, *owns])),
            "-XX:+UseSerialGC", "-XX:+AlwaysTenure")
        self.assertEqual(result["dump"]["load_pauses"], 0)
        self.assertEqual(result["collections"][0]["young_before"], result["dump"]["bytes"])

    def test_archived_classes_change_nothing(self):
        archive = f"-XX:SharedArchiveFile={self.folder / 'classes.gsa'}"
        for mode in ("-Xshare:dump", "-Xshare:on"):
            result = self.run_dump(self.MIXED, archive, mode)
            self.assertEqual(result["summary"]["live_objects"], self.LIVE_IN_MIXED)


class OmittedReferences(LivenessTest):
    GARBAGE = b"".join(item(own) for own in range(5000, 5400))
    # A virtual thread, its chunk of 100 words, and a ring with a tail that only its stack holds.
    PARKED = (instance(20, THREAD, 200) + instance(200, CHUNK)
              + item(1000) + item(1001, 1000) + item(1002, 1003) + HPROF.object_array(1003, 1002, 1001))

    def test_what_only_a_class_can_hold_is_live_even_amid_garbage(self):
        self.assert_live(dump(instance(20, VALUE_MAP, 100), chain(100, 500), self.GARBAGE), 501)

    def test_what_a_vm_holds_is_live_unless_the_dump_has_garbage(self):
        held = HPROF.object_array(20, 30) + item(30) + HPROF.primitive_array(40, INT)
        self.assert_live(dump(held), 3)
        self.assert_live(dump(held, self.GARBAGE), 0)
        self.assert_live(dump(HPROF.object_array(20, 100), chain(100, 500)), 0)

    def test_what_a_parked_thread_may_hold_is_live_from_the_fewest_roots(self):
        shape = self.assert_live(dump(self.PARKED, roots=[20]), 6)
        self.assertEqual((shape["roots"], shape["inferred_roots"]), (len(CLASSES) + 1, 1))

    def test_stacks_account_for_no_more_than_they_can_hold_and_for_nothing_if_they_are_written(self):
        self.assert_live(dump(self.PARKED, self.GARBAGE, roots=[20]), 2)
        self.assert_live(dump(self.PARKED, HPROF.root(20, 0x08, 8)), 2)

    def test_a_guess_is_told_with_the_option_that_overrides_it(self):
        for garbage, other, live in ((b"", "drop", 2), (self.GARBAGE, "keep", 406)):
            content = dump(self.PARKED, garbage, roots=[20])
            path = self.saved("test.hprof", content)
            for command in ("run", "shape"):
                self.assertRegex(self.succeed(command, path).stderr, f"stacks.*--unreachable {other}")
                self.assertEqual(self.succeed(command, path, "--unreachable", other).stderr, "")
            shape = self.assert_live(content, live, "--unreachable", other)
            self.assertFalse(shape["unreachable"]["guessed"])

    def test_a_wrong_choice_is_refused(self):
        self.assert_refused(["run", self.saved("test.hprof", dump()), "--unreachable", "all"], "keep or drop")
        self.assert_refused(["run", "trees", "--unreachable", "keep"], "applies to heap dumps")

    def test_a_study_tells_the_guess_and_takes_the_choices(self):
        path = self.saved("test.hprof", dump() + dump(self.GARBAGE))
        study = f'workloads = ["{path}"]\ncollectors = ["serial"]\nheaps = ["8m"]\ninvocations = 1\n'
        self.assertIn("--unreachable keep", self.succeed(*self.study(study + "dump = 2")).stderr)
        shutil.rmtree(self.out)
        self.succeed(*self.study(study), "--dump=2", "--unreachable=keep")
        self.assertEqual(self.runs()[0]["result"]["summary"]["live_objects"], len(CLASSES) + 400)
        self.assertEqual(read(self.out / "study.json")["workloads"][0]["shape"]["inferred_roots"], 400)


@unittest.skipUnless(shutil.which("javac"), "needs a JDK on the PATH")
class BesideTheJvm(LivenessTest):
    def test_the_live_count_is_the_jvm_s_own(self):
        subprocess.check_call(["javac", "-J-XX:TieredStopAtLevel=1", "--release", "8", "-nowarn", "-d",
                               self.folder, ROOT / "tests" / "oracles" / "LiveCount.java"])
        homes = os.environ.get("GCLAB_TEST_JDKS", "").split(":")
        for java in ["java", *(Path(home, "bin", "java") for home in homes if home)]:
            with self.subTest(java=java):
                folder = self.scratch()
                count = int(subprocess.check_output(
                    [java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MarkSweepDeadRatio=0",
                     "-Xmx256m", "-Xmn128m", "-cp", self.folder, "LiveCount", folder]))
                live, everything = (self.succeed("run", str(folder / name), "--json", folder / f"{name}.json")
                                    for name in ("live.hprof", "all.hprof"))
                self.assertIn("they are kept", live.stderr)
                self.assertAlmostEqual(read(folder / "live.hprof.json")["summary"]["live_objects"], count,
                                       delta=count / 100)
                on_stacks = 20_000 if "lacks the stacks" in everything.stderr else 0
                self.assertAlmostEqual(read(folder / "all.hprof.json")["summary"]["live_objects"],
                                       count - on_stacks, delta=count / 30)
