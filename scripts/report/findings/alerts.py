"""What went wrong in a study, or makes its numbers unfit to quote."""

from collections.abc import Iterator

from ..caveats import reasons_for
from ..content import Finding
from ..model import Cell, Study
from ..results import FAILURES
from ..selection import describe
from ..wording import count, listing
from . import recordings

MOST_WARNINGS = 5


def unfit_for_timing(studies: list[Study]) -> str:
    return listing(reasons_for("not_for_timing", (result for study in studies for result in study.results)))


def load(study: Study) -> Iterator[Finding]:
    if runs := [run for run in study.runs if run.result and "loaded" in run.result.flags]:
        highest = max(run.record["load_average"] for run in runs)
        cpus = count(study.machine["usable_cpus"], "CPU")
        yield Finding(
            f"The machine was busy: its load average reached {highest:.3g} on {cpus}.",
            [
                f"That is more than the study explains, and left {len(runs):,} of "
                f"{count(len(study.runs), 'invocation')} short of CPUs. Repeat it on a quiet machine."
            ],
            warning=True,
        )


def faults(studies: list[Study], outcome: str, verb: str) -> Iterator[Finding]:
    cells = [cell for study in studies for cell in study.cells]
    failed = [(cell, run) for cell in cells for run in cell.runs if run.outcome == outcome]
    if failed:
        cell, run = failed[0]
        first = f"{cell.workload}, {describe(cell)}, round {run.round}: {run.detail or outcome}"
        detail = f"Under {listing(cell.variant for cell, _ in failed)}. The first is {first}"
        yield Finding(f"{count(len(failed), 'invocation')} {verb}.", [detail], warning=True)


def warnings(studies: list[Study]) -> Iterator[Finding]:
    """What voids the numbers, and so comes before any."""
    for what, predicted in (("times", False), ("predictions", True)):
        if reasons := unfit_for_timing([study.only(predicted) for study in studies]):
            yield Finding(
                f"These {what} are not for publication.", [f"They were taken with {reasons}."], True
            )
    yield from faults(studies, "wrong_result", "gave a wrong result")
    yield from faults(studies, "crash", "crashed")
    yield from recordings.too_coarse(studies)
    for study in studies:
        yield from load(study)
    if unchecked := listing(each.name for each in studies[0].workloads if each.unchecked):
        detail = "The reference collector did not complete, so there was no checksum to compare with."
        yield Finding(f"Nothing shows that {unchecked} gave the right result.", [detail], True)
    done, planned = sum(len(study.runs) for study in studies), studies[0].planned
    if done < planned:
        headline = f"The study is unfinished: {done:,} of {count(planned, 'invocation')} have run."
        yield Finding(headline, ['Run the same "gclab sweep" again to resume it.'], True)
    if len(studies) > 1:
        headline = f"It ran on {len(studies)} kinds of machine."
        yield Finding(headline, ["Each is analysed apart, and no figure pools them."], True)


def of_cells(study: Study, cells: list[Cell], event: str, remark: str = "") -> Finding:
    subject = "The run" if study.single_run else count(len(cells), "cell")
    collectors, heaps = listing(c.variant.side for c in cells), listing(c.heap for c in cells)
    return Finding(f"{subject} {event}.", [f"Under {collectors}, at heap {heaps}.{remark}"])


def gaps(study: Study) -> Iterator[Finding]:
    causes = listing(sorted({each.facts.out_of_memory_cause for each in study.results} - {""}))
    for outcome, event, remark in (
        ("out_of_memory", "ran out of memory", causes and f" The cause: {causes}."),
        ("timeout", "timed out", ""),
    ):
        if cells := [cell for cell in study.cells if any(run.outcome == outcome for run in cell.runs)]:
            yield of_cells(study, cells, event, f"{remark} A cell with a failure has no mean.")


def fallbacks(study: Study) -> Iterator[Finding]:
    """Completed runs in which a collector had to leave its usual way, which a mean does not show."""
    for failure in FAILURES.values():
        cells = [c for c in study.cells if any(failure in each.facts.failures for each in c.results.values())]
        if cells:
            yield of_cells(study, cells, f"had {failure}")


def growth(study: Study) -> Iterator[Finding]:
    """What did not run side by side, as the study grew."""
    names = [side.name for side in study.sides.values()]
    if split := listing(name for name in names if names.count(name) > 1):
        detail = "Each build is a side of its own. Two sides with no rounds in common have Welch's interval."
        yield Finding(f"More than one build of gclab swept {split}.", [detail])
    if late := [cell for cell in study.cells if cell.joined]:
        sides, workloads = listing(c.variant.side for c in late), listing(c.workload for c in late)
        early = max(cell.joined for cell in late)
        detail = (
            f"Under {sides}, on {workloads}. Their early rounds (up to {early}) did not run beside the "
            "others', so any drift of the machine in between is in their ratios."
        )
        yield Finding(f"{count(len(late), 'cell')} joined the study late.", [detail])


def printed(study: Study) -> Iterator[Finding]:
    if said := sorted({line for each in study.results for line in each.facts.warnings}):
        more = [f"And {len(said) - MOST_WARNINGS} more."] * (len(said) > MOST_WARNINGS)
        yield Finding("Some runs printed warnings.", said[:MOST_WARNINGS] + more)


def remarks(study: Study) -> Iterator[Finding]:
    """What a reader should know, though the numbers stand."""
    yield from recordings.limits(study)
    yield from fallbacks(study)
    yield from gaps(study)
    yield from growth(study)
    if study.stopped == "budget" and (precision := study.settings["precision"]):
        headline = f"The time budget ran out before the study reached its precision of ±{100 * precision:g}%."
        yield Finding(headline, [f"It has {count(study.rounds, 'round')}."])
    yield from printed(study)
