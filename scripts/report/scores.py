"""How a table of ratios reads: each ratio's judgement, the labels and footnote, and the table's chart."""

from . import wording
from .caveats import SPOILING
from .content import Axis, Chart, Point, Row, Scores

MARKS = {"better": "▼", "worse": "▲", "level": "≈", "unjudged": ""}
KEY = "▼ better, ▲ worse, ≈ no measurable difference; brackets are 95% intervals."


def judgement(point: Point) -> str:
    if point.y is None or point.y.high is None:
        return "unjudged"
    return "level" if point.y.contains(1) else "better" if point.y.mean < 1 else "worse"


def spoiling(scores: Scores, row: int) -> frozenset[str]:
    return SPOILING & {flag for column in scores.columns for flag in column.points[row].flags}


def label(scores: Scores, row: int) -> str:
    return scores.rows[row] + " (baseline)" * (row == scores.baseline) + " †" * bool(spoiling(scores, row))


def footnote(scores: Scores) -> str:
    judged = any(judgement(point) != "unjudged" for column in scores.columns for point in column.points)
    flags = sorted({flag for row in range(len(scores.rows)) for flag in spoiling(scores, row)})
    spoiled = f"† Some of the runs were {wording.listing(flags)}." if flags else ""
    return " ".join(filter(None, [KEY * judged, scores.note, spoiled]))


def charts(scores: Scores, name: str, subtitle: str, axis: str) -> list[Chart]:
    """One, if it has a ratio."""
    series = [column._replace(role="markers", style=style) for style, column in enumerate(scores.columns)]
    caption = "Left of the line is better. An interval that crosses it is no measurable difference."
    chart = Chart(
        name,
        scores.title,
        subtitle,
        f"{caption} {scores.note}".strip(),
        Axis("compared"),
        Axis(axis, log=True),
        series,
        [Row(each) for each in scores.rows],
        [(1, "")],
    )
    return [chart] if any(point.y for each in series for point in each.points) else []
