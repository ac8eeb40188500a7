"""Speed-up with the number of workers, and the laws that are fitted to it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from .caveats import HOLLOW, SPOILING, flags_of_point
from .model import KINDS, Account, Cell, Study, Variant, Workload, figure
from .selection import Selection
from .statistics import Estimate, ratio

FEWEST_TO_FIT = 5


def karp_flatt(speedup: float, p: int) -> float | None:
    return (1 / speedup - 1 / p) / (1 - 1 / p) if p > 1 else None


class Fit(NamedTuple):
    """The Universal Scalability Law. With kappa at 0 it is Amdahl's."""

    sigma: float
    kappa: float
    rms: float = 0.0

    def speedup(self, p: float) -> float:
        return p / (1 + self.sigma * (p - 1) + self.kappa * p * (p - 1))

    @property
    def ceiling(self) -> float | None:
        return 1 / self.sigma if self.sigma else None

    @property
    def peak(self) -> float | None:
        return max(1.0, math.sqrt(max(0.0, 1 - self.sigma) / self.kappa)) if self.kappa else None


def fit(speedups: Mapping[int, float], with_kappa: bool) -> Fit | None:
    if len(speedups) < FEWEST_TO_FIT or 1 not in speedups:
        return None
    p, s = np.array(list(speedups), dtype=float), np.array(list(speedups.values()))
    sigma, kappa = nnls(np.column_stack((p - 1, p * (p - 1) * with_kappa)), p / s - 1)[0].round(12).tolist()
    errors = [Fit(sigma, kappa).speedup(workers) - speedup for workers, speedup in speedups.items()]
    return Fit(sigma, kappa, math.sqrt(np.mean(np.square(errors))))


class Step(NamedTuple):
    """A curve at one thread count."""

    p: int
    cell: Cell
    speedup: Estimate | None
    against_serial: Estimate | None
    account: Account | None
    flags: frozenset[str]

    @property
    def efficiency(self) -> Estimate | None:
        return self.speedup and self.speedup.scaled(1 / self.p)

    @property
    def serial_fraction(self) -> Estimate | None:
        if self.speedup is None or self.p == 1:
            return None
        mean, high, low = (karp_flatt(bound, self.p) if bound else None for bound in self.speedup)
        return Estimate(mean or 0.0, low, high)


@dataclass
class Curve:
    workload: Workload
    variant: Variant
    heap: str
    kind: str
    steps: list[Step]  # The first has one worker.

    def __post_init__(self) -> None:
        self.fitted = {
            step.p: step.speedup.mean for step in self.steps if step.speedup and not step.flags & HOLLOW
        }
        self.amdahl, self.usl = fit(self.fitted, False), fit(self.fitted, True)

    @property
    def last_sound(self) -> Step | None:
        """The step with the most workers that may be quoted as scaling."""
        sound = [step for step in self.steps[1:] if step.speedup and not step.flags & SPOILING]
        return sound[-1] if sound and not self.steps[0].flags & SPOILING else None


def flags_by_cell(cells: list[Cell], curves: list[Curve]) -> dict[Cell, frozenset[str]]:
    """Each one's own, and those of its points on the curves. A figure is noisy, but not a cell."""
    flags = {cell: frozenset(cell.flags) for cell in cells}
    for step in (step for curve in curves for step in curve.steps):
        flags[step.cell] |= step.flags - {"noisy"}
    return flags


def drawn_curves(selection: Selection, curves: list[Curve]) -> list[Curve]:
    return [curve for curve in curves if curve.heap == selection.heap and curve.variant in selection.drawn]


def work_differs(own: Account, alone: Account) -> bool:
    pairs = ((own.collections, alone.collections), (own.bytes, alone.bytes))
    return any(abs(amount - base) > 0.05 * base for amount, base in pairs)


def step_of(cell: Cell, alone: Cell, serial: Cell, kind: str) -> Step:
    metric, flags = figure(f"{kind}_seconds"), set()
    own, first = cell.account(kind), alone.account(kind)
    if own and own.collections < 5:
        flags.add("few_gcs")
    if own and first and work_differs(own, first):
        flags.add("unequal_work")
    samples = cell.samples(metric)
    return Step(
        cell.threads or 1,
        cell,
        ratio(alone.samples(metric), samples),
        ratio(serial.samples(metric), samples),
        own,
        flags_of_point(cell, metric) | flags,
    )


def serial_beside(study: Study, variant: Variant) -> Variant:
    """The serial collector of the same build or JVM. Without one, a variant that has no cells."""
    own = study.sides[variant.side]
    names = [
        name
        for name, side in study.sides.items()
        if (side.collector, side.build, side.java) == ("serial", own.build, own.java)
    ]
    return Variant(names[0] if names else "", variant.vary)


def curves_of(selection: Selection, workload: Workload) -> list[Curve]:
    """Of every parallel collector, heap and kind that has a time with one worker and was tried with more."""
    curves = []
    for heap in selection.heaps(workload):
        for variant in selection.variants:
            cells = selection.sweeps.get((workload.name, variant, heap), [])
            if len(cells) < 2 or cells[0].threads != 1 or any(cell.serial for cell in cells):
                continue
            serial = selection.cell(workload, serial_beside(selection.study, variant), heap)
            for kind in KINDS:
                steps = [step_of(cell, cells[0], serial, kind) for cell in cells]
                if steps[0].speedup:
                    curves.append(Curve(workload, variant, heap, kind, steps))
    return curves
