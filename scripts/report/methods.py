"""The methods paragraph, from the provenance, and the tables that back it."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import jinja2

from . import wording
from .caveats import MEANINGS, flags_of_cell
from .content import Table
from .model import Cell, Json, Study
from .scaling import Curve

SYSTEM = {
    "smt": "SMT",
    "turbo": "turbo",
    "governor": "governor",
    "transparent_huge_pages": "transparent huge pages",
    "numa_balancing": "automatic NUMA balancing",
}


def system_settings(machine: Json) -> list[str]:
    def spelled(value: object) -> str:
        """Linux lists every choice, with the one in force in brackets."""
        return {"True": "on", "False": "off"}.get(str(value), re.sub(r".*\[(.*)].*", r"\1", str(value)))

    known = [
        f"{name} {spelled(machine[key])}" for key, name in SYSTEM.items() if machine.get(key) is not None
    ]
    return known + [f"{name}={value}" for name, value in machine.get("environment", {}).items()]


def paragraph(study: Study) -> str:
    varied = defaultdict(list)
    for name, value in (each for cell in study.cells for each in cell.variant.vary):
        varied[name].append(value)
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent))
    templates.filters |= {
        "count": wording.count,
        "size": wording.size,
        "listing": partial(wording.listing, most=999),
    }
    text = templates.get_template("methods.txt").render(
        study=study, varied=varied, system=system_settings(study.machine)
    )
    return " ".join(text.split())


def flag_table(study: Study, curves: list[Curve]) -> Table:
    flagged: dict[str, set[Cell]] = defaultdict(set)
    for cell in study.cells:
        for flag in flags_of_cell(cell):
            flagged[flag].add(cell)
    for step in (step for curve in curves for step in curve.steps):
        for flag in step.flags:
            flagged[flag].add(step.cell)
    rows = []
    for flag, meaning in MEANINGS.items():
        reasons = wording.listing(sorted({cell.flags[flag] for cell in flagged[flag] if flag in cell.flags}))
        if flagged[flag]:
            rows.append(
                [
                    flag,
                    f"{len(flagged[flag])} of {len(study.cells)}",
                    meaning + (f" Here: {reasons}." if reasons else ""),
                ]
            )
    return Table("Flagged cells", ["Flag", "Cells", "Meaning"], rows)


def hash_table(study: Study) -> Table:
    return Table("Hashes", ["Of", "XXH128"], [list(each) for each in study.hashes.items()], folded=True)
