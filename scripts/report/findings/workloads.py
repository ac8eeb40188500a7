"""Findings of one workload: how its pauses scale, or where its time went."""

from collections.abc import Iterator

from ..caveats import SPOILING, caution
from ..content import Finding
from ..model import CPU, KINDS, PAUSE, STATES, WALL, Workload, figure
from ..scaling import Curve, Step, drawn_curves
from ..selection import Selection, describe
from ..statistics import ratio_of_means
from ..wording import count, digits, interval, listing, mean_time, percent, time, times
from .diagnosis import EFFICIENT, diagnose, forecast


def claim(curve: Curve, step: Step) -> str:
    assert step.speedup
    if step.speedup.contains(1):
        return f"{curve.kind} pauses not measurably faster"
    return f"{curve.kind} pauses {digits(step.speedup.mean)}× as fast {interval(step.speedup, digits)}"


def explanation(curve: Curve, step: Step) -> str:
    text = f"{curve.kind.capitalize()}: {times(step.speedup)} against one worker"
    if step.against_serial:
        text += f"; against serial, {times(step.against_serial)}"
    if flags := listing(sorted(step.flags - {"not_for_timing"})):
        text += f" ({flags})"
    cause, evidence = diagnose(curve, step)
    subject = "That" if step.efficiency and step.efficiency.mean >= EFFICIENT else "The main limit"
    return f"{text}. {subject} is {cause}. {evidence} {forecast(curve)}".rstrip()


def scaling(selection: Selection, workload: Workload, curves: list[Curve]) -> Iterator[Finding]:
    """Of the parallel collector that pauses least. The workload's table has the others."""
    curves = drawn_curves(selection, curves)
    sound = [(curve, step) for curve in curves if (step := curve.last_sound)]
    if sound:
        lead, last = min(sound, key=lambda each: (-each[1].p, each[1].cell.mean(PAUSE)))
        own = [(curve, step) for curve, step in sound if curve.variant == lead.variant and step.p == last.p]
        claims = listing(claim(*each) for each in own)
        headline = f"{workload.name}: {last.p} workers make {lead.variant}'s {claims}."
        yield Finding(headline, [explanation(*each) for each in own])
    elif spoiled := sorted({flag for curve in curves for s in curve.steps for flag in s.flags & SPOILING}):
        detail = f"Every speed-up rests on a point that failed or is {' or '.join(spoiled)}."
        yield Finding(f"{workload.name}: nothing can be said about scaling.", [detail], warning=True)


def lone_cell(selection: Selection, workload: Workload) -> Iterator[Finding]:
    """With nothing to compare, says where the time went."""
    cell = selection.cell(workload, selection.baseline)
    if not cell.results:
        return
    costs = f"Wall time {mean_time(cell.estimate(WALL))}, CPU time {mean_time(cell.estimate(CPU))}"
    details = [f"{costs}; {describe(cell)}.{caution(cell.flags)}"]
    for kind in KINDS:
        if account := cell.account(kind):
            states = listing(f"{account.share(state):.0%} {state}" for state in STATES)
            spent = f", and the workers' time is {states}" if account.workers > 1 and account.work else ""
            taken = mean_time(cell.estimate(figure(f"{kind}_seconds")))
            details.append(f"{kind.capitalize()} pauses take {taken}{spent}.")
    result = cell.results[0]
    kind = "The replay of " if result.recording else "The real program of " if result.is_program else ""
    subject = kind + workload.name
    headline = f"{subject} never paused."
    paused = ratio_of_means(cell.samples(PAUSE), cell.samples(WALL))
    if (pauses := cell.mean(figure("pause_count"))) and paused:
        paused = paused.mapped(lambda value: min(1.0, max(0.0, value)))
        spent = f"{percent(paused.mean)} of its time in {count(pauses, 'pause')} {interval(paused)}"
        if result.recording:  # Its share of time says nothing of the program's.
            spent = f"{mean_time(cell.estimate(PAUSE))} in {count(pauses, 'pause')}"
        headline = f"{subject} spends {spent}; the longest is {time(cell.events('pauses').percentile(100))}."
    yield Finding(headline, details)
