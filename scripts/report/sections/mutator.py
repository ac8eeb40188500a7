"""Minimum and bounded mutator utilisation: the median invocation and the worst."""

import numpy as np

from ..content import Axis, Chart, Point, Section, Series
from ..model import WALL, Workload
from ..selection import Selection
from ..statistics import Estimate
from ..utilisation import Utilisation

WINDOWS = 48
MEASURES = {
    "MMU": ("Minimum", Utilisation.mmu, "The least share that mutators get of any window of that length."),
    "BMU": ("Bounded", Utilisation.bmu, "The least share in any window of that length or longer.")}


def section(selection: Selection, workload: Workload) -> Section:
    made, cells = Section("Mutator utilisation"), selection.cells(workload)
    longest = [each.pauses[:, 1].max() for cell in cells for each in cell.results.values() if each.pauses.any()]
    if workload.is_dump or not longest or min(longest) <= 0:
        made.notes.append("No MMU or BMU: " + ("a heap dump has no mutator." if workload.is_dump
                                               else "no completed run paused."))
        return made
    runs = [[Utilisation(each.pauses, WALL(each)) for each in cell.results.values()] for cell in cells]
    ends = [min(run.length for run in own) for own in runs if own]
    windows = np.geomspace(min(longest) / 2, max(*ends, min(longest)), WINDOWS).tolist()
    for name, (adjective, measure, meaning) in MEASURES.items():
        series = []
        for style, (cell, own) in enumerate(zip(cells, runs)):
            end = min((run.length for run in own), default=0)
            values = {w: [measure(run, w) or 0.0 for run in own] for w in [w for w in windows if w < end] + [end]
                      if w > 0}
            middle, worst = ([Point(1e3 * w, Estimate(float(pick(each))), frozenset(cell.flags))
                              for w, each in values.items()] for pick in (np.median, np.min))
            series.append(Series(str(cell.variant), middle or [Point(1e3 * windows[0], None, gap=cell.gap)],
                                 "curve", style))
            if len(own) > 1:
                series.append(Series(f"{cell.variant}: worst run", worst, "faint", style, "worst run"))
        made.charts.append(Chart(
            name.lower(), f"{adjective} mutator utilisation", f"{workload.name}; {selection.setting}",
            f"{meaning} Higher and further left is better. The thick line is the median run.",
            Axis("window (ms)", log=True), Axis(f"{name} (share of the window)", low=0, high=1.02), series))
    made.lead = ("These count pauses only. Barriers and concurrent threads show in the lower-bound overhead, "
                 "above.")
    return made
