"""The tails of pauses, stalls and request latency, from the events of all invocations."""

import math

from .. import wording
from ..content import Axis, Chart, Point, Section, Series, Table, slug
from ..findings.tails import WAITS, WAITS_TITLE, waits
from ..model import LATENCIES, Cell, Workload
from ..selection import Selection
from ..statistics import Distribution, Estimate

DRAWN = (50, 75, 90, 95, 98, 99, 99.5, 99.9, 99.95, 99.99, 99.995, 99.999, 99.9999)
LABELLED = (50, 75, 90, 95, 99, 99.9, 99.99, 99.999, 99.9999)
LISTED = {"p50": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "Longest": 100}


def place(q: float) -> float:
    return round(100 / (100 - q), 3)


def chart(selection: Selection, workload: Workload, name: str, pooled: dict[Cell, Distribution]) -> Chart:
    what, series = LATENCIES.get(name, "pause length"), []
    for style, (cell, events) in enumerate(pooled.items()):
        points = [
            Point(place(q), Estimate(1e3 * value), frozenset(cell.flags))
            for q in DRAWN
            if (value := events.percentile(q)) and (q == 50 or events.count >= math.floor(place(q)))
        ]
        series.append(
            Series(
                f"{cell.variant} (n = {events.count:,})" if points else str(cell.variant),
                points or [Point(place(50), None, gap=cell.gap or "no events")],
                style=style,
            )
        )
    caption = {
        "pauses": "The pauses of all runs, pooled. A curve ends where there are too few to go on.",
        "simple": "From a request's start to its end. It hides the queue that a pause builds.",
    }
    return Chart(
        f"tail-{slug(name)}",
        f"Tail of {what}",
        f"{workload.name}; {selection.setting}",
        caption.get(
            name,
            "From when a request would have arrived if arrivals were even over "
            + ("the whole run." if name == "metered_full" else "100 ms."),
        )
        + selection.thinning,
        Axis("percentile q, at 1 ÷ (1 − q)", log=True, ticks={place(q): str(q) for q in LABELLED}),
        # The requests that met no queue would flatten the tail.
        Axis(f"{what} (ms)", log=True, span=300 if name.startswith("metered") else math.inf),
        series,
    )


def section(selection: Selection, workload: Workload) -> Section:
    made, rows = Section("Tails"), []
    cells = [cell for cell in selection.cells(workload) if cell.results]
    header = ["Collector", *WAITS]
    summary = [[str(cell.variant), *waits(cell, "pause"), *waits(cell, "stall")] for cell in cells]
    for name in ("pauses", *LATENCIES):
        drawn = {cell: cell.events(name) for cell in selection.drawn_cells(workload)}
        pooled = [drawn.get(cell) or cell.events(name) for cell in cells]
        if any(events.count >= 4 for events in drawn.values()):
            made.charts.append(chart(selection, workload, name, drawn))
        elif name == "pauses":
            made.notes.append("No tail of pauses: no completed cell has four.")
        elif name == "simple":
            made.notes.append("No tails of request latency: no completed run recorded requests.")
        if name == "metered_100ms" and any(events.count for events in pooled):
            header += ["Metered p99", "p99.9"]
            for row, events in zip(summary, pooled):
                row += [wording.time(events.percentile(q)) for q in (99, 99.9)]
        rows += [
            [
                str(cell.variant),
                LATENCIES.get(name, name),
                f"{events.count:,}",
                *(wording.time(events.percentile(q)) for q in LISTED.values()),
            ]
            for cell, events in zip(cells, pooled)
            if events.count
        ]
    made.tables = [
        Table(WAITS_TITLE, header, summary),
        Table("Percentiles", ["Collector", "Of", "n", *LISTED], rows, folded=len(rows) > 1),
    ]
    return made
