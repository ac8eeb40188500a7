"""Ratios between collectors, and between the values of a varied flag."""

from collections.abc import Sequence
from typing import NamedTuple

from .caveats import flags_of_point
from .model import Metric, Variant, Workload
from .selection import Selection
from .statistics import Estimate, geometric_ratio


class Comparison(NamedTuple):
    label: str
    subject: Variant
    base: Variant


def of_collectors(selection: Selection) -> list[Comparison]:
    base = selection.reference
    return [
        Comparison(variant.collector, variant, base) for variant in selection.collectors if variant != base
    ]


def of_flags(selection: Selection) -> dict[str, list[Comparison]]:
    """Each value of a flag against its first, with the other flags at their first. By that first value."""
    found: dict[str, list[Comparison]] = {}
    for base in selection.collectors:
        for variant in selection.variants:
            changed = [(first, own) for first, own in zip(base.vary, variant.vary) if first != own]
            if variant.collector == base.collector and len(changed) == 1:
                first, own = changed[0]
                label = str(Variant(base.collector, (own,)))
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

    def ratio(self, subject: Variant, base: Variant) -> Estimate | None:
        cell = self.selection.cell
        return geometric_ratio(
            [
                (cell(each, subject).samples(self.metric), cell(each, base).samples(self.metric))
                for each in self.workloads
            ]
        )

    def flags(self, *variants: Variant) -> frozenset[str]:
        return frozenset(
            flag
            for each in self.workloads
            for variant in variants
            for flag in flags_of_point(self.selection.cell(each, variant), self.metric)
        )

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
