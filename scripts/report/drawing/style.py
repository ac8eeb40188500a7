"""How each kind of series looks. Markers, dashes and lightness tell them apart in greyscale."""

from typing import Any

from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..content import Chart, Series

INK, GREY = "#1c2430", "#66707c"
COLOURS = ("#0b4f8a", "#d55e00", "#008a66", "#b8579b", "#222222", "#3d9fd6", "#b08400", "#7a4fd1")
MARKERS = "osD^vPX<>h"
CROSSES = "x3412"  # Not "+", which an interval's line would hide.
DASHES = (
    "-",
    (0, (5, 1.5)),
    (0, (6, 1.5, 1.5, 1.5)),
    (0, (2.5, 1.2)),
    (0, (9, 2)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (3, 3)),
)
FILLS = ("#1d4573", "#c8551b", "#f0b95a", "#e9edf1", "#8d97a3")  # Dark to light, and one for the unknown.
STYLE = {
    "font.size": 8.5,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.3,
    "svg.fonttype": "none",
    "svg.hashsalt": "gclab",
    "pdf.fonttype": 42,
}


def look(series: Series) -> dict[str, Any]:
    colour, marker = COLOURS[series.style % len(COLOURS)], MARKERS[series.style % len(MARKERS)]
    dashes = DASHES[series.style % len(DASHES)]
    cross = CROSSES[series.style % len(CROSSES)]
    looks: dict[str, dict[str, Any]] = {
        "measured": {"marker": marker, "linestyle": dashes},
        "markers": {"marker": marker, "linestyle": "none"},
        "predicted": {"marker": cross, "markersize": 5, "linestyle": (0, (4, 2)), "linewidth": 0.9},
        "curve": {"linestyle": "-" if series.key else dashes},
        "faint": {"linestyle": dashes, "linewidth": 0.6, "alpha": 0.6},
        "dotted": {"linestyle": ":", "linewidth": 1},
        "limit": {"linestyle": ":", "linewidth": 1.2, "zorder": 1.7},
        "ideal": {"color": "#9aa3ad", "linewidth": 0.8, "zorder": 1.6},
        "ceiling": {"color": "#cdd3da", "linewidth": 4.5, "solid_capstyle": "butt", "zorder": 1.5},
        "whisker": {"color": INK, "marker": "|", "linewidth": 1},
        "marks": {"color": INK, "marker": "v", "markersize": 3.5, "linestyle": "none"},
    }
    return {"color": colour} | looks[series.role]


def fill(series: Series) -> dict[str, Any]:
    if series.role == "band":
        colour = ("#d3d8de", "#f0b95a")[series.style]
        return {"facecolor": colour, "edgecolor": colour, "linewidth": 0.2}
    return {
        "facecolor": FILLS[series.style],
        "edgecolor": GREY,
        "linewidth": 0.3 if len(series.points) < 100 else 0,
    }


def legend_of(chart: Chart) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for series in sorted(chart.series, key=lambda series: bool(series.key)):
        if series.role in ("layer", "band"):
            entries[series.label] = Patch(**fill(series))
        elif series.role != "whisker" and any(point.y for point in series.points):
            shared = {"color": GREY} if series.key and series.role not in ("ideal", "ceiling") else {}
            entries.setdefault(series.key or series.label, Line2D([], [], **look(series) | shared))
    return entries
