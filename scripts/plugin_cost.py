#!/usr/bin/env python3
"""Times a collector that is loaded with --plugin against the same one linked in, outside the pauses.

It needs the release build with its tests, which has both: scripts/test makes it.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path

from comparison import Failure, execute, parse_timing_options, write_report
from versus import WORKLOADS


def mutator_seconds(workload: str, options: argparse.Namespace) -> dict[str, list[float]]:
    library = Path(options.gclab).parents[1] / "lib" / "libsemispace.so"
    sides = [("loaded", [options.gclab, "run", "--plugin", library]),
             ("linked", [f"{options.gclab}-linked", "run"])]
    seconds: dict[str, list[float]] = {side: [] for side, _ in sides}
    for _ in range(options.runs):
        sides.reverse()
        for side, command in sides:
            done = execute([*command, workload, "--collector", "semispace", "-Xmx1g", "-XX:+AlwaysPreTouch",
                            "-XX:+UseTransparentHugePages", f"-XX:ParallelGCThreads={options.threads}",
                            "--json", "-"], options.timeout)
            result = json.loads(done.stdout)
            seconds[side].append(result["wall_seconds"] - result["summary"]["pause_seconds"])
    return seconds


def main() -> None:
    options = parse_timing_options(argparse.ArgumentParser(description=__doc__))
    print(f"Mutator time, loaded over linked: the median of {options.runs} pairs of runs")
    runs, ratios = {}, []
    for workload in WORKLOADS:
        try:
            runs[workload] = seconds = mutator_seconds(workload, options)
        except Failure as error:
            sys.exit(f"plugin_cost.py: {error}")
        ratios.append(statistics.median(a / b for a, b in zip(seconds["loaded"], seconds["linked"])))
        print(f"{workload:<16}{ratios[-1]:.3f}", flush=True)
    print(f"{'geometric mean':<16}{statistics.geometric_mean(ratios):.3f}")
    write_report(options, results=runs)


if __name__ == "__main__":
    main()
