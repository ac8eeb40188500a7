"""Says what stops a predicted curve, from the simulator's figures alone.

All of p workers' time beyond the work that one worker needs is lost. It is divided among the serial sections,
the shared lines, the waiting in each parallel phase, and the growth of the work itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..model import Account, Cell, Limits, Phase, Simulation, Tally
from ..scaling import Curve, Step
from ..wording import count, digits, listing, percent, size
from .diagnosis import EFFICIENT, NARROW

LEVEL = 0.8  # A curve has levelled off once it has this share of its best speed-up.
FLAT = 1.5  # A speed-up, or a number of busy workers, below this is as good as one.
NOTABLE = 0.2  # The share of the lost time that gets a second cause named.
FEW_STEALS = 0.25  # For each thief in a collection. One that finds its share of the work needs several.


class Loss(NamedTuple):
    cause: str
    evidence: str
    seconds: float  # Summed over the workers.


def simulations(cell: Cell) -> list[Simulation]:
    return [result.simulation for result in cell.results.values() if result.simulation]


def mean_limits(cell: Cell, kind: str) -> Limits:
    runs = [each.limits[kind] for each in simulations(cell)]
    shared: dict[str, list[Tally]] = defaultdict(list)
    phases: dict[tuple[str, bool], list[Phase]] = defaultdict(list)
    for run in runs:
        for name, tally in run.shared.items():
            shared[name].append(tally)
        for phase in run.phases:
            phases[phase.name, phase.parallel].append(phase)
    n = len(runs) or 1
    return Limits(
        sum(run.memory for run in runs) / n,
        sum(run.serial for run in runs) / n,
        {
            name: Tally(sum(each.events for each in own) // n, sum(each.seconds for each in own) / n)
            for name, own in shared.items()
        },
        [
            Phase(*key, sum(each.seconds for each in own) / n, sum(each.work for each in own) / n)
            for key, own in phases.items()
        ],
    )


def bandwidth_ceiling(curve: Curve, step: Step) -> float | None:
    """The speed-up at which a pause would take only as long as its memory traffic."""
    memory, alone = mean_limits(step.cell, curve.kind).memory, curve.steps[0].account
    return alone.seconds / memory if alone and memory else None


def serial_losses(limits: Limits, own: Account) -> Iterator[Loss]:
    phases = {f'the phase "{each.name}"': each.seconds for each in limits.phases if not each.parallel}
    for where, seconds in (phases | {"outside the phases": limits.serial - sum(phases.values())}).items():
        evidence = f"One thread spends {percent(seconds / own.seconds)} of a pause there"
        yield Loss(f"a serial section, {where}", evidence, seconds * (own.workers - 1))


def why_waiting(curve: Curve, step: Step, own: Account, phase: Phase, searching: bool) -> tuple[str, str]:
    """Workers are `searching` in a trace. Elsewhere they have no task to claim, or are yet to wake."""
    busy, ceiling = phase.work / phase.seconds, curve.workload.ceiling(step.p)
    fact = f'"{phase.name}" keeps {digits(busy)} workers busy'
    # A ceiling that is far above what the workers attain is not what holds them.
    if searching and ceiling is not None and ceiling < min(NARROW * step.p, 3 * busy):
        cause = "a graph without parallelism" if ceiling < FLAT else "a graph with little parallelism"
        return cause, f"{fact}, and the graph's shape allows {digits(ceiling)}"
    # A thief stays in termination unless it sees work on offer.
    if searching and own.steal > own.termination and own.steals < FEW_STEALS * own.collections * (step.p - 1):
        attempts = f"{own.steals:,.0f} of {count(own.steal_attempts, 'attempt')} to steal succeed"
        shape = f", though the graph's shape allows {digits(ceiling)}" if ceiling else ""
        policy = simulations(step.cell)[0].steal_policy
        return f'workers that never steal, under the policy "{policy}"', f"{fact}{shape}; {attempts}"
    if NARROW < busy < FLAT:
        return f'a serial section, the phase "{phase.name}"', f"{fact}, so its work does not divide"
    if searching:
        return f'too little work to steal in "{phase.name}"', f"{fact}, and the others look or wait for work"
    return f'waking, or too few tasks, in "{phase.name}"', f"{fact}, and the others are idle"


def waiting_losses(curve: Curve, step: Step, own: Account, limits: Limits) -> Iterator[Loss]:
    """The result has the workers' states by collection, so each phase gets the one with most time left."""
    left = {True: own.steal + own.termination, False: own.idle - limits.serial * (own.workers - 1)}
    waits = [(own.workers * each.seconds - each.work, each) for each in limits.phases if each.parallel]
    for seconds, phase in sorted((each for each in waits if each[0] > 0), reverse=True):
        searching = left[True] >= left[False]
        left[searching] -= seconds
        yield Loss(*why_waiting(curve, step, own, phase, searching), seconds)


