"""Writes the fuzzer's first inputs from the project's samples: FOLDER/TARGET/*, and FOLDER/TARGET.dict."""

import gzip
import json
import re
import struct
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
FIXTURES = TESTS / "fixtures"
sys.path.append(str(TESTS / "cli"))

from hprof_writer import (CHAR, END_OF_DUMP, INT, LONG, REFERENCE, SEGMENT, STRING, WHOLE_DUMP,  # noqa: E402
                          Writer, record)


def flags():
    lines = (FIXTURES / "sizing.jsonl").read_text().splitlines()
    yield from (" ".join(json.loads(line)["flags"]).encode() + b"\n" for line in lines)
    yield b"-Xlog:gc*,gc+age=trace:file=gc-%p.log:time,tags:filecount=2,filesize=1m -Xlog:disable -Xlog:async"
    yield b"""'-Xlog:all=warning:"a:b":none' -Xloggc:"a b" \\\r\n -verbose:gc -Xshare:auto"""
    yield b"-XX:+UseShenandoahGC -Xmx64m -XX:ShenandoahRegionSize=1m -XX:ShenandoahGCMode=satb"
    yield from (b"-XX:GCCollector=%s -Xms8m -Xmx64m" % name for name in (b"immix", b"sticky-immix", b"lxr"))
    yield b"-XX:GCCollector=DefNew+CMS -XX:+IgnoreUnrecognizedVMOptions -XX:+Novelty -XX:MaxRAMPercentage=7.5"


def flag_words():
    page = (TESTS.parent / "docs/reference/flags.md").read_text()
    for name, kind in re.findall(r"(?m)^\| `(\w+)` \| (\w+) ", page):
        yield f" -XX:+{name} " if kind == "bool" else f" -XX:{name}="
    yield from (" -Xms", " -Xmx", " -Xmn", " -Xlog:", "4294967295", "18446744073709551615", "4t", "32g", "1m")


def options_files():
    """Each starts with the number of its syntax, as options_target.cpp takes them."""
    for syntax in (b"\0", b"\1"):
        yield syntax + b'\xef\xbb\xbf-Xmx1g\r\n\r\n"-Da=b c" \'-Db="\' -mx2g -verbosegc --add-opens a/b=c\n'
        yield syntax + b"java -cp a.jar:b.jar -XX:+UseG1GC -jar app.jar -x"
    yield b'\0# heap\n-Xms1g # small\n"-Dpath=c:\\\\a\\tb\\\n  c" -Xloggc:gc.log'
    yield b"\2# flags\n+UseSerialGC\n-UseTLAB MaxHeapSize=1g\r\nErrorFile='a b'"


def studies():
    yield from (path.read_bytes() for path in sorted(TESTS.parent.glob("[bet]*/**/studies/*.toml")))
    yield b'''workloads = ["a.gcr", "lru"]
Collectors = "g1"
precision = "2%"
budget = "20 min"
flags = "java -Xmx1g '-Da=b c' -cp lib App"
workload = { lru = { scale = [1, 0.5] }, "a.gcr" = { command = "java -jar 'a b.jar'", directory = "run" } }
[slurm]
options = ["#SBATCH -o out/%j -D work --mem=4G # why", "-a%4 -d afterok:1 --excl"]'''


def jvm_logs():
    for path in sorted(FIXTURES.glob("jvm_logs/*.log")):
        lines = path.read_bytes().splitlines(keepends=True)
        yield from (b"".join(lines[first:first + 16]) for first in range(0, len(lines), 8))


def scenarios():
    yield from (path.read_bytes() for path in sorted(FIXTURES.glob("*/*.gcs")))


def dumps():
    for hprof in (Writer(4), Writer(8)):
        parts = [hprof.root(0x30), hprof.root(0x20, 0x03, 8), hprof.root(0x50, 0x01, hprof.id_size),
                 hprof.class_dump(0x08, fields=[INT], constants=[(REFERENCE, 0x40)]),
                 hprof.class_dump(0x10, 0x08, [LONG, REFERENCE], statics=[(INT, 7), (REFERENCE, 0x20)]),
                 hprof.instance(0x20, 0x10, (LONG, 9), (REFERENCE, 0x40), (INT, 1)),
                 hprof.object_array(0x30, 0x20, 0, 0x30), hprof.primitive_array(0x40, CHAR, b"\0h\0i")]
        android = b"\xfe" + bytes(4) + hprof.ids(0) + hprof.primitive_array(0x50, INT, length=9, tag=0xC3)
        segments = b"".join(record(SEGMENT, part) + record(STRING, b"name") for part in [*parts, android])
        plain = hprof.dump(*parts)
        yield plain
        words = ("java/lang/ref/Reference", "java/lang/ref/WeakReference", "java/lang/Class",
                 "referent", "next")
        names = [*(hprof.string(own, word) for own, word in enumerate(words, 1)),
                 *(hprof.load_class(own, own) for own in (1, 2, 3))]
        yield plain + plain
        yield hprof.dump(*parts, hprof.class_dump(1, fields=[REFERENCE] * 2, field_names=[4, 5]),
                         hprof.class_dump(2, 1), hprof.class_dump(3), hprof.object_array(0x60),
                         hprof.instance(0x50, 2, (REFERENCE, 0x60), (REFERENCE, 0)), names=names)
        yield plain + record(WHOLE_DUMP, parts[0])
        yield hprof.header("1.0.1") + record(WHOLE_DUMP, b"".join(parts))
        yield hprof.header("1.0.3") + segments + record(END_OF_DUMP)
        yield gzip.compress(plain[:50], mtime=0) + gzip.compress(plain[50:], mtime=0)


