"""Sets each of gclab's sides against the fastest JVM with the same collector."""

from collections.abc import Sequence

from . import wording
from .comparisons import Pair, comparable, ratio_point
from .content import Scores, Series
from .model import PAUSE, WALL, Metric, Variant, Workload, figure, mutator_seconds
from .selection import Selection

TITLE = "Against the fastest JVM with the same collector"
PAUSES: dict[str, Metric] = {"young pauses": figure("young_seconds"), "full pauses": figure("full_seconds")}
TOTALS: dict[str, Metric] = {"wall time": WALL, "time outside pauses": mutator_seconds}


def times_of(selection: Selection) -> dict[str, Metric]:
    """A real program and its replay have only pauses in common."""
    recorded = [each.is_recording for each in selection.study.workloads]
    return PAUSES | ({"pause time": PAUSE} if any(recorded) else {}) | ({} if all(recorded) else TOTALS)


def rivals(selection: Selection) -> dict[Variant, list[Variant]]:
    """Of each of gclab's sides that has any."""

    def kind(variant: Variant) -> object:
        return selection.study.sides[variant.side].collector, variant.vary

    jvms = list(filter(selection.is_jvm, selection.listed))
    found = {own: [jvm for jvm in jvms if kind(jvm) == kind(own)] for own in selection.listed}
    return {own: others for own, others in found.items() if others and own not in jvms}


def with_fastest(
    selection: Selection, workload: Workload, own: Variant, jvms: list[Variant], metric: Metric
) -> Pair:
    cells = [selection.cell(workload, jvm) for jvm in jvms]
    return selection.cell(workload, own), min(cells, key=lambda cell: (bool(cell.gap), cell.mean(metric)))


def scores(selection: Selection, workloads: Sequence[Workload]) -> Scores:
    """A row for each side, with geometric means over the workloads."""
    sides, columns = rivals(selection), []
    left_out: dict[str, list[str]] = {}
    for name, metric in times_of(selection).items():
        points = []
        for row, (own, jvms) in enumerate(sides.items()):
            pairs = [with_fastest(selection, each, own, jvms, metric) for each in workloads]
            kept = comparable(pairs, metric) or pairs
            fastest = {jvm.variant.side for _, jvm in kept if jvm.results}
            remark = fastest.pop() if len(fastest) == 1 else ""
            points.append(ratio_point(row, kept, metric)._replace(remark=remark))
            if lacking := [pair[0].workload for pair in pairs if pair not in kept]:
                left_out.setdefault(f"{wording.listing(lacking)} from {own}'s", []).append(name)
        columns.append(Series(name, points))
    gone = "; ".join(f"{what} {wording.listing(names)}" for what, names in left_out.items())
    note = gone and f"Left out, for a failure or a time that is missing or not comparable: {gone}."
    if not selection.study.settings.get("warmup") and not all(each.is_recording for each in workloads):
        note = f"With warmup 0, a JVM's times include its JIT warm-up. {note}".strip()
    return Scores(TITLE, list(map(str, sides)), columns, note)


def by_workload(selection: Selection) -> Scores:
    """A row for each side and workload."""
    workloads = selection.study.workloads
    tables = {each.name: scores(selection, [each]) for each in workloads}
    rows = [(row, own, name) for row, own in enumerate(rivals(selection)) for name in tables]
    columns = [
        Series(time, [tables[name].columns[index].points[row] for row, _, name in rows])
        for index, time in enumerate(times_of(selection))
    ]
    return Scores("For each workload", [f"{own}: {name}" for _, own, name in rows], columns, folded=True)
