"""Tiny dumps, written byte by byte: the format's rules and traps, and files that must be refused."""

import gzip
import os
import random
import re
from typing import Any

from hprof_writer import (BYTE, CHAR, END_OF_DUMP, INT, LONG, REFERENCE, SEGMENT, STRING, WHOLE_DUMP, WIDTHS,
                          Writer, record)
from support import CliTest, gclab, sampled

HPROF = Writer()
NODE = 0x100
NODE_CLASS = HPROF.class_dump(NODE, fields=[REFERENCE, INT])


def node(own: int, target: int = 0, value: int = 0) -> bytes:
    return HPROF.instance(own, NODE, (REFERENCE, target), (INT, value))


def sample(hprof: Writer) -> list[bytes]:
    """One of each kind of object, all reachable."""
    return [hprof.root(0x30),
            hprof.class_dump(0x10, fields=[LONG, REFERENCE], statics=[(INT, 7), (REFERENCE, 0x20)]),
            hprof.instance(0x20, 0x10, (LONG, 9), (REFERENCE, 0x40)),
            hprof.object_array(0x30, 0x20, 0, 0x30),
            hprof.primitive_array(0x40, CHAR, b"\0h\0i")]


class DumpTest(CliTest):
    def save(self, content: bytes, name: str = "test.hprof") -> str:
        return self.saved(name, content)

    def run_dump(self, content: bytes, *flags: str) -> Any:
        result = self.json_of("run", self.save(content), "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", *flags)
        self.assertEqual(result["summary"]["live_objects"], result["dump"]["reachable_objects"])
        self.assertEqual(result["checksum"], result["dump"]["checksum_before"])
        return result

    def checksum(self, content: bytes) -> str:
        return str(self.run_dump(content)["checksum"])

    def assert_facts(self, content: bytes, **expected: int) -> None:
        facts = self.run_dump(content)["dump"]
        self.assertEqual({key: facts[key] for key in expected}, expected)

    def assert_bad(self, content: bytes, cause: str, offset: int | None = None) -> None:
        path = self.save(content)
        self.assert_refused(["run", path], path, cause, "offset " if offset is None else f"offset {offset}:")


