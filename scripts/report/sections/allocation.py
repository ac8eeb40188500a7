"""How much a workload allocates, and how much of that survives."""

from .. import wording
from ..content import Section, Table
from ..model import Cell, Workload, figure
from ..results import BYTES
from ..selection import Selection

ALLOCATED = figure("allocated_bytes")


def multiple(cell: Cell, workload: Workload) -> str:
    found = cell.estimate(ALLOCATED)
    return f"{wording.digits(found.mean / workload.minimum_heap)}×" if found and workload.minimum_heap else ""


def section(selection: Selection, workload: Workload) -> Section:
    made, rows = Section("Allocation"), []
    for cell in selection.cells(workload):
        sizes = [cell.estimate(figure(name)) for name in BYTES]
        if any(sizes):
            allocated, *kept = (wording.size(each.mean) if each else wording.NOTHING for each in sizes)
            rows.append([str(cell.variant), allocated, multiple(cell, workload) or wording.NOTHING, *kept])
    if cell_with := next((each for each in selection.cells(workload) if each.mean(ALLOCATED)), None):
        times = multiple(cell_with, workload)
        made.lead = f"A run under {cell_with.variant} allocates {wording.size(cell_with.mean(ALLOCATED))}"
        made.lead += f", which is {times} the minimum heap." if times else "."
    header = ["Collector", "Allocated", "÷ minimum heap", "Survived young collections", "Promoted"]
    made.tables.append(Table("Bytes in the mean run", header, rows, folded=len(rows) > 1))
    return made
