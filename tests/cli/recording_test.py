"""Replaying a recording that was stored: results, options and damaged files. No JVM is needed."""

import os
import struct
from pathlib import Path

from support import FIXTURES, VERIFY, WIDTHS, CliTest, plugin, sampled

ORDERS = str(FIXTURES / "recordings" / "orders.gcr")
CHECKSUM = "8b2d078574113bcb"
HEAP = ("-Xms16m", "-Xmx16m", "-Xmn2m")
SERIAL = ("--collector", "serial", *HEAP)


class Replays(CliTest):
    def replay(self, *options, **more):
        return self.json_of("run", ORDERS, *options, **more)

    def test_every_collector_reaches_the_recorded_checksum(self):
        for collector, width in sampled((name, width) for name in self.collectors() for width in WIDTHS):
            with self.subTest(collector=collector, width=width):
                result = self.replay("--collector", collector, width, *HEAP, *VERIFY)
                self.assertEqual(result["checksum"], CHECKSUM)
                self.assertGreater(result["summary"]["pause_count"], 0 if collector == "shenandoah" else 2)

    def test_so_do_plug_ins_with_barriers_of_their_own(self):
        for name in ("remset", "baker", "marksweep"):
            with self.subTest(name):
                result = self.replay(*plugin(name), "--collector", name, "-Xms8m", "-Xmx8m", *VERIFY)
                self.assertEqual(result["checksum"], CHECKSUM)

    def test_it_allocates_what_the_program_did_and_collects_where_that_asked_to(self):
        result = self.replay(*SERIAL)
        # Each java.lang.ref.Reference that a snapshot saw takes one more object.
        self.assertAlmostEqual(result["summary"]["allocated_bytes"] / result["recording"]["allocated_bytes"],
                               1.01, delta=0.01)
        self.assertEqual([one["cause"] for one in result["collections"] if one["kind"] == "full"],
                         ["System.gc()"])
        self.assertEqual(self.replay(*SERIAL, "-XX:+DisableExplicitGC")["summary"]["full_count"], 0)

    def test_copies_and_repeats_multiply_the_allocation(self):
        once = self.replay(*SERIAL)["summary"]["allocated_bytes"]
        copies = self.replay("-Xmx64m", "--mutators", "3", "--work", "2", "--warmup", "1")
        self.assertEqual(copies["summary"]["allocated_bytes"], 6 * once)
        self.assertEqual(int(copies["checksum"], 16), 3 * int(CHECKSUM, 16) % 2 ** 64)
        part = self.replay(*SERIAL, "--work", "1.5")
        self.assertAlmostEqual(part["summary"]["allocated_bytes"] / once, 1.5, delta=0.07)

    def test_it_says_what_it_does_not_know(self):
        done = self.succeed("run", ORDERS, *SERIAL)
        self.assertRegex(done.stdout, r"resolution .*512 KiB; \d+% of bytes are known only by class and size")
        self.assertEqual(done.stderr, "")
        self.assertFalse(self.replay(*SERIAL)["recording"]["too_coarse"])

        tight = ("--collector", "serial", "-Xmx16m", "-Xmn512k")
        self.assertTrue(self.replay(*tight)["recording"]["too_coarse"])
        done = self.succeed("run", ORDERS, *tight)
        self.assertIn("too coarse", done.stdout)
        self.assertIn("finer --resolution", done.stderr)

    def test_a_histogram_has_the_programs_classes(self):
        done = self.succeed("run", ORDERS, *SERIAL, "-XX:+PrintClassHistogramAfterFullGC")
        self.assertRegex(done.stdout, r" 2 +\d+ +Orders\$Customer\[\]\n")

    def test_a_heap_that_is_too_small_runs_out(self):
        result = self.replay("--collector", "serial", "-Xmx4m", "--mutators", "16", status=3)
        self.assertEqual(result["outcome"], "out_of_memory")

    def test_the_shape_is_of_the_graph_at_its_largest(self):
        one, two = (self.json_of("shape", ORDERS, "--mutators", copies) for copies in "12")
        self.assertGreater(one["reachable_objects"] * 64, one["recording"]["peak_live_bytes"])
        self.assertEqual(two["reachable_objects"], 2 * one["reachable_objects"])

    def test_options_of_other_inputs_are_refused(self):
        for option in ("--scale", "--seed", "--dump"):
            self.assert_refused(("run", ORDERS, option, "1"), f"{option} does not apply to a recording")

    def test_commands_for_other_files_point_to_run(self):
        for command in ("replay", "report"):
            self.assert_refused((command, ORDERS), "is a recording", '"gclab run"')

    def test_no_output_overwrites_it(self):
        copy = self.saved("ORDERS.GCR", Path(ORDERS).read_bytes())
        for command in ("run", "shape"):
            self.assert_refused((command, copy, "--json", copy), "the input")
        self.assertEqual(self.json_of("run", copy, *SERIAL)["checksum"], CHECKSUM)

    def test_it_leaves_no_file_and_names_a_folder_that_takes_none(self):
        folder = self.scratch()
        self.succeed("run", ORDERS, *SERIAL, env=os.environ | {"TMPDIR": str(folder)})
        self.assertEqual(os.listdir(folder), [])
        done = self.succeed("run", ORDERS, status=2, env=os.environ | {"TMPDIR": str(folder / "absent")})
        self.assertIn("TMPDIR", done.stderr)


class DamagedFiles(CliTest):
    WHOLE = Path(ORDERS).read_bytes()

    def blocks(self):
        """Where each starts, and then the file's end."""
        starts = [12]
        while starts[-1] < len(self.WHOLE):
            starts.append(starts[-1] + 16 + struct.unpack_from("<I", self.WHOLE, starts[-1] + 4)[0])
        return starts

    def assert_damaged(self, content, *phrases):
        path = self.saved("damaged.gcr", content)
        self.assert_refused(("run", path), path, *phrases)

    def test_one_that_is_cut_short_is_refused_even_between_blocks(self):
        for start in sampled(self.blocks()[:-1]):
            for size in (start, start + 5, start + 20):
                self.assert_damaged(self.WHOLE[:size], f"offset {start}:", f"cut short after {size} bytes")
        for size in (0, 3, 10, len(self.WHOLE) - 1):
            self.assert_damaged(self.WHOLE[:size], "cut short")

    def test_any_changed_bit_is_found_in_its_block(self):
        starts = self.blocks()
        for start, end in sampled(zip(starts, starts[1:])):
            for place in (start, start + 4, start + 7, start + 8, (start + end) // 2, end - 1):
                changed = bytearray(self.WHOLE)
                changed[place] ^= 0x10
                self.assert_damaged(bytes(changed), f"offset {start}:")

    def test_a_lost_or_further_block_is_found(self):
        first, second, *_ = self.blocks()
        self.assert_damaged(self.WHOLE[:first] + self.WHOLE[second:], f"offset {first}:", "checksum")
        self.assert_damaged(self.WHOLE * 2, f"offset {len(self.WHOLE)}:", "more follows")

    def test_other_files_are_told_apart(self):
        self.assert_damaged(b"JAVA PROFILE 1.0.2\0", "no recording")
        self.assert_damaged(self.WHOLE.replace(b"\r\n", b"\n"), "copied as text")
        self.assert_damaged(self.WHOLE[:8] + b"\2" + self.WHOLE[9:], "version 2", "later gclab")
        self.assert_refused(("run", "absent.gcr"), "cannot read absent.gcr: No such file")
        renamed = self.saved("orders.bin", self.WHOLE)
        self.assert_refused(("run", renamed), "a recording", ".gcr")
