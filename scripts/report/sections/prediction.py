"""Predicted speed-up beside the measured one and the ceilings, with what stops it."""

from .. import wording
from ..content import Axis, Chart, Point, Section, Series, Table
from ..findings.limits import bandwidth_ceiling, diagnose
from ..findings.predictions import reaches
from ..model import STATES, Cell, Workload, figure
from ..outlook import PREDICTED_KINDS, Outlook
from ..scaling import Curve, Step
from ..statistics import Estimate, ratio
from .speedup import guide

BANDWIDTH = "predicted bandwidth ceiling"


def series_of(outlook: Outlook, curve: Curve) -> list[Series]:
    style = outlook.drawn.index(curve.variant)
    # A hollow point is one that is left out of fits, and these figures have none to leave noise out of.
    points = [Point(step.p, step.speedup, step.flags - {"noisy"}, step.cell.gap) for step in curve.steps]
    if not curve.steps[0].cell.predicted:
        return [Series(f"{curve.variant}, measured", points, "markers", style)]
    made = [Series(f"{curve.variant}, predicted", points, "predicted", style)]
    if ceiling := [Point(s.p, Estimate(most)) for s in curve.steps if (most := bandwidth_ceiling(curve, s))]:
        made.append(Series(f"{curve.variant}: {BANDWIDTH}", ceiling, "limit", style, BANDWIDTH))
    return made


def chart(outlook: Outlook, workload: Workload, predicted: list[Curve], kind: str) -> Chart:
    measured = outlook.shown(outlook.measured.get(workload.name, []), kind)
    most = max(curve.steps[-1].p for curve in (*measured, *predicted))
    ticks: dict[float, str] = {2**n: str(2**n) for n in range(0, 11, 1 if most <= 512 else 2)}
    series = [each for curve in (*measured, *predicted) for each in series_of(outlook, curve)]
    series.append(guide("ideal", "ideal", float, most))
    if workload.utilization:
        series.append(guide("shape's ceiling (prediction)", "ceiling", workload.ceiling, most))
    return Chart(
        f"predicted-{kind}",
        f"{'Measured and predicted' if measured else 'Predicted'} speed-up of {kind} pauses",
        f"{workload.name}; heap {outlook.heap}",
        "Each curve is over its own time with one worker. Predicted pauses leave memory bandwidth aside, so "
        "expect the lower of a predicted curve and its bandwidth ceiling.",
        Axis("workers", log=True, ticks=ticks),
        Axis("speed-up (×)", log=True, ticks=ticks, high=most),
        series,
        predicts=True,
    )


def checks(outlook: Outlook, workload: Workload) -> Table:
    rows = [
        [
            str(cell.variant),
            kind,
            cell.heap,
            str(cell.threads),
            *(wording.mean_time(each.estimate(figure(f"{kind}_seconds"))) for each in (cell, check.measured)),
            wording.times(ratio(*pair)),
            ", ".join(sorted({*cell.flags, *check.measured.flags})),
        ]
        for kind in PREDICTED_KINDS
        for check in outlook.checks
        if (cell := check.predicted).workload == workload.name and (pair := check.times(kind))
    ]
    header = [
        "Collector",
        "Pauses",
        "Heap",
        "Workers",
        "Predicted",
        "Measured",
        "Predicted ÷ measured",
        "Flags",
    ]
    return Table("Predicted over measured", header, sorted(rows, key=lambda row: row[0]))


def point_row(cell: Cell, kind: str, place: tuple[Curve, Step] | None) -> list[str]:
    """`place` is the cell's on a curve."""
    account, step = cell.account(kind), place and place[1]
    return [
        str(cell.variant),
        kind,
        cell.heap,
        str(cell.threads or ""),
        wording.mean_time(cell.estimate(figure(f"{kind}_seconds"))),
        "1" if step and step.p == 1 else wording.times(step.speedup if step else None),
        wording.digits(bandwidth_ceiling(*place) if place else None),
        *(wording.percent(account.share(state) if account and account.work else None) for state in STATES),
        diagnose(*place)[0] if place and step and step.speedup and step.p > 1 else "",
        ", ".join(filter(None, [cell.gap, *sorted(step.flags if step else cell.flags)])),
    ]


def points(outlook: Outlook, workload: Workload, folded: bool) -> Table:
    places = {
        (s.cell, curve.kind): (curve, s) for curve in outlook.curves[workload.name] for s in curve.steps
    }
    return Table(
        "Every predicted point",
        [
            *("Collector", "Pauses", "Heap", "Workers", "Predicted time", "Predicted speed-up"),
            *("Bandwidth ceiling", *map(str.capitalize, STATES), "Predicted limit", "Flags"),
        ],
        [
            point_row(cell, kind, places.get((cell, kind)))
            for kind in PREDICTED_KINDS
            for cell in sorted(outlook.cells(workload), key=lambda c: (c.variant, c.heap, c.threads or 0))
            if cell.gap or cell.account(kind)
        ],
        folded,
    )


def section(outlook: Outlook, workload: Workload) -> Section:
    made = Section(
        "Predicted scaling", "Predictions come from simulated workers, and are in no other section."
    )
    for kind in PREDICTED_KINDS:
        if curves := outlook.shown(outlook.curves[workload.name], kind):
            made.charts.append(chart(outlook, workload, curves, kind))
        else:
            made.notes.append(
                f"No figure of predicted {kind} pauses: at heap {outlook.heap}, it needs several numbers of "
                "workers, 1 among them, and such a pause in every run with one."
            )
    if left_out := wording.listing(
        c.variant for c in outlook.cells(workload) if c.variant not in outlook.drawn
    ):
        made.notes.append(f"Only the table of every predicted point has {left_out}.")
    made.tables = [
        Table(
            "What stops each predicted curve",
            ["Collector", "Pauses", "Predicted at best", "Judged with", "Predicted limit", "Evidence"],
            [
                [
                    str(r.curve.variant),
                    r.curve.kind,
                    str(r),
                    f"{r.stop.p} workers",
                    *diagnose(r.curve, r.stop),
                ]
                for r in reaches(outlook, workload)
            ],
        ),
        checks(outlook, workload),
        points(outlook, workload, folded=bool(made.charts)),
    ]
    return made
