"""Minimum and bounded mutator utilisation: the median invocation and the worst."""

from collections.abc import Callable

import numpy as np

from ..content import Axis, Chart, Point, Section, Series
from ..model import WALL, Cell, Workload
from ..selection import Selection
from ..statistics import Estimate
from ..utilisation import Utilisation

Measure = Callable[[Utilisation, float], float | None]
WINDOWS = 48
MEASURES: dict[str, tuple[str, Measure, str]] = {
    "MMU": ("Minimum", Utilisation.mmu, "The least share that mutators get of any window of that length."),
    "BMU": ("Bounded", Utilisation.bmu, "The least share in any window of that length or longer."),
}


def series_of(cell: Cell, style: int, measure: Measure, windows: list[float]) -> list[Series]:
    """Up to the length of the cell's shortest run."""
    runs = [Utilisation(each.pauses, WALL(each)) for each in cell.results.values()]
    end = min((run.length for run in runs), default=0)
    if end == 0:
        return [Series(str(cell.variant), [Point(1e3 * windows[0], None, gap=cell.gap)], "curve", style)]
    middle, worst, flags = [], [], frozenset(cell.flags)
    for window in [*(each for each in windows if each < end), end]:
        shares = [measure(run, window) or 0.0 for run in runs]
        middle.append(Point(1e3 * window, Estimate(float(np.median(shares))), flags))
        worst.append(Point(1e3 * window, Estimate(min(shares)), flags))
    series = [Series(str(cell.variant), middle, "curve", style)]
    if len(runs) > 1:
        series.append(Series(f"{cell.variant}: worst run", worst, "faint", style, "worst run"))
    return series


def section(selection: Selection, workload: Workload) -> Section:
    made, cells = Section("Mutator utilisation"), selection.drawn_cells(workload)
    results = [each for cell in cells if not cell.beside_replay for each in cell.results.values()]
    longest = [each.pauses[:, 1].max() for each in results if each.pauses[:, 1].any()]
    if workload.is_dump or not longest:
        why = "a heap dump has no mutator" if workload.is_dump else "no completed run paused"
        made.notes.append(f"No MMU or BMU: {why}.")
        return made
    windows = np.geomspace(min(longest) / 2, max(*map(WALL, results), min(longest)), WINDOWS).tolist()
    for name, (adjective, measure, meaning) in MEASURES.items():
        series = [
            each
            for style, cell in enumerate(cells)
            if not cell.beside_replay
            for each in series_of(cell, style, measure, windows)
        ]
        title, subtitle = f"{adjective} mutator utilisation", f"{workload.name}; {selection.setting}"
        caption = f"{meaning} Higher and further left is better. The thick line is the median run."
        caption += selection.thinning
        x, y = Axis("window (ms)", log=True), Axis(f"{name} (share of the window)", low=0, high=1.02)
        made.charts.append(Chart(name.lower(), title, subtitle, caption, x, y, series))
    made.lead = "These count pauses only. Stalls, barriers and concurrent threads show in the overhead."
    if any(each.recording for each in results):
        made.notes.append("These are of the replays alone, whose pauses lie closer than the program's would.")
    return made
