"""Reads study.json: a study's sides, workloads and cells, with no run yet."""

from collections import Counter
from pathlib import Path

from . import wording
from .documents import document_at, number, positive
from .model import OPTIONS, Cell, File, Json, Side, Study, Variant, Workload


def file_of(entry: Json) -> File:
    path = entry["home"] if "home" in entry else entry["path"]
    return File(str(path), str(entry.get("hash") or ""), str(entry.get("version") or ""))


def side_of(entry: Json, plan: Json) -> Side:
    gclab, java = (file_of(entry[key]) if entry.get(key) else None for key in ("gclab", "java"))
    build = (entry["gclab"].get("build") or gclab.hash) if gclab else entry.get("build")
    return Side(
        str(entry["name"]),
        str(entry["collector"]),
        str(build or plan["build"].get("hash") or ""),
        tuple(map(str, entry.get("flags") or ())),
        tuple(map(str, entry.get("dropped_flags") or ())),
        tuple(map(file_of, entry.get("plugins") or ())),
        gclab,
        java,
    )


def workload_of(entry: Json) -> Workload:
    shape, options = entry.get("shape") or {}, entry["options"] or {}
    file = entry.get("dump") or entry.get("recording")
    return Workload(
        str(entry["name"]),
        str(entry["name"]),
        {key: number(options[key]) for key in OPTIONS if options.get(key) is not None},
        bool(entry.get("dump")),
        positive((entry.get("minimum_heap") or {}).get("bytes")),
        positive(shape.get("depth")),
        not entry.get("dump") and entry.get("checksum", "") is None,
        {int(p): number(share) for p, share in (shape.get("utilization") or {}).items()},
        file_of(file).hash if file else "",
        bool(entry.get("recording")),
    )


def tell_apart(workloads: list[Workload]) -> None:
    """Adds to each one's name the options that vary for its input."""
    taken: Counter[str] = Counter()
    for workload in workloads:
        kin = [each.options for each in workloads if each.input == workload.input]
        varying = {key: own for key, own in workload.options.items() if any(o.get(key) != own for o in kin)}
        name = ", ".join([workload.input, *wording.options(varying)])
        taken[name] += 1
        workload.name = name if taken[name] == 1 else f"{name} ({taken[name]})"


def cell_of(entry: Json, workloads: list[Workload]) -> Cell:
    if entry["input"] not in range(len(workloads)):
        raise ValueError("its cells and its workloads do not match")
    vary = tuple((name, str(value)) for name, value in (entry.get("vary") or {}).items())
    threads = int(number(entry["threads"] or 0))
    return Cell(
        workloads[entry["input"]].name,
        Variant(str(entry["collector"]), vary),
        threads or None,
        str(entry["heap"] or "default"),
        positive(entry.get("heap_multiple")),
        positive(entry.get("heap_bytes")),
        joined=int(number(entry.get("joined") or 0)),
        default_threads=not threads,
        predicted=bool(entry.get("prediction")),
    )


def hashes_of(plan: Json, sides: list[Side]) -> dict[str, str]:
    hashes = {"the study file": plan.get("study_hash"), "the build": plan["build"].get("hash")}
    hashes |= {f"earlier build {n}": each.get("hash") for n, each in enumerate(plan["earlier_builds"], 1)}
    files = [
        *map(file_of, plan.get("plugins") or []),
        *(file_of(each[key]) for each in plan["workloads"] for key in ("dump", "recording") if each.get(key)),
        *(file for side in sides for file in (*side.plugins, side.gclab) if file),
    ]
    hashes |= {file.path: file.hash for file in files}
    hashes |= {f"the libjvm.so of {side.java.path}": side.java.hash for side in sides if side.java}
    return {what: str(value) for what, value in hashes.items() if value}


def build_of(entry: Json) -> Json:
    return entry | {"hash": str(entry.get("hash") or ""), "libraries": dict(entry.get("libraries") or {})}


def read_plan(path: Path) -> Study:
    with document_at(path) as plan:
        settings = plan["settings"] | {"flags": [str(flag) for flag in plan["settings"].get("flags") or []]}
        settings |= {key: positive(settings.get(key)) for key in ("precision", "budget")}
        workloads = [workload_of(each) for each in plan["workloads"]]
        tell_apart(workloads)
        cells = [cell_of(each, workloads) for each in plan["cells"]]
        if not cells or {cell.workload for cell in cells} != {each.name for each in workloads}:
            raise ValueError("its cells and its workloads do not match")
        sides = {str(each["name"]): side_of(each, plan) for each in plan["variants"]}
        if {cell.variant.side for cell in cells} - set(sides):
            raise ValueError("its cells and its variants do not match")
        rounds = int(number(settings["invocations"]))
        return Study(
            str(plan.get("name") or "A study"),
            [str(word) for word in plan["command"]],
            settings,
            build_of(plan["build"]),
            hashes_of(plan, list(sides.values())),
            rounds,
            workloads,
            cells,
            sides,
            planned=rounds * len(cells),
            stopped=str(plan.get("stopped") or ""),
            earlier_builds=[build_of(each) for each in plan["earlier_builds"]],
        )
