"""Puts a chart's points, intervals, stacks and bands on its axes."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.transforms import ScaledTranslation

from ..caveats import HOLLOW
from ..content import Chart, Series
from .style import fill, look


def columns(series: Series) -> Any:
    """x, mean, low and high, with NaN for what is missing."""
    return np.array([(point.x, *(point.y or (None,) * 3)) for point in series.points], float).reshape(-1, 4).T


def draw_series(axes: Any, chart: Chart, places: list[float]) -> None:
    """`places` has the position of each row, if the chart has rows."""

    def turned(x: Any, y: Any) -> tuple[Any, Any]:
        return (y, x) if chart.rows else (x, y)

    dodged = [
        series
        for series in chart.series
        if series.role in ("measured", "markers", "predicted")
        and any(point.y and point.y.high is not None for point in series.points)
    ]
    stacked: Any = 0.0
    for series in chart.series:
        x, y, low, high = columns(series)
        x = np.array(places)[x.astype(int)] if chart.rows else x
        if series.role == "layer":
            bottom, stacked = stacked + np.zeros_like(y), stacked + np.nan_to_num(y)
            boxes = [
                [turned(at - 0.4, a), turned(at + 0.4, a), turned(at + 0.4, b), turned(at - 0.4, b)]
                for at, a, b in zip(x, bottom, stacked)
                if b > a
            ]
            axes.add_collection(PolyCollection(boxes, **fill(series)), autolim=False)
            continue
        if series.role == "band":
            top = 0.035 if series.style else 1
            boxes = [[(a, 0), (b, 0), (b, top), (a, top)] for a, b in zip(x, x + y)]
            axes.add_collection(
                PolyCollection(boxes, transform=axes.get_xaxis_transform(), **fill(series)), autolim=False
            )
            continue
        style = look(series) | {"transform": axes.transData}
        if series in dodged:  # Apart, so that one interval does not hide another.
            step = -0.075 if chart.rows else 0.025
            shift = step * (dodged.index(series) - (len(dodged) - 1) / 2)
            style["transform"] += ScaledTranslation(*turned(shift, 0), axes.figure.dpi_scale_trans)
        if not np.isnan(high).all():
            ends = turned(np.repeat(x, 3), np.column_stack((low, high, low * np.nan)).ravel())
            if series.role == "whisker":
                axes.plot(*ends, color="white", linewidth=2.4, marker="|", markeredgewidth=2.4)
            axes.plot(
                *ends,
                **style
                | {
                    "linestyle": "-",
                    "linewidth": 0.8,
                    "marker": "|" if chart.rows else "_",
                    "markersize": 3.5,
                },
            )
        if series.role != "whisker":
            axes.plot(*turned(x, y), **style)
        hollow = [bool(point.flags & HOLLOW) for point in series.points]
        if series.role in ("measured", "markers", "predicted") and any(hollow):
            ring = {"linestyle": "none"} | (
                {"marker": "X", "markersize": 6} if series.role == "predicted" else {}
            )
            axes.plot(*turned(x[hollow], y[hollow]), **style | ring, markerfacecolor="white")
