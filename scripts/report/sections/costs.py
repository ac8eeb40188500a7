"""Collectors and flag values side by side, at one heap and thread count."""

from collections.abc import Sequence

from .. import comparisons, wording
from ..caveats import flags_of_cell, flags_of_point
from ..content import Axis, Chart, Point, Row, Section, Series, Table, slug
from ..model import CPU, KINDS, PAUSE, WALL, Cell, Metric, Workload, figure
from ..selection import Selection

METRICS = {"pause time": PAUSE, "wall time": WALL, "CPU time": CPU}
OTHER = figure("other_seconds")


def point_of(x: float, cell: Cell, metric: Metric, factor: float = 1) -> Point:
    found = cell.estimate(metric)
    return Point(
        x,
        found and found.scaled(factor),
        flags_of_point(cell, metric),
        cell.gap or ("" if found and found.mean else "no pauses"),
    )


def ratio_chart(
    selection: Selection, workloads: Sequence[Workload], base: str, pairs: list[comparisons.Comparison]
) -> tuple[Chart, Table]:
    series, notes = [], []
    for style, (label, metric) in enumerate(METRICS.items()):
        field = comparisons.field_of(selection, pairs, workloads, metric)
        points = []
        for row, (_, subject, first) in enumerate(pairs):
            gaps = [selection.cell(each, variant).gap for each in workloads for variant in (subject, first)]
            points.append(
                Point(
                    row,
                    field.ratio(subject, first),
                    field.flags(subject, first),
                    next(filter(None, gaps), "nothing to compare"),
                )
            )
        series.append(Series(label, points, "markers", style))
        if field.left_out:
            notes.append(
                f" The {label} leaves out {wording.listing(field.left_out, 99)}, where a cell failed or has "
                f"no {label}."
            )
    scope = workloads[0].name if len(workloads) == 1 else "geometric mean"
    chart = Chart(
        f"against-{slug(base)}",
        f"Against {base}",
        f"{scope}; {selection.setting}",
        "Left of the line is better. An interval that crosses it is no measurable difference."
        + "".join(notes),
        Axis("compared"),
        Axis(f"time ÷ that of {base[:40]}", log=True),
        series,
        [Row(each.label) for each in pairs],
        [(1, "")],
    )
    rows = [
        [
            pair.label,
            *(
                wording.judged(each.points[row].y) if each.points[row].y else each.points[row].gap
                for each in series
            ),
        ]
        for row, pair in enumerate(pairs)
    ]
    return chart, Table(chart.title, ["", *(label[0].upper() + label[1:] for label in METRICS)], rows)


def ratios(selection: Selection, workloads: Sequence[Workload]) -> list[tuple[Chart, Table]]:
    groups = {selection.reference.collector: comparisons.of_collectors(selection)}
    groups |= comparisons.of_flags(selection)
    made = [ratio_chart(selection, workloads, base, pairs) for base, pairs in groups.items() if pairs]
    return [
        (chart, table)
        for chart, table in made
        if any(point.y for series in chart.series for point in series.points)
    ]


def overview(selection: Selection) -> Section:
    made = ratios(selection, selection.study.workloads)
    return Section(
        "Cost",
        f"Geometric means over the workloads, at {selection.setting}.",
        [chart for chart, _ in made],
        [table for _, table in made],
        [] if made else ["No ratios: no two collectors or flag values have completed a workload."],
    )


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


def cell_row(cell: Cell) -> list[str]:
    counts = [f"{round(cell.mean(figure(f'{kind}_count')), 1):g}" for kind in KINDS]
    return [
        *(wording.mean_time(cell.estimate(metric)) for metric in (WALL, CPU, PAUSE, OTHER)),
        " + ".join(counts) if cell.results else wording.NOTHING,
        str(len(cell.runs)),
        ", ".join(filter(None, [cell.gap, *sorted(flags_of_cell(cell))])),
    ]


def section(selection: Selection, workload: Workload) -> Section:
    cells, every = selection.cells(workload), selection.all_cells(workload)
    header = ["Wall time", "CPU time", "Pause time", "Other pauses", "Young + full + other", "Runs", "Flags"]
    made = Section(
        "Cost",
        "" if selection.study.single_run else f"At {selection.setting}.",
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
    for chart, table in ratios(selection, [workload]):
        made.charts.append(chart)
        made.tables.append(table._replace(folded=len(selection.study.workloads) > 1))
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
