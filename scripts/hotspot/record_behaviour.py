#!/usr/bin/env python3
"""Records what JDK 8 does with .gcs scenarios: writes NAME.json and NAME.log beside each NAME.gcs.

Every scenario runs three times as written and then under several perturbations. It is rejected,
and nothing is written, unless all runs take the same decisions. See docs/internals/testing.md.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from compare_behaviour import SIZES, Json

Change = tuple[int, ...]  # Used before, used after, capacity.

MB = 1 << 20
JVM_FLAGS = ["-Xint", "-XX:-UsePerfData", "-XX:+PrintGCDetails", "-XX:+PrintTenuringDistribution"]
DECISIONS = ("kind", "cause", "promotion_failed", "tenuring_threshold")

CHANGE = r"(\d+)K->(\d+)K\((\d+)K\)"
RECORD = re.compile(r"\[(?:Full )?GC \((System\.gc\(\)|[^)]*)\)(.*?)\[Times:", re.S)
CONCURRENT = re.compile(r"\[CMS-concurrent-[^\]]*\]( \[Times:[^\]]*\] )?\n?")


class Rejected(Exception):
    """The scenario cannot serve as a fixture."""


def change(prefix: str, text: str) -> Change:
    """(before, after, capacity) in bytes, from the first `aK->bK(cK)` that follows prefix; or empty."""
    match = re.search(prefix + CHANGE, text, re.S)
    return tuple(int(k) * 1024 for k in match.groups()) if match else ()


def entry(kind: str, cause: str, young: Change, old: Change, failed: bool = False,
          threshold: int | None = None) -> Json:
    result: Json = {"kind": kind, "cause": cause, "promotion_failed": failed,
                    "young_before": young[0], "young_after": young[1],
                    "old_before": old[0], "old_after": old[1]}
    if threshold is not None:
        result["tenuring_threshold"] = threshold
    result.update(young_capacity=young[2], old_capacity=old[2])
    return result


def parse_record(cause: str, text: str) -> list[Json]:
    """The collections in one log record. Serial, ParNew and CMS may print two in one."""
    young = change(r"\[(?:DefNew|ParNew|PSYoungGen).*?: ", text)
    old = change(r"\[(?:Tenured|CMS|PSOldGen|ParOldGen).*?: ", text)
    heap = change(r"\] ", text)
    if not heap or not (young or old):
        raise Rejected(f"unreadable log record: {text.strip()}")
    failed = "promotion failed" in text or "--[PSYoungGen" in text
    printed = re.search(r"new threshold (\d+)", text)
    threshold = int(printed.group(1)) if printed and not failed else None

    def rest(part: Change) -> Change:
        return tuple(h - p for h, p in zip(heap, part))

    if not old:
        return [entry("young", cause, young, rest(young), failed, threshold)]
    if not young:
        return [entry("full", cause, rest(old), old)]
    if "PSYoungGen" in text:
        return [entry("full", cause, young, old)]
    full = entry("full", cause, (young[1], heap[1] - old[1], young[2]), old)
    if not failed and not printed:  # the young collection was judged unsafe and never started
        return [full]
    return [entry("young", cause, young, (heap[0] - young[0], old[0], old[2]), failed, threshold), full]


def parse_log(log: str) -> Json:
    outcome = re.search(r"outcome: (\w+)\n", log)
    if not outcome:
        raise Rejected("the JVM did not finish the script")
    log = CONCURRENT.sub("", log[:outcome.start()])
    collections: list[Json] = []
    cycles = 0
    for cause, text in RECORD.findall(log):
        if cause == "CMS Initial Mark":
            cycles += 1
        elif cause != "CMS Final Remark":
            collections += parse_record(cause, text)
    if cycles > sum(c["kind"] == "young" and c["cause"] == "System.gc()" for c in collections):
        raise Rejected("a CMS background cycle started by itself")
    # How far a failed young collection gets depends on the order of copying.
    for failed, following in zip(collections, collections[1:]):
        if failed["promotion_failed"]:
            del failed["young_after"], failed["old_after"]
            del following["young_before"], following["old_before"]
    return {"outcome": outcome.group(1), "collections": collections,
            "probes": dict(re.findall(r"probe (\S+): (live|cleared)\n", log))}


def scenario_flags(path: Path) -> list[str]:
    lines = [line.split("#")[0].split() for line in path.read_text("utf-8-sig").splitlines()]
    found = [words[1:] for words in lines if words and words[0].lower() == "flags"]
    if len(found) != 1:
        raise Rejected("a recorded scenario has exactly one flags line")
    return found[0]


def variants(flags: list[str]) -> Iterator[tuple[str, list[str], bool]]:
    """(name, extra JVM flags, whether the script's sizes are unchanged)."""
    yield "second run", [], True
    yield "third run", [], True
    yield "no TLABs", ["-XX:-UseTLAB"], True
    yield "reversed roots", ["-Dreplay.reverse=true"], True
    if "-XX:+UseSerialGC" not in flags:
        yield "4 GC threads", ["-XX:ParallelGCThreads=4"], True
    if "-XX:+UseConcMarkSweepGC" in flags:
        yield "slow mutator", ["-Dreplay.pause=20"], True
    yield "2 MB more live data", ["-Dreplay.live=2m"], False
    yield "2 MB more garbage", ["-Dreplay.garbage=2m"], False
    # The JVM's own data cannot be taken away, so the script shrinks instead: 2 MB per 80 MB.
    yield "no TLABs, arrays 2.5% smaller", ["-XX:-UseTLAB", "-Dreplay.permille=975"], False


def decisions(result: Json) -> object:
    return (result["outcome"], result["probes"],
            [tuple(c.get(field) for field in DECISIONS) for c in result["collections"]])


def round_up(size: float) -> int:
    return -(-int(size) // (MB // 4)) * (MB // 4)


def record(java: Path, classes: str, path: Path) -> tuple[Json, str]:
    flags = scenario_flags(path)

    def run(extra: list[str]) -> str:
        done = subprocess.run([java, *JVM_FLAGS, *flags, *extra, "-cp", classes, "Replay", path],
                              capture_output=True, text=True, timeout=300)
        if done.returncode != 0:
            raise Rejected(f"java exits with {done.returncode}: {(done.stderr or done.stdout).strip()}")
        return done.stdout

    log = run([])
    expected = parse_log(log)
    spread = 0
    for name, extra, same_sizes in variants(flags):
        try:
            other = parse_log(run(extra))
        except Rejected as error:
            raise Rejected(f"{name}: {error}") from None
        if decisions(other) != decisions(expected):
            raise Rejected(f"{name}: other decisions\n  {decisions(expected)}\n  {decisions(other)}")
        for number, (a, b) in enumerate(zip(expected["collections"], other["collections"]), 1):
            for field in (f for f in SIZES if f in a):
                difference = abs(a[field] - b[field])
                # A jump this large means that an object went somewhere else.
                if difference > (8 if field.endswith("capacity") else 6) * MB + a[field] // 40:
                    raise Rejected(f"{name}: collection {number} {field} moves by {difference} bytes")
                if same_sizes and field != "young_before":
                    spread = max(spread, difference)

    # Resizing divides the live size by a ratio, which magnifies the JVM's own data.
    resized = len({c["old_capacity"] for c in expected["collections"]}) > 1
    expected["tolerance"] = round_up(spread + (2 if resized else 1) * MB)
    # Eden's used size counts the unused tails of TLABs, each about 2% of eden.
    young = max((c["young_capacity"] for c in expected["collections"]), default=0)
    expected["young_before_tolerance"] = round_up(expected["tolerance"] + young * 0.04)
    return expected, log


def to_json(expected: Json) -> str:
    """One collection per line."""
    rows = ",".join("\n    " + json.dumps(c) for c in expected["collections"])
    values = {key: json.dumps(value) for key, value in expected.items()}
    values["collections"] = f"[{rows}\n  ]" if rows else "[]"
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in values.items()) + "\n}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("java_home", type=Path, help="a JDK 8")
    parser.add_argument("scenarios", type=Path, nargs="+", help=".gcs files")
    args = parser.parse_args()
    java, javac = (args.java_home / "bin" / tool for tool in ("java", "javac"))
    if not (java.is_file() and javac.is_file()):
        parser.error(f"no bin/java and bin/javac under {args.java_home}")
    if '"1.8.' not in subprocess.run([java, "-version"], capture_output=True, text=True).stderr:
        parser.error(f"{args.java_home} is not a JDK 8")

    rejected = 0
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([javac, "-d", classes, Path(__file__).with_name("Replay.java")], check=True)
        for path in args.scenarios:
            try:
                expected, log = record(java, classes, path)
            except (Rejected, OSError, UnicodeError, subprocess.TimeoutExpired) as error:
                rejected += 1
                print(f"{path.stem}: REJECTED: {error}", flush=True)
                continue
            path.with_suffix(".json").write_text(to_json(expected))
            path.with_suffix(".log").write_text(log)
            print(f"{path.stem}: {len(expected['collections'])} collections, {expected['outcome']}, "
                  f"tolerance {expected['tolerance'] / MB:g} MB", flush=True)
    return 1 if rejected else 0


if __name__ == "__main__":
    sys.exit(main())