class Format(DumpTest):
    def test_the_container_does_not_change_the_graph(self) -> None:
        parts = sample(HPROF)
        plain = HPROF.dump(*parts)
        segments = b"".join(record(SEGMENT, part) + record(STRING, b"between") for part in parts)
        containers = {
            "4-byte ids": Writer(4).dump(*sample(Writer(4))),
            "one record": HPROF.header("1.0.1") + record(WHOLE_DUMP, b"".join(parts)),
            "many segments": HPROF.header() + record(0x77, b"unknown") + segments + record(END_OF_DUMP),
            "another order": HPROF.dump(*reversed(parts)),
            "gzip": gzip.compress(plain),
            "gzip members": b"".join(gzip.compress(plain[at:at + 7]) for at in range(0, len(plain), 7)),
        }
        self.assert_facts(plain, objects=4, roots=2, reachable_objects=4, reachable_references=4,
                          bytes=32 + 24 + 24 + 16)
        expected = self.checksum(plain)
        for name, content in containers.items():
            with self.subTest(name):
                self.assertEqual(self.checksum(content), expected)

    def test_every_kind_of_root_keeps_its_object(self) -> None:
        for hprof in (Writer(4), Writer(8)):
            trailing = {0xFF: 0, 0x05: 0, 0x07: 0, 0x01: hprof.id_size, 0x04: 4, 0x06: 4, 0x02: 8, 0x03: 8,
                        0x08: 8, 0x89: 0, 0x8A: 0, 0x8B: 0, 0x8C: 0, 0x8D: 0, 0x8E: 8}
            parts = [hprof.root(tag, tag, size) + hprof.object_array(tag) for tag, size in trailing.items()]
            self.assert_facts(hprof.dump(*parts, hprof.object_array(0x500)), objects=16, reachable_objects=15)

    def test_android_records(self) -> None:
        hprof = Writer(4)
        body = (b"\xfe" + bytes(8) + b"\x90" + hprof.ids(1) + hprof.object_array(1) + hprof.root(2)
                + hprof.primitive_array(2, INT, length=100, tag=0xC3))
        self.assert_facts(hprof.header("1.0.3") + record(SEGMENT, body) + record(END_OF_DUMP),
                          objects=2, reachable_objects=1, reachable_bytes=416)

    def test_roots_may_repeat_or_name_nothing(self) -> None:
        roots = [HPROF.root(target) for target in (1, 1, 0, 0xDEAD, NODE)]
        self.assert_facts(HPROF.dump(*roots, NODE_CLASS, node(1)), roots=2, dangling_references=0)

    def test_a_dangling_reference_is_counted_and_becomes_null(self) -> None:
        def dump(target: int) -> bytes:
            return HPROF.dump(NODE_CLASS, HPROF.root(1), node(1, target), node(2, target))
        for target in (0x50, 2**64 - 1):
            self.assert_facts(dump(target), dangling_references=2, reachable_objects=2)
        self.assertEqual(self.checksum(dump(0x50)), self.checksum(dump(0)))

    def test_a_class_is_a_root_and_keeps_all_but_its_reserved_ids(self) -> None:
        holder = HPROF.class_dump(NODE, loader_signers_domain=(1, 2, 3), reserved=6,
                                  constants=[(LONG, 6), (REFERENCE, 4)], statics=[(REFERENCE, 5), (LONG, 6)])
        self.assert_facts(HPROF.dump(holder, *map(HPROF.object_array, range(1, 7))),
                          objects=7, roots=1, reachable_objects=6)

    def test_inherited_fields_follow_a_class_s_own_whatever_comes_first_in_the_file(self) -> None:
        self.assert_facts(HPROF.dump(
            HPROF.instance(1, 0x30, (LONG, 3), (REFERENCE, 2), (BYTE, 3)), HPROF.root(1),
            HPROF.class_dump(0x30, 0x20, [LONG]), HPROF.class_dump(0x20, 0x10),
            HPROF.class_dump(0x10, 0, [REFERENCE, BYTE]), HPROF.object_array(2), HPROF.object_array(3)),
            objects=6, reachable_objects=5, dangling_references=0)

    def test_the_first_record_of_an_id_wins(self) -> None:
        first = [NODE_CLASS, HPROF.root(1), node(1, 2), node(2), node(3)]
        again = [HPROF.class_dump(NODE, fields=[LONG]), node(1, 3), HPROF.object_array(2, 3, 0xDEAD)]
        self.assert_facts(HPROF.dump(*first, *again), objects=4, reachable_objects=3, dangling_references=0)
        self.assertEqual(self.checksum(HPROF.dump(*first, *again)), self.checksum(HPROF.dump(*first)))

    def test_ids_may_span_all_64_bits(self) -> None:
        top = 2**64 - 1
        self.assert_facts(HPROF.dump(NODE_CLASS, HPROF.root(top), node(top, 2**63), node(2**63, 1), node(1)),
                          reachable_objects=4)

    def test_a_dump_may_be_empty(self) -> None:
        self.assert_facts(HPROF.dump(), objects=0, reachable_objects=0)

    def test_more_classes_than_tags_may_form_one_chain(self) -> None:
        count = 140_000
        classes = [HPROF.class_dump(own, own - 1) for own in range(1, count + 1)]
        instances = [HPROF.instance(count + own, own) for own in range(1, count + 1)]
        result = self.json_of("run", self.save(HPROF.dump(*classes, *instances)), "-XX:+AlwaysTenure")
        self.assertEqual(result["summary"]["live_objects"], count)

    def test_the_checksum_sees_every_value_and_link_but_no_garbage(self) -> None:
        def checksum(target: int = 2, value: int = 0, text: bytes = b"abcdefghi", static: int = 0,
                     garbage: int = 0) -> str:
            return self.checksum(HPROF.dump(
                HPROF.class_dump(NODE, fields=[REFERENCE, INT], statics=[(BYTE, static)]), HPROF.root(9),
                HPROF.object_array(9, 1, 2, 3, 4), node(1, target, value), node(2), node(3),
                HPROF.primitive_array(4, BYTE, text), node(5, 1, garbage)))
        variants = [checksum(), checksum(target=3), checksum(target=0), checksum(value=1), checksum(static=1),
                    checksum(text=b"abcdefghj"), checksum(text=b"abcdefghi\0")]
        self.assertEqual(len(set(variants)), len(variants))
        self.assertEqual(checksum(garbage=1), variants[0])

    def test_each_primitive_type_has_its_width(self) -> None:
        arrays = [HPROF.primitive_array(kind, kind, bytes(8 * width)) for kind, width in WIDTHS.items()]
        self.assert_facts(HPROF.dump(*arrays), bytes=sum(16 + 8 * width for width in WIDTHS.values()))

    def test_any_existing_file_is_a_dump_but_a_folder_does_not_hide_a_workload(self) -> None:
        self.assertEqual(self.json_of("run", self.save(HPROF.dump(NODE_CLASS), "heap"))["dump"]["objects"], 1)
        folder = self.scratch()
        (folder / "trees").mkdir()
        self.assertEqual(self.json_of("run", "trees", "--scale", "0.001", cwd=folder)["workload"], "trees")


