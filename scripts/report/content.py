"""What a part of the page holds, as plain data. A chart is drawn and written as CSV from the same points."""

import math
import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .statistics import Estimate

# measured: markers, intervals and a line. markers: no line. curve: a line alone. faint, dotted: companions of
# a curve. ideal, ceiling: grey guides. layer: part of a stack. whisker: an interval on a stack.
# predicted: crosses on a thin line. limit: a guide in the colour of its curve.
# band: spans from x to x + y. marks: ticks above a stack.
Role = Literal[
    "measured",
    "markers",
    "predicted",
    "curve",
    "faint",
    "dotted",
    "limit",
    "ideal",
    "ceiling",
    "layer",
    "whisker",
    "band",
    "marks",
]


class Point(NamedTuple):
    x: float  # In a chart of rows, which row.
    y: Estimate | None
    flags: frozenset[str] = frozenset()
    gap: str = ""  # Why there is no y.
    remark: str = ""


class Series(NamedTuple):
    label: str
    points: list[Point]
    role: Role = "measured"
    style: int = 0
    key: str = ""  # A legend entry that it shares with others, in place of its label.


class Axis(NamedTuple):
    label: str
    log: bool = False
    ticks: dict[float, str] | None = None
    low: float | None = None
    high: float | None = None
    span: float = math.inf  # Of a logarithmic one: what is this many times below the highest runs off.


class Row(NamedTuple):
    group: str  # Written above the first of its rows.
    label: str = ""

    def __str__(self) -> str:
        return f"{self.group} {self.label}".strip()


@dataclass
class Chart:
    name: str  # Of its files.
    title: str
    subtitle: str
    caption: str
    x: Axis
    y: Axis  # Of the values; across the page if there are rows.
    series: list[Series]
    rows: list[Row] = field(default_factory=list)
    rules: list[tuple[float, str]] = field(default_factory=list)  # Labelled lines up the page.
    banner: str = ""
    predicts: bool = False  # Some of its points are predictions.

    @property
    def gaps(self) -> list[str]:
        def where(series: Series, x: float) -> str:
            if self.rows:
                return str(self.rows[int(x)])
            return f"{series.label} at {(self.x.ticks or {}).get(x, f'{x:g}')}"

        return list(
            dict.fromkeys(
                f"{where(series, point.x)} ({point.gap})"
                for series in self.series
                for point in series.points
                if point.y is None and point.gap
            )
        )


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    folded: bool = False


class Scores(NamedTuple):
    """A table of ratios, in which less is better. A column has a point for each row."""

    title: str
    rows: list[str]
    columns: list[Series]
    note: str = ""
    folded: bool = False
    baseline: int | None = None  # The row that the others are divided by.


class Finding(NamedTuple):
    headline: str
    details: list[str]
    warning: bool = False
    scores: tuple[Scores, ...] = ()
    tables: tuple[Table, ...] = ()  # Only those that are not folded are printed.


@dataclass
class Section:
    title: str
    lead: str = ""
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Such as why a figure is left out.
    scores: list[Scores] = field(default_factory=list)


@dataclass
class Chapter:
    title: str
    name: str  # Its anchor, and the start of its files' names.
    sections: list[Section]


@dataclass
class Part:
    """All that is said about one machine."""

    machine: str  # Empty if it is the only one.
    verdict: Finding | None
    findings: list[Finding]
    chapters: list[Chapter]
    flags: Table
    methods: list[str]

    @property
    def charts(self) -> list[Chart]:
        return [
            chart for chapter in self.chapters for section in chapter.sections for chart in section.charts
        ]


@dataclass
class Report:
    title: str
    facts: list[str]
    warnings: list[Finding]  # What voids the numbers.
    parts: list[Part]
    hashes: Table
    commands: list[list[str]]  # That repeat it.
    of_sweeps: bool
    results: bytes  # results.csv


def slug(text: str) -> str:
    """Safe in a file name, an anchor and a shell."""
    return re.sub("[^a-z0-9]+", "-", text.lower())[-32:].strip("-")
