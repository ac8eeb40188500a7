"""Sides and flag values together, at one heap and thread count."""

from collections.abc import Sequence

from .. import comparisons, jvms, scores, wording
from ..caveats import flags_of_point
from ..content import Axis, Chart, Point, Row, Scores, Section, Series, Table, slug
from ..model import CPU, KINDS, LENGTH, PAUSE, WALL, Cell, Metric, Workload, figure
from ..selection import Selection
from ..statistics import Estimate

OTHER = figure("other_seconds")


def point_of(x: float, cell: Cell, metric: Metric, factor: float = 1) -> Point:
    found = cell.estimate(metric)
    return Point(
        x,
        found and found.scaled(factor),
        flags_of_point(cell, metric),
        cell.gap or ("" if found and found.mean else "no pauses"),
    )


def ratios(
    selection: Selection, workloads: Sequence[Workload], base: str, pairs: list[comparisons.Comparison]
) -> Scores:
    columns, notes = [], []
    for label, metric in comparisons.MEASURES.items():
        field = comparisons.field_of(selection, pairs, workloads, metric)
        points = [field.point(row, each.subject, each.base) for row, each in enumerate(pairs)]
        if not any(point.y for point in points):
            continue
        columns.append(Series(label, points))
        if field.left_out and metric in (WALL, CPU, PAUSE):
            notes.append(
                f"The {label} leaves out {wording.listing(field.left_out, 99)}, where a cell failed or has "
                f"no {label} to compare."
            )
    return Scores(f"Against {base}", [each.label for each in pairs], columns, " ".join(notes))


def add_ratios(made: Section, selection: Selection, workloads: Sequence[Workload]) -> None:
    """The tails' ratios are in the tables only: they can be a hundred times as far from 1."""
    subtitle = f"{workloads[0].name if len(workloads) == 1 else 'geometric mean'}; {selection.setting}"
    groups = {selection.baseline.side: comparisons.of_sides(selection)} | comparisons.of_flags(selection)
    for base, pairs in groups.items():
        table = ratios(selection, workloads, base, pairs)
        totals = table._replace(columns=[each for each in table.columns if each.label.endswith(" time")])
        made.charts += scores.charts(totals, f"against-{slug(base)}", subtitle, f"time ÷ that of {base[:40]}")
        if table.columns:
            made.scores.append(table._replace(folded=base == selection.baseline.side))
    table = jvms.scores(selection, workloads)
    made.charts += scores.charts(table, "against-fastest-jvm", subtitle, "gclab's time ÷ the JVM's")


def overview(selection: Selection) -> Section:
    made = Section("Cost", f"Geometric means over the workloads, at {selection.setting}.")
    add_ratios(made, selection, selection.study.workloads)
    if not made.charts:
        made.notes.append("No ratios: no two sides or flag values have completed a workload.")
    return made


def pause_chart(selection: Selection, workload: Workload, cells: list[Cell]) -> Chart:
    factor, unit = wording.unit_of(max(cell.mean(PAUSE) for cell in cells))

    def points(metric: Metric) -> list[Point]:
        return [point_of(row, cell, metric, factor) for row, cell in enumerate(cells)]

    series = [
        Series(
            kind,
            [
                point._replace(y=point.y and point.y._replace(low=None, high=None), flags=frozenset())
                for point in points(figure(f"{kind}_seconds"))
            ],
            "layer",
            style,
        )
        for style, kind in zip((0, 2, 1), KINDS)
        if kind != "other" or any(cell.mean(OTHER) for cell in cells)
    ]
    return Chart(
        "pause-time",
        "Time in pauses",
        f"{workload.name}; {selection.setting}",
        "The mean of a run, with the interval of the total. Mixed collections count as young.",
        Axis("collector"),
        Axis(f"pause time ({unit})", low=0),
        [*series, Series("total", points(PAUSE), "whisker")],
        [Row(str(cell.variant)) for cell in cells],
    )


def other_chart(selection: Selection, workload: Workload, cells: list[Cell]) -> Chart:
    """They are too short to read in a stack beside the young and full ones."""
    factor, unit = wording.unit_of(max(cell.mean(OTHER) for cell in cells))
    points = [point_of(row, cell, OTHER, factor) for row, cell in enumerate(cells)]
    return Chart(
        "other-pauses",
        "Time in other pauses",
        f"{workload.name}; {selection.setting}",
        "The pauses that are neither young nor full, such as initial marks and remarks, in the mean run.",
        Axis("collector"),
        Axis(f"pause time ({unit})", low=0),
        [Series("other", points, "markers")],
        [Row(str(cell.variant)) for cell in cells],
    )


def marked_time(found: Estimate | None) -> str:
    return wording.mean_time(found) + " ○" * bool(found and found.noisy)


def cell_row(cell: Cell) -> list[str]:
    counts = [f"{round(cell.mean(figure(f'{kind}_count')), 1):g}" for kind in KINDS]
    return [
        *(marked_time(cell.estimate(metric)) for metric in (LENGTH, figure("cpu_seconds"), PAUSE, OTHER)),
        " + ".join(counts) if cell.results else wording.NOTHING,
        str(len(cell.runs)),
        ", ".join(filter(None, [cell.gap, *sorted(cell.flags)])),
    ]


def section(selection: Selection, workload: Workload) -> Section:
    cells, every = selection.cells(workload), selection.all_cells(workload)
    header = ["Wall time", "CPU time", "Pause time", "Other pauses", "Young + full + other", "Runs", "Flags"]
    made = Section(
        "Cost",
        "" if selection.study.single_run else f"At {selection.setting}. ○ marks a noisy figure.",
        tables=[
            Table(
                "Mean of a run",
                ["Collector", *header],
                [[str(cell.variant), *cell_row(cell)] for cell in cells],
            )
        ],
    )
    if len(cells) > 1 and any(cell.mean(PAUSE) for cell in cells):
        made.charts.append(pause_chart(selection, workload, cells))
    if len(cells) > 1 and any(cell.mean(OTHER) for cell in cells):
        made.charts.append(other_chart(selection, workload, cells))
    add_ratios(made, selection, [workload])
    if len(every) > len(cells):
        made.tables.append(
            Table(
                f"All {len(every)} cells",
                ["Collector", "Heap", "Workers", *header],
                [
                    [str(cell.variant), cell.heap, str(cell.threads or "default"), *cell_row(cell)]
                    for cell in every
                ],
                folded=True,
            )
        )
    return made
