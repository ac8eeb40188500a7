"""The command: what it writes and where, and the one place where errors become an exit status."""

import os
import re
import signal
import sys
import textwrap
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor
from pathlib import Path

from . import page, reading, spreadsheet, wording
from .content import Chart, Finding
from .documents import BadInput
from .drawing import draw
from .findings import alerts
from .processes import spread

FORMATS = ("svg", "pdf", "csv")
LEDGER = ".written"  # In figures/: the names that a report put there, and so may remove.


def write(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, path) from None


def write_figures(folder: Path, charts: list[Chart]) -> dict[str, bytes]:
    """Returns each one's SVG."""
    folder.mkdir(parents=True, exist_ok=True)
    ledger, names = folder / LEDGER, [chart.name for chart in charts]
    for stale in set(ledger.read_text(errors="replace").split() if ledger.exists() else []) - set(names):
        for suffix in FORMATS if re.fullmatch("[a-z0-9_-]+", stale) else ():
            (folder / f"{stale}.{suffix}").unlink(missing_ok=True)
    write(ledger, "".join(f"{name}\n" for name in names).encode())
    images = {}
    for chart, (svg, pdf) in zip(charts, spread(draw, charts)):
        for suffix, content in zip(FORMATS, (svg, pdf, spreadsheet.chart_csv(chart))):
            write(folder / f"{chart.name}.{suffix}", content)
        images[chart.name] = svg
    return images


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
    parts = page.parts_of(studies)
    images = write_figures(out / "figures", [chart for part in parts for chart in part.charts])
    write(out / "results.csv", spreadsheet.results_csv(studies))
    write(out / "report.html", page.render(studies, parts, images))
    lines = as_text(alerts.warnings(studies))
    for part in parts:
        if part.machine:
            lines += ["", wording.printable(part.machine)]
        lines += as_text(part.findings)
    return "\n".join([*lines, "", f"The report is {out / 'report.html'}", ""])


def main(source: str, out: str = "") -> int:
    """The gclab executable has parsed the command line."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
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
