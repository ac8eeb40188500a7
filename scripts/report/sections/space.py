"""Time against space, and lower-bound overhead: of each workload, and their geometric mean."""

from collections.abc import Sequence

from .. import overhead, wording
from ..caveats import flags_of
from ..content import Axis, Chart, Point, Row, Section, Series, Table
from ..model import PAUSE, WALL, Cell, Metric, Variant, Workload, mutator_seconds
from ..selection import Selection, describe
from ..statistics import Estimate, Samples, estimate, geometric_ratio

TIMES = {
    "Total": (WALL, "Wall time"),
    "Mutator": (mutator_seconds, "Wall time less the pauses"),
    "GC": (PAUSE, "Pause time"),
}
LBO = (
    "Total cost over the least that any cell costs once its collector's explicit cost is taken away. "
    "The true overhead is at least this."
)


def heap_axis(selection: Selection, workloads: Sequence[Workload]) -> tuple[Axis, dict[str, float]]:
    """With each heap's place. Several workloads have no common place for a size among multiples."""
    heaps, minimum = selection.heaps(workloads[0]), workloads[0].minimum_heap
    places = {name: cell.heap_multiple for name, cell in heaps.items() if cell.heap_multiple}
    sizes = {name: cell.heap_bytes for name, cell in heaps.items() if cell.heap_bytes and name not in places}
    label = "heap ÷ minimum heap" if places else "heap size"
    if not places or (minimum and len(workloads) == 1):
        places |= {name: size / (minimum if places and minimum else 1) for name, size in sizes.items()}
    return (
        Axis(label, log=True, ticks={x: name for name, x in places.items()}),
        dict(sorted(places.items(), key=lambda place: place[1])),
    )


class Grid:
    """Each collector at each heap, over some workloads."""

    def __init__(self, selection: Selection, workloads: Sequence[Workload], heaps: dict[str, float]) -> None:
        self.selection, self.workloads, self.heaps = selection, workloads, heaps

    def point(self, x: float, variant: Variant, heap: str, metric: Metric, bases: Sequence[Samples]) -> Point:
        cells = [self.selection.cell(workload, variant, heap) for workload in self.workloads]
        found = geometric_ratio([(cell.samples(metric), base) for cell, base in zip(cells, bases)])
        gap = next((cell.gap for cell in cells if cell.gap), "no such time to compare")
        return Point(x, found, flags_of(found, cells), gap)

    def series(self, metric: Metric, bases: Sequence[Samples]) -> list[Series]:
        return [
            Series(
                str(variant),
                [self.point(x, variant, heap, metric, bases) for heap, x in self.heaps.items()],
                style=style,
            )
            for style, variant in enumerate(self.selection.drawn)
        ]

    def best(self, workload: Workload, metric: Metric) -> Samples:
        cells = [self.selection.cell(workload, v, heap) for v in self.selection.listed for heap in self.heaps]
        timed = [cell for cell in cells if cell.always_has(metric)]
        return min(timed, key=lambda cell: cell.mean(metric)).samples(metric) if timed else {}

    def time_chart(self, name: str, x: Axis, subtitle: str) -> Chart:
        metric, meaning = TIMES[name]
        series = self.series(metric, [self.best(each, metric) for each in self.workloads])
        title, caption = f"{name} time against space", f"{meaning}, over that of the best cell."
        y = Axis("time ÷ the best", log=True)
        return Chart(f"space-{name.lower()}", title, subtitle, caption, x, y, series)

    def overhead_series(self, cost: str) -> list[Series]:
        found = [base for workload in self.workloads if (base := baseline(self.selection, workload, cost))]
        if len(found) < len(self.workloads):
            return []
        series = self.series(found[0].total, [base.distilled for base in found])
        if len(found) == 1:  # Then it is a plain mean, as in the workload's table.
            for each, variant in zip(series, self.selection.drawn):
                cells = [self.selection.cell(self.workloads[0], variant, heap) for heap in self.heaps]
                each.points[:] = [
                    p._replace(y=found[0].overhead(cell)) for p, cell in zip(each.points, cells)
                ]
        return series

    def charts(self, x: Axis, subtitle: str) -> list[Chart]:
        dumps = any(workload.is_dump for workload in self.workloads)
        made = [self.time_chart(name, x, subtitle) for name in (["GC"] if dumps else TIMES)]
        for cost in overhead.COSTS:
            title, y = f"Lower-bound overhead in {cost} time", Axis(f"{cost} LBO (×)", log=True, low=1)
            made.append(Chart(f"lbo-{cost.lower()}", title, subtitle, LBO, x, y, self.overhead_series(cost)))
        for chart in made:
            chart.caption += self.selection.thinning
        return [chart for chart in made if any(point.y for each in chart.series for point in each.points)]


