#!/usr/bin/env python3
"""Prints how much more CPU time and memory a run takes with ten times the data, collections or mutators."""

import argparse
import os
import statistics
import subprocess
from collections.abc import Callable

# Each gives the arguments of `gclab run` for a factor of 1 or 10.
DIMENSIONS: dict[str, Callable[[int], str]] = {
    "live data": lambda times: f"trees --scale {0.1 * times:g} -Xms{50 * times}m -Xmx{50 * times}m",
    "collections": lambda times: "requests --scale 0.02 -Xms64m -Xmx64m -XX:MaxTenuringThreshold=1 "
    f"-XX:+ScavengeALot -XX:ScavengeALotInterval={1000 // times}",
    "mutators": lambda times: f"requests --scale 0.2 --mutators {100 * times} -Xms256m -Xmx256m",
}


def cost(command: list[str]) -> tuple[float, int]:
    """The whole process's CPU seconds and peak memory, the writing of its result included."""
    with subprocess.Popen([*command, "--json", "-"], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gclab", default="build/release/bin/gclab")
    parser.add_argument("--collectors", default="serial,parallel,cms,g1")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name, arguments in DIMENSIONS.items():
        for collector in options.collectors.split(","):
            command = [options.gclab, "run", "--collector", collector]
            pairs = [
                [cost(command + arguments(times).split()) for times in (1, 10)] for _ in range(options.runs)
            ]
            time, memory = (statistics.median(large[i] / small[i] for small, large in pairs) for i in (0, 1))
            print(f"{name:12} {collector:9} time {time:5.1f}   memory {memory:5.1f}", flush=True)


if __name__ == "__main__":
    main()