class SeveralDumps(DumpTest):
    PARTS = [b"".join(HPROF.class_dump(own) for own in range(1, count + 1)) for count in (1, 2, 3)]
    ONE_FILE = (HPROF.dump(PARTS[0]) + record(WHOLE_DUMP, PARTS[1])
                + record(SEGMENT, PARTS[2]) + record(END_OF_DUMP))
    APPENDED = (HPROF.dump(PARTS[0]) + Writer(4).dump(*map(Writer(4).class_dump, (1, 2)))
                + HPROF.dump(PARTS[2]))

    def test_the_first_is_read_with_a_warning_that_names_the_choice(self) -> None:
        path = self.save(self.ONE_FILE)
        cache = os.environ | {"XDG_CACHE_HOME": str(self.scratch())}
        for command in ("run", "shape", "minheap"):
            self.assertRegex(self.succeed(command, path, env=cache).stderr, "holds 3 heap dumps.*--dump N")
        self.assert_facts(self.ONE_FILE, objects=1, dump_number=1, dumps_in_file=3)

    def test_any_can_be_chosen(self) -> None:
        for content in (self.ONE_FILE, self.APPENDED, gzip.compress(self.APPENDED)):
            for number in (1, 2, 3):
                self.assertEqual(self.run_dump(content, f"--dump={number}")["dump"]["objects"], number)
            self.assertEqual(self.succeed("shape", self.save(content), "--dump=1").stderr, "")
            self.assert_refused(["run", self.save(content), "--dump=4"], "no dump 4", "after dump 3")

    def test_a_dump_that_is_cut_short_spoils_no_earlier_one(self) -> None:
        for content in (self.ONE_FILE[:-20], gzip.compress(self.ONE_FILE[:-20])):
            self.assertEqual(self.run_dump(content, "--dump=2")["dump"]["objects"], 2)
            self.assert_refused(["run", self.save(content), "--dump=3"], "truncated")

    def test_a_damaged_length_in_a_later_dump_spoils_no_earlier_one(self) -> None:
        for tag, chosen in ((SEGMENT, 2), (STRING, 2), (SEGMENT, 3), (WHOLE_DUMP, 3)):
            for length in (2**28, 2**32 - 1):  # Past one limit on inflation, and past both.
                content = self.ONE_FILE + record(tag, b"damage", length=length)
                for packed in (content, gzip.compress(content)):
                    self.assertEqual(self.run_dump(packed, f"--dump={chosen}")["dump"]["objects"], chosen)

    def test_an_archive_is_of_one_dump(self) -> None:
        job = ["run", self.save(self.ONE_FILE), f"-XX:SharedArchiveFile={self.scratch() / 'classes.gsa'}"]
        self.succeed(*job, "--dump=2", "-Xshare:dump")
        self.assert_refused([*job, "-Xshare:on"], "is stale")


