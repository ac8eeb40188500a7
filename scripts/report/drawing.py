"""Draws a Chart as SVG and PDF: one panel, as wide as a phone or a paper's column, legible in greyscale.

Margins are worked out in inches, because matplotlib's layout engines draw everything twice more.
"""

import io
import math
import textwrap
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from . import wording
from .caveats import HOLLOW
from .content import Axis, Chart, Series

WIDTH, PANEL, LINE, ROW = 4.6, 2.3, 0.175, 0.19
INK, GREY = "#1c2430", "#66707c"
COLOURS = ("#0b4f8a", "#d55e00", "#008a66", "#b8579b", "#222222", "#3d9fd6", "#b08400", "#7a4fd1")
MARKERS = "osD^vPX<>h"
DASHES = ("-", (0, (5, 1.5)), (0, (6, 1.5, 1.5, 1.5)), (0, (2.5, 1.2)), (0, (9, 2)), (0, (4, 1, 1, 1, 1, 1)),
          (0, (3, 3)))
FILLS = ("#1d4573", "#c8551b", "#f0b95a", "#e9edf1")  # From dark to light.
STYLE = {"font.size": 8.5, "font.family": ["DejaVu Sans", "sans-serif"], "text.parse_math": False,
         "text.color": INK, "axes.labelcolor": INK, "axes.edgecolor": GREY, "axes.linewidth": 0.6,
         "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
         "grid.color": "#e4e7eb", "grid.linewidth": 0.6, "xtick.color": GREY, "ytick.color": GREY,
         "xtick.labelcolor": INK, "ytick.labelcolor": INK, "lines.markersize": 4.5, "lines.linewidth": 1.3,
         "svg.fonttype": "none", "svg.hashsalt": "gclab", "pdf.fonttype": 42}


