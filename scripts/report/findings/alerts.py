"""What went wrong in a study, or makes its numbers unfit to quote."""

from collections.abc import Iterator

from ..content import Finding
from ..model import Study
from ..selection import describe
from ..wording import count, listing


def unfit_for_timing(study: Study) -> str:
    reasons = {why for cell in study.cells for why in cell.flags.get("not_for_timing", "").split(", ")}
    return listing(sorted(reasons - {""}))


def faults(studies: list[Study], outcome: str, verb: str) -> Iterator[Finding]:
    cells = [cell for study in studies for cell in study.cells]
    failed = [(cell, run) for cell in cells for run in cell.runs if run.outcome == outcome]
    if failed:
        cell, run = failed[0]
        first = f"{cell.workload}, {describe(cell)}, round {run.round}: {run.detail or outcome}"
        detail = f"Under {listing(cell.variant for cell, _ in failed)}. The first is {first}"
        yield Finding(f"{count(len(failed), 'invocation')} {verb}.", [detail], warning=True)


def warnings(studies: list[Study]) -> Iterator[Finding]:
    """What a reader must know before any number."""
    if reasons := listing(filter(None, map(unfit_for_timing, studies))):
        yield Finding("These times are not for publication.", [f"They were taken with {reasons}."], True)
    yield from faults(studies, "wrong_result", "gave a wrong result")
    yield from faults(studies, "crash", "crashed")
    done, planned = sum(len(study.runs) for study in studies), studies[0].rounds * len(studies[0].cells)
    if done < planned:
        headline = f"The study is unfinished: {done:,} of {count(planned, 'invocation')} have run."
        yield Finding(headline, ['Run the same "gclab sweep" again to resume it.'], True)
    if len(studies) > 1:
        headline = f"It ran on {len(studies)} kinds of machine."
        yield Finding(headline, ["Each is analysed apart, and no figure pools them."], True)


def gaps(study: Study) -> Iterator[Finding]:
    for outcome, verb in (("out_of_memory", "ran out of memory"), ("timeout", "timed out")):
        if cells := [cell for cell in study.cells if any(run.outcome == outcome for run in cell.runs)]:
            subject = "The run" if study.single_run else count(len(cells), "cell")
            collectors, heaps = listing(c.variant.collector for c in cells), listing(c.heap for c in cells)
            detail = f"Under {collectors}, at heap {heaps}. A cell with a failure has no mean."
            yield Finding(f"{subject} {verb}.", [detail])
