"""What opens a report: which side is better, by how much and how surely, and a table of all of them."""

from ..comparisons import MEASURES, Field, leading_measure
from ..content import Finding, Point, Scores, Series
from ..methods import pinning
from ..model import Variant
from ..selection import Selection
from ..statistics import Estimate
from ..wording import capital, interval, listing, percent, time, times
from .tails import STALLED


def baseline_point(field: Field, row: int, base: Variant) -> Point:
    """What the others' ratios are of: the geometric mean of its times."""
    product = 1.0
    for each in field.workloads:
        product *= field.selection.cell(each, base).mean(field.metric) ** (1 / len(field.workloads))
    return Point(row, None, field.flags(base), time(product if base in field.variants else None))


def scope(selection: Selection, fields: dict[str, Field]) -> str:
    names = [each.name for each in selection.study.workloads]
    over = f"On {names[0]}" if len(names) == 1 else f"Geometric means over {listing(names)}"
    partial: dict[str, list[str]] = {}
    for measure, field in fields.items():
        kept = [each.name for each in field.workloads]
        if 0 < len(field.left_out) < len(kept):
            partial.setdefault(f"without {listing(field.left_out)}", []).append(measure)
        elif field.left_out:
            partial.setdefault(f"on {listing(kept)} only", []).append(measure)
    exceptions = [f"{capital(listing(measures))}: {which}." for which, measures in partial.items()]
    return " ".join([f"{over}; {selection.setting}.", *exceptions])


def ranking(selection: Selection, fields: dict[str, Field], base: Variant, measure: str) -> Scores:
    """The least in that measure first."""
    order = list(dict.fromkeys([*fields[measure].ranking(), *selection.listed]))
    columns = [
        Series(
            name,
            [
                baseline_point(field, row, base) if variant == base else field.point(row, variant, base)
                for row, variant in enumerate(order)
            ],
        )
        for name, field in fields.items()
    ]
    note = scope(selection, fields)
    return Scores(f"Against {base}", list(map(str, order)), columns, note, baseline=order.index(base))


def is_lower(found: Estimate | None) -> bool:
    return found is not None and found.high is not None and found.high < 1


def saving(found: Estimate, measure: str, other: str) -> str:
    saved = found.mapped(lambda value: 1 - value)
    return f"it takes {percent(saved.mean)} less {measure} {interval(saved)} than {other}"


def headline(field: Field, base: Variant, measure: str) -> tuple[Variant, str]:
    """With the side that it favours: the best of those that measurably beat the baseline."""
    wins, better = ("is fastest", "faster") if measure == "wall time" else ("pauses least", "better")
    order = field.ranking()
    best = next((each for each in order if is_lower(field.ratio(each, base))), base)
    leads = {other: found for other in order if other != best and (found := field.ratio(best, other))}
    if not leads:
        return best, f"Only {best} can be ranked: no other side completed the same workloads."
    level = [other for other, found in leads.items() if not is_lower(found)]
    if best != base and level:
        return best, (
            f"{best} beats the baseline: {saving(leads[base], measure, str(base))}. "
            f"It is not measurably {better} than {listing(level, 4)}."
        )
    if best != base:
        return best, f"{best} {wins}: {saving(leads[base], measure, f'the baseline, {base}')}."
    second, lead = next(iter(leads.items()))
    if not level:
        return best, f"The baseline, {base}, {wins}: {saving(lead, measure, f'the next, {second}')}."
    closest = f"{second} takes {times(lead.mapped(lambda value: 1 / value))}"
    if lead.high is None:
        return best, f"{closest} the {measure} of {base}, but one round has no interval to judge that by."
    none = f"No side is measurably {better} than the baseline, {base}"
    return best, f"{none}: at best, {closest} its {measure}."


def other_leaders(fields: dict[str, Field], best: Variant) -> list[str]:
    """Where the favoured side is measurably beaten."""
    leads: dict[Variant, list[str]] = {}
    for measure, field in fields.items():
        leader = next((each for each in field.ranking() if is_lower(field.ratio(each, best))), None)
        if leader:
            leads.setdefault(leader, []).append(measure)
    beaten = "; ".join(f"{leader} in {listing(measures)}" for leader, measures in leads.items())
    return [f"Measurably better than {best}: {beaten}."] if leads else []


def of(selection: Selection) -> Finding | None:
    """None with nothing to rank."""
    workloads = selection.study.workloads
    fields = {name: Field(selection, selection.listed, workloads, each) for name, each in MEASURES.items()}
    fields = {name: field for name, field in fields.items() if field.variants}
    measure = leading_measure(selection.study.cells)
    if len(selection.listed) < 2 or measure not in fields:
        return None
    leading, details = fields[measure], []
    base = selection.baseline if selection.baseline in leading.variants else leading.variants[0]
    if base != selection.baseline:
        details.append(f"{base} stands in for the baseline, {selection.baseline}, which did not complete.")
    best, text = headline(leading, base, measure)
    if measure != "wall time":
        details.append("Sides are ranked by their pauses, since only a JVM does the program's computing.")
    if "under" in (how := pinning((cell for each in workloads for cell in selection.cells(each)), 4)):
        details.append(f"Take care: workers were {how}.")
    details += other_leaders({name: each for name, each in fields.items() if name != measure}, best)
    if stalling := [c.variant for each in workloads for c in selection.cells(each) if c.mean(STALLED)]:
        details.append(f"Pause time leaves out the stalls of {listing(stalling, 4)}.")
    return Finding(text, details, scores=(ranking(selection, fields, base, measure),))
