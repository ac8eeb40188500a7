"""Says why a curve falls short of the ideal.

Perfect scaling would keep the workers' summed time at what one worker needs. What p workers need beyond
that is the growth of the four states, so each state has a share of the loss.
"""

from . import wording
from .model import STATES, Account
from .scaling import Curve, Step

NEAR_IDEAL = 0.9  # Of efficiency.
NARROW = 0.75  # A shape whose ceiling is below this share of the workers cannot keep them busy.
UNEVEN = 1.2  # Of imbalance.


def losses(account: Account, alone: Account) -> dict[str, float]:
    grown = {state: max(0.0, getattr(account, state) - getattr(alone, state)) for state in STATES}
    return {state: seconds / (sum(grown.values()) or 1) for state, seconds in grown.items()}


def diagnose(curve: Curve, step: Step) -> tuple[str, str]:
    """The main cause in a few words, and the evidence."""
    own, alone = step.account, curve.steps[0].account
    if not (own and alone and own.work and alone.work and step.efficiency):
        return "unknown", "The collector does not account for its workers' time."
    if step.efficiency.mean >= NEAR_IDEAL:
        return "near the ideal", f"Workers are busy for {own.utilisation:.0%} of a pause."
    lost = losses(own, alone)
    waiting, ceiling = lost["steal"] + lost["termination"], curve.workload.ceiling(step.p)
    inflation = f"{wording.digits(own.inflation(alone))}×"
    if lost["work"] >= max(waiting, lost["idle"]):
        if "unequal_work" in step.flags and own.bytes > 1.05 * alone.bytes > 0:
            cause, evidence = "more work", (f"the workers copy or mark {own.bytes / alone.bytes:.2f}× the bytes, "
                                            f"and work {inflation} as long in all")
        else:
            cause, evidence = "work inflation", (f"the same job takes {inflation} as much working time, which "
                                                 "points to caches, memory bandwidth or contention")
        share = lost["work"]
    elif lost["idle"] >= waiting:
        cause, share = "serial or idle time", lost["idle"]
        evidence = (f"workers are idle for {own.share('idle'):.0%} of a pause, while one thread runs a step "
                    "or they wake")
    else:
        share = waiting
        evidence = (f"workers look or wait for work for {own.share('steal') + own.share('termination'):.0%} "
                    "of a pause")
        if ceiling is not None and ceiling < NARROW * step.p:
            cause = "the object graph's shape"
            deep = f", {curve.workload.depth:,.0f} levels deep," if curve.workload.depth else ""
            evidence += f", and the graph{deep} is predicted to allow {wording.digits(ceiling)}× at best"
        elif (own.imbalance or 0) >= UNEVEN:
            cause = "imbalance"
            evidence += f", and the busiest works {wording.digits(own.imbalance)}× as long as the mean"
        else:
            cause = "stealing" if lost["steal"] > lost["termination"] else "termination"
            evidence += ", although their work is even"
    return cause, f"{evidence[0].upper()}{evidence[1:]}. That is {share:.0%} of the time lost."


def forecast(curve: Curve) -> str:
    """What the fits say; empty without them."""
    if not (curve.amdahl and curve.usl):
        return ""
    limit, peak = curve.amdahl.ceiling, curve.usl.peak
    amdahl = f"levels off at {wording.digits(limit)}×" if limit else "has no ceiling"
    usl = "has no peak"
    if peak:
        usl = f"peaks at {wording.digits(curve.usl.speedup(peak))}× with {wording.digits(peak)} workers"
        usl += ", an extrapolation" if peak > max(curve.fitted) else ""
    return f"Amdahl's fit {amdahl}; the USL's {usl}."
