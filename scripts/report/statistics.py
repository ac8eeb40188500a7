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
def student_t(degrees: float) -> float:
    return float(stdtrit(degrees, 0.975))


def estimate(samples: Iterable[float]) -> Estimate | None:
    values = list(samples)
    n = len(values)
    if n < 2:
        return Estimate(values[0]) if values else None
    mean = math.fsum(values) / n
    half = student_t(n - 1) * math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (n - 1) / n)
    return Estimate(mean, mean - half, mean + half)


def difference(b: Sequence[float], a: Sequence[float]) -> Estimate:
    """Mean B less mean A, of independent samples, with Welch's interval."""
    mean = float(np.mean(b) - np.mean(a))
    if min(len(b), len(a)) < 2:
        return Estimate(mean)
    of_b, of_a = (float(np.var(each, ddof=1)) / len(each) for each in (b, a))
    if not (variance := of_b + of_a):
        return Estimate(mean, mean, mean)
    degrees = 1 / ((of_b / variance) ** 2 / (len(b) - 1) + (of_a / variance) ** 2 / (len(a) - 1))
    half = student_t(degrees) * math.sqrt(variance)
    return Estimate(mean, mean - half, mean + half)


def mean_logarithms(factors: Sequence[Samples]) -> Samples:
    """In each round that all have. Empty if there is a zero."""
    if not factors or any(value <= 0 for each in factors for value in each.values()):
        return {}
    rounds = sorted(set(factors[0]).intersection(*factors))
    return {r: math.fsum(math.log(each[r]) for each in factors) / len(factors) for r in rounds}


def geometric_ratio(pairs: Sequence[tuple[Samples, Samples]], paired: bool = True) -> Estimate | None:
    """The geometric mean of B/A over pairs (B, A). It is paired only if they share two rounds."""
    b, a = mean_logarithms([b for b, _ in pairs]), mean_logarithms([a for _, a in pairs])
    if not (b and a):
        return None
    logs = estimate(b[r] - a[r] for r in b if r in a) if paired else None
    if logs is None or logs.high is None:
        logs = difference(list(b.values()), list(a.values()))
    return logs.mapped(math.exp)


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
