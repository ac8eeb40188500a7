"""Each limit of docs/limits.md: past it, the refusal names the cause and the place, in little memory."""

import gzip
import resource
import unittest

from hprof_writer import BYTE, END_OF_DUMP, LONG, SEGMENT, STRING, Writer, record
from study_support import TINY, StudyTest
from support import IS_SAMPLED

MIB = 1 << 20
HPROF = Writer(4)
HEAP = ("-XX:+UseSerialGC", "-Xmx16m")


def cap_memory():
    if not IS_SAMPLED:  # The sanitizers reserve terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))


class LimitTest(StudyTest):
    def capped(self, *arguments, status=0):
        return self.succeed(*arguments, status=status, preexec_fn=cap_memory)

    def assert_past(self, arguments, *phrases):
        message = self.capped(*arguments, status=2).stderr
        for phrase in phrases:
            self.assertIn(phrase, message)


class CommandLine(LimitTest):
    def test_threads(self):
        self.capped("sizes", "--collector=cms", "-XX:ParallelGCThreads=1024", "-XX:ConcGCThreads=1024")
        for flag in ("ParallelGCThreads", "ConcGCThreads"):
            self.assert_past(("run", "trees", "-XX:+UseConcMarkSweepGC", f"-XX:{flag}=1025"), flag, "1024")
        self.assert_past(("run", "trees", "--mutators", "1025"), "--mutators", "1 to 1024")

    def test_the_heap(self):
        self.capped("sizes", "-Xmx4t")
        self.assert_past(("run", "trees", "-Xmx4097g"), "MaxHeapSize", "at most 4t")
        self.assert_past(("run", "trees", "-Xmx4t", "--dialect=jdk7"), "permanent generation", "at most 4t")

    def test_a_workload(self):
        self.assert_past(("run", "trees", "--scale", "101"), "--scale", "0.001 to 100")
        self.assert_past(("run", "trees", "--warmup", "101"), "--warmup", "0 to 100")

    @unittest.skipIf(IS_SAMPLED, "needs the cap")
    def test_what_is_within_the_limits_but_past_the_cap_is_named_too(self):
        self.assert_past(("run", "trees", "-Xmx4t"), "Could not reserve")
        self.assert_past(("run", "trees", *HEAP, "--mutators", "1024"), "fewer --mutators")
        for executor in ("gang", "tasks", "tbb"):
            self.assert_past(("run", "trees", "-Xmx16m", "-XX:+UseParNewGC", "-XX:ParallelGCThreads=128",
                              f"-XX:GCExecutor={executor}"), "Cannot create worker GC thread")

    @unittest.skipIf(IS_SAMPLED, "needs the cap")
    def test_concurrent_threads_past_the_cap_are_named_by_their_flag(self):
        self.assert_past(("run", "trees", "-Xmx16m", "--collector=cms", "-XX:ConcGCThreads=128"),
                         "lower -XX:ConcGCThreads")

    def test_the_length_of_the_flags(self):
        self.assert_past(("sizes", *["-XX:+UseTLAB"] * 11_000), "flags are past the limit of 128 KiB")

    def test_notes_on_a_long_flag_do_not_each_repeat_it(self):
        notes = self.capped("sizes", "-Xlog:" + ",".join(["a"] * 2000)).stderr.splitlines()
        self.assertEqual(len(notes), 2000)
        self.assertLess(max(map(len, notes)), 400)