def small_archive(slot, alignment):
    """A byte array that is read-only, and a record and an array of references that are not."""
    def thing(kind, references, data=b""):
        payload = b"".join(((origin + to) // scale).to_bytes(slot, "little") for to in references) + data
        size = -(-(8 + len(payload)) // alignment) * alignment
        slack = (size - 8 - len(payload)) % (256 if kind else 8)
        header = len(references) << 48 | size // 8 << 32 | slack << 12 | kind << 9
        return (struct.pack("<Q", header) + payload).ljust(size, b"\0")

    capacity = 1 << 16
    origin, scale = (512 << 20, 1) if slot == 8 else (2 << 20, alignment)
    read_only = thing(2, [], b"text")
    writable = thing(0, [0, capacity], b"data")
    roots = struct.pack("<QQcQQc", capacity, 1, b"a", capacity + len(writable), 1, b"b")
    writable += thing(1, [capacity, 0, 0])
    writable += thing(3, [], bytes(512 - len(writable) - 8))
    return struct.pack("<8s11Q", b"gclab-sa", 1, 0, slot, alignment, origin, capacity, len(read_only),
                       capacity, len(writable), 0, len(roots)) + roots + read_only + writable


def archives():
    """Without their padding, as archive_target.cpp takes them."""
    for path in sorted(FIXTURES.glob("archives/*.gsa.gz")):
        file = gzip.decompress(path.read_bytes())
        _, read_only, _, writable, identity, roots = struct.unpack_from("<6Q", file, 48)
        parts = b""
        for size in (96 + identity + roots, read_only, writable):
            parts += file[:size]
            file = file[size + -size % (1 << 16):]
        yield parts
    yield from (small_archive(slot, alignment) for slot in (4, 8) for alignment in (8, 32))


def recordings():
    """Each starts with the kind of block that it is, as recording_target.cpp takes them."""
    def script(*words, trail=0):
        """It ends in a snapshot that has no roots."""
        return b"\1" + struct.pack(f"<I{len(words) + 2}H3Q", 0, *words, 10, 0, 0, trail, 0)

    def stir(value):
        product = (value + 1) * 0x9e3779b97f4a7c15 % 2 ** 64
        return product ^ product >> 29

    # Two nodes, of which the first holds the second. That is loaded, and its slot erased.
    yield script(17, 0, 17, 2, 3, 1, 0, 0, 1, 1, 0, 2, 4, 2, 0, trail=stir(2))
    # A soft reference to an array of references, which is doubted, collected, regained and stored into.
    yield script(25, 0, 19, 70, 2, 5, 1, 0, 0, 1, 12, 0, 7, 0, 9, 2, 1, 0, 1, 1, 70, 2, 3, 0, 70, 2)
    # Garbage of every shape, by two threads, a finalizable object that is moved, and an old array.
    yield script(16, 18, 3, 8, 1, 20, 60000, 20, 60000, 22, 24, 23, 0, 6, 0, 2, 9, 11, 1, 5, 2)
    yield b'\2[[0,2,3,40,"Weak"],[3,0,0,1,"byte"]]'
    yield b'\3{"java":"25",' + b",".join(b'"%s":1' % key for key in (
        b"exit_status allocated_bytes objects unlinked_bytes threads snapshots resolution_bytes "
        b"peak_live_bytes allocated_bytes_at_peak stores explicit_collections").split()) + b"}"
    yield b"\0" + (FIXTURES / "recordings/orders.gcr").read_bytes()[:64]


def main(folder):
    targets = {"flags": flags, "options": options_files, "study": studies, "jvm_log": jvm_logs,
               "scenario": scenarios, "hprof": dumps, "archive": archives, "recording": recordings}
    for target, seeds in targets.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds()):
            (folder / target / str(number)).write_bytes(seed)
    (folder / "flags.dict").write_text("".join(f'"{word}"\n' for word in flag_words()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
