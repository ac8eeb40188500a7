"""The command: what it writes and where, and the one place where errors become an exit status."""

import os
import re
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

from . import drafts, folders, outline, page, reading, spreadsheet, terminal
from .content import Chart
from .documents import BadInput
from .drawing import draw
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


def default_folder(source: Path, other: Path | None) -> Path:
    """A comparison goes beside the second study, so that it replaces the report of neither."""
    if other:
        first, second = (Path(os.path.abspath(each)) for each in (source, other))
        return second.parent / "-vs-".join(each.name.removesuffix(".json") for each in (first, second))
    return source if source.is_dir() else source.with_name(f"{source.stem}-report")


def write_report(source: Path, other: Path | None, out: Path | None) -> str:
    """Returns what to print."""
    report = folders.report_of(source, other) if other else outline.report_of(reading.read(source))
    out = out or default_folder(source, other)
    figures = out / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    drafts.try_out([figures / LEDGER, out / "results.csv", out / "report.html"])
    charts = [chart for part in report.parts for chart in part.charts]
    files = figure_files(figures, charts)
    images = {chart.name: files[figures / f"{chart.name}.svg"] for chart in charts}
    files[out / "results.csv"] = report.results
    files[out / "report.html"] = page.render(report, images)
    drafts.replace_all(files, stale=earlier_figures(figures) - set(files))
    return "\n".join(terminal.lines_of(report)).rstrip() + f"\n\nThe report is {out / 'report.html'}\n"


def main(source: str, out: str = "", other: str = "") -> int:
    """The gclab executable has parsed the command line."""
    try:
        text = write_report(Path(source), Path(other) if other else None, Path(out) if out else None)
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
