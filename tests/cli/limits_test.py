"""Past each limit of the manual, the refusal names the cause and the place, in little memory."""

import gzip
import re
import resource
import subprocess
import sys
import unittest

from hprof_writer import BYTE, END_OF_DUMP, LONG, SEGMENT, STRING, Writer, record
from study_support import TINY, StudyTest
from support import GCLAB, IS_SAMPLED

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

    @unittest.skipIf(IS_SAMPLED, "the sanitizers take memory of their own")
    def test_the_longest_takes_memory_of_the_order_of_its_size(self):
        def peak(content, status=0):
            """The kernel counts a child's peak from its parent's size, so a small one stands between."""
            measure = "import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], " \
                      "sys.argv[1:]), 0); print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)"
            done = subprocess.run([sys.executable, "-c", measure, GCLAB, *self.replay(content)], check=True,
                                  capture_output=True, text=True)
            ended, kibibytes = map(int, done.stdout.split()[-2:])
            self.assertEqual(ended, status)
            self.assertLess(len(done.stderr), 1000)
            return kibibytes << 10

        shapes = {"statements": ("repeat 0\n" + "gc\n" * 1_390_000 + "end", 0),
                  "names": ("".join(f"drop {name:x}\n" for name in range(380_000)), 0),
                  "labels": ("weak w w\n" + "".join(f"probe w {name:x}\n" for name in range(300_000)), 0),
                  "words": ("a " * 2 * MIB, 2), "flags": ("flags" + " a" * 2_000_000, 2),
                  "one name": ("thin " + "a" * 4_000_000 + " 1", 2)}
        least = peak("gc")
        for name, (content, status) in shapes.items():
            with self.subTest(name):
                self.assertLess(peak(content, status) - least, 16 * 4 * MIB)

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
        self.assert_past(self.study(TINY.ljust(MIB + 1, "#")), "study.toml", "1 MiB")
        self.assert_past(("sweep", "/dev/zero", "--dry-run"), "/dev/zero", "1 MiB")

    def test_the_stored_copy_is_within_the_limits(self):
        def with_class_path(path):
            return self.study(f'{TINY}flags = "@{self.saved("jars.args", "-cp " + path)}"')

        self.succeed(*with_class_path(":".join(f"lib/{n}/1.2.3/library-1.2.3.jar" for n in range(3000))))
        self.succeed("sweep", str(self.out / "study.toml"), "--dry-run")
        self.assert_past(with_class_path("a" * (MIB - 10)), "study.toml, with its options", "1 MiB")

    def test_nesting(self):
        self.assert_past(self.study("a = " + "[" * 60_000), "study.toml:1: ", "depth of 256")
        self.assert_past(self.study("a." * 30_000 + "a = 1"), "study.toml", "4096 dots")
        for before in ('"#"', "'\\'", '"\\""', '"""a"b""""', "'''a''''", '""'):
            self.assert_past(self.study(f"x = {{b = {before}, {'a.' * 30_000}a = 1}}"), "4096 dots")
        for text in ("a." * 4096 + "a = 1", "[" + "a." * 4096 + "a]"):
            self.assert_past(self.study(text), 'study.toml:1: unknown key "a"')
        self.assert_past(self.study(TINY + "name." + "a." * 4000 + "a = 1"), "study.toml:6: ", "needs a word")

    def test_cells_and_invocations(self):
        self.assert_past(self.study(f"{TINY}seed = {list(range(100_000))}"), "study.toml:6: ", "20000 cells")
        values = list(range(1, 1001))
        self.assert_past(self.study(f"{TINY}threads = {values}\n[vary]\nNewRatio = {values[:21]}"),
                         "study.toml", "21000 cells", "20000 cells")
        self.assert_past((*self.study(TINY), "--invocations=500001", "--threads=1,2"), "the limit is 1000000")
        self.assert_past(self.study(TINY + "[vary]\n" + "".join(f"F{n:02} = [1]\n" for n in range(65))),
                         "study.toml:71: ", "at most 64 flags")


class Dump(LimitTest):
    JVM = HPROF.header() + b"".join(HPROF.load_class(own, own) for own in range(1, 400))
    ZEROS = record(SEGMENT, HPROF.primitive_array(1, BYTE, bytes(8 * MIB)))

    def packed(self, part, times, start=HPROF.header(), level=9):
        """Gzip members may simply follow each other."""
        return self.saved("bomb.hprof.gz", gzip.compress(start) + gzip.compress(part, level) * times
                          + gzip.compress(record(SEGMENT) + record(END_OF_DUMP)))

    def assert_refused_within(self, most, bomb, cause):
        """What it costs to refuse a file is what has been inflated by then."""
        message = self.capped("run", bomb, status=2).stderr
        self.assertIn(cause, message)
        self.assertLessEqual(int(re.search(r"bomb.hprof.gz: offset (\d+)", message)[1]), most)

    def test_zeros_and_lengths_past_the_limit_are_refused_at_once(self):
        self.assert_refused_within(100, self.packed(bytes(8 * MIB), 1200), "zeros stand")
        huge = record(SEGMENT, HPROF.primitive_array(1, BYTE, length=2**32 - 100), length=2**32 - 86)
        self.assert_refused_within(MIB, self.packed(bytes(8 * MIB), 600, self.JVM + huge), "1 GiB plus 250")

    def test_runs_that_would_inflate_past_the_limit_are_foreseen(self):
        self.assert_refused_within(128 * MIB, self.packed(self.ZEROS, 1200, self.JVM), "1 GiB plus 250 times")

    def test_only_a_jvm_s_heap_may_inflate_far(self):
        for part, start in ((self.ZEROS, HPROF.header()), (record(STRING, bytes(8 * MIB)), self.JVM)):
            self.assert_refused_within(129 * MIB, self.packed(part, 100, start, level=1), "128 MiB or 16")
        self.assertEqual(self.json_of("shape", self.packed(self.ZEROS, 18, self.JVM, level=1))["objects"], 1)

    def test_a_dump_of_zeros_that_is_within_the_limits_may_be_packed_as_tightly_as_gzip_can(self):
        self.assertEqual(self.json_of("shape", self.packed(self.ZEROS, 9, self.JVM))["objects"], 1)

    def test_inflated_objects(self):
        for part in (record(SEGMENT, HPROF.primitive_array(1) * 100_000),
                     record(SEGMENT, HPROF.root(1) * 100_000),
                     record(SEGMENT, HPROF.class_dump(1, fields=[BYTE] * 60_000)), record(0x05) * 100_000,
                     HPROF.string(1, "a") * 100_000):
            self.assert_refused_within(20 * MIB, self.packed(part, 3000, self.JVM), "1000000 objects plus")

    def test_arrays_without_values(self):
        dump = self.saved("a.hprof", HPROF.dump(HPROF.primitive_array(1, LONG, length=2**27 + 1, tag=0xC3)))
        self.assert_past(("run", dump), "a.hprof: offset 40: ", "limit of 1 GiB")


class Archive(LimitTest):
    def test_a_space(self):
        self.assert_past(("run", "trees", "-XX:SharedReadOnlySize=9g"), "SharedReadOnlySize", "8589934592")
