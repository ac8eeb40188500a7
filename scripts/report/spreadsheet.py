"""CSV files, in which no name becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .caveats import noisy_times
from .content import Chart
from .model import Cell, Json, Run, Study, Tally
from .reading import RECORD
from .results import BYTES, COUNTERS, STALLS, SUMMARY, TAILS, USAGE

FIGURES = ("wall_seconds", "cpu_seconds", *SUMMARY, *USAGE)
FORMULA = re.compile(r"(?!-[0-9.]+\Z)(\s*[=+@-]|[\t\r\n])")


class Names(NamedTuple):
    """Those that a study and its collectors have given."""

    varied: list[str]
    metrics: list[str]
    tallies: list[tuple[str, str]]


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value for value in row]
        for row in rows
    )
    return text.getvalue().encode(errors="replace")


def flags_of_row(run: Run, cell: Cell, of_cell: frozenset[str], noisy: list[str]) -> str:
    """The run's own, and those that only a whole cell can have. Here noisy is of the wall time."""
    flags = of_cell.difference(cell.flags).union(run.result.flags if run.result else ())
    return " ".join(sorted(flags | ({"noisy"} if "wall_seconds" in noisy else set())))


def row_of(study: Study, cell: Cell, run: Run, flags: frozenset[str], names: Names) -> Json:
    """Its columns in order. New ones go last."""
    figures = run.result.figures if run.result else {}
    workload = next(each for each in study.workloads if each.name == cell.workload)
    side, noisy = study.sides[cell.variant.side], noisy_times(cell)
    row = {
        "workload": workload.input,
        "collector": side.name,
        "threads": cell.threads,
        "heap": cell.heap,
        **dict.fromkeys(names.varied) | dict(cell.variant.vary),
        "invocation": run.round,
        "outcome": run.outcome,
        **{key: figures.get(key) for key in FIGURES},
        "heap_bytes": cell.heap_bytes,
        **{key: run.record.get(key) for key in RECORD},
        "machine": run.machine,
        "flags": flags_of_row(run, cell, flags, noisy),
        "detail": run.detail,
        "out_of_memory_cause": run.result.facts.out_of_memory_cause if run.result else "",
        "study_flags": " ".join(study.settings.get("flags", ())),
        **{key: figures.get(key) for key in STALLS},
        **{key: workload.options.get(key) for key in ("scale", "mutators", "work")},
        "seed": workload.options.get("seed", run.record.get("seed")),
        "build": side.build,
        "jdk": side.java.version if side.java else "",
        "noisy_figures": " ".join(noisy),
        **{key: figures.get(key) for key in (*TAILS, *BYTES, *COUNTERS)},
        "prediction": str(cell.predicted).lower(),
    }
    metrics, tallies = (run.result.metrics, run.result.tallies) if run.result else ({}, {})
    for name in names.metrics:
        row[f"metric.{name}" if name in row else name] = metrics[name][0] if name in metrics else None
    for what, name in names.tallies:
        count, seconds = tallies.get((what, name), Tally()) if run.result else (None, None)
        row |= {f"{what}.{name}.count": count, f"{what}.{name}.seconds": seconds}
    return row


def results_csv(
    studies: list[Study], flags: dict[Cell, frozenset[str]], folders: Sequence[str] = ()
) -> bytes:
    """In a comparison, `folders` says where each study is from."""
    results = [result for study in studies for result in study.results]
    names = Names(
        list(dict.fromkeys(name for each in studies for c in each.cells for name, _ in c.variant.vary)),
        sorted({name for each in results for name in each.metrics}),
        sorted({key for each in results for key in each.tallies}),
    )
    header = list(row_of(studies[0], studies[0].cells[0], Run(0, "", None), frozenset(), names))
    rows = [
        [*row_of(study, cell, run, flags[cell], names).values(), *folders[index:][:1]]
        for index, study in enumerate(studies)
        for cell in study.cells
        for run in cell.runs
    ]
    return as_csv([header + ["folder"] * bool(folders), *rows])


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
