"""Intervals, ratios and percentiles. One invocation is one sample."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from scipy.special import stdtrit

Array = npt.NDArray[np.float64]
Samples = Mapping[int, float]  # By round.


class Estimate(NamedTuple):
    """A mean and its 95% interval, which a single sample does not have."""

    mean: float
    low: float | None = None
    high: float | None = None

    def scaled(self, factor: float) -> "Estimate":
        return self.mapped(lambda value: value * factor)

    def mapped(self, change: Callable[[float], float]) -> "Estimate":
        """By a function that only rises or only falls."""
        if self.low is None or self.high is None:
            return Estimate(change(self.mean))
        return Estimate(change(self.mean), *sorted((change(self.low), change(self.high))))

    def contains(self, value: float) -> bool:
        return self.low is not None and self.high is not None and self.low <= value <= self.high

    @property
    def noisy(self) -> bool:
        return self.high is not None and self.high - self.mean > 0.05 * abs(self.mean)


@cache
def student_t(degrees: int) -> float:
    return float(stdtrit(degrees, 0.975))


def estimate(samples: Iterable[float]) -> Estimate | None:
    values = list(samples)
    n = len(values)
    if n < 2:
        return Estimate(values[0]) if values else None
    mean = math.fsum(values) / n
    half = student_t(n - 1) * math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1) / n)
    return Estimate(mean, mean - half, mean + half)


def geometric_ratio(pairs: Sequence[tuple[Samples, Samples]]) -> Estimate | None:
    """The geometric mean of B/A over pairs (B, A), from the rounds that all have. A zero has no ratio."""
    sides = [side for pair in pairs for side in pair]
    if not sides or any(value <= 0 for side in sides for value in side.values()):
        return None
    rounds = sorted(set(sides[0]).intersection(*sides))
    logs = estimate(math.fsum(math.log(b[r] / a[r]) for b, a in pairs) / len(pairs) for r in rounds)
    if logs is None or logs.low is None or logs.high is None:
        return logs and Estimate(math.exp(logs.mean))
    return Estimate(math.exp(logs.mean), math.exp(logs.low), math.exp(logs.high))


def ratio(b: Samples, a: Samples) -> Estimate | None:
    return geometric_ratio([(b, a)])


def ratio_of_means(b: Samples, a: Samples) -> Estimate | None:
    """Mean B over mean A. The interval holds the error of both: the delta method, on common rounds."""
    if not (b and a) or (base := math.fsum(a.values()) / len(a)) <= 0:
        return None
    mean = math.fsum(b.values()) / len(b) / base
    errors = estimate((b[r] - mean * a[r]) / base for r in sorted(b.keys() & a.keys()))
    if errors is None or errors.high is None:
        return Estimate(mean)
    half = errors.high - errors.mean
    return Estimate(mean, mean - half, mean + half)


class Distribution:
    """Events pooled over invocations, from rows of a value and how often it occurred."""

    def __init__(self, histograms: Iterable[Array]) -> None:
        counts: Counter[float] = Counter()
        for histogram in histograms:
            for value, count in histogram.tolist():
                counts[value] += int(count)
        self.values = sorted(counts)
        self.ranks = np.cumsum([counts[value] for value in self.values])
        self.count = sum(counts.values())

    @classmethod
    def of(cls, values: Iterable[float]) -> "Distribution":
        return cls([np.array([(value, 1) for value in values])])

    def percentile(self, q: float) -> float | None:
        """By nearest rank. p99 needs 100 events, p99.9 needs 1,000, and so on; 100 is the largest."""
        share = Fraction(str(q)) / 100
        if self.count == 0 or (99 <= q < 100 and self.count * (1 - share) < 1):
            return None
        return self.values[int(np.searchsorted(self.ranks, math.ceil(share * self.count)))]
