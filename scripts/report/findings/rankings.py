"""Findings across workloads: which side, flag value and heap costs least."""

from collections.abc import Iterator

from .. import comparisons, jvms, overhead
from ..caveats import caution
from ..content import Finding
from ..model import PAUSE, WALL, Cell, Metric, Variant, Workload
from ..selection import Selection
from ..statistics import Estimate, ratio
from ..wording import interval, judged, listing, percent, share, times


def scope(field: comparisons.Field) -> str:
    names = [each.name for each in field.workloads]
    over = f"On {names[0]}" if len(names) == 1 else f"Geometric mean over {listing(names)}"
    left_out = f" Left out, as not every cell completed: {listing(field.left_out)}." if field.left_out else ""
    return f"{over}; {field.selection.setting}.{left_out}"


def verdict(best: str, what: str, ratios: dict[Variant, Estimate]) -> str:
    """`ratios` has the best one's time over each other's, the runner-up first."""
    second, lead = next(iter(ratios.items()))
    level = [other.side for other, found in ratios.items() if found.contains(1)]
    if lead.high is None:
        return f"{best} had the lowest {what}, but one round has no interval to tell that from noise."
    if len(level) == len(ratios):
        others = level[0] if len(level) == 1 else "the other sides"
        return f"In {what} there is no measurable difference between {best} and {others}."
    if level:
        return f"{best} has the lowest {what}, with no measurable difference from {listing(level)}."
    saved = lead.mapped(lambda value: 1 - value)
    margin = f"{percent(saved.mean)} below {second.side}'s {interval(saved)}"
    return f"{best} has the lowest {what}, {margin}."


def lowest(selection: Selection, what: str, metric: Metric) -> Iterator[Finding]:
    field = comparisons.Field(selection, selection.sides, selection.study.workloads, metric)
    ranking = field.ranking()
    ratios = {other: found for other in ranking[1:] if (found := field.ratio(ranking[0], other))}
    if not ratios:
        return
    best = ranking[0].side
    quoted = [other for other in (ranking[1], selection.baseline, ranking[-1]) if other in ratios]
    detail = f"{best} takes {listing(f'{times(ratios[v])} the time of {v.side}' for v in quoted)}."
    detail += f" {scope(field)}"
    if absent := [variant.side for variant in selection.sides if variant not in ranking]:
        detail += f" Not ranked, for a failure or no {what}: {listing(absent)}."
    yield Finding(verdict(best, what, ratios), [detail + caution(field.flags(*ranking))])


def against_jvms(selection: Selection) -> Iterator[Finding]:
    workloads = selection.study.workloads
    table = jvms.scores(selection, workloads)
    measure = "pause time" if any(each.is_recording for each in workloads) else "wall time"
    points = next(column.points for column in table.columns if column.label == measure)
    ratios = sorted((point.y.mean, side, point.y) for side, point in zip(table.rows, points) if point.y)
    if not ratios:
        return
    ends = dict.fromkeys(f"{times(found)} under {side}" for _, side, found in (ratios[0], ratios[-1]))
    single = " (one sample, so no interval)" if ratios[0][2].high is None else ""
    over = f"On {workloads[0].name}" if len(workloads) == 1 else "Geometric means over the workloads"
    yield Finding(
        f"{jvms.TITLE}, gclab's {measure} is {' to '.join(ends)}{single}.",
        [f"{over}; {selection.setting}. The fastest is chosen by its mean, for each workload and figure."],
        scores=(table, jvms.by_workload(selection)) if len(workloads) > 1 else (table,),
    )


def varied_flags(selection: Selection) -> Iterator[Finding]:
    workloads = selection.study.workloads
    for base, pairs in comparisons.of_flags(selection).items():
        pauses, wall = (comparisons.field_of(selection, pairs, workloads, m) for m in (PAUSE, WALL))
        ratios = [(found, pair) for pair in pairs if (found := pauses.ratio(pair.subject, pair.base))]
        if not ratios:
            continue
        ratios.sort(key=lambda each: (each[0].contains(1), min(each[0].mean, 1 / each[0].mean)))
        most, pair = ratios[0]
        if most.contains(1):
            headline = f"{base.partition('=')[0]} makes no measurable difference to pause time."
        else:
            change = most.mapped(lambda value: 1 - value if most.mean < 1 else value - 1)
            headline = (
                f"{pair.label} pauses {percent(change.mean)} {'less' if most.mean < 1 else 'more'} "
                f"than with {base} {interval(change)}."
            )
        details = [
            f"{label}: pause time {judged(found)}; wall time {judged(wall.ratio(subject, first))}."
            + caution(pauses.flags(subject, first))
            for found, (label, subject, first) in ratios[:3]
        ]
        yield Finding(headline, [*details, f"Against {base}. {scope(pauses)}"])


def fastest_cells(selection: Selection) -> Iterator[tuple[Workload, Cell]]:
    """Of each workload whose wall time is that of a whole program."""
    for workload in selection.study.workloads:
        cells = [cell for cell in selection.cells(workload) if cell.results]
        if cells and not (workload.is_dump or workload.is_recording):
            yield workload, min(cells, key=lambda cell: cell.mean(WALL))


def least_overhead(selection: Selection) -> Iterator[Finding]:
    costs: dict[str, Estimate] = {}
    flags: set[str] = set()
    for workload, cell in fastest_cells(selection):
        base = overhead.baseline(selection.all_cells(workload), "wall")
        if base and (found := base.overhead(cell)):
            costs[f"{workload.name} ({cell.variant})"] = found.mapped(lambda value: value - 1)
            flags.update(cell.flags, base.cell.flags)
    if not costs or selection.study.single_run:
        return
    ends = [pick(costs.values(), key=lambda cost: cost.mean) for pick in (min, max)]
    if all(cost.high is None for cost in ends):
        span = " to ".join(dict.fromkeys(percent(cost.mean) for cost in ends))
        claim = f"at least {span} to wall time {interval(ends[0])}"
    else:
        claim = f"at least {' to '.join(dict.fromkeys(map(share, ends)))} to wall time"
    each = listing(f"{share(cost)} on {where}" for where, cost in costs.items())
    yield Finding(
        f"Even under the fastest collector, collection adds {claim}.",
        [f"The lower-bound overhead at {selection.setting} is {each}.{caution(flags)}"],
    )


def larger_heaps(selection: Selection) -> Iterator[Finding]:
    gains = []
    for workload, best in fastest_cells(selection):
        cells = [selection.cell(workload, best.variant, heap) for heap in selection.heaps(workload)]
        cells = [cell for cell in cells if cell.results]
        if len(cells) > 1 and (gain := ratio(cells[-1].samples(WALL), cells[0].samples(WALL))):
            where = f"{workload.name} under {best.variant}, heap {cells[-1].heap} against {cells[0].heap}"
            warning = caution([*cells[0].flags, *cells[-1].flags])
            gains.append((gain, f"{where}: wall time {judged(gain)}.{warning}"))
    if gains:
        gains.sort(key=lambda each: (each[0].contains(1), each[0].mean))
        saved = gains[0][0].mapped(lambda value: 1 - value)
        if saved.contains(0):
            claim = "saves no measurable time"
        elif saved.mean > 0:
            claim = f"saves up to {percent(saved.mean)} of wall time {interval(saved)}"
        else:
            claim = f"adds {share(saved.scaled(-1))} to wall time"
        yield Finding(f"Under the fastest collector, a larger heap {claim}.", [text for _, text in gains[:3]])
