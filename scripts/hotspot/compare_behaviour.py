#!/usr/bin/env python3
"""Replays each NAME.gcs on gclab and compares the result with NAME.json, which a JVM recorded.

  compare_behaviour.py GCLAB DIR_OR_FILE [--flag=-XX:+VerifyAfterGC]...

Prints each mismatch, then 'N of M scenarios match'. Exits 0 only if all match.
See docs/internals/testing.md.
"""
import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SIZES = ("young_before", "young_after", "old_before", "old_after", "young_capacity", "old_capacity")
EXIT_STATUS = {"ok": 0, "out_of_memory": 3}


def outline(collections: list[Json]) -> str:
    return ", ".join(f"{c.get('kind')} ({c.get('cause')})" for c in collections) or "none"


def compare_collection(want: Json, got: Json, expected: Json) -> Iterator[str]:
    for field, value in want.items():
        if field not in got:
            yield f"{field} is missing, expected {json.dumps(value)}"
        elif field in SIZES:
            slack = expected.get(field + "_tolerance", expected["tolerance"])
            if type(got[field]) not in (int, float) or not abs(got[field] - value) <= slack:
                yield f"{field} is {json.dumps(got[field])}, expected {value} +/- {slack}"
        elif got[field] != value:
            yield f"{field} is {json.dumps(got[field])}, expected {json.dumps(value)}"


def compare(expected: Json, actual: object) -> Iterator[str]:
    """Yields one message per mismatch."""
    if not isinstance(actual, dict):
        yield "the output is not a JSON object"
        return
    if actual.get("outcome") != expected["outcome"]:
        yield f"outcome is {json.dumps(actual.get('outcome'))}, expected {json.dumps(expected['outcome'])}"

    listed = actual.get("collections")
    if not isinstance(listed, list) or not all(isinstance(c, dict) for c in listed):
        yield "collections is not a list of objects"
    else:
        wanted = expected["collections"]
        found = [c for c in listed if c.get("kind") in ("young", "full")]
        if [c["kind"] for c in found] != [c["kind"] for c in wanted]:
            yield f"other collections\n  expected: {outline(wanted)}\n  got:      {outline(found)}"
        else:
            for number, (want, got) in enumerate(zip(wanted, found), 1):
                for message in compare_collection(want, got, expected):
                    yield f"collection {number} ({want['kind']}): {message}"

    probes = actual.get("probes", {})
    if not isinstance(probes, dict):
        yield "probes is not an object"
        return
    for name in sorted(probes.keys() | expected["probes"].keys()):
        state, recorded = probes.get(name, "absent"), expected["probes"].get(name, "absent")
        if state != recorded:
            yield f"probe {name} is {state}, expected {recorded}"


def check(gclab: str, scenario: Path, flags: Sequence[str] = (), timeout: float = 120) -> list[str]:
    """The mismatches of one scenario."""
    try:
        expected = json.loads(scenario.with_suffix(".json").read_text())
    except (OSError, ValueError) as error:
        return [f"cannot read the expected result: {error}"]
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "result.json"
        try:
            done = subprocess.run([gclab, "replay", scenario, *flags, "--json", output], timeout=timeout,
                                  stdin=subprocess.DEVNULL, capture_output=True)
        except subprocess.TimeoutExpired:
            return [f"no result after {timeout:g} s"]
        except OSError as error:
            return [f"cannot run gclab: {error}"]
        last_words = "".join(": " + line for line in done.stderr.decode(errors="replace").splitlines()[-1:])
        if done.returncode < 0:
            return [f"killed by signal {-done.returncode}{last_words}"]
        problems = []
        if done.returncode != EXIT_STATUS[expected["outcome"]]:
            problems.append(f"exit status {done.returncode}{last_words}")
        try:
            actual = json.loads(output.read_text())
        except (OSError, ValueError) as error:
            return problems + [f"no readable JSON output ({type(error).__name__}){last_words}"]
    return problems + list(compare(expected, actual))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gclab", help="the gclab executable")
    parser.add_argument("dir", type=Path, help="a directory of scenarios, or one .gcs file")
    parser.add_argument("--flag", action="append", default=[], help="a HotSpot flag for every run")
    parser.add_argument("--timeout", type=float, default=120, help="seconds per scenario (default 120)")
    args = parser.parse_args()
    scenarios = [args.dir] if args.dir.is_file() else sorted(args.dir.glob("*.gcs"))
    if not scenarios:
        print(f"no scenarios in {args.dir}")

    matching = 0
    for scenario in scenarios:
        problems = check(args.gclab, scenario, args.flag, args.timeout)
        for problem in problems:
            print(f"{scenario.stem}: {problem}", flush=True)
        matching += not problems
    print(f"{matching} of {len(scenarios)} scenarios match")
    return 0 if scenarios and matching == len(scenarios) else 1


if __name__ == "__main__":
    sys.exit(main())
