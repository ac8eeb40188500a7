"""CSV files, in which no name becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from .content import Chart
from .model import Cell, Json, Run, Study, Tally
from .reading import RECORD
from .results import STALLS, SUMMARY, USAGE

FIGURES = ("wall_seconds", "cpu_seconds", *SUMMARY, *USAGE)
FORMULA = re.compile(r"(?!-[0-9.]+\Z)(\s*[=+@-]|[\t\r\n])")


class Names(NamedTuple):
    """Those that the collectors of a study have given."""

    metrics: list[str]
    tallies: list[tuple[str, str]]


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value for value in row]
        for row in rows
    )
    return text.getvalue().encode(errors="replace")


def flags_of_row(run: Run, cell: Cell, of_cell: frozenset[str]) -> str:
    """The run's own, and those that only a whole cell can have, such as noisy."""
    return " ".join(sorted(of_cell.difference(cell.flags).union(run.result.flags if run.result else ())))


def row_of(study: Study, cell: Cell, run: Run, flags: frozenset[str], names: Names) -> Json:
    """Its columns in order. New ones go last."""
    figures = run.result.figures if run.result else {}
    row = {
        "workload": cell.workload,
        "collector": cell.variant.collector,
        "threads": cell.threads,
        "heap": cell.heap,
        **dict(cell.variant.vary),
        "invocation": run.round,
        "outcome": run.outcome,
        **{key: figures.get(key) for key in FIGURES},
        "heap_bytes": cell.heap_bytes,
        **{key: run.record.get(key) for key in RECORD},
        "machine": run.machine,
        "flags": flags_of_row(run, cell, flags),
        "detail": run.detail,
        "out_of_memory_cause": run.result.facts.out_of_memory_cause if run.result else "",
        "study_flags": " ".join(study.settings.get("flags", ())),
        **{key: figures.get(key) for key in STALLS},
    }
    metrics, tallies = (run.result.metrics, run.result.tallies) if run.result else ({}, {})
    for name in names.metrics:
        row[f"metric.{name}" if name in row else name] = metrics[name][0] if name in metrics else None
    for what, name in names.tallies:
        count, seconds = tallies.get((what, name), Tally()) if run.result else (None, None)
        row |= {f"{what}.{name}.count": count, f"{what}.{name}.seconds": seconds}
    return row


def results_csv(studies: list[Study], flags: dict[Cell, frozenset[str]]) -> bytes:
    results = [result for study in studies for result in study.results]
    names = Names(
        sorted({name for each in results for name in each.metrics}),
        sorted({key for each in results for key in each.tallies}),
    )
    header = row_of(studies[0], studies[0].cells[0], Run(0, "", None), frozenset(), names)
    runs = [(study, cell, run) for study in studies for cell in study.cells for run in cell.runs]
    rows = [row_of(study, cell, run, flags[cell], names) for study, cell, run in runs]
    return as_csv([header, *([row.get(column) for column in header] for row in rows)])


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