def losses(curve: Curve, step: Step) -> list[Loss]:
    """The largest first. Empty if the collector does not account for its workers' time."""
    own, alone, limits = step.account, curve.steps[0].account, mean_limits(step.cell, curve.kind)
    if not (own and alone and own.work and alone.work):
        return []
    found = list(serial_losses(limits, own))
    for name, (writes, seconds) in limits.shared.items():
        evidence = (
            f"Its {count(writes, 'write')} take {percent(seconds / own.workers / own.seconds)} of a pause"
        )
        found.append(Loss(f'a shared line or lock, "{name}"', evidence, seconds))
    # The time on shared lines is part of the work, and what that cannot hold is part of the waiting.
    grown, shared = max(0.0, own.work - alone.work), sum(each.seconds for each in limits.shared.values())
    found.append(
        Loss("more work", f"Workers work {digits(own.inflation(alone))}× as long in all", grown - shared)
    )
    waits = list(waiting_losses(curve, step, own, limits))
    kept = 1 - max(0.0, shared - grown) / (sum(each.seconds for each in waits) or 1)
    found += [each._replace(seconds=kept * each.seconds) for each in waits]
    merged: dict[str, Loss] = {}
    for loss in sorted((each for each in found if each.seconds > 0), key=lambda each: -each.seconds):
        first = merged.get(loss.cause, loss._replace(seconds=0))
        merged[loss.cause] = first._replace(seconds=first.seconds + loss.seconds)
    return sorted(merged.values(), key=lambda each: -each.seconds)


def diagnose(curve: Curve, step: Step) -> tuple[str, str]:
    """The causes in a few words, and the evidence."""
    assert step.speedup
    named = []
    if (ceiling := bandwidth_ceiling(curve, step)) and ceiling < step.speedup.mean:
        rate = size(simulations(step.cell)[0].bandwidth)
        evidence = f"At {rate} a second, its memory traffic allows only {digits(ceiling)}×."
        named.append((f"the bandwidth ceiling, {digits(ceiling)}×", evidence))
    if step.speedup.mean < EFFICIENT * step.p:
        found = losses(curve, step)
        total = sum(each.seconds for each in found)
        named += [
            (each.cause, f"{each.evidence}: {percent(each.seconds / total)} of the time lost.")
            for each in found
            if each is found[0] or each.seconds >= NOTABLE * total
        ] or [("unknown", "The collector does not account for its workers' time.")]
    if not named:
        return "none yet", "The speed-up is near the ideal."
    return "; ".join(cause for cause, _ in named), " ".join(evidence for _, evidence in named)


class Reach(NamedTuple):
    """How far a predicted curve gets."""

    curve: Curve
    best: Step
    speedup: float
    stop: Step  # Just past where it levels off. Much further on, idle workers drown whatever stopped it.

    @property
    def scales(self) -> bool:
        return self.speedup >= FLAT

    def __str__(self) -> str:
        failed = listing(step.p for step in self.curve.steps if not step.speedup)
        text = f"{digits(self.speedup)}× with {self.best.p}" if self.scales else "does not scale"
        return text + (failed and f" (no result with {failed})")


def reach_of(curve: Curve) -> Reach | None:
    """None unless it has a speed-up with several workers."""
    speedups = {step.p: step.speedup.mean for step in curve.steps if step.speedup}
    steps = [step for step in curve.steps[1:] if step.speedup]
    if not steps:
        return None
    best = max(steps, key=lambda step: speedups[step.p])
    knee = next(p for p, speedup in speedups.items() if speedup >= LEVEL * speedups[best.p])
    stop = next((step for step in steps if step.p >= max(2 * knee, 8)), steps[-1])
    return Reach(curve, best, speedups[best.p], stop)
