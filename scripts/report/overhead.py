"""Lower-bound overhead (LBO): a cell's cost over the least that any costs without its collector."""

from collections.abc import Iterable
from typing import NamedTuple

from .model import CPU, PAUSE, WALL, Cell, Metric, figure
from .statistics import Estimate, Samples, ratio_of_means

COSTS = {"wall": (WALL, PAUSE), "CPU": (CPU, figure("gc_cpu_seconds"))}  # The total and its explicit part.


class Baseline(NamedTuple):
    cell: Cell
    distilled: Samples  # The cell's cost without its collector's.
    total: Metric

    @property
    def seconds(self) -> float:
        return sum(self.distilled.values()) / len(self.distilled)

    def overhead(self, cell: Cell) -> Estimate | None:
        """The baseline is a measurement too, so its error is in the interval. No overhead is below 1."""
        found = ratio_of_means(cell.samples(self.total), self.distilled)
        return found and found.mapped(lambda value: max(1.0, value))


def baseline(cells: Iterable[Cell], cost: str) -> Baseline | None:
    """Of one workload's cells. None if nothing is left when the collector's cost is taken away."""
    total, explicit = COSTS[cost]
    distilled = [
        Baseline(cell, samples, total)
        for cell in cells
        if (samples := cell.samples(lambda result: total(result) - explicit(result)))
    ]
    least = min(distilled, key=lambda each: each.seconds, default=None)
    return least if least and least.seconds > 0 else None
