"""Times examples/c-api under gclab, against itself under Boehm's collector and through the C++ interface.

    python3 bench/gcbench/compare.py build/release/bin [--depth 16] [--rounds 10] [-- gclab's flags]
"""

import argparse
import math
import random
import subprocess
import time
from pathlib import Path

from scipy import stats

COLLECTORS = ("immix", "sticky-immix", "lxr")
MULTIPLES = (2, 3)
NODE_BYTES = 32  # Under Boehm's collector, and under gclab without compressed references.


def live_mebibytes(depth: int) -> float:
    """The first tree is the most that is ever live."""
    return NODE_BYTES * math.ldexp(2, depth + 2) / 2**20


def wall_seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def ratio(times: list[float], peers: list[float]) -> str:
    """The geometric mean over the rounds, with its 95% interval."""
    logs = [math.log(one / peer) for one, peer in zip(times, peers)]
    low, high = stats.ttest_1samp(logs, 0).confidence_interval()
    return f"{math.exp(sum(logs) / len(logs)):.2f} [{math.exp(low):.2f}, {math.exp(high):.2f}]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds gcbench, gcbench-boehm and gcbench-cpp")
    parser.add_argument("flags", nargs="*", help="for gclab alone")
    parser.add_argument("--depth", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_intermixed_args()

    print("| Heap | Boehm's seconds | Collector | Over Boehm's | C over C++ |\n" + "| --- " * 5 + "|")
    for multiple in MULTIPLES:
        size = f"{math.ceil(multiple * live_mebibytes(arguments.depth))}m"
        common = ["--depth", str(arguments.depth), f"-Xmx{size}", "-XX:ParallelGCThreads=2"]
        commands = {("boehm", ""): [str(arguments.folder / "gcbench-boehm"), *common]}
        for collector in COLLECTORS:
            for program in ("gcbench", "gcbench-cpp"):
                commands[collector, program] = [str(arguments.folder / program), *common, f"-Xms{size}",
                                                f"-XX:GCCollector={collector}", *arguments.flags]
        times: dict[tuple[str, str], list[float]] = {key: [] for key in commands}
        for _ in range(arguments.rounds):
            for key in random.sample(list(commands), len(commands)):
                times[key].append(wall_seconds(commands[key]))
        boehm = times["boehm", ""]
        for collector in COLLECTORS:
            in_c = times[collector, "gcbench"]
            print(f"| {size} | {stats.gmean(boehm):.3f} | `{collector}` | {ratio(in_c, boehm)} "
                  f"| {ratio(in_c, times[collector, 'gcbench-cpp'])} |", flush=True)


if __name__ == "__main__":
    main()
