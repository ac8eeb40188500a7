"""Findings of the longest waits: stalls, and the latency of requests."""

from collections.abc import Iterator

from ..caveats import caution
from ..content import Finding, Table
from ..model import Cell, figure
from ..selection import Selection, describe
from ..wording import listing, mean_time, time

STALLED, UNTOLD = figure("stall_seconds"), "not recorded"
WAITS_TITLE = "Pauses and stalls of the mean run, and the longest of any"
WAITS = ("Pauses", "In all", "Longest", "Stalls", "In all", "Longest")


def waits(cell: Cell, what: str) -> list[str]:
    """Of pauses or stalls: their number and total in the mean run, and the longest of any run."""
    events, total = cell.estimate(figure(f"{what}_count")), cell.estimate(figure(f"{what}_seconds"))
    longest = max(cell.samples(figure(f"max_{what}_seconds")).values(), default=None)
    return [
        f"{round(events.mean, 1):,g}" if events else UNTOLD,
        mean_time(total) if total else UNTOLD,
        UNTOLD if longest is None else time(longest),
    ]


def stalls(selection: Selection) -> Iterator[Finding]:
    """Of every side that stalls in any cell, so that its short pauses do not hide that."""
    worst: dict[str, Cell] = {}
    for cell in sorted(selection.study.cells, key=lambda cell: -cell.mean(STALLED)):
        if cell.mean(STALLED):
            worst.setdefault(cell.variant.side, cell)
    if not worst:
        return
    first = next(iter(worst.values()))
    rows = [[f"{c.workload}, {describe(c)}", *waits(c, "pause"), *waits(c, "stall")] for c in worst.values()]
    yield Finding(
        f"Mutators stall outside the pauses under {listing(worst)}, for up to "
        f"{mean_time(first.estimate(STALLED))} in a run.",
        ["Here is the cell in which each stalls most. Stalls are summed over the mutators."],
        tables=(Table(WAITS_TITLE, ["Cell", *WAITS], rows),),
    )


def latency(selection: Selection) -> Iterator[Finding]:
    """With a table of every side, on every workload that has requests."""
    claims, flags = [], set[str]()
    columns = [["p99 / p99.9", *map(str, selection.listed)]]
    for workload in selection.study.workloads:
        metered = {cell: cell.events("metered_100ms") for cell in selection.cells(workload)}
        if tails := {cell: tail for cell, events in metered.items() if (tail := events.percentile(99))}:
            best = min(tails, key=tails.__getitem__)
            claims.append(f"{time(tails[best])} on {workload.name} ({best.variant})")
            flags.update(*(cell.flags for cell in tails))
            both = [
                cell.gap or f"{time(events.percentile(99))} / {time(events.percentile(99.9))}"
                for cell, events in metered.items()
            ]
            columns.append([workload.name, *both])
    if claims:
        header, *rows = [list(row) for row in zip(*columns)]
        yield Finding(
            f"At best, 99% of requests take at most {listing(claims, 4)}, pooled and so with no interval.",
            [f"That is latency metered over 100 ms, at {selection.setting}.{caution(flags)}"],
            tables=(Table("Metered latency of each side", header, rows),),
        )