class Scenario(LimitTest):
    def replay(self, content):
        return "replay", self.saved("s.gcs", content), *HEAP

    def test_length(self):
        self.capped(*self.replay("gc\n#".ljust(4 * MIB, "-")))
        self.assert_past(self.replay("gc\n#".ljust(4 * MIB + 1, "-")), "s.gcs: ", "at most 4 MiB")
        self.assert_past(("replay", "/dev/zero"), "/dev/zero: ", "at most 4 MiB")
        self.assert_past(self.replay("\nflags " + "-XX:+UseTLAB " * 11_000), "s.gcs:2: ", "128 KiB")

    def test_nesting(self):
        self.assert_past(self.replay("repeat 2\n" * 400_000), "s.gcs:65: ", "at most 64 deep")

    def test_objects(self):
        for statement in ("alloc a 2147483647", "refs a 2147483647"):
            self.assertIn("out of memory", self.capped(*self.replay(statement), status=3).stderr)
        for statement in ("alloc a 2g", "refs a 2g"):
            self.assert_past(self.replay(statement), "s.gcs:1: ", "the limit is 2147483647")
        self.assert_past(self.replay(f"garbage {2**50 + 1} 1"), "s.gcs:1: ", f"the limit is {2**50}")


class Study(LimitTest):
    def test_length(self):
        self.assert_past(self.study(TINY.ljust(65_537, "#")), "study.toml", "64 KiB")
        self.assert_past(("sweep", "/dev/zero", "--dry-run"), "/dev/zero", "64 KiB")

    def test_nesting(self):
        self.assert_past(self.study("a = " + "[" * 60_000), "study.toml:1: ", "depth of 256")
        self.assert_past(self.study("a." * 30_000 + "a = 1"), "study.toml", "4096 dots")
        for text in ("a." * 4096 + "a = 1", "[" + "a." * 4096 + "a]"):
            self.assert_past(self.study(text), 'study.toml:1: unknown key "a"')
        self.assert_past(self.study(TINY + "name." + "a." * 4000 + "a = 1"), "study.toml:6: ", "needs a word")

    def test_cells_and_invocations(self):
        values = list(range(1, 1001))
        self.assert_past(self.study(f"{TINY}threads = {values}\n[vary]\nNewRatio = {values[:21]}"),
                         "study.toml", "21000 cells", "20000 cells")
        self.assert_past((*self.study(TINY), "--invocations=500001", "--threads=1,2"), "the limit is 1000000")
        self.assert_past(self.study(TINY + "[vary]\n" + "".join(f"F{n:02} = [1]\n" for n in range(65))),
                         "study.toml:71: ", "at most 64 flags")


class Dump(LimitTest):
    def packed(self, part, times):
        """Gzip members may simply follow each other."""
        return self.saved("bomb.hprof.gz", gzip.compress(HPROF.header()) + gzip.compress(part) * times
                          + gzip.compress(record(SEGMENT) + record(END_OF_DUMP)))

    @unittest.skipIf(IS_SAMPLED, "inflates over 1 GiB")
    def test_inflated_size(self):
        self.assert_past(("run", self.packed(record(STRING, bytes(8 * MIB)), 200)),
                         "bomb.hprof.gz: offset ", "1 GiB plus 250 times its size", "gunzip")

    def test_a_dump_of_zeros_that_is_less_than_1_gib_may_be_packed_as_tightly_as_gzip_can(self):
        zeros = record(SEGMENT, HPROF.primitive_array(1, BYTE, bytes(8 * MIB)))
        self.assertEqual(self.json_of("shape", self.packed(zeros, 4))["objects"], 1)

    def test_inflated_objects(self):
        bomb = self.packed(record(SEGMENT, HPROF.primitive_array(1) * 100_000), 5000)
        self.assert_past(("run", bomb), "bomb.hprof.gz: offset ", "1000000 objects plus 4 for each")

    def test_arrays_without_values(self):
        dump = self.saved("a.hprof", HPROF.dump(HPROF.primitive_array(1, LONG, length=2**27 + 1, tag=0xC3)))
        self.assert_past(("run", dump), "a.hprof: offset 40: ", "limit of 1 GiB")


class Archive(LimitTest):
    def test_a_space(self):
        self.assert_past(("run", "trees", "-XX:SharedReadOnlySize=9g"), "SharedReadOnlySize", "8589934592")
