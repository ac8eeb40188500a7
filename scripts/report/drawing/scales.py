"""The limits and ticks of an axis."""

import math
from typing import Any

from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..content import Axis, Chart


def set_scale(axes: Any, name: str, axis: Axis, limits: tuple[float, float]) -> None:
    ruler, (low, high) = getattr(axes, f"{name}axis"), limits
    if axis.log:
        axes.set(**{f"{name}scale": "log"})
        ruler.set_minor_locator(NullLocator())
    if axis.ticks:
        place = {tick: math.log(tick) if axis.log else tick for tick in (low, high, *axis.ticks)}
        kept: list[float] = []
        for tick in sorted(tick for tick in axis.ticks if low <= tick <= high):
            room = 0.012 * (len(axis.ticks[tick]) + len(axis.ticks[kept[-1]]) + 1) if kept else 0
            if not kept or place[tick] - place[kept[-1]] >= room * (place[high] - place[low]):
                kept.append(tick)
        ruler.set_ticks(kept, [axis.ticks[tick] for tick in kept])
    else:
        narrow = not axis.log or high < 6 * low
        ruler.set_major_locator(
            MaxNLocator(5, steps=[1, 2, 5, 10])
            if narrow
            else LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=12)
        )
        ruler.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 9) + 0:,g}"))
    axes.set(**{f"{name}lim": limits, f"{name}label": axis.label})


def padded(axis: Axis, values: list[float]) -> tuple[float, float]:
    values = [value for value in values if value > 0 or not axis.log] or [1.0]
    low, high = min(values), max(values)
    if axis.low is not None:
        low = min(low, axis.low)
    if axis.log:
        high = max(high, axis.high or 0)
        low = max(low, high / axis.span)
        margin = max((high / low) ** 0.05, 1.05)
        return low / margin, high * margin
    gap = 0.05 * (high - low or abs(high) or 1)
    return low if low == axis.low else low - gap, axis.high or high + gap


def value_limits(chart: Chart) -> tuple[float, float]:
    """Guides and very wide intervals may run off the panel; they must not flatten the data."""
    data = [
        point.y
        for series in chart.series
        for point in series.points
        if point.y and series.role not in ("ideal", "ceiling", "limit", "band")
    ]
    means = [each.mean for each in data] + [x for x, _ in chart.rules if chart.rows] or [1.0]
    stacks: dict[float, float] = {}
    for series in chart.series:
        for point in series.points if series.role == "layer" else []:
            stacks[point.x] = stacks.get(point.x, 0) + (point.y.mean if point.y else 0)
    means += stacks.values()
    low, high = min(means), max(means)
    floor, top = low - 0.5 * max(abs(low), 0 if chart.y.log else abs(high)), high + 0.6 * abs(high)
    if chart.y.low is not None and low >= chart.y.low:
        floor = chart.y.low
    bounds = [bound for each in data for bound in (each.low, each.high) if bound is not None]
    bounds += [
        point.y.mean
        for series in chart.series
        if series.role == "ideal"
        for point in series.points
        if point.y
    ]
    return padded(chart.y, means + [min(max(bound, floor), top) for bound in bounds])
