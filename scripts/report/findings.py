"""What a study shows, in plain words. A claim comes with its interval, and never rests on a spoiled point."""

from collections.abc import Iterator
from typing import NamedTuple

from . import comparisons, overhead, wording
from .caveats import SPOILING
from .diagnosis import diagnose, forecast
from .model import CPU, KINDS, PAUSE, STATES, WALL, Metric, Study, Workload, figure
from .scaling import Curve
from .selection import Selection, describe
from .statistics import ratio


class Finding(NamedTuple):
    headline: str
    details: list[str]
    warning: bool = False


def unfit_for_timing(study: Study) -> str:
    return wording.listing(sorted({why for cell in study.cells
                                   for why in cell.flags.get("not_for_timing", "").split(", ") if why}))


def warnings(studies: list[Study]) -> Iterator[Finding]:
    """What a reader must know before any number."""
    reasons = wording.listing(filter(None, map(unfit_for_timing, studies)))
    if reasons:
        yield Finding("These times are not for publication.", [f"They were taken with {reasons}."], True)
    for outcome, verb in (("wrong_result", "gave a wrong result"), ("crash", "crashed")):
        failed = [(cell, run) for study in studies for cell in study.cells for run in cell.runs
                  if run.outcome == outcome]
        if failed:
            cell, run = failed[0]
            yield Finding(f"{wording.count(len(failed), 'invocation')} {verb}.",
                          [f"Under {wording.listing(cell.variant for cell, _ in failed)}. The first is "
                           f"{cell.workload}, {describe(cell)}, round {run.round}: {run.detail or outcome}"], True)
    done, planned = sum(len(study.runs) for study in studies), studies[0].rounds * len(studies[0].cells)
    if done < planned:
        yield Finding(f"The study is unfinished: {done:,} of {wording.count(planned, 'invocation')} have run.",
                      ['Run the same "gclab sweep" again to resume it.'], True)
    if len(studies) > 1:
        yield Finding(f"It ran on {len(studies)} kinds of machine.",
                      ["Each is analysed apart, and no figure pools them."], True)


def remark(flags: frozenset[str]) -> str:
    spoiled = wording.listing(sorted(flags & SPOILING))
    return f" Take care: some of these runs were {spoiled}." if spoiled else ""


def scope(field: comparisons.Field) -> str:
    names = [each.name for each in field.workloads]
    over = f"On {names[0]}" if len(names) == 1 else f"Geometric mean over {wording.listing(names)}"
    return f"{over}; {field.selection.setting}." + (
        f" Left out, as not every cell completed: {wording.listing(field.left_out)}." if field.left_out else "")


def lowest(selection: Selection, what: str, metric: Metric) -> Iterator[Finding]:
    field = comparisons.Field(selection, selection.collectors, selection.study.workloads, metric)
    ranking = field.ranking()
    if len(ranking) < 2 or not (lead := field.ratio(ranking[0], ranking[1])):
        return
    best = ranking[0]
    ratios = {other: found for other in ranking[1:] if (found := field.ratio(best, other))}
    level = [other.collector for other, found in ratios.items() if found.contains(1)]
    if lead.high is None:
        headline = f"{best.collector} had the lowest {what}, but one round cannot tell that from noise."
    elif len(level) == len(ratios):
        headline = f"In {what} there is no measurable difference between {best.collector} and " + (
            f"{level[0]}." if len(level) == 1 else "the other collectors.")
    elif level:
        headline = f"{best.collector} has the lowest {what}, with no measurable difference from {wording.listing(level)}."
    else:
        headline = f"{best.collector} has the lowest {what}, {1 - lead.mean:.0%} below {ranking[1].collector}'s."
    quoted = dict.fromkeys(v for v in (ranking[1], selection.reference, ranking[-1]) if v in ratios)
    absent = [variant.collector for variant in selection.collectors if variant not in ranking]
    yield Finding(headline, [
        f"{best.collector} takes "
        + wording.listing(f"{wording.times(ratios[other])} the time of {other.collector}" for other in quoted)
        + f". {scope(field)}" + (f" Not ranked, for a failure or no {what}: {wording.listing(absent)}." if absent else "")
        + remark(field.flags(*ranking))])


