"""Ratios between sides, and between the values of a varied flag."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .caveats import flags_of
from .content import Point
from .model import CPU, PAUSE, WALL, Cell, Metric, Variant, Workload, figure, longest_wait
from .selection import Selection
from .statistics import Estimate, geometric_ratio

# What sides are ranked by.
MEASURES: dict[str, Metric] = {
    "wall time": WALL,
    "CPU time": CPU,
    "pause time": PAUSE,
    "longest pause or stall": longest_wait,
    "metered p99 latency": figure("metered_p99_seconds"),
}
Pair = tuple[Cell, Cell]  # A cell, and the one that it is divided by.


def leading_measure(cells: Iterable[Cell]) -> str:
    """That of a verdict on these cells."""
    return "pause time" if any(cell.beside_replay for cell in cells) else "wall time"


def why_no_ratio(pairs: Sequence[Pair], metric: Metric) -> str:
    for cells, whose in (([own for own, _ in pairs], ""), ([base for _, base in pairs], " for its baseline")):
        if gap := next((cell.gap for cell in cells if cell.gap), ""):
            return gap + whose
        if not all(cell.samples(metric) for cell in cells):
            apart = any(cell.beside_replay for cell in cells)
            return "not comparable" if apart else "not recorded" + whose
        if not all(cell.always_has(metric) for cell in cells):
            return ("none in some runs" if any(cell.mean(metric) for cell in cells) else "none") + whose
    return "nothing to compare"


def ratio_point(row: int, pairs: Sequence[Pair], metric: Metric, paired: bool = True) -> Point:
    """The geometric mean of the pairs' ratios."""
    found = geometric_ratio([(own.samples(metric), base.samples(metric)) for own, base in pairs], paired)
    flags = flags_of(found, (cell for pair in pairs for cell in pair))
    return Point(row, found, flags, "" if found else why_no_ratio(pairs, metric))


def comparable(pairs: Sequence[Pair], metric: Metric) -> list[Pair]:
    return [pair for pair in pairs if all(cell.always_has(metric) for cell in pair)]


class Comparison(NamedTuple):
    label: str
    subject: Variant
    base: Variant


def of_sides(selection: Selection) -> list[Comparison]:
    base = selection.baseline
    return [Comparison(variant.side, variant, base) for variant in selection.sides if variant != base]


def of_flags(selection: Selection) -> dict[str, list[Comparison]]:
    """Each value of a flag against its first, with the other flags at their first. By that first value."""
    found: dict[str, list[Comparison]] = {}
    for base in selection.sides:
        for variant in selection.variants:
            changed = [(first, own) for first, own in zip(base.vary, variant.vary) if first != own]
            if variant.side == base.side and len(changed) == 1:
                first, own = changed[0]
                label = str(Variant(base.side, (own,)))
                found.setdefault("=".join(first), []).append(Comparison(label, variant, base))
    return found


class Field:
    """The variants that can be compared on a metric, and the workloads that all of them complete."""

    def __init__(
        self, selection: Selection, variants: Sequence[Variant], workloads: Sequence[Workload], metric: Metric
    ) -> None:
        self.selection, self.metric = selection, metric
        done = {
            variant: {each.name for each in workloads if selection.cell(each, variant).always_has(metric)}
            for variant in variants
        }
        self.variants = [variant for variant in done if done[variant]]
        while self.variants and not set.intersection(*(done[variant] for variant in self.variants)):
            self.variants.remove(min(self.variants, key=lambda variant: len(done[variant])))
        self.workloads = [each for each in workloads if all(each.name in done[v] for v in self.variants)]
        self.left_out = [each.name for each in workloads if each not in self.workloads]

    def point(self, row: int, subject: Variant, base: Variant) -> Point:
        cell = self.selection.cell
        pairs = [(cell(each, subject), cell(each, base)) for each in self.workloads]
        return ratio_point(row, pairs, self.metric)

    def ratio(self, subject: Variant, base: Variant) -> Estimate | None:
        return self.point(0, subject, base).y

    def flags(self, *variants: Variant) -> frozenset[str]:
        return flags_of(None, (self.selection.cell(each, v) for each in self.workloads for v in variants))

    def ranking(self) -> list[Variant]:
        """The lowest first."""
        ratios = {variant: self.ratio(variant, self.variants[0]) for variant in self.variants}
        means = {variant: found.mean for variant, found in ratios.items() if found}
        return sorted(means, key=means.__getitem__)


def field_of(
    selection: Selection, comparisons: Sequence[Comparison], workloads: Sequence[Workload], metric: Metric
) -> Field:
    return Field(
        selection,
        [variant for each in comparisons for variant in (each.base, each.subject)],
        workloads,
        metric,
    )
