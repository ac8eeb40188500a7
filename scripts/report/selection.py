"""Chooses the slice of a study that figures show, so that their number grows with workloads and not cells."""

import math
from collections import Counter, defaultdict

from . import wording
from .model import WALL, Cell, Study, Variant, Workload

MOST_CURVES, MOST_ROWS = 8, 20


class Selection:
    def __init__(self, study: Study) -> None:
        assert len({cell.predicted for cell in study.cells}) == 1, "predictions are never pooled"
        self.study = study
        self.sweeps: dict[tuple[str, Variant, str], list[Cell]] = defaultdict(list)  # Over thread counts.
        for cell in sorted(study.cells, key=lambda cell: cell.threads or 0):
            self.sweeps[cell.workload, cell.variant, cell.heap].append(cell)
        self.variants = list(dict.fromkeys(cell.variant for cell in study.cells))
        # Each side with the first value of every varied flag.
        self.sides = [
            next(variant for variant in self.variants if variant.side == side)
            for side in dict.fromkeys(variant.side for variant in self.variants)
        ]
        self.baseline = self.choose_baseline()
        self.threads = self.choose_threads()
        self.heap = self.choose_heap()
        self.listed = self.variants if len(self.variants) <= MOST_ROWS else self.sides  # As rows.
        self.drawn = self.variants if len(self.variants) <= MOST_CURVES else self.choose_curves()

    def choose_baseline(self) -> Variant:
        """Of a side that several builds swept, the build with most runs."""
        runs = Counter(cell.variant for cell in self.study.cells for _ in cell.runs)
        names = [self.study.sides[variant.side].name for variant in self.sides]
        asked = [self.study.settings.get(key) for key in ("baseline", "reference")]
        chosen = next(name for name in (*asked, names[0]) if name in names)
        return max((each for each, name in zip(self.sides, names) if name == chosen), key=runs.__getitem__)

    def choose_curves(self) -> list[Variant]:
        """The baseline, then gclab's sides before the JVMs, and among each the fastest."""

        def precedence(variant: Variant) -> tuple[bool, bool, int, float]:
            times = [t for each in self.study.workloads if (t := self.cell(each, variant).mean(WALL))]
            return variant != self.baseline, self.is_jvm(variant), -len(times), sum(map(math.log, times))

        return sorted(sorted(self.sides, key=precedence)[:MOST_CURVES], key=self.sides.index)

    def is_jvm(self, variant: Variant) -> bool:
        return self.study.sides[variant.side].java is not None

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
        """One for each row of a table or chart."""
        return [self.cell(workload, variant) for variant in self.listed]

    def drawn_cells(self, workload: Workload) -> list[Cell]:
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
    def thinning(self) -> str:
        """A sentence for a figure of curves, if it lacks some."""
        counts = len(self.drawn), len(self.variants)
        return " It has {} of the {} configurations.".format(*counts) if counts[0] < counts[1] else ""

    @property
    def workers(self) -> str:
        return wording.count(self.threads, "worker") if self.threads else "default workers"

    @property
    def setting(self) -> str:
        return f"heap {self.heap}, {self.workers}"


def describe(cell: Cell) -> str:
    workers = f", {wording.count(cell.threads, 'worker')}" if cell.threads and not cell.serial else ""
    return f"{cell.variant}, heap {cell.heap}{workers}" + ", predicted" * cell.predicted
