#!/usr/bin/env python3
"""Compares the longest pause under CMS with JDK 8's, in heaps where the cycles keep up.

There is one mutator. Both sides are read from their GC logs, up to the explicit collections that end a
workload. A run counts only if three cycles complete by then, with no full collection. Exits 1 if a side has
no such run.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from comparison import Failure, execute, fair_flags, parse_timing_options, write_report
from versus import WORKLOADS, compile_workloads

# Room to spare, and one cycle after another. A run is too short for three of them with an abortable preclean.
FLAGS = ["-Xms1g", "-Xmx1g", "-XX:+UseCMSInitiatingOccupancyOnly", "-XX:CMSInitiatingOccupancyFraction=0",
         "-XX:CMSScheduleRemarkEdenSizeThreshold=1g", "-XX:ConcGCThreads=2", "-XX:+PrintGCDetails",
         "-XX:+PrintGCApplicationStoppedTime"]
LEAST_CYCLES = 3
ROW = "{:<9} {:<6} {:>8} {:>7} {:>11}"

Run = dict[str, float]


def run_once(command: Sequence[object], log: Path, timeout: float) -> Run | None:
    execute(command, timeout)
    text = log.read_text().partition("[Full GC (System.gc())")[0]
    cycles = text.count("CMS-concurrent-sweep:")
    if cycles < LEAST_CYCLES or re.search(r"Full GC|promotion failed|concurrent mode", text):
        return None
    pauses = re.findall(r"threads were stopped: ([\d.]+) seconds", text)
    return {"cycles": cycles, "longest_ms": 1000 * max(map(float, pauses))}


def measure(name: str, scratch: Path, options: argparse.Namespace) -> dict[str, list[Run]]:
    log = scratch / "gc.log"
    flags = [*WORKLOADS[name]["flags"], *FLAGS, *fair_flags("cms", options.threads), f"-Xloggc:{log}"]
    commands = {"jdk8": [options.jdk / "bin/java", *flags, "-cp", scratch, "Workloads", name],
                "gclab": [options.gclab, "run", name, *flags, "--no-latency"]}
    runs: dict[str, list[Run]] = {side: [] for side in commands}
    for _ in range(options.runs):
        for side, command in commands.items():
            if run := run_once(command, log, options.timeout):
                runs[side].append(run)
    for side, counted in runs.items():
        if not counted:
            raise Failure(f"{side} never kept up with {LEAST_CYCLES} cycles on {name}")
        cycles, longest = (statistics.median(run[key] for run in counted) for key in ("cycles", "longest_ms"))
        share = f"{len(counted)}/{options.runs}"
        print(ROW.format(name, side, share, f"{cycles:g}", f"{longest:.1f}"), flush=True)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=Path, metavar="HOME", required=True, help="of JDK 8")
    options = parse_timing_options(parser)
    print(f"{options.threads} GC threads, medians of the runs that count")
    print(ROW.format("workload", "side", "counted", "cycles", "longest ms"))
    try:
        with tempfile.TemporaryDirectory(prefix="versus-") as scratch:
            compile_workloads(options.jdk, Path(scratch))
            results = {name: measure(name, Path(scratch), options) for name in ("fragment", "requests")}
    except Failure as error:
        sys.exit(f"versus_cycles.py: {error}")
    write_report(options, results=results)


if __name__ == "__main__":
    main()
