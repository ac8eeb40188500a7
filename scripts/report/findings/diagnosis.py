"""Says why a curve falls short of the ideal.

Perfect scaling would keep the workers' summed time at what one worker needs. What p workers need beyond
that is the growth of the four states, so each state has a share of the loss.
"""

from .. import wording
from ..model import STATES, Account
from ..scaling import Curve, Step

EFFICIENT, IMPLAUSIBLE = 0.9, 1.1  # Between these, an efficiency is near the ideal.
NARROW = 0.75  # A shape whose ceiling is below this share of the workers cannot keep them busy.
UNEVEN = 1.2  # Of imbalance.


def losses(account: Account, alone: Account) -> dict[str, float]:
    grown = {state: max(0.0, getattr(account, state) - getattr(alone, state)) for state in STATES}
    return {state: seconds / (sum(grown.values()) or 1) for state, seconds in grown.items()}


def why_more_work(own: Account, alone: Account) -> tuple[str, str]:
    longer = f"{wording.digits(own.inflation(alone))}× as long in all"
    if own.bytes > 1.05 * alone.bytes > 0:
        return (
            "more work",
            f"Workers copy or mark {own.bytes / alone.bytes:.2f}× the bytes, and work {longer}",
        )
    return "work inflation", f"Workers work {longer}, which points to caches, memory bandwidth or contention"


def why_waiting(curve: Curve, p: int, own: Account, lost: dict[str, float]) -> tuple[str, str]:
    fact = f"Workers look or wait for work for {own.share('steal') + own.share('termination'):.0%} of a pause"
    ceiling, depth = curve.workload.ceiling(p), curve.workload.depth
    if ceiling is not None and ceiling < NARROW * p:
        graph = f"the graph, {depth:,.0f} levels deep," if depth else "the graph"
        limit = f"{wording.digits(ceiling)}× at best"
        return "the object graph's shape", f"{fact}, and {graph} is predicted to allow {limit}"
    if (own.imbalance or 0) >= UNEVEN:
        longer = f"{wording.digits(own.imbalance)}× as long as the mean"
        return "imbalance", f"{fact}, and the busiest works {longer}"
    cause = "stealing" if lost["steal"] > lost["termination"] else "termination"
    return cause, f"{fact}, although their work is even"


def diagnose(curve: Curve, step: Step) -> tuple[str, str]:
    """The main cause in a few words, and the evidence."""
    own, alone = step.account, curve.steps[0].account
    if not (own and alone and own.work and alone.work and step.efficiency):
        return "unknown", "The collector does not account for its workers' time."
    if step.efficiency.mean > IMPLAUSIBLE:
        return "more than the workers explain", "Look for noise, less work, or data that now fits the caches."
    if step.efficiency.mean >= EFFICIENT:
        return "near the ideal", f"Workers are busy for {own.utilisation:.0%} of a pause."
    lost = losses(own, alone)
    waiting = lost["steal"] + lost["termination"]
    share = max(lost["work"], lost["idle"], waiting)
    if share == lost["work"]:
        cause, evidence = why_more_work(own, alone)
    elif share == lost["idle"]:
        cause = "serial or idle time"
        evidence = (
            f"Workers are idle for {own.share('idle'):.0%} of a pause, while one runs a step or all wake"
        )
    else:
        cause, evidence = why_waiting(curve, step.p, own, lost)
    return cause, f"{evidence}. That is {share:.0%} of the time lost."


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
    return f"Amdahl's fit {amdahl}; the USL's {usl}. Fits have no interval."