def varied_flags(selection: Selection) -> Iterator[Finding]:
    for base, pairs in comparisons.of_flags(selection).items():
        pauses, wall = (comparisons.field_of(selection, pairs, selection.study.workloads, m) for m in (PAUSE, WALL))
        ratios = sorted(((found, pair) for pair in pairs if (found := pauses.ratio(pair.subject, pair.base))),
                        key=lambda each: (each[0].contains(1), min(each[0].mean, 1 / each[0].mean)))
        if not ratios:
            continue
        (most, pair), name = ratios[0], base.partition("=")[0]
        headline = (f"{name} makes no measurable difference to pause time." if most.contains(1) else
                    f"{pair.label} pauses {abs(most.mean - 1):.0%} {'less' if most.mean < 1 else 'more'} than with "
                    f"{base}{'' if most.high else ', in one round'}.")
        yield Finding(headline, [f"{each.label}: pause time {wording.judged(found)}; wall time "
                                 f"{wording.judged(wall.ratio(each.subject, each.base))}."
                                 + remark(pauses.flags(each.subject, each.base)) for found, each in ratios[:3]]
                      + [f"Against {base}. {scope(pauses)}"])


def scaling(selection: Selection, workload: Workload, curves: list[Curve]) -> Iterator[Finding]:
    """Of the parallel collector that pauses least. The workload's table has the others."""
    curves = [curve for curve in curves if curve.heap == selection.heap and curve.variant in selection.drawn]
    sound = [(curve, step) for curve in curves if (step := curve.last_sound)]
    if not sound:
        spoiled = sorted({flag for curve in curves for step in curve.steps for flag in step.flags & SPOILING})
        if spoiled:
            yield Finding(f"{workload.name}: nothing can be said about scaling.",
                          [f"Every speed-up rests on a point that failed or is {' or '.join(spoiled)}."], True)
        return
    lead, last = min(sound, key=lambda each: (-each[1].p, each[1].cell.mean(PAUSE)))
    claims, details = [], []
    for curve, step in sound:
        if curve.variant != lead.variant or step.p != last.p or not step.speedup:
            continue
        (cause, evidence), unclear = diagnose(curve, step), step.speedup.contains(1)
        claims.append(f"{curve.kind} pauses " + ("not measurably faster" if unclear else
                                                 f"{wording.digits(step.speedup.mean)}× as fast"))
        serial = f"; against serial, {wording.times(step.against_serial)}" if step.against_serial else ""
        flags = wording.listing(sorted(step.flags - {"not_for_timing"}))
        details.append(" ".join(filter(None, [
            f"{curve.kind.capitalize()}: {wording.times(step.speedup)} against one worker{serial}"
            + (f" ({flags})." if flags else "."),
            "That is near the ideal." if cause == "near the ideal" else f"The main limit is {cause}.", evidence,
            forecast(curve)])))
    yield Finding(f"{workload.name}: {last.p} workers make {lead.variant}'s {' and '.join(claims)}.", details)


