"""What collectors report under names of their own: metrics, kinds, causes, steps and phases."""

from collections.abc import Iterator

from .. import wording
from ..content import Section, Table
from ..model import Cell, Tally, Workload
from ..selection import Selection
from ..statistics import estimate


def amount(values: list[float], unit: str) -> str:
    found = estimate(values)
    if unit == "seconds" or found is None:
        return wording.mean_time(found)
    spell = wording.size if unit == "bytes" else lambda value: f"{round(value, 1):,.12g}"
    margin = f" ± {spell(found.high - found.mean)}" if found.high else ""
    return spell(found.mean) + margin + ("" if unit in ("bytes", "count") else f" {unit}")


def metric_rows(cell: Cell) -> Iterator[list[str]]:
    results = cell.results.values()
    for name, unit in {name: unit for each in results for name, (_, unit) in each.metrics.items()}.items():
        yield [name, amount([each.metrics.get(name, (0, unit))[0] for each in results], unit)]


def tally_rows(cell: Cell) -> Iterator[list[str]]:
    for key in dict.fromkeys(key for each in cell.results.values() for key in each.tallies):
        events, seconds = zip(*(each.tallies.get(key, Tally()) for each in cell.results.values()))
        yield [*key, amount(list(events), "count"), amount(list(seconds), "seconds")]


def section(selection: Selection, workload: Workload) -> Section:
    cells = selection.cells(workload)
    metrics, tallies = (
        [[str(cell.variant), *row] for cell in cells for row in rows(cell)]
        for rows in (metric_rows, tally_rows)
    )
    tables = [
        Table("Metrics", ["Collector", "Name", "Amount"], metrics),
        Table("Kinds, causes, steps and phases", ["Collector", "Of", "Name", "n", "Time"], tallies, True),
    ]
    return Section("In each collector's own terms", "The mean of a run.", tables=tables)
