#!/usr/bin/env python3
"""Times repeated full collections of real programs' heaps, in HotSpot and in gclab.

Each JVM runs a program, collects four times and dumps its heap; gclab then rebuilds that very dump and
collects it four times. The first collection on each side also clears garbage, so the last three count.
Ratios are gclab / JVM, so below 1 is faster.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from comparison import (ROOT, Failure, Jvm, comparable, execute, fair_flags, find_jvms, names_from,
                        parse_options, write_report)

SIZES = {"javac": 1000, "dom": 34000, "xslt": 2000}
ROW = "{:<6} {:<9} {:<7} {:>9} {:>9} {:>9} {:>6}"


def run_both(dump: str, jvm: Jvm, flags: list[str], options: argparse.Namespace) -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="versus-") as folder:
        execute([ROOT / "scripts/dumps/make-dumps.sh", "--dump", f"{dump}:{SIZES[dump]}", jvm.home, folder,
                 *jvm.adapt(flags)], options.timeout)
        theirs = json.loads(Path(folder, f"{dump}.gc.json").read_text())["full_gc_ms"]
        done = execute([options.gclab, "run", Path(folder, f"{dump}.hprof"), *flags, "--json", "-"],
                       options.timeout)
    result = json.loads(done.stdout)
    ours = [1000 * one["seconds"] for one in result["collections"] if one["kind"] == "full"]
    return {"objects": result["summary"]["live_objects"], "jvm_ms": statistics.mean(theirs[-3:]),
            "gclab_ms": statistics.mean(ours[-3:])}


def measure(dump: str, collector: str, jvm: Jvm, options: argparse.Namespace) -> dict[str, Any]:
    runs = [run_both(dump, jvm, fair_flags(collector, options.threads), options) for _ in range(options.runs)]
    medians = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    ratio = medians["gclab_ms"] / medians["jvm_ms"]
    print(ROW.format(dump, collector, jvm.label, f"{medians['objects']:.0f}", f"{medians['jvm_ms']:.1f}",
                     f"{medians['gclab_ms']:.1f}", f"{ratio:.2f}x"), flush=True)
    return {"dump": dump, "collector": collector, "jvm": jvm.label, "runs": runs, "medians": medians,
            "ratio": ratio}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dumps", type=names_from(SIZES), default=["javac", "dom"], metavar="A,B")
    options = parse_options(parser)
    try:
        jvms = find_jvms(options.jdk)
        collectors = comparable(options.collectors, jvms)
        print(f"{options.threads} GC threads, median of {options.runs}; c compact headers")
        print(ROW.format("dump", "collector", "jvm", "objects", "jvm ms", "gclab ms", "ratio"))
        rows = [measure(dump, collector, jvm, options)
                for dump in options.dumps for collector in collectors for jvm in jvms if jvm.has(collector)]
    except Failure as error:
        sys.exit(f"versus_dumps.py: {error}")
    write_report(options, results=rows)


if __name__ == "__main__":
    main()