def plain(text: str, most: int) -> str:
    """One line that XML can hold. A long one loses its middle, as names tend to differ at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else f"{text[:most // 2 - 1]}…{text[-(most // 2):]}"


def look(series: Series) -> dict[str, Any]:
    colour, marker = COLOURS[series.style % len(COLOURS)], MARKERS[series.style % len(MARKERS)]
    dashes = DASHES[series.style % len(DASHES)]
    looks: dict[str, dict[str, Any]] = {
        "measured": {"marker": marker, "linestyle": dashes},
        "markers": {"marker": marker, "linestyle": "none"},
        "curve": {"linestyle": "-" if series.key else dashes},
        "faint": {"linestyle": dashes, "linewidth": 0.6, "alpha": 0.6},
        "dotted": {"linestyle": ":", "linewidth": 1},
        "ideal": {"color": "#9aa3ad", "linewidth": 0.8, "zorder": 1.6},
        "ceiling": {"color": "#cdd3da", "linewidth": 4.5, "solid_capstyle": "butt", "zorder": 1.5},
        "whisker": {"color": INK, "marker": "|", "linewidth": 1},
        "marks": {"color": INK, "marker": "v", "markersize": 3.5, "linestyle": "none"}}
    return {"color": colour} | looks[series.role]


def fill(series: Series) -> dict[str, Any]:
    if series.role == "band":
        colour = ("#d3d8de", "#f0b95a")[series.style]
        return {"facecolor": colour, "edgecolor": colour, "linewidth": 0.2}
    return {"facecolor": FILLS[series.style], "edgecolor": GREY,
            "linewidth": 0.3 if len(series.points) < 100 else 0}


def legend_of(chart: Chart) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for series in sorted(chart.series, key=lambda series: bool(series.key)):
        if series.role in ("layer", "band"):
            entries[series.label] = Patch(**fill(series))
        elif series.role != "whisker" and any(point.y for point in series.points):
            shared = {"color": GREY} if series.key else {}
            entries.setdefault(series.key or series.label, Line2D([], [], **look(series) | shared))
    return entries


def columns(series: Series) -> Any:
    """x, mean, low and high, with NaN for what is missing."""
    return np.array([(point.x, *(point.y or (None,) * 3)) for point in series.points], float).reshape(-1, 4).T


def set_scale(axes: Any, name: str, axis: Axis, limits: tuple[float, float]) -> None:
    ruler, (low, high) = getattr(axes, f"{name}axis"), limits
    if axis.log:
        axes.set(**{f"{name}scale": "log"})
        ruler.set_minor_locator(NullLocator())
    if axis.ticks:
        scale = math.log if axis.log else float
        kept: list[float] = []
        for tick in sorted(tick for tick in axis.ticks if low <= tick <= high):
            room = 0.012 * (len(axis.ticks[tick]) + len(axis.ticks[kept[-1]]) + 1) if kept else 0
            if not kept or scale(tick) - scale(kept[-1]) >= room * (scale(high) - scale(low)):
                kept.append(tick)
        ruler.set_ticks(kept, [axis.ticks[tick] for tick in kept])
    else:
        narrow = not axis.log or high < 6 * low
        ruler.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]) if narrow
                                else LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=12))
        ruler.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 9) + 0:,g}"))
    axes.set(**{f"{name}lim": limits, f"{name}label": axis.label})


def padded(axis: Axis, values: list[float]) -> tuple[float, float]:
    values = [value for value in values if value > 0 or not axis.log] or [1.0]
    low, high = min(values), max(values)
    if axis.low is not None:
        low = min(low, axis.low)
    if axis.log:
        margin = max((high / low) ** 0.05, 1.05)
        return low / margin, high * margin
    gap = 0.05 * (high - low or abs(high) or 1)
    return low if low == axis.low else low - gap, axis.high or high + gap


def value_limits(chart: Chart) -> tuple[float, float]:
    """Guides and very wide intervals may run off the panel; they must not flatten the data."""
    data = [point.y for series in chart.series for point in series.points
            if point.y and series.role not in ("ideal", "ceiling", "band")]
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
    bounds += [point.y.mean for series in chart.series if series.role == "ideal" for point in series.points
               if point.y]
    return padded(chart.y, means + [min(max(bound, floor), top) for bound in bounds])


def draw_series(axes: Any, chart: Chart, places: list[float]) -> None:
    """`places` has the position of each row, if the chart has rows."""
    def turned(x: Any, y: Any) -> tuple[Any, Any]:
        return (y, x) if chart.rows else (x, y)

    dodged = [series for series in chart.series if series.role in ("measured", "markers")
              and any(point.y and point.y.high is not None for point in series.points)]
    stacked: Any = 0.0
    for series in chart.series:
        x, y, low, high = columns(series)
        x = np.array(places)[x.astype(int)] if chart.rows else x
        if series.role == "layer":
            bottom, stacked = stacked + np.zeros_like(y), stacked + np.nan_to_num(y)
            boxes = [[turned(at - 0.4, a), turned(at + 0.4, a), turned(at + 0.4, b), turned(at - 0.4, b)]
                     for at, a, b in zip(x, bottom, stacked) if b > a]
            axes.add_collection(PolyCollection(boxes, **fill(series)), autolim=False)
            continue
        if series.role == "band":
            top = 0.035 if series.style else 1
            boxes = [[(a, 0), (b, 0), (b, top), (a, top)] for a, b in zip(x, x + y)]
            axes.add_collection(PolyCollection(boxes, transform=axes.get_xaxis_transform(), **fill(series)),
                                autolim=False)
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
            axes.plot(*ends, **style | {"linestyle": "-", "linewidth": 0.8,
                                        "marker": "|" if chart.rows else "_", "markersize": 3.5})
        if series.role != "whisker":
            axes.plot(*turned(x, y), **style)
        hollow = [bool(point.flags & HOLLOW) for point in series.points]
        if series.role in ("measured", "markers") and any(hollow):
            axes.plot(*turned(x[hollow], y[hollow]), **style | {"linestyle": "none"}, markerfacecolor="white")


def row_places(chart: Chart) -> list[float]:
    """From the top, with room for each group's name."""
    places, at = [], -0.4
    for index, row in enumerate(chart.rows):
        at += 1 if index and row.group == chart.rows[index - 1].group else 2.1
        places.append(at - 0.3)
    return places