class Refusals(DumpTest):
    FIRST = len(HPROF.header() + record(SEGMENT))

    def test_what_is_no_dump(self) -> None:
        self.assert_bad(b"", "empty", 0)
        self.assert_bad(b"PK\3\4" * 20, "not an HPROF", 0)
        self.assert_bad(gzip.compress(b"some text"), "not an HPROF")
        self.assert_bad(HPROF.header("1.0.9"), "not an HPROF", 17)
        self.assert_bad(Writer(2).header(), "id size is 2", 19)
        self.assert_bad(HPROF.header() + record(STRING, b"only names"), "no heap dump")

    def test_what_is_no_regular_file(self) -> None:
        folder = self.scratch()
        os.mkfifo(folder / "fifo")
        for path, cause in ((folder, "directory"), (folder / "fifo", "pipe"),
                            (folder / "absent.HPROF", "No such file")):
            self.assert_refused(["run", str(path)], str(path), cause)

    def test_a_workload_s_options(self) -> None:
        self.assert_refused(["run", self.save(HPROF.dump()), "--scale", "2"], "--scale", "dump")

    def test_a_file_cut_at_any_offset(self) -> None:
        whole = Writer(4).dump(*sample(Writer(4)))
        for size in sampled(range(1, len(whole))):
            self.assert_bad(whole[:size], "truncated", size)

    def test_a_gzip_file_cut_at_any_offset(self) -> None:
        whole = gzip.compress(HPROF.dump(*sample(HPROF)))
        for size in sampled(range(4, len(whole))):  # zlib may need four bytes to know a gzip file.
            self.assert_bad(whole[:size], "truncated")

    def test_a_wrong_gzip_checksum_even_behind_a_later_dump(self) -> None:
        for later in (b"", record(WHOLE_DUMP, HPROF.primitive_array(1, BYTE, bytes(1 << 20)))):
            packed = bytearray(gzip.compress(HPROF.dump(NODE_CLASS) + later))
            packed[-5] ^= 1
            self.assert_bad(bytes(packed), "gzip data is corrupt")

    def test_a_segment_whose_length_was_never_filled_in(self) -> None:
        self.assert_bad(HPROF.header() + record(SEGMENT, b"".join(sample(HPROF)), length=0), "length zero",
                        len(HPROF.header()))

    def test_a_sub_record_that_straddles_segments(self) -> None:
        for part in sample(HPROF):
            halves = record(SEGMENT, part[:-1]) + record(SEGMENT, part[-1:])
            self.assert_bad(HPROF.header() + halves + record(END_OF_DUMP), "past the end", self.FIRST)

    def test_damage_between_segments(self) -> None:
        first, end = HPROF.header() + record(SEGMENT, b"".join(sample(HPROF))), record(END_OF_DUMP)
        self.assert_bad(first + bytes(4096) + end, "zeros", len(first))
        warning = self.succeed("run", self.save(first + record(0x77, b"lost") + end)).stderr
        self.assertIn(f"offset {len(first)}: skipped a record", warning)

    def test_lengths_that_lie(self) -> None:
        # 2^29 elements of 8 bytes come to 0 in 32 bits.
        for length in (2**29, 2**32 - 1):
            for array in (HPROF.object_array(1, length=length),
                          HPROF.primitive_array(1, LONG, length=length)):
                self.assert_bad(HPROF.dump(array), "past the end", self.FIRST)
        huge = HPROF.primitive_array(1, BYTE, length=2**32 - 100)
        self.assert_bad(HPROF.header() + record(SEGMENT, huge, length=2**32 - 1), "truncated")
        without_values = HPROF.primitive_array(1, LONG, length=2**31, tag=0xC3)
        self.assert_bad(HPROF.dump(without_values), "limit", self.FIRST)

    def test_malformed_objects(self) -> None:
        cases = {"unknown sub-record 0x42": [b"\x42"],
                 "id 0": [HPROF.object_array(0)],
                 "array of references": [HPROF.primitive_array(1, REFERENCE, length=0)],
                 "class 0x100, which is not in the dump": [node(1)],
                 "class 0x7, which is not in the dump": [HPROF.instance(1, 2), HPROF.class_dump(2, 7)],
                 "cycle": [HPROF.instance(1, 2), HPROF.class_dump(2, 3), HPROF.class_dump(3, 2)],
                 "fields of its class take 12": [HPROF.instance(1, NODE, (INT, 0)), NODE_CLASS]}
        for cause, parts in cases.items():
            self.assert_bad(HPROF.dump(*parts), cause, self.FIRST)
        self.assert_bad(HPROF.dump(HPROF.class_dump(1, fields=[3])), "unknown basic type 3")

    def test_an_instance_past_the_size_of_a_record(self) -> None:
        fields = [REFERENCE] * 40_000
        self.assert_bad(HPROF.dump(HPROF.instance(1, 3, *[(REFERENCE, 0)] * 80_000),
                                   HPROF.class_dump(2, 0, fields), HPROF.class_dump(3, 2, fields)),
                        "limit of 65535 references", self.FIRST)

    def test_random_damage_gives_a_result_or_a_message(self) -> None:
        chance = random.Random(1)
        statuses = set()
        for _ in sampled(range(200)):
            damaged = bytearray(HPROF.dump(*sample(HPROF)))
            for _ in range(chance.randint(1, 4)):
                damaged[chance.randrange(len(damaged))] = chance.choice([0, 0xFF, chance.randrange(256)])
            done = gclab("run", self.save(bytes(damaged)))
            statuses.add(done.returncode)
            self.assertTrue(done.returncode == 0 or re.search(r"test.hprof: offset \d+: ", done.stderr),
                            f"{damaged.hex()}: exit {done.returncode}: {done.stderr}")
        self.assertEqual(statuses, {0, 2})
