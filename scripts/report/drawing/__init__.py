"""Draws a Chart as SVG and PDF: one panel, as wide as a phone or a paper's column, legible in greyscale.

Margins are worked out in inches, because matplotlib's layout engines draw everything twice more.
"""

import io
import math
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from .. import wording
from ..caveats import HOLLOW
from ..content import Chart
from .scales import padded, set_scale, value_limits
from .series import draw_series
from .style import GREY, STYLE, legend_of

WIDTH, PANEL, LINE, ROW = 4.6, 2.3, 0.175, 0.19


def plain(text: str, most: int) -> str:
    """A long one loses its middle, as names tend to differ at their ends."""
    text = wording.printable(text)
    return text if len(text) <= most else f"{text[:most // 2 - 1]}…{text[-(most // 2):]}"


def names_beside(chart: Chart) -> bool:
    """Short names stand beside their rows, and others above."""
    return bool(chart.rows) and all(not row.label and len(row.group) <= 24 for row in chart.rows)


def row_places(chart: Chart) -> list[float]:
    """From the top, with room for each group's name."""
    if names_beside(chart):
        step = max(1.2, 0.55 * sum(series.role == "markers" for series in chart.series))
        return [1.1 + step * index for index in range(len(chart.rows))]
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
        if names_beside(chart):
            if index and not stack:
                axes.axhline((at + places[index - 1]) / 2, color=STYLE["grid.color"], linewidth=0.6, zorder=1)
            write(-0.015, at, f"{ring} {wording.printable(row.group)}".strip(), ha="right", size=8)
        elif index == 0 or row.group != chart.rows[index - 1].group:
            write(0, at - 0.92, plain(row.group, 56) + ("" if row.label else ring), bbox=backing)
        if row.label:
            write(-0.015, at, f"{ring} {row.label}".strip(), ha="right", size=8)
        if not any(point.y and point.y.mean for point in points):
            write(0.01, at, plain(points[0].gap, 60), size=8, color=GREY, bbox=backing)


def footer_of(chart: Chart) -> list[str]:
    """The lines that explain hollow points and gaps."""
    flags = {flag for series in chart.series for point in series.points if point.y for flag in point.flags}
    notes = []
    if flags & HOLLOW:
        notes.append(f"○ Hollow: {wording.listing(sorted(flags & HOLLOW)).replace(' and ', ' or ')}.")
    if chart.gaps and not chart.rows:
        notes.append(f"Gaps: {wording.listing(chart.gaps, 3)}.")
    return textwrap.wrap(plain(" ".join(notes), 300), 76)


def draw_rules(axes: Any, chart: Chart) -> None:
    for x, text in chart.rules:
        axes.axvline(x, color=GREY, linewidth=0.7, linestyle="-" if chart.rows else (0, (2, 2)), zorder=1.6)
        axes.annotate(
            text,
            (x, 1),
            (2, -1),
            axes.get_xaxis_transform(),
            "offset points",
            rotation=90,
            va="top",
            size=7,
            color=GREY,
        )


def figure_of(chart: Chart) -> Any:
    entries, places = legend_of(chart), row_places(chart)
    labels = [plain(label, 60) for label in entries]
    longest = max(map(len, labels), default=1)
    across = max(1, min(len(labels), 4, int((WIDTH - 0.2) / (0.5 + 0.06 * longest))))
    banner, footer = textwrap.wrap(chart.banner, 62), footer_of(chart)

    head = 0.56 + LINE * len(banner)
    panel = ROW * (places[-1] + 0.8) if places else PANEL
    foot = 0.56 + LINE * math.ceil(len(labels) / across) + 0.14 * len(footer) + 0.06
    height = head + panel + foot
    left = 0.68 if not places else 0.5 if any(row.label for row in chart.rows) else 0.16
    if names_beside(chart):
        left = 0.35 + 0.068 * max(len(row.group) for row in chart.rows)
    figure = Figure((WIDTH, height), dpi=72)
    axes = figure.add_axes((left / WIDTH, foot / height, (WIDTH - left - 0.2) / WIDTH, panel / height))

    def write(y: float, text: str, **style: Any) -> None:
        figure.text(0.1 / WIDTH, y / height, text, **style)

    write(height - 0.22, plain(chart.title, 56), size=10)
    write(height - 0.4, plain(chart.subtitle, 72), size=8, color=GREY)
    for index, line in enumerate(banner):
        write(
            height - 0.58 - LINE * index,
            line,
            size=8,
            color="white",
            bbox={"facecolor": "#a3261c", "edgecolor": "none", "pad": 1.8},
        )
    for index, line in enumerate(reversed(footer)):
        write(0.08 + 0.14 * index, line, size=7.5, color=GREY)
    if labels:
        legend = figure.legend(
            list(entries.values()),
            [""] * len(labels),
            ncol=across,
            loc="upper left",
            frameon=False,
            fontsize=8,
            bbox_to_anchor=(0.1 / WIDTH, (foot - 0.52) / height),
            borderaxespad=0,
            borderpad=0,
            columnspacing=1.2,
            handlelength=2.6,
            handletextpad=0.5,
        )
        for text, label in zip(legend.get_texts(), labels):  # legend() drops one that starts with "_".
            text.set_text(label)

    set_scale(axes, "x" if places else "y", chart.y, value_limits(chart))
    axes.set_autoscale_on(False)
    axes.grid(axis="x" if places else "y")
    if places:
        label_rows(axes, chart, places)
    else:
        xs = [point.x for series in chart.series for point in series.points]
        set_scale(axes, "x", chart.x, padded(chart.x, xs))
    draw_rules(axes, chart)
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
