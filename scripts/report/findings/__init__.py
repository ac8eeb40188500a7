"""What a study shows, in plain words. A claim comes with its interval, and a spoiled one with a warning."""

from ..content import Finding
from ..model import PAUSE, WALL
from ..scaling import Curve
from ..selection import Selection
from . import alerts, rankings, workloads


def of(selection: Selection, curves: dict[str, list[Curve]]) -> list[Finding]:
    """`curves` is by workload."""
    compared = [
        *rankings.lowest(selection, "pause time", PAUSE),
        *rankings.lowest(selection, "wall time", WALL),
        *rankings.varied_flags(selection),
    ]
    found = list(compared)
    for workload in selection.study.workloads:
        if not compared:
            found += workloads.lone_cell(selection, workload)
        found += workloads.scaling(selection, workload, curves[workload.name])
        found += workloads.latency(selection, workload)
    found += rankings.least_overhead(selection)
    found += rankings.larger_heaps(selection)
    return [*found, *alerts.fallbacks(selection.study), *alerts.gaps(selection.study)]
