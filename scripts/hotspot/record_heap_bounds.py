#!/usr/bin/env python3
"""Records the heap's bounds from JDK 17 or later, for flags that JDK 8 lacks, as a case of compare_sizing.py.

  record_heap_bounds.py DIR -- -XX:MaxRAM=1g -XX:MinHeapSize=100m >> tests/fixtures/heap_bounds.jsonl
"""
import argparse
import json
import re
import subprocess
from pathlib import Path

from record_sizing import BANNER, Case

BOUNDS = {"heap_min": "MinHeapSize", "heap_initial": "InitialHeapSize", "heap_max": "MaxHeapSize"}


def record(home: Path, flags: list[str]) -> Case:
    flags = ["-XX:+UseSerialGC", *flags]
    case: Case = {"dialect": "jdk8", "cpus": 1, "flags": flags}
    done = subprocess.run([str(home / "bin/java"), *flags, "-XX:+PrintFlagsFinal", "-version"],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        return case | {"error": next(line for line in done.stdout.splitlines() if not BANNER.match(line))}
    final = dict(re.findall(r"^ *\w+ +(\w+) += (\w+)", done.stdout, re.MULTILINE))
    expect = {key: int(final[name]) for key, name in BOUNDS.items()}
    return case | {"expect": expect | {"compressed_refs": final["UseCompressedOops"] == "true"},
                   "warnings": []}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("java_home", type=Path)
    parser.add_argument("flags", nargs="+", help="with -XX:MaxRAM=, or the host's memory decides")
    options = parser.parse_args()
    print(json.dumps(record(options.java_home, options.flags), separators=(",", ":")))


if __name__ == "__main__":
    main()