def space(selection: Selection) -> Iterator[Finding]:
    """What the largest heap buys, and what collection costs at the least."""
    bought, costs = [], []
    for workload in selection.study.workloads:
        cells = [cell for cell in selection.cells(workload) if cell.results]
        base = overhead.baseline(selection.all_cells(workload), "wall")
        if not cells or not base or workload.is_dump:
            continue
        best = min(cells, key=lambda cell: cell.mean(WALL))
        if found := base.overhead(best):
            costs.append((found.mean - 1, f"{found.mean - 1:.0%} on {workload.name} ({best.variant})"))
        sizes = [cell for heap in selection.heaps(workload)
                 if (cell := selection.cell(workload, best.variant, heap)).results]
        if len(sizes) > 1 and (gain := ratio(sizes[-1].samples(WALL), sizes[0].samples(WALL))):
            bought.append((gain, f"{workload.name} under {best.variant}, heap {sizes[-1].heap} against "
                                 f"{sizes[0].heap}: wall time {wording.judged(gain)}."))
    if costs and not selection.study.single_run:
        span = " to ".join(dict.fromkeys(wording.percent(cost) for cost, _ in (min(costs), max(costs))))
        yield Finding(f"Even under the fastest collector, collection adds at least {span} to wall time.",
                      [f"The lower-bound overhead at {selection.setting} is "
                       f"{wording.listing(text for _, text in costs)}."])
    if bought:
        bought.sort(key=lambda each: (each[0].contains(1), each[0].mean))
        most = bought[0][0]
        yield Finding("A larger heap saves no measurable time." if most.contains(1) or most.mean >= 1 else
                      f"A larger heap saves up to {1 - most.mean:.0%} of wall time.", [t for _, t in bought[:3]])


def latency(selection: Selection, workload: Workload) -> Iterator[Finding]:
    tails = sorted(((tail, str(cell.variant), events.count, cell) for cell in selection.cells(workload)
                    if (tail := (events := cell.events("metered_100ms")).percentile(99))), key=lambda t: t[0])
    if tails:
        tail, name, count, cell = tails[0]
        worst = f" It is highest under {tails[-1][1]}, at {wording.time(tails[-1][0])}." if len(tails) > 1 else ""
        yield Finding(f"{workload.name}: under {name}, 99% of requests take at most {wording.time(tail)}.",
                      [f"That is metered latency over 100 ms, of {count:,} requests; without the queue it is "
                       f"{wording.time(cell.events('simple').percentile(99))}.{worst}{remark(frozenset(cell.flags))}"])


def lone_cell(selection: Selection, workload: Workload) -> Iterator[Finding]:
    """With nothing to compare, says where the time went."""
    cell = selection.cell(workload, selection.reference)
    if not cell.results:
        return
    pauses, wall = cell.mean(figure("pause_count")), cell.mean(WALL)
    details = [f"Wall time {wording.mean_time(cell.estimate(WALL))}, CPU time {wording.mean_time(cell.estimate(CPU))}"
               f"; {describe(cell)}.{remark(frozenset(cell.flags))}"]
    for kind in KINDS:
        if account := cell.account(kind):
            states = wording.listing(f"{account.share(state):.0%} {state}" for state in STATES)
            details.append(f"{kind.capitalize()} pauses take {wording.time(account.seconds)}"
                           + (f", and the workers' time is {states}." if account.workers > 1 and account.work else "."))
    yield Finding(f"{workload.name} spends {cell.mean(PAUSE) / wall:.0%} of its time in "
                  f"{wording.count(pauses, 'pause')}; the longest is "
                  f"{wording.time(cell.events('pauses').percentile(100))}." if pauses and wall
                  else f"{workload.name} never paused.", details)


def gaps(study: Study) -> Iterator[Finding]:
    for outcome, verb in (("out_of_memory", "ran out of memory"), ("timeout", "timed out")):
        cells = [cell for cell in study.cells if any(run.outcome == outcome for run in cell.runs)]
        if cells:
            yield Finding(f"{'The run' if study.single_run else wording.count(len(cells), 'cell')} {verb}.",
                          [f"Under {wording.listing(cell.variant.collector for cell in cells)}, at heap "
                           f"{wording.listing(cell.heap for cell in cells)}. No mean is taken of a cell with a failure."])


def findings(selection: Selection, curves: dict[str, list[Curve]]) -> list[Finding]:
    found = [*lowest(selection, "pause time", PAUSE), *lowest(selection, "wall time", WALL), *varied_flags(selection)]
    compared = bool(found)
    for workload in selection.study.workloads:
        found += [] if compared else lone_cell(selection, workload)
        found += [*scaling(selection, workload, curves[workload.name]), *latency(selection, workload)]
    return [*found, *space(selection), *gaps(selection.study)]
