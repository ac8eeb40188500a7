"""What a replay cannot show: the program's own time, and anything finer than its recording's resolution."""

from collections.abc import Iterator

from ..content import Finding, Table
from ..model import Study
from ..selection import describe
from ..wording import count, listing, percent, size

HEADER = ["Recording", "Of Java", "Allocated", "Most live", "Resolution", "Known only by class and size"]


def too_coarse(studies: list[Study]) -> Iterator[Finding]:
    if cells := [cell for study in studies for cell in study.cells if "too_coarse" in cell.flags]:
        subject = "The run" if studies[0].single_run else count(len(cells), "cell")
        yield Finding(
            f"{subject} collected more often than {listing(cell.workload for cell in cells)} can resolve.",
            [
                f"The first is {describe(cells[0])}. What survives there is an estimate: give a larger young "
                "generation, or record again with a finer --resolution."
            ],
            warning=True,
        )


def limits(study: Study) -> Iterator[Finding]:
    inputs = {each.name: each.input for each in study.workloads}
    results = [(inputs[cell.workload], run.result) for cell in study.cells for run in cell.runs if run.result]
    known = {name: result.recording for name, result in results if result.recording}
    if not known:
        return
    rows = [
        [name, own.java, *map(size, (own.allocated, own.peak_live, own.resolution)), percent(own.unlinked)]
        for name, own in known.items()
    ]
    details = ["Its wall and CPU time are those of allocating, storing and collecting alone."]
    if any(result.is_program for _, result in results):
        details.append("So only its pauses are compared with those of the real program on a JVM.")
    yield Finding(
        "A replay does none of its program's computing.",
        details,
        tables=(Table("What each recording knows", HEADER, rows),),
    )
