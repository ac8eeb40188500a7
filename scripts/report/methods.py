"""The methods paragraph, from the provenance, and the tables that back it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import jinja2

from . import wording
from .caveats import MEANINGS, TIMES, noisy_times, reasons_for
from .content import Table
from .model import Cell, Json, Study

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


def pinning(cells: Iterable[Cell], most: int = 999) -> str:
    """Of the workers, by side if sides differ. Empty without workers."""
    ways = defaultdict(list)
    for cell in (cell for cell in cells if not cell.predicted):
        for result in (run.result for run in cell.runs if run.result and run.result.workers):
            ways["pinned" if result.facts.pinned else "not pinned"].append(cell.variant)
    if len(ways) < 2:
        return "".join(ways)
    both = set.intersection(*({each.side for each in variants} for variants in ways.values()))
    return ", and ".join(
        f"{how} under {wording.listing((each if each.side in both else each.side for each in own), most)}"
        for how, own in ways.items()
    )


def assumptions(study: Study) -> list[str]:
    """Each set of costs that a prediction was made with."""
    return [
        f"{each.wake * 1e9:g} ns to wake a worker, at a cost of {each.waker * 1e9:g} ns to its waker, "
        f"{each.steal * 1e9:g} ns to steal and "
        f"{each.line * 1e9:g} ns to write a shared cache line, "
        f"with a ceiling of {wording.size(each.bandwidth)} a second"
        for result in study.results
        if (each := result.simulation)
    ]


def paragraph(study: Study) -> str:
    varied = defaultdict(list)
    for name, value in (each for cell in study.cells for each in cell.variant.vary):
        varied[name].append(value)
    options = [each.options for each in study.workloads if each.options] or [{}]
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent))
    templates.filters |= {
        "count": wording.count,
        "size": wording.size,
        "short": wording.short,
        "time": wording.time,
        "options": wording.options,
        "listing": partial(wording.listing, most=999),
    }
    text = templates.get_template("methods.txt").render(
        study=study,
        varied=varied,
        on_jvms=["the real programs" if each.is_recording else "the Java twins" for each in study.workloads],
        shared={key: value for key, value in options[0].items() if all(o.get(key) == value for o in options)},
        system=system_settings(study.machine),
        loads=[load for run in study.runs if (load := run.record.get("load_average")) is not None],
        pinning=pinning(study.cells),
        measured=study.only(predicted=False).cells,
        predicted=study.only(predicted=True).cells,
        assumptions=assumptions(study),
        pretouched={each.facts.pretouched for each in study.results},
    )
    return " ".join(text.split())


def flag_table(studies: list[Study], flags: dict[Cell, frozenset[str]]) -> Table:
    """Noise is counted for each figure."""
    cells, rows = [cell for study in studies for cell in study.cells], []
    results = [result for study in studies for result in study.results]
    noisy = Counter(name for cell in cells for name in noisy_times(cell))
    for flag, meaning in MEANINGS.items():
        reasons = wording.listing(reasons_for(flag, results))
        if flagged := sum(flag in flags[cell] for cell in cells):
            rows.append([flag, f"{flagged} of {len(cells)}", meaning + (reasons and f" Here: {reasons}.")])
    rows += [
        [f"noisy {what}", f"{noisy[name]} of {len(cells)}", MEANINGS["noisy"]]
        for name, what in TIMES.items()
        if noisy[name]
    ]
    return Table("Flags", ["Flag", "Cells", "Meaning"], rows)


def hash_table(hashes: dict[str, str]) -> Table:
    return Table("Hashes", ["Of", "XXH128"], [list(each) for each in hashes.items()], folded=True)
