"""CSV files, in which no name becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from .content import Chart
from .model import Study
from .reading import RECORD
from .results import SUMMARY, USAGE

FIGURES = ("wall_seconds", "cpu_seconds", *SUMMARY, *USAGE)
FORMULA = re.compile(r"(?!-[0-9.]+\Z)(\s*[=+@-]|[\t\r\n])")


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value for value in row]
        for row in rows
    )
    return text.getvalue().encode(errors="replace")


def results_csv(studies: list[Study]) -> bytes:
    varied = [name for name, _ in studies[0].cells[0].variant.vary]
    header = [
        "workload",
        "collector",
        "threads",
        "heap",
        *varied,
        "invocation",
        "outcome",
        *FIGURES,
        "heap_bytes",
        *RECORD,
        "machine",
        "flags",
        "detail",
    ]
    rows = [
        [
            cell.workload,
            cell.variant.collector,
            cell.threads,
            cell.heap,
            *map(dict(cell.variant.vary).get, varied),
            run.round,
            run.outcome,
            *map((run.result.figures if run.result else {}).get, FIGURES),
            cell.heap_bytes,
            *map(run.record.get, RECORD),
            run.machine,
            " ".join(run.result.flags if run.result else ()),
            run.detail,
        ]
        for study in studies
        for cell in study.cells
        for run in cell.runs
    ]
    return as_csv([header, *rows])


def chart_csv(chart: Chart) -> bytes:
    def rounded(value: float | None) -> float | None:
        return None if value is None else float(f"{value:.7g}")

    return as_csv(
        [
            ["series", chart.x.label, chart.y.label, "low", "high", "flags", "gap"],
            *(
                [
                    series.label,
                    str(chart.rows[int(point.x)]) if chart.rows else rounded(point.x),
                    *map(rounded, point.y or (None,) * 3),
                    " ".join(sorted(point.flags)),
                    "" if point.y else point.gap,
                ]
                for series in chart.series
                for point in series.points
            ),
        ]
    )
