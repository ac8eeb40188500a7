"""Findings of the longest waits: stalls, and the latency of requests."""

from collections.abc import Iterator

from ..caveats import caution
from ..content import Finding, Table
from ..model import Cell, figure
from ..selection import Selection, describe
from ..wording import count, listing, mean_time, time


def longest(cell: Cell, what: str) -> float:
    """The longest pause or stall of all its runs."""
    return max(cell.samples(figure(f"max_{what}_seconds")).values(), default=0)


def stalls(selection: Selection) -> Iterator[Finding]:
    """Of every side that stalls in any cell, so that its short pauses do not hide that."""
    worst: dict[str, Cell] = {}
    for cell in sorted(selection.study.cells, key=lambda cell: -longest(cell, "stall")):
        if cell.mean(figure("stall_count")):
            worst.setdefault(cell.variant.side, cell)
    if not worst:
        return
    details = [
        f"{describe(cell)}, on {cell.workload}: a run has {round(cell.mean(figure('stall_count')), 1):,g} "
        f"stalls on average, of {mean_time(cell.estimate(figure('stall_seconds')))} in all. The longest "
        f"is {time(longest(cell, 'stall'))}, and the longest pause {time(longest(cell, 'pause'))}."
        for cell in worst.values()
    ]
    side, cell = next(iter(worst.items()))
    others = f", and {count(len(worst) - 1, 'other side')} stalled too" if len(worst) > 1 else ""
    yield Finding(
        f"{side} stalled a mutator for up to {time(longest(cell, 'stall'))} outside its pauses, "
        f"which lasted up to {time(longest(cell, 'pause'))}{others}.",
        details,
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
