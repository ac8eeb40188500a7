"""CSV files, in which no name becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from .content import Chart
from .model import Cell, Run, Study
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


def flags_of_row(run: Run, cell: Cell, of_cell: frozenset[str]) -> str:
    """The run's own, and those that only a whole cell can have, such as noisy."""
    return " ".join(sorted(of_cell.difference(cell.flags).union(run.result.flags if run.result else ())))


def results_csv(studies: list[Study], flags: dict[Cell, frozenset[str]]) -> bytes:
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
        "out_of_memory_cause",
        "study_flags",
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
            flags_of_row(run, cell, flags[cell]),
            run.detail,
            run.result.facts.out_of_memory_cause if run.result else "",
            " ".join(study.settings.get("flags", ())),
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
