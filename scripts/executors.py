#!/usr/bin/env python3
"""Times the executors against each other, under the Parallel collector.

The workloads show them in long phases. A scenario of nearly empty collections shows what a phase costs to
start and to end. Ratios are to the gang, so below 1 is faster.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from comparison import Failure, execute, fair_flags, parse_timing_options, write_report
from versus import DEFAULT_MUTATORS, WORKLOADS

EXECUTORS = ("gang", "tasks", "tbb")
NEARLY_EMPTY = "flags -Xms16m -Xmx16m -Xmn1m\nlist live 200 8\ngarbage 4g 1k\n"
ROW = "{:<22}" + "{:>9}" * len(EXECUTORS)

Summaries = dict[str, list[dict[str, float]]]


def measure(job: Sequence[object], options: argparse.Namespace) -> Summaries:
    summaries: Summaries = {executor: [] for executor in EXECUTORS}
    for turn in range(options.runs):
        first = turn % len(EXECUTORS)
        for executor in EXECUTORS[first:] + EXECUTORS[:first]:
            done = execute([options.gclab, *job, *fair_flags("parallel", options.threads),
                            f"-XX:GCExecutor={executor}", "--json", "-"], options.timeout)
            summaries[executor].append(json.loads(done.stdout)["summary"])
    return summaries


def median(summaries: Summaries, executor: str, key: str) -> float:
    return statistics.median(summary[key] for summary in summaries[executor])


def compare(options: argparse.Namespace, scenario: Path) -> dict[str, Summaries]:
    print(f"{options.threads} GC threads, median of {options.runs}")
    print(ROW.format("", *EXECUTORS))
    runs = {name: measure(["run", name, "--mutators", DEFAULT_MUTATORS.get(name, 1), *known["flags"]],
                          options)
            for name, known in WORKLOADS.items()}
    for kind in ("young", "full"):
        key = f"{kind}_seconds"
        means = (statistics.geometric_mean(median(each, executor, key) / median(each, "gang", key)
                                           for each in runs.values()) for executor in EXECUTORS)
        print(ROW.format(f"{kind} pauses, geomean", *(f"{mean:.2f}x" for mean in means)), flush=True)

    scenario.write_text(NEARLY_EMPTY)
    for pinning, label in (("compact", "empty pause, pinned"), ("none", "empty pause, unpinned")):
        runs[label] = measure(["replay", scenario, f"-XX:GCPinPolicy={pinning}"], options)
        pauses = (median(runs[label], executor, "mean_pause_seconds") for executor in EXECUTORS)
        print(ROW.format(label, *(f"{seconds * 1e6:.0f} us" for seconds in pauses)))
    return runs


def main() -> None:
    options = parse_timing_options(argparse.ArgumentParser(description=__doc__))
    try:
        with tempfile.TemporaryDirectory(prefix="executors-") as scratch:
            runs = compare(options, Path(scratch, "nearly-empty.gcs"))
    except Failure as error:
        sys.exit(f"executors.py: {error}")
    write_report(options, results=runs)


if __name__ == "__main__":
    main()
