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
MANY_SEARCHES = 4  # Likewise. With nothing on offer it makes one in each trace.
LONG = 10  # Times the delay of waking: so much work could have been shared.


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


def never_steals(own: Account) -> bool:
    """A thief searches again only if it sees work on offer, and a search tries each other worker twice."""
    thieves = own.collections * (own.workers - 1)
    searches = own.steal_attempts / (2 * (own.workers - 1))
    return own.steals < FEW_STEALS * thieves and searches > MANY_SEARCHES * thieves


def why_starved(
    curve: Curve, step: Step, own: Account, phase: Phase, tracing: bool
) -> tuple[str, str] | None:
    """What keeps the work from the phase's workers, however fast they ask for it."""
    busy, ceiling = phase.work / phase.seconds, curve.workload.ceiling(step.p)
    simulation = simulations(step.cell)[0]
    # A ceiling that is far above what the workers attain is not what holds them.
    if tracing and ceiling is not None and ceiling < min(NARROW * step.p, 3 * busy):
        cause = "a graph without parallelism" if ceiling < FLAT else "a graph with little parallelism"
        return cause, f"and the graph's shape allows {digits(ceiling)}"
    if tracing and never_steals(own):
        attempts = f"{own.steals:,.0f} of {count(own.steal_attempts, 'attempt')} to steal succeed"
        shape = f", though the graph's shape allows {digits(ceiling)}" if ceiling else ""
        return (
            f'workers that never steal, under the policy "{simulation.steal_policy}"',
            f"and {attempts}{shape}",
        )
    if busy < FLAT and phase.work > LONG * simulation.wake * own.collections:
        return f'a serial section, the phase "{phase.name}"', "so its work does not divide"
    return None


def waiting_losses(curve: Curve, step: Step, own: Account, limits: Limits) -> tuple[list[Loss], list[Loss]]:
    """Of the phases that starve their workers, and of the others.

    Workers search and terminate in a trace, and are idle in any other phase. A result has those states only
    by collection, so each phase is taken for the sort that has most time left to explain.
    """
    left = {True: own.steal + own.termination, False: own.idle - limits.serial * (own.workers - 1)}
    waits = [(own.workers * each.seconds - each.work, each) for each in limits.phases if each.parallel]
    starved, others = [], []
    for seconds, phase in sorted((each for each in waits if each[0] > 0), reverse=True):
        tracing = left[True] >= left[False]
        left[tracing] -= seconds
        fact = f'"{phase.name}" keeps {digits(phase.work / phase.seconds)} workers busy'
        if why := why_starved(curve, step, own, phase, tracing):
            starved.append(Loss(why[0], f"{fact}, {why[1]}", seconds))
        else:
            cause = "too little work to steal" if tracing else "waking, or too few tasks,"
            others.append(Loss(f'{cause} in "{phase.name}"', fact, seconds))
    return starved, others


def shared_losses(limits: Limits, own: Account) -> Iterator[Loss]:
    for name, (writes, seconds) in limits.shared.items():
        share = percent(seconds / own.workers / own.seconds)
        yield Loss(
            f'a shared line or lock, "{name}"',
            f"It has {count(writes, 'write')} and {share} of the workers' time",
            seconds,
        )


def total(found: list[Loss]) -> float:
    return sum(each.seconds for each in found)


def scaled(found: list[Loss], seconds: float) -> list[Loss]:
    """To that total."""
    whole = total(found) or 1
    return [each._replace(seconds=each.seconds * seconds / whole) for each in found]


def losses(curve: Curve, step: Step) -> list[Loss]:
    """The largest first. Empty if the collector does not account for its workers' time."""
    own, alone, limits = step.account, curve.steps[0].account, mean_limits(step.cell, curve.kind)
    if not (own and alone and own.work and alone.work):
        return []
    starved, waits = waiting_losses(curve, step, own, limits)
    shared, grown = list(shared_losses(limits, own)), max(0.0, own.work - alone.work)
    # Time on shared lines is also in the workers' states. Starved ones had nothing better to do with it.
    at_work = min(total(shared), grown)
    in_waits = min(total(shared) - at_work, total(waits))
    found = [
        *serial_losses(limits, own),
        *starved,
        *scaled(shared, at_work + in_waits),
        *scaled(waits, total(waits) - in_waits),
        Loss("more work", f"Workers work {digits(own.inflation(alone))}× as long in all", grown - at_work),
    ]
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
        named += [
            (each.cause, f"{each.evidence}: {percent(each.seconds / total(found))} of the time lost.")
            for each in found
            if each is found[0] or each.seconds >= NOTABLE * total(found)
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
    return Reach(curve, best, max(speedups.values()), stop)
