"""What a study shows, in plain words. A claim comes with its interval, and a spoiled one with a warning."""

from ..content import Finding
from ..model import PAUSE
from ..scaling import Curve
from ..selection import Selection
from . import alerts, rankings, tails, workloads


def of(selection: Selection, curves: dict[str, list[Curve]]) -> list[Finding]:
    """`curves` is by workload."""
    alone = selection.study.workloads if len(selection.variants) == 1 else []
    found = [
        *(finding for workload in alone for finding in workloads.lone_cell(selection, workload)),
        *rankings.against_jvms(selection),
        *rankings.lowest(selection, "pause time", PAUSE),
        *tails.stalls(selection),
        *tails.latency(selection),
        *rankings.varied_flags(selection),
    ]
    for workload in selection.study.workloads:
        found += workloads.scaling(selection, workload, curves[workload.name])
    found += rankings.least_overhead(selection)
    found += rankings.larger_heaps(selection)
    return [*found, *alerts.remarks(selection.study)]
