#!/usr/bin/python3 -B
"""Measures how closely the suite's replays follow the real programs, under the serial collector.

It prints Markdown tables, and exits with 1 if a figure is out of bounds. The replays always run. The JVM's
results are kept in DIR/fidelity and used again, so delete them after changing a program or the JDK.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from scipy.stats import spearmanr

from suite import commands, gclab

MIB = 1 << 20
HEAP = ["-Xms256m", "-Xmx256m"]
JVM_RUNS = 3
COUNT_TOLERANCE, BYTES_TOLERANCE = 0.05, 0.15
LEAST_CORRELATION, LEAST_TURNOVER = 0.9, 20


class Setting(NamedTuple):
    young_mib: int
    survivor_ratio: int
    threshold: int

    def flags(self) -> list[str]:
        return [*HEAP, f"-Xmn{self.young_mib}m", f"-XX:SurvivorRatio={self.survivor_ratio}",
                f"-XX:MaxTenuringThreshold={self.threshold}"]


# Those that are compared figure by figure have HotSpot's defaults but for the size.
COMPARED = [Setting(8, 8, 15), Setting(32, 8, 15)]
RANKED = COMPARED + [
    Setting(8, 2, 4), Setting(8, 4, 0), Setting(12, 2, 15), Setting(12, 8, 1), Setting(16, 4, 4),
    Setting(16, 8, 0), Setting(32, 2, 15), Setting(32, 4, 1), Setting(64, 2, 4), Setting(64, 8, 0),
]


@dataclass
class Side:
    """A program's replay, or with the words that name a JVM and a command, the program itself."""

    folder: Path
    program: str
    real: list[str]

    def result(self, verb: str, label: str, flags: list[str]) -> Any:
        file = self.folder / "fidelity" / f"{self.program}-{'jvm' if self.real else 'replay'}-{label}.json"
        if not (self.real and file.exists()):
            print(f"Measuring {file.stem}", file=sys.stderr)
            # A run that fails writes a result too, which must not be used again.
            draft = file.with_suffix(".draft")
            words = [verb, f"{self.program}.gcr", "--collector", "serial", *flags, "--json", str(draft)]
            subprocess.run([gclab(), *words, *self.real],
                           cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
            draft.replace(file)
        return json.loads(file.read_text())

    def minimum_heap(self) -> float:
        return float(self.result("minheap", "minheap", [])["bytes"])

    def runs(self, setting: Setting) -> list[Any]:
        count = JVM_RUNS if self.real and setting in COMPARED else 1
        label = "-".join(map(str, setting))
        return [self.result("run", f"{label}-{run}", setting.flags()) for run in range(count)]


def figure(runs: list[Any], key: str) -> float:
    return float(median(run["summary"][key] for run in runs))


class Cell(NamedTuple):
    text: str
    holds: bool = True


def compared(replay: float, jvm: float, allowed: float, show: Callable[[float], str]) -> Cell:
    difference = f" ({replay / jvm - 1:+.1%})" if jvm else ""
    return Cell(f"{show(replay)} / {show(jvm)}{difference}", abs(replay - jvm) <= allowed)


def compared_counts(replay: float, jvm: float) -> Cell:
    return compared(replay, jvm, COUNT_TOLERANCE * jvm, "{:.0f}".format)


def compared_bytes(replay: float, jvm: float) -> Cell:
    return compared(replay / MIB, jvm / MIB, max(BYTES_TOLERANCE * jvm / MIB, 1), "{:.1f}".format)


def measure(replay: Side, jvm: Side) -> tuple[list[list[Cell]], list[Cell]]:
    """The program's rows in the two tables."""
    name = Cell(replay.program)
    ours, theirs = ({setting: side.runs(setting) for setting in RANKED} for side in (replay, jvm))
    by_size = []
    for setting in COMPARED:
        count, survived, promoted = ((figure(ours[setting], key), figure(theirs[setting], key))
                                     for key in ("young_count", "survived_bytes", "promoted_bytes"))
        by_size.append([name, Cell(str(setting.young_mib)), compared_counts(*count),
                        compared_bytes(*survived), compared_bytes(*promoted)])
    # Those that survived are all that were copied, since they include the promoted.
    copied = ([figure(side[setting], "survived_bytes") for setting in RANKED] for side in (ours, theirs))
    correlation = spearmanr(*copied).statistic
    coarse = sum(runs[0]["recording"]["too_coarse"] for runs in ours.values())
    minimum = jvm.minimum_heap()
    turnover = ours[COMPARED[0]][0]["recording"]["allocated_bytes"] / minimum
    return by_size, [
        name, compared_bytes(replay.minimum_heap(), minimum),
        Cell(f"{turnover:.1f}", turnover >= LEAST_TURNOVER),
        Cell(f"{correlation:.3f}", correlation >= LEAST_CORRELATION), Cell(f"{coarse} of {len(RANKED)}"),
    ]


def print_table(heads: list[str], rows: list[list[Cell]]) -> None:
    texts = [[cell.text if cell.holds else f"**{cell.text}**" for cell in row] for row in rows]
    print()
    for line in heads, ["---"] * len(heads), *texts:
        print(f"| {' | '.join(line)} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="It runs $GCLAB, or else scripts/run.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="as record-suite.sh left it")
    parser.add_argument("programs", metavar="PROGRAM", nargs="*", default=[], help="all by default")
    arguments = parser.parse_args()
    folder: Path = arguments.folder.resolve()
    programs = commands(folder / "programs.toml", arguments.programs)
    # The JVM that made the recordings is the one on the path.
    home = Path(shutil.which("java") or sys.exit("there is no java on the path")).resolve().parents[1]
    (folder / "fidelity").mkdir(exist_ok=True)

    by_size, by_program = [], []
    for name, command in programs.items():
        rows, row = measure(Side(folder, name, []), Side(folder, name, ["--java", str(home), "--", *command]))
        by_size += rows
        by_program.append(row)
    print("Pairs are replay / JVM, and sizes are MiB. A figure in bold is out of bounds.")
    print_table(["Program", "Young size", "Young collections", "Survived", "Promoted"], by_size)
    print_table(["Program", "Minimum heap", "Allocated / minimum", "Rank correlation", "Too coarse"],
                by_program)
    return 0 if all(cell.holds for row in by_size + by_program for cell in row) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"fidelity.py: {error}", file=sys.stderr)
        sys.exit(2)
