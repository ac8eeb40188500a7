"""How far each predicted curve gets, what stops it, and how predictions fare against measurements."""

from collections.abc import Iterator

from ..caveats import caution
from ..content import Finding, Table
from ..model import Workload, figure
from ..outlook import PREDICTED_KINDS, Outlook
from ..selection import describe
from ..statistics import geometric_ratio
from ..wording import count, digits, listing, mean_time, times
from . import alerts
from .limits import Reach, diagnose, reach_of

NOTHING_MEASURED = Finding(
    "Every time here is a prediction.",
    ["Nothing was measured, so no side is ranked or compared with another."],
)
MOST_QUOTED = 4  # Of the cells that make no curve.


def reaches(outlook: Outlook, workload: Workload) -> list[Reach]:
    """Of the curves in the figures."""
    curves = [c for kind in PREDICTED_KINDS for c in outlook.shown(outlook.curves[workload.name], kind)]
    return [reach for curve in curves if (reach := reach_of(curve))]


def claim(kind: str, own: list[Reach]) -> str:
    if not any(each.scales for each in own):
        return f"{kind} pauses are predicted not to scale"
    ends = (f"{digits(end(each.speedup for each in own))}×" for end in (min, max))
    return f"{kind} pauses are predicted to get {' to '.join(dict.fromkeys(ends))} as fast"


def scaling(workload: Workload, found: list[Reach]) -> Finding:
    kinds = {kind: [each for each in found if each.curve.kind == kind] for kind in PREDICTED_KINDS}
    claims = ", and ".join(claim(kind, own) for kind, own in kinds.items() if own)
    steps = [step for each in found for step in each.curve.steps if step.speedup]
    rows = [
        [str(each.curve.variant), each.curve.kind, str(each), diagnose(each.curve, each.stop)[0]]
        for each in found
    ]
    detail = f"At best, with up to {max(step.p for step in steps)} simulated workers, and bandwidth aside."
    return Finding(
        f"{workload.name}: {claims}.",
        [detail + caution(flag for step in steps for flag in step.flags)],
        tables=(Table("Predictions", ["Collector", "Pauses", "Predicted at best", "Predicted limit"], rows),),
    )


def lone_cells(outlook: Outlook, workload: Workload) -> Iterator[Finding]:
    if cells := [cell for cell in outlook.cells(workload) if cell.results]:
        details = [
            f"{describe(cell)}: "
            + listing(
                f"{mean_time(cell.estimate(figure(f'{kind}_seconds')))} in {kind} pauses"
                for kind in PREDICTED_KINDS
            )
            + f".{caution(cell.flags)}"
            for cell in cells[:MOST_QUOTED]
        ]
        details += [f"Its table has {len(cells) - MOST_QUOTED} more."] * (len(cells) > MOST_QUOTED)
        yield Finding(
            f"{workload.name}: a predicted speed-up needs pauses with one worker and with more.", details
        )


def against_measurement(outlook: Outlook) -> Iterator[Finding]:
    rows, flags = [], set()
    for p in dict.fromkeys(check.predicted.threads for check in outlook.checks):
        checks = [check for check in outlook.checks if check.predicted.threads == p]
        ratios = [
            geometric_ratio([pair for check in checks if (pair := check.times(kind))])
            for kind in PREDICTED_KINDS
        ]
        if any(ratios):
            rows.append([str(p), *map(times, ratios)])
            flags |= {flag for check in checks for flag in (*check.predicted.flags, *check.measured.flags)}
    if rows:
        header = ["Workers", *(f"Predicted ÷ measured, {kind}" for kind in PREDICTED_KINDS)]
        yield Finding(
            f"This machine checks the predictions with up to {count(int(rows[-1][0]), 'worker')}.",
            [f"Geometric means of pause time, over workloads, collectors and heaps.{caution(flags)}"],
            tables=(Table("Predicted over measured", header, rows),),
        )


def of(outlook: Outlook) -> Iterator[Finding]:
    for workload in outlook.study.workloads:
        found = reaches(outlook, workload)
        yield from [scaling(workload, found)] if found else lone_cells(outlook, workload)
    yield from against_measurement(outlook)
    remarks = (alerts.fallbacks, alerts.gaps, alerts.printed)
    for each in (each for remark in remarks for each in remark(outlook.study)):
        yield each._replace(headline=f"Among the predictions: {each.headline[0].lower()}{each.headline[1:]}")
