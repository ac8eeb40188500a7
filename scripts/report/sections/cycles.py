"""The hardware's counters, for the mutators and the collector apart."""

from .. import wording
from ..content import Axis, Chart, Point, Row, Section, Series, Table
from ..model import Cell, Workload, figure
from ..results import EVENTS
from ..selection import Selection
from ..statistics import Estimate

THREADS = {"mutator": "mutators", "gc": "collector"}


def counts(cell: Cell, threads: str) -> dict[str, float]:
    """Of the mean run, without the events that were not counted."""
    return {event: found.mean for event in EVENTS if (found := cell.estimate(figure(f"{threads}_{event}")))}


def row_of(own: dict[str, float]) -> list[str]:
    def rate(event: str, per: str, factor: float) -> str:
        return wording.digits(factor * own[event] / own[per] if event in own and own.get(per) else None)

    return [
        *(wording.amount(own[event]) if event in own else wording.NOTHING for event in EVENTS[:2]),
        rate("instructions", "cycles", 1),
        *(rate(event, "instructions", 1000) for event in EVENTS[2:]),
    ]


def chart(selection: Selection, workload: Workload, cells: list[Cell]) -> Chart:
    def point(row: int, cell: Cell, threads: str) -> Point:
        cycles = counts(cell, threads).get("cycles")
        found = None if cycles is None else Estimate(cycles / 1e6)
        return Point(row, found, frozenset(cell.flags), cell.gap or "not counted")

    return Chart(
        "cycles",
        "Where the cycles go",
        f"{workload.name}; {selection.setting}",
        "The mean of a run. Barriers and allocation are among the mutators' cycles.",
        Axis("collector"),
        Axis("cycles (millions)", low=0),
        [
            Series(name, [point(row, cell, threads) for row, cell in enumerate(cells)], "layer", style)
            for style, (threads, name) in zip((0, 2), THREADS.items())
        ],
        [Row(str(cell.variant)) for cell in cells],
    )


def section(selection: Selection, workload: Workload) -> Section:
    made, cells = Section("Where the cycles go"), selection.cells(workload)
    rows = [
        [str(cell.variant), name, *row_of(own)]
        for cell in cells
        for threads, name in THREADS.items()
        if (own := counts(cell, threads))
    ]
    header = ["Collector", "Threads", "Cycles", "Instructions", "Per cycle", "Cache misses", "TLB misses"]
    made.tables.append(Table("Counters, with misses for each 1,000 instructions", header, rows))
    if any("cycles" in counts(cell, "mutator") for cell in cells):
        made.charts.append(chart(selection, workload, cells))
    refusals = {each.facts.hardware_refusal for cell in cells for each in cell.results.values()} - {""}
    if refusals:
        lacking = "Some hardware counters are missing" if rows else "No hardware counters"
        made.notes.append(f"{lacking}: {'; '.join(sorted(refusals)).rstrip('.')}.")
    return made
