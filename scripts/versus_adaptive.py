#!/usr/bin/env python3
"""Compares where the adaptive size policy takes eden with where JDK 8's does, under each of its goals.

Both sides are read from their GC logs. Eden has settled at its median over the young collections in the
second half of the run, by time; the explicit ones that end a workload are left out.
"""

import argparse
import re
import statistics
import sys
import tempfile
from pathlib import Path

from comparison import Failure, execute, names_from, parse_timing_options, write_report
from versus import WORKLOADS, compile_workloads

# Eden starts at 48 MiB and may reach about 250. -Xms or NewSize would forbid shrinking it.
HEAP = ["-XX:+UseParallelGC", "-Xmx4g", "-XX:InitialHeapSize=1g", "-XX:NewRatio=15",
        "-XX:+PrintGCDetails", "-XX:+PrintHeapAtGC"]
YOUNG_RECORD = re.compile(
    r"eden space (\d+)K[^{}]*?\n([\d.]+): \[GC \(Allocation Failure\).*?([\d.]+) secs\]")
ROW = "{:<9} {:<11} {:<6} {:>11} {:>10} {:>12} {:>10} {:>12}"

Run = dict[str, float]


def read_run(log: Path, goal_ms: int) -> Run:
    records = [tuple(map(float, found)) for found in YOUNG_RECORD.findall(log.read_text())]
    if len(records) < 4:
        raise Failure("a run has too few young collections; raise --scale")
    late = [(eden, 1000 * pause) for eden, start, pause in records if start >= records[-1][1] / 2]
    return {"collections": len(records), "first_mib": records[0][0] / 1024,
            "settled_mib": statistics.median(eden for eden, _ in late) / 1024,
            "pause_ms": statistics.median(pause for _, pause in late),
            "within_goal": statistics.mean(pause <= goal_ms for _, pause in late)}


def measure(name: str, goal: str, flag: str, scratch: Path,
            options: argparse.Namespace) -> dict[str, list[Run]]:
    log = scratch / "gc.log"
    flags = [*HEAP, flag, f"-XX:ParallelGCThreads={options.threads}", f"-Xloggc:{log}"]
    work = [name, "--scale", options.scale]
    commands = {"jdk8": [options.jdk / "bin/java", *flags, "-cp", scratch, "Workloads", *work],
                "gclab": [options.gclab, "run", *work, *flags, "--no-latency"]}
    runs: dict[str, list[Run]] = {side: [] for side in commands}
    for _ in range(options.runs):
        for side, command in commands.items():
            execute(command, options.timeout)
            runs[side].append(read_run(log, options.pause_goal))
    for side, some in runs.items():
        median = {key: statistics.median(run[key] for run in some) for key in some[0]}
        print(ROW.format(name, goal, side, f"{median['collections']:g}", f"{median['first_mib']:.0f}",
                         f"{median['settled_mib']:.0f}", f"{median['pause_ms']:.1f}",
                         f"{median['within_goal']:.0%}" if goal == "pause" else "-"), flush=True)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--jdk", type=Path, metavar="HOME", required=True, help="of JDK 8")
    add("--workloads", type=names_from(WORKLOADS), default=["arrays", "fragment", "requests"], metavar="A,B")
    add("--scale", type=float, default=1.0, metavar="F", help="of the workloads (default: %(default)s)")
    add("--pause-goal", type=int, default=20, metavar="MS", help="default: %(default)s")
    options = parse_timing_options(parser)
    goals = {"pause": f"-XX:MaxGCPauseMillis={options.pause_goal}", "throughput": "-XX:GCTimeRatio=99",
             "footprint": "-XX:GCTimeRatio=0"}
    print(f"{options.threads} GC threads, medians of {options.runs} runs")
    print(ROW.format("workload", "goal", "side", "collections", "first MiB", "settled MiB", "pause ms",
                     "within goal"))
    try:
        with tempfile.TemporaryDirectory(prefix="versus-") as scratch:
            compile_workloads(options.jdk, Path(scratch))
            results = {name: {goal: measure(name, goal, flag, Path(scratch), options)
                              for goal, flag in goals.items()} for name in options.workloads}
    except Failure as error:
        sys.exit(f"versus_adaptive.py: {error}")
    write_report(options, results=results)


if __name__ == "__main__":
    main()
