"""The verdict and the findings as the command prints them."""

import textwrap

from . import scores, wording
from .content import Finding, Point, Report, Scores


def filled(bullet: str, text: str) -> str:
    wrapper = textwrap.TextWrapper(100, bullet, "  ", break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(wording.printable(text))


def entry(point: Point) -> str:
    mark = scores.MARKS[scores.judgement(point)] or " "
    return f"{mark} {wording.times(point.y).replace('×', '') if point.y else point.gap}"


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ("  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows)
    return ["", *map(wording.printable, lines), ""]


def score_lines(table: Scores) -> list[str]:
    header = [table.title if table.folded else "", *(wording.capital(each.label) for each in table.columns)]
    rows = [
        [scores.label(table, row), *(entry(column.points[row]) for column in table.columns)]
        for row in range(len(table.rows))
    ]
    return aligned([header, *rows])


def finding_lines(finding: Finding, bullet: str = "* ") -> list[str]:
    lines = [filled("! " if finding.warning else bullet, finding.headline)]
    lines += [filled("  ", detail) for detail in finding.details]
    lines += [line for table in finding.scores for line in score_lines(table)]
    if finding.scores and (note := scores.footnote(finding.scores[0])):
        lines += [filled("  ", note), ""]
    for table in finding.tables:
        lines += aligned([table.header, *table.rows]) if table.rows and not table.folded else []
    return lines


def lines_of(report: Report) -> list[str]:
    lines = [line for warning in report.warnings for line in finding_lines(warning)]
    for part in report.parts:
        if part.machine:
            lines += ["", wording.printable(part.machine)]
        if part.verdict:
            lines += finding_lines(part.verdict, "")
        lines += [line for finding in part.findings for line in finding_lines(finding)]
    return [line for line, before in zip(lines, ["", *lines]) if line or before]
