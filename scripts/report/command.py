"""The command: what it writes and where, and the one place where errors become an exit status."""

import re
import sys
import textwrap
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor
from pathlib import Path

from . import drafts, page, reading, spreadsheet, wording
from .content import Chart, Finding
from .documents import BadInput
from .drawing import draw
from .findings import alerts
from .processes import spread

FORMATS = ("svg", "pdf", "csv")
LEDGER = ".written"  # In figures/: the names that a report put there, and so may remove.


def figure_files(folder: Path, charts: list[Chart]) -> dict[Path, bytes]:
    files = {folder / LEDGER: "".join(f"{chart.name}\n" for chart in charts).encode()}
    for chart, (svg, pdf) in zip(charts, spread(draw, charts)):
        for suffix, content in zip(FORMATS, (svg, pdf, spreadsheet.chart_csv(chart))):
            files[folder / f"{chart.name}.{suffix}"] = content
    return files


def earlier_figures(folder: Path) -> set[Path]:
    ledger = folder / LEDGER
    names = ledger.read_text(errors="replace").split() if ledger.exists() else []
    own = [name for name in names if re.fullmatch("[a-z0-9_-]+", name)]
    return {folder / f"{name}.{suffix}" for name in own for suffix in FORMATS}


def as_text(found: Iterable[Finding]) -> list[str]:
    def filled(bullet: str, text: str) -> str:
        wrapper = textwrap.TextWrapper(100, bullet, "  ", break_long_words=False, break_on_hyphens=False)
        return wrapper.fill(wording.printable(text))

    lines = []
    for finding in found:
        lines.append(filled("! " if finding.warning else "* ", finding.headline))
        lines += [filled("  ", detail) for detail in finding.details]
    return lines


def report(source: Path, out: Path | None) -> str:
    """Returns what to print."""
    studies = reading.read(source)
    out = out or (source if source.is_dir() else source.with_name(f"{source.stem}-report"))
    figures = out / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    drafts.try_out([figures / LEDGER, out / "results.csv", out / "report.html"])
    parts = page.parts_of(studies)
    charts = [chart for part in parts for chart in part.charts]
    files = figure_files(figures, charts)
    images = {chart.name: files[figures / f"{chart.name}.svg"] for chart in charts}
    flags = {cell: own for part in parts for cell, own in part.cell_flags.items()}
    files[out / "results.csv"] = spreadsheet.results_csv(studies, flags)
    files[out / "report.html"] = page.render(studies, parts, images)
    drafts.replace_all(files, stale=earlier_figures(figures) - set(files))
    lines = as_text(alerts.warnings(studies))
    for part in parts:
        if part.machine:
            lines += ["", wording.printable(part.machine)]
        lines += as_text(part.findings)
    return "\n".join([*lines, "", f"The report is {out / 'report.html'}", ""])


def main(source: str, out: str = "") -> int:
    """The gclab executable has parsed the command line."""
    try:
        text = report(Path(source), Path(out) if out else None)
        with open(sys.stdout.fileno(), "w", errors="replace", closefd=False) as output:
            output.write(text)
        return 0
    except BrokenPipeError:
        return 0
    except BadInput as error:
        message = str(error)
    except OSError as error:
        message = f"cannot write {error.filename or 'the findings'}: {error.strerror}"
    except (MemoryError, BrokenExecutor):
        message = "a process of the report ran out of memory or was killed"
    print(f"gclab: {message}", file=sys.stderr)
    return 2