def baseline(selection: Selection, workload: Workload, cost: str) -> overhead.Baseline | None:
    """A dump has no mutator, and so no cost without its collector."""
    return None if workload.is_dump else overhead.baseline(selection.all_cells(workload), cost)


def overhead_chart(
    selection: Selection, workload: Workload, baselines: dict[str, overhead.Baseline]
) -> Chart:
    def point(row: int, cell: Cell, found: Estimate | None) -> Point:
        return Point(row, found, flags_of(found, [cell]), cell.gap)

    cells = selection.cells(workload)
    series = [
        Series(
            f"{cost} time",
            [point(row, cell, base.overhead(cell)) for row, cell in enumerate(cells)],
            "markers",
            style,
        )
        for style, (cost, base) in enumerate(baselines.items(), 1)
    ]
    return Chart(
        "lbo",
        "Lower-bound overhead",
        f"{workload.name}; {selection.setting}",
        LBO,
        Axis("collector"),
        Axis("LBO (×)"),
        series,
        [Row(str(cell.variant)) for cell in cells],
        [(1, "")],
    )


def overhead_row(cell: Cell, baselines: dict[str, overhead.Baseline]) -> list[str]:
    overheads = [cell.gap or wording.times(base.overhead(cell)) for base in baselines.values()]
    return [str(cell.variant), cell.heap, str(cell.threads or "default"), *overheads]


def section(selection: Selection, workload: Workload) -> Section:
    made, cells = Section("Time against space"), selection.all_cells(workload)
    axis, heaps = heap_axis(selection, [workload])
    baselines = {cost: base for cost in overhead.COSTS if (base := baseline(selection, workload, cost))}
    if len(heaps) > 1:
        made.charts = Grid(selection, [workload], heaps).charts(axis, f"{workload.name}; {selection.workers}")
    else:
        made.title = "Lower-bound overhead"
        made.notes.append("No curves of time against space: there is one heap size.")
        if baselines and len(selection.listed) > 1:
            made.charts.append(overhead_chart(selection, workload, baselines))
    if workload.is_dump:
        made.notes.append("No mutator time or lower-bound overhead: a heap dump has no mutator.")
    elif not baselines:
        made.notes.append("No lower-bound overhead: no cell completed with time outside its pauses.")
    else:
        made.lead = " ".join(
            f"The least {cost} time without a collector is "
            f"{wording.mean_time(estimate(base.distilled.values()))}, from {describe(base.cell)}."
            for cost, base in baselines.items()
        )
        if any(each.recording for cell in cells for each in cell.results.values()):
            made.notes.append("These are of the replays alone. The program's own overhead is smaller.")
        made.tables.append(
            Table(
                "Lower-bound overhead",
                ["Collector", "Heap", "Workers", *(f"LBO in {cost} time" for cost in baselines)],
                [overhead_row(cell, baselines) for cell in cells if not cell.beside_replay],
                folded=len(cells) > 1,
            )
        )
    return made


def overview(selection: Selection) -> Section:
    """Every point is over the same workloads. The tightest heaps go, if that keeps more of the grid."""
    made, every = Section("Time against space"), selection.study.workloads
    axis, heaps = heap_axis(selection, every)
    grids = []
    for first in range(len(heaps) - 1):
        kept = dict(list(heaps.items())[first:])
        cells = {
            each.name: [selection.cell(each, v, heap) for v in selection.drawn for heap in kept]
            for each in every
            if not each.is_dump
        }
        # A collector and heap that fail on every workload are a gap, and exclude none.
        tried = [any(cell.results for cell in point) for point in zip(*cells.values())]
        done = [
            each
            for each in every
            if any(tried)
            and each.name in cells
            and [bool(cell.results) for cell in cells[each.name]] == tried
        ]
        if len(done) > 1:
            grids.append(Grid(selection, done, kept))
    if not grids:
        made.notes.append(
            "No geometric mean of time against space: it needs two workloads, not dumps, that "
            "complete in the same two heaps."
        )
        return made
    grid = max(grids, key=lambda grid: len(grid.workloads) * len(grid.heaps))
    made.charts = grid.charts(axis, f"geometric mean of {len(grid.workloads)} workloads; {selection.workers}")
    made.lead = f"Geometric means over {wording.listing((each.name for each in grid.workloads), 99)}."
    left_out = [each.name for each in every if each not in grid.workloads]
    left_out += [f"heap {heap}" for heap in heaps if heap not in grid.heaps]
    if left_out:
        made.notes.append(
            f"Left out, as a dump or for a cell that did not complete: {wording.listing(left_out, 99)}."
        )
    return made
