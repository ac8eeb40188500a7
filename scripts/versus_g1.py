#!/usr/bin/env python3
"""Compares how well G1 keeps to a pause goal and keeps up without full collections, beside HotSpot's G1.

Every side is read from its GC log, up to the explicit collections that end a workload.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from comparison import Failure, Jvm, execute, fair_flags, find_jvms, parse_timing_options, write_report
from g1_log import pauses_in
from versus import DEFAULT_MUTATORS, compile_workloads

GOAL_MS = 20
CYCLES = ["-Xms640m", "-Xmx640m", "-Xmn64m", "-XX:InitiatingHeapOccupancyPercent=25"]
GOAL = ["-Xms1g", "-Xmx1g", f"-XX:MaxGCPauseMillis={GOAL_MS}"]
SETTINGS = (("cycles", "fragment", CYCLES), ("cycles", "requests", CYCLES), ("goal", "requests", GOAL))
COLUMNS = {"young": "g", "mixed": "g", "full": "g", "within goal": ".0%", "remark ms": ".2f",
           "cleanup ms": ".2f"}
ROW = "{:<7} {:<9} {:<7}" + " {:>11}" * len(COLUMNS)

Run = dict[str, float]


def read_run(log: Path) -> Run:
    pauses = pauses_in(log.read_text().partition("(System.gc())")[0])
    evacuations = pauses["young"] + pauses["mixed"]
    if not evacuations:
        raise Failure("a log shows no evacuation pause")
    return ({kind: float(len(pauses[kind])) for kind in ("young", "mixed", "full")}
            | {"within goal": statistics.mean(1000 * seconds <= GOAL_MS for seconds in evacuations)}
            | {f"{kind} ms": 1000 * max(pauses[kind], default=0) for kind in ("remark", "cleanup")})


def measure(name: str, heap: list[str], jvms: list[Jvm], scratch: Path,
            options: argparse.Namespace) -> dict[str, list[Run]]:
    log = scratch / "gc.log"
    flags = [*heap, *fair_flags("g1", options.threads), f"-Xloggc:{log}"]
    work = [name, "--mutators", DEFAULT_MUTATORS.get(name, 1)]
    commands = {jvm.label: [jvm.home / "bin/java", *jvm.adapt(flags), "-cp", scratch, "Workloads", *work]
                for jvm in jvms} | {"gclab": [options.gclab, "run", *work, *flags, "--no-latency"]}
    runs: dict[str, list[Run]] = {side: [] for side in commands}
    for _ in range(options.runs):
        for side, command in commands.items():
            execute(command, options.timeout)
            runs[side].append(read_run(log))
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jdk", type=Path, metavar="HOME", action="append", help="repeatable")
    options = parse_timing_options(parser)
    print(f"{options.threads} GC threads, medians of {options.runs} runs; the longest remark and cleanup")
    print(ROW.format("setting", "workload", "side", *COLUMNS))
    results = {}
    try:
        jvms = find_jvms(options.jdk)
        with tempfile.TemporaryDirectory(prefix="versus-") as scratch:
            compile_workloads(min(jvms, key=lambda jvm: jvm.version).home, Path(scratch))
            for setting, name, heap in SETTINGS:
                results[f"{setting} {name}"] = runs = measure(name, heap, jvms, Path(scratch), options)
                for side, some in runs.items():
                    medians = (format(statistics.median(run[key] for run in some), form)
                               for key, form in COLUMNS.items())
                    print(ROW.format(setting, name, side, *medians), flush=True)
    except Failure as error:
        sys.exit(f"versus_g1.py: {error}")
    write_report(options, results=results)


if __name__ == "__main__":
    main()
