"""A study's predictions, set beside its measurements and never among them."""

from typing import NamedTuple

from .model import Cell, Study, Variant, Workload, figure
from .scaling import Curve, curves_of
from .selection import MOST_CURVES, Selection
from .statistics import Samples

PREDICTED_KINDS = ("young", "full")  # The simulator explains no other.


class Check(NamedTuple):
    """One setting, as predicted and as measured."""

    predicted: Cell
    measured: Cell

    def times(self, kind: str) -> tuple[Samples, Samples] | None:
        """None unless both paused so in every round."""
        metric = figure(f"{kind}_seconds")
        if not all(cell.always_has(metric) for cell in (self.predicted, self.measured)):
            return None
        return self.predicted.samples(metric), self.measured.samples(metric)


class Outlook:
    def __init__(self, study: Study, measured: Selection | None, curves: dict[str, list[Curve]]) -> None:
        """`curves` are the measured ones, by workload."""
        self.study = study.only(predicted=True)
        own = Selection(self.study)
        self.heap = (measured or own).heap
        self.measured = curves
        self.curves = {
            each.name: [curve for curve in curves_of(own, each) if curve.kind in PREDICTED_KINDS]
            for each in study.workloads
        }
        # A collector keeps the colour that it has in the measured figures.
        self.drawn = list(dict.fromkeys([*(measured.drawn if measured else ()), *own.drawn]))[:MOST_CURVES]
        like: dict[tuple[str, Variant, str, int | None], Cell] = {
            (cell.workload, cell.variant, cell.heap, cell.threads): cell
            for cell in study.only(predicted=False).cells
            if "oversubscribed" not in cell.flags
        }
        self.checks = [
            Check(cell, twin)
            for cell in sorted(self.study.cells, key=lambda cell: cell.threads or 0)
            if (twin := like.get((cell.workload, cell.variant, cell.heap, cell.threads)))
        ]

    def cells(self, workload: Workload) -> list[Cell]:
        return [cell for cell in self.study.cells if cell.workload == workload.name]

    def shown(self, curves: list[Curve], kind: str) -> list[Curve]:
        """Those that a figure has."""
        return [c for c in curves if (c.kind, c.heap) == (kind, self.heap) and c.variant in self.drawn]