def label_rows(axes: Any, chart: Chart, places: list[float]) -> None:
    def write(x: float, y: float, text: str, **style: Any) -> None:
        axes.text(x, y, text, transform=axes.get_yaxis_transform(), va="center", **style)

    axes.set(ylim=(places[-1] + 0.8, 0), yticks=[])
    axes.spines["left"].set_visible(False)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
    for index, (row, at) in enumerate(zip(chart.rows, places)):
        points = [point for series in chart.series for point in series.points if point.x == index]
        stack = any(series.role == "layer" for series in chart.series)
        ring = " ○" if stack and any(point.flags & HOLLOW for point in points) else ""
        if index == 0 or row.group != chart.rows[index - 1].group:
            write(0, at - 0.92, plain(row.group, 56) + ("" if row.label else ring), bbox=backing)
        if row.label:
            write(-0.015, at, f"{ring} {row.label}".strip(), ha="right", size=8)
        if not any(point.y and point.y.mean for point in points):
            write(0.01, at, plain(points[0].gap, 60), size=8, color=GREY, bbox=backing)


def figure_of(chart: Chart) -> Any:
    entries, places = legend_of(chart), row_places(chart)
    labels = [plain(label, 60) for label in entries]
    longest = max(map(len, labels), default=1)
    across = max(1, min(len(labels), 4, int((WIDTH - 0.2) / (0.5 + 0.06 * longest))))
    flags = {flag for series in chart.series for point in series.points if point.y for flag in point.flags}
    notes = [f"○ Hollow: {wording.listing(sorted(flags & HOLLOW)).replace(' and ', ' or ')}."
             ] if flags & HOLLOW else []
    notes += [f"Gaps: {wording.listing(chart.gaps, 3)}."] if chart.gaps and not chart.rows else []
    footer = textwrap.wrap(plain(" ".join(notes), 300), 76)
    banner = textwrap.wrap(chart.banner, 62)

    head = 0.56 + LINE * len(banner)
    panel = ROW * (places[-1] + 0.8) if places else PANEL
    foot = 0.56 + LINE * math.ceil(len(labels) / across) + 0.14 * len(footer) + 0.06
    height = head + panel + foot
    left = 0.68 if not places else 0.5 if any(row.label for row in chart.rows) else 0.16
    figure = Figure((WIDTH, height), dpi=72)
    axes = figure.add_axes((left / WIDTH, foot / height, (WIDTH - left - 0.2) / WIDTH, panel / height))

    def write(y: float, text: str, **style: Any) -> None:
        figure.text(0.1 / WIDTH, y / height, text, **style)

    write(height - 0.22, plain(chart.title, 56), size=10)
    write(height - 0.4, plain(chart.subtitle, 72), size=8, color=GREY)
    for index, line in enumerate(banner):
        write(height - 0.58 - LINE * index, line, size=8, color="white",
              bbox={"facecolor": "#a3261c", "edgecolor": "none", "pad": 1.8})
    for index, line in enumerate(reversed(footer)):
        write(0.08 + 0.14 * index, line, size=7.5, color=GREY)
    if labels:
        figure.legend(list(entries.values()), labels, ncol=across, loc="upper left", frameon=False, fontsize=8,
                      bbox_to_anchor=(0.1 / WIDTH, (foot - 0.52) / height), borderaxespad=0, borderpad=0,
                      columnspacing=1.2, handlelength=2.6, handletextpad=0.5)

    set_scale(axes, "x" if places else "y", chart.y, value_limits(chart))
    axes.set_autoscale_on(False)
    axes.grid(axis="x" if places else "y")
    if places:
        label_rows(axes, chart, places)
    else:
        xs = [point.x for series in chart.series for point in series.points]
        set_scale(axes, "x", chart.x, padded(chart.x, xs))
    for x, text in chart.rules:
        axes.axvline(x, color=GREY, linewidth=0.7, linestyle="-" if places else (0, (2, 2)), zorder=1.6)
        axes.annotate(text, (x, 1), (2, -1), axes.get_xaxis_transform(), "offset points", rotation=90,
                      va="top", size=7, color=GREY)
    draw_series(axes, chart, places)
    return figure


def draw(chart: Chart) -> tuple[bytes, bytes]:
    """The SVG and the PDF. Neither holds a date or depends on the user's matplotlibrc."""
    svg, pdf = io.BytesIO(), io.BytesIO()
    matplotlib.rcdefaults()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = figure_of(chart)
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return svg.getvalue(), pdf.getvalue()
