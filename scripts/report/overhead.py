"""Lower-bound overhead (LBO): a cell's cost over the least that any costs without its collector."""

from collections.abc import Iterable
from typing import NamedTuple

from .model import CPU, PAUSE, WALL, Cell, Metric, figure
from .statistics import Estimate

COSTS = {"wall": (WALL, PAUSE), "CPU": (CPU, figure("gc_cpu_seconds"))}  # The total and its explicit part.


class Baseline(NamedTuple):
    cell: Cell
    seconds: float
    total: Metric

    def overhead(self, cell: Cell) -> Estimate | None:
        found = cell.estimate(self.total)
        return found and found.scaled(1 / self.seconds)


def baseline(cells: Iterable[Cell], cost: str) -> Baseline | None:
    """Of one workload's cells. None if nothing is left when the collector's cost is taken away."""
    total, explicit = COSTS[cost]
    distilled = [
        Baseline(cell, cell.mean(total) - cell.mean(explicit), total) for cell in cells if cell.results
    ]
    least = min(distilled, key=lambda each: each.seconds, default=None)
    return least if least and least.seconds > 0 else None
