"""Chooses the slice of a study that figures show, so that their number grows with workloads and not cells."""

import math
from collections import Counter, defaultdict

from . import wording
from .model import Cell, Study, Variant, Workload

MOST_CURVES = 8


class Selection:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.sweeps: dict[tuple[str, Variant, str], list[Cell]] = defaultdict(list)  # Over thread counts.
        for cell in sorted(study.cells, key=lambda cell: cell.threads or 0):
            self.sweeps[cell.workload, cell.variant, cell.heap].append(cell)
        self.variants = list(dict.fromkeys(cell.variant for cell in study.cells))
        # Each collector with the first value of every varied flag.
        self.collectors = [variant for variant in self.variants if variant.vary == self.variants[0].vary]
        self.drawn = self.variants if len(self.variants) <= MOST_CURVES else self.collectors
        self.reference = next(
            (variant for variant in self.collectors if variant.collector == study.settings.get("reference")),
            self.collectors[0],
        )
        self.threads = self.choose_threads()
        self.heap = self.choose_heap()

    def choose_threads(self) -> int | None:
        """The most that the machine has CPUs for."""
        counts = sorted(
            {cell.threads for cell in self.study.cells if cell.threads and cell.runs and not cell.serial}
            or {cell.threads for cell in self.study.cells if cell.threads}
        )
        fitting = [p for p in counts if p <= (self.study.machine.get("usable_cpus") or math.inf)]
        return fitting[-1] if fitting else counts[0] if counts else None

    def choose_heap(self) -> str:
        """That in which most cells complete; of those, the nearest to twice the minimum, or the smallest."""
        complete = Counter(cell.heap for cell in self.study.cells if cell.results)
        return min(
            self.study.cells,
            key=lambda cell: (
                -complete[cell.heap],
                abs(math.log(cell.heap_multiple / 2)) if cell.heap_multiple else math.inf,
                cell.heap_bytes or 0,
            ),
        ).heap

    def cell(self, workload: Workload, variant: Variant, heap: str | None = None) -> Cell:
        """A collector that ran at one thread count only, as a serial one may, stands for all of them."""
        heap = heap or self.heap
        cells = self.sweeps.get((workload.name, variant, heap), [])
        found = [cell for cell in cells if cell.threads == self.threads or len(cells) == 1]
        return found[0] if found else Cell(workload.name, variant, self.threads, heap, None, None)

    def cells(self, workload: Workload) -> list[Cell]:
        """One for each curve."""
        return [self.cell(workload, variant) for variant in self.drawn]

    def all_cells(self, workload: Workload) -> list[Cell]:
        return [cell for cell in self.study.cells if cell.workload == workload.name]

    def heaps(self, workload: Workload) -> dict[str, Cell]:
        """A cell of each, the smallest first."""
        return {cell.heap: cell for cell in sorted(self.all_cells(workload), key=lambda c: c.heap_bytes or 0)}

    def style(self, variant: Variant) -> int:
        return self.drawn.index(variant)

    @property
    def workers(self) -> str:
        return wording.count(self.threads, "worker") if self.threads else "default workers"

    @property
    def setting(self) -> str:
        return f"heap {self.heap}, {self.workers}"


def describe(cell: Cell) -> str:
    workers = f", {wording.count(cell.threads, 'worker')}" if cell.threads and not cell.serial else ""
    return f"{cell.variant}, heap {cell.heap}{workers}"
