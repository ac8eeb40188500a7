#!/usr/bin/env python3
"""Times gclab's collectors beside HotSpot's, on the same object graphs, flags and thread counts.

Ratios are gclab / best JVM, so below 1 is faster. "Outside" is the wall time less all pauses. Exits 1 if any
run fails or any checksum is wrong.
"""

import argparse
import json
import math
import re
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from comparison import (ROOT, Failure, Jvm, comparable, execute, fair_flags, find_jvms, names_from,
                        parse_options, positive, write_report)
from g1_log import pauses_in

WORKLOADS: dict[str, Any] = json.loads((ROOT / "bench/workloads/workloads.json").read_text())
DEFAULT_MUTATORS = {"requests": 4}
MIN_HEAP_MB = 32
MIN_YOUNG_MB = 4
REPORTED_TIMES = ("young_seconds", "full_seconds", "wall_seconds")
TIMES = (*REPORTED_TIMES, "outside_seconds")
COUNTS = ("young_count", "full_count")
# G1's, which are in neither the young nor the full pauses.
CYCLE_PAUSES = ("remark", "cleanup")
GCLAB = "gclab"

Figures = dict[str, float]


@dataclass
class Row:
    """One workload on one collector. The dictionaries are by side."""
    workload: str
    collector: str
    mutators: int
    flags: list[str]
    runs: dict[str, list[Figures]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    medians: dict[str, Figures] = field(default_factory=dict)
    best: dict[str, str] = field(default_factory=dict)
    ratios: Figures = field(default_factory=dict)

    def conclude(self) -> None:
        self.medians = {side: {key: statistics.median(run[key] for run in runs) for key in runs[0]}
                        for side, runs in self.runs.items() if side not in self.errors}
        rivals = [side for side in self.medians if side != GCLAB]
        for key in TIMES if rivals else ():
            theirs, self.best[key] = min((self.medians[side][key], side) for side in rivals)
            ours = self.medians.get(GCLAB, {}).get(key)
            if ours and theirs:  # The JVMs report whole milliseconds, so a total can be zero.
                self.ratios[key] = ours / theirs

    def ratio_in_turn(self, key: str, turn: int) -> float:
        """Of gclab's one run to the median of the best JVM."""
        return self.runs[GCLAB][turn][key] / self.medians[self.best[key]][key]


def as_old_bean_counts(result: dict[str, Any]) -> Figures:
    """gclab's figures as the twins read theirs, from the old generation's GarbageCollectorMXBean.

    CMS's bean adds the time of initial marks and remarks, and counts each completed cycle. G1's counts only
    full collections: its remarks and cleanups are in no bean up to JDK 17, and in one of their own in JDK 21.
    """
    is_cms = result["config"]["old"] == "CMS"
    timed = [each for each in result["collections"]
             if each["kind"] == "full" or (is_cms and each["kind"] in ("initial_mark", "remark"))]
    cycles = result["summary"]["completed_cycles"] if is_cms else 0
    return {"full_seconds": sum(each["seconds"] for each in timed),
            "full_count": sum(each["kind"] == "full" for each in timed) + cycles}


def parse_result(text: str) -> tuple[str, Figures]:
    """The checksum and the figures. A JVM may print warnings first."""
    try:
        raw = json.loads(text[text.index("{"):])
        figures = {key: float((raw | raw["summary"])[key]) for key in REPORTED_TIMES + COUNTS}
        figures |= as_old_bean_counts(raw) if "collections" in raw else {}
        checksum = str(raw["checksum"])
    except (ValueError, KeyError, TypeError) as error:
        raise Failure(f"unreadable result ({error!r}): {text[:200]}") from None
    if not all(0 <= value < math.inf for value in figures.values()):
        raise Failure(f"impossible figures: {figures}")
    if figures["full_count"] < 3:
        raise Failure(f"{figures['full_count']:g} full collections; every workload requests 3")
    return checksum, figures


def scaled_flags(flags: list[str], scale: float) -> list[str]:
    """Scales -Xms, -Xmx and -Xmn together, to even megabytes."""
    sizes = {flag[:4]: int(flag[4:-1]) for flag in flags if re.fullmatch(r"-Xm[sxn]\d+m", flag)}
    factor = max(scale, MIN_HEAP_MB / sizes["-Xmx"])
    return [f"{flag[:4]}{max(MIN_YOUNG_MB, 2 * round(sizes[flag[:4]] * factor / 2))}m"
            if flag[:4] in sizes else flag for flag in flags]


def measure(name: str, collector: str, classes: dict[Jvm, Path], log: Path,
            options: argparse.Namespace) -> Row:
    """Takes the sides in turn, so that a drift in the machine's speed falls on all of them."""
    mutators = options.mutators or DEFAULT_MUTATORS.get(name, 1)
    flags = scaled_flags(WORKLOADS[name]["flags"], options.scale) + fair_flags(collector, options.threads)
    flags += [f"-Xloggc:{log}"] if collector == "g1" else []
    arguments = [name, "--scale", f"{options.scale:g}", "--mutators", mutators, "--seed", options.seed]
    sides = [(jvm.label, [jvm.home / "bin/java", *jvm.adapt(flags), "-cp", folder, "Workloads", *arguments])
             for jvm, folder in classes.items() if jvm.has(collector)]
    # The twins read no clock for a request.
    sides.append((GCLAB, [options.gclab, "run", *arguments, *flags, "--no-latency", "--json", "-"]))
    settings = (options.scale, mutators, options.seed)
    expected = next((known["checksum"] for known in WORKLOADS[name]["checksums"]
                     if (known["scale"], known["mutators"], known["seed"]) == settings), None)

    row = Row(name, collector, mutators, flags, runs={side: [] for side, _ in sides})
    for turn in range(options.runs):
        first = turn % len(sides)
        for side, command in sides[first:] + sides[:first]:
            if side in row.errors:
                continue
            try:
                checksum, figures = parse_result(execute(command, options.timeout).stdout)
                if expected is None and side != GCLAB:  # With none on record, the first JVM's counts.
                    expected = checksum
                if checksum != expected:
                    raise Failure(f"checksum {checksum}, expected {expected}")
                if collector == "g1":
                    pauses = pauses_in(log.read_text())
                    figures |= {f"{kind}_seconds": sum(pauses[kind]) for kind in CYCLE_PAUSES}
                paused = sum(figures.get(f"{kind}_seconds", 0) for kind in ("young", "full", *CYCLE_PAUSES))
                row.runs[side].append(figures | {"outside_seconds": figures["wall_seconds"] - paused})
            except Failure as error:
                row.errors[side] = str(error)
                print(f"{name} {collector} {side}: {error}", file=sys.stderr, flush=True)
    row.conclude()
    return row


def print_line(*cells: str) -> None:
    padded = cells + ("",) * (11 - len(cells))
    form = "{:<9} {:<9} {:<10} {:>10} {:>10} {:>10} {:>10} {:>7} {:>6} {:>8} {:>8}"
    print(form.format(*padded).rstrip(), flush=True)


def ratio_cells(ratios: Figures) -> list[str]:
    return [f"{ratios[key]:.2f}x" if key in ratios else "n/a " for key in TIMES]


def print_row(row: Row) -> None:
    for side in row.runs:
        if side in row.errors:
            print_line(row.workload, row.collector, side, "FAILED ")
            continue
        median = row.medians[side]
        times = [f"{median[key]:.3f}" + ("*" if row.best.get(key) == side else " ") for key in TIMES]
        cycle = [f"{median[f'{kind}_seconds']:.4f}" for kind in CYCLE_PAUSES if row.collector == "g1"]
        print_line(row.workload, row.collector, side, *times, *(f"{median[key]:g}" for key in COUNTS), *cycle)
    print_line(row.workload, row.collector, "gclab/best", *ratio_cells(row.ratios))


def geometric_means(rows: list[Row]) -> Figures:
    """The mean ratios, and how many of the rows have them all."""
    means: Figures = {"rows": len(rows), "complete": sum(len(row.ratios) == len(TIMES) for row in rows)}
    for key in TIMES:
        if ratios := [row.ratios[key] for row in rows if key in row.ratios]:
            means[key] = statistics.geometric_mean(ratios)
    return means


def spread(rows: list[Row], key: str, turns: int) -> str:
    """The lowest and the highest geometric mean that a single turn gives."""
    rows = [row for row in rows if key in row.ratios]
    if not rows:
        return "n/a "
    means = [statistics.geometric_mean(row.ratio_in_turn(key, turn) for row in rows) for turn in range(turns)]
    return f"{min(means):.2f}-{max(means):.2f}"


def compile_workloads(jdk: Path, folder: Path) -> None:
    execute([jdk / "bin/javac", "-d", folder, *(ROOT / "bench/java").glob("*.java")], 300)


def compare(options: argparse.Namespace, scratch: Path) -> int:
    jvms = find_jvms(options.jdk)
    collectors = comparable(options.collectors, jvms)
    classes = {jvm: scratch / jvm.label for jvm in jvms}
    for jvm, folder in classes.items():
        folder.mkdir()
        compile_workloads(jvm.home, folder)

    print(f"scale {options.scale:g}, {options.threads} GC threads, median of {options.runs};"
          " seconds; * best JVM; c compact headers")
    print_line("workload", "collector", "side", "young ", "full ", "wall ", "outside ", "#young", "#full",
               *(CYCLE_PAUSES if "g1" in collectors else ()))
    rows = []
    for name in options.workloads:
        for collector in collectors:
            rows.append(measure(name, collector, classes, scratch / "gc.log", options))
            print_row(rows[-1])

    print()
    groups = {name: [row for row in rows if name in (row.collector, "all")] for name in (*collectors, "all")}
    means = {group: geometric_means(members) for group, members in groups.items()}
    for group, mean in means.items():
        print_line("geomean", group, "gclab/best", *ratio_cells(mean), f"{mean['complete']}/{mean['rows']}")
        print_line("spread", group, "by turn", *(spread(groups[group], key, options.runs) for key in TIMES))
    write_report(options, scale=options.scale, seed=options.seed, results=[asdict(row) for row in rows],
                 geometric_means=means)
    return 1 if any(row.errors for row in rows) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--workloads", type=names_from(WORKLOADS), default=list(WORKLOADS), metavar="A,B")
    add("--scale", type=float, default=1.0, metavar="F", help="scales data, work and heap (default: 1)")
    add("--mutators", type=positive, metavar="N", help="default: 4 for requests, otherwise 1")
    add("--seed", type=int, default=1, metavar="S")
    options = parse_options(parser)
    if not 0.001 <= options.scale <= 100:
        parser.error("--scale must be between 0.001 and 100")
    try:
        with tempfile.TemporaryDirectory(prefix="versus-") as scratch:
            return compare(options, Path(scratch))
    except Failure as error:
        sys.exit(f"versus.py: {error}")


if __name__ == "__main__":
    sys.exit(main())
