#!/usr/bin/env python3
"""Checks `gclab sizes` against what record_sizing.py took from JVMs; see docs/internals/testing.md."""
import argparse
import json
import subprocess
import sys
from pathlib import Path

from record_sizing import Case, read_cases


def mismatches(gclab: str, case: Case) -> list[str]:
    command = [gclab, "sizes", "--json", "-", "--dialect", case["dialect"], "--cpus", str(case["cpus"])]
    done = subprocess.run(command + case["flags"], capture_output=True, text=True, timeout=120)
    if "error" in case:
        if done.returncode == 2 and not done.stdout and case["error"] in done.stderr:
            return []
        return [f"expected exit 2 and {case['error']!r}, got {done.returncode} and {done.stderr!r}"]
    if done.returncode != 0:
        return [f"exit {done.returncode}: {done.stderr.strip()}"]
    sizes = json.loads(done.stdout)
    wrong = [f"{key} is {sizes.get(key)}, expected {value}"
             for key, value in case["expect"].items() if sizes.get(key) != value]
    said = "\n".join(sizes["warnings"])
    return wrong + [f"no warning {text!r}" for text in case["warnings"] if text not in said]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gclab", help="the gclab executable")
    parser.add_argument("cases", type=Path, help="such as tests/fixtures/sizing.jsonl")
    args = parser.parse_args()
    matching = 0
    try:
        cases = read_cases(args.cases)
        for case in cases:
            problems = mismatches(args.gclab, case)
            for problem in problems:
                print(f"{case['dialect']} {' '.join(case['flags'])}: {problem}")
            matching += not problems
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(f"{matching} of {len(cases)} sizing cases match")
    return 0 if cases and matching == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
