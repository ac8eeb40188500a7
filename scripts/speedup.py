#!/usr/bin/env python3
"""Times the parallel pauses with one pinned worker and with many, and gives the share that is serial.

A speed-up is the median over pairs of runs, one straight after the other, with its quartiles. The serial
share is what runs outside the executor, which no number of workers shortens. For whole curves, with
confidence intervals, run examples/studies/thread-scaling.toml.
"""

import argparse
import json
import os
import statistics
import sys

from comparison import Failure, execute, fair_flags, names_from, parse_timing_options, write_report
from versus import DEFAULT_MUTATORS, WORKLOADS

# The kinds of pause in which each collector uses its workers.
PARALLEL_PAUSES = {"parallel": ("young", "full"), "g1": ("young", "full"), "parnew": ("young",)}
ROW = "{:<9} {:<9} {:<6} {:>9} {:>9} {:>9} {:>10} {:>7}"

Summary = dict[str, float]
Pair = dict[int, Summary]


def run(name: str, collector: str, threads: int, options: argparse.Namespace) -> Summary:
    done = execute([options.gclab, "run", name, "--mutators", DEFAULT_MUTATORS.get(name, 1),
                    *WORKLOADS[name]["flags"], *fair_flags(collector, threads), "-XX:GCPinPolicy=compact",
                    "--no-latency", "--json", "-"], options.timeout)
    summary: Summary = json.loads(done.stdout)["summary"]
    return summary


def measure(name: str, collector: str, options: argparse.Namespace) -> list[Pair]:
    orders = ((1, options.threads), (options.threads, 1))
    return [{threads: run(name, collector, threads, options) for threads in orders[turn % 2]}
            for turn in range(options.runs)]


def cells(pairs: list[Pair], kind: str, threads: int) -> list[str]:
    one, many = ([pair[count][f"{kind}_seconds"] for pair in pairs] for count in (1, threads))
    speedups = [alone / together for alone, together in zip(one, many)]
    low, middle, high = statistics.quantiles(speedups, method="inclusive")
    serial = statistics.median(pair[threads][f"{kind}_serial_seconds"] / total
                               for pair, total in zip(pairs, many))
    return [f"{statistics.median(one):.3f}", f"{statistics.median(many):.3f}", f"{middle:.2f}x",
            f"{low:.2f}-{high:.2f}", f"{serial:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--workloads", type=names_from(WORKLOADS), default="trees,graph,arrays,list", metavar="A,B")
    add("--collectors", type=names_from(PARALLEL_PAUSES), default=list(PARALLEL_PAUSES), metavar="A,B")
    options = parse_timing_options(parser)
    cpus = len(os.sched_getaffinity(0))
    if not 2 <= options.threads <= cpus:
        parser.error(f"--threads must be at least 2, and at most the number of usable CPUs ({cpus})")
    if options.runs < 2:
        parser.error("--runs must be at least 2, for the quartiles")

    print(f"1 and {options.threads} GC threads, {options.runs} pairs; seconds")
    print(ROW.format("workload", "collector", "pauses", "one", "many", "speed-up", "quartiles", "serial"))
    results = []
    for name in options.workloads:
        for collector in options.collectors:
            try:
                pairs = measure(name, collector, options)
            except Failure as error:
                sys.exit(f"speedup.py: {error}")
            for kind in PARALLEL_PAUSES[collector]:
                print(ROW.format(name, collector, kind, *cells(pairs, kind, options.threads)), flush=True)
            results.append({"workload": name, "collector": collector, "pairs": pairs})
    write_report(options, results=results)


if __name__ == "__main__":
    main()
