"""Reads a study's folder or a run's JSON. Each result is reduced as it is read, and then let go."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from . import caveats, wording
from .documents import BadInput, document_at, number, positive
from .model import Cell, Json, Run, Study, Variant, Workload
from .processes import spread
from .results import result_of

LOADS = ("load_average", "leftover_load")
RECORD = ("seed", "position", "started", *LOADS)


def read_invocation(machines: dict[str, Json], cells: int, path: Path) -> tuple[int, Run]:
    with document_at(path) as document:
        cell, outcome, machine = int(document["cell"]), str(document["outcome"]), str(document["machine"])
        run = Run(
            int(number(document["round"])),
            outcome,
            None,
            machine,
            str(document.get("detail") or ""),
            {key: document.get(key) for key in RECORD}
            | {key: number(document[key]) for key in (*LOADS, "threads") if document.get(key) is not None},
        )
        if cell not in range(cells):
            raise ValueError(f"study.json has no cell {cell}")
        if (path.parents[1].name, path.parent.name) != (str(run.round), str(cell)):
            raise ValueError(f"it belongs in runs/{run.round}/{cell}")
        if machine not in machines:
            raise ValueError(f"there is no machines/{machine}.json")
        throttled = bool(document.get("throttled"))
    path = path.with_name("result.json")
    if outcome == "ok" or path.exists():
        with document_at(path) as document:
            run.result = result_of(path, document, machines[machine], throttled)
    return cell, run


def read_machine(path: Path) -> Json:
    with document_at(path) as machine:
        cpus = [
            {key: None if cpu[key] is None else int(cpu[key]) for key in ("number", "core", "node")}
            for cpu in machine.get("cpus") or []
        ]
        return (
            machine
            | {"cpus": cpus, "environment": dict(machine.get("environment") or {})}
            | {key: positive(machine.get(key)) for key in ("memory", "usable_cpus", "cgroup_memory")}
        )


def workload_of(entry: Json) -> Workload:
    shape = entry.get("shape") or {}
    return Workload(
        str(entry["name"]),
        bool(entry.get("dump")),
        positive((entry.get("minimum_heap") or {}).get("bytes")),
        positive(shape.get("depth")),
        not entry.get("dump") and entry.get("checksum", "") is None,
        {int(p): number(share) for p, share in (shape.get("utilization") or {}).items()},
    )


def cell_of(entry: Json) -> Cell:
    vary = tuple((name, str(value)) for name, value in (entry.get("vary") or {}).items())
    return Cell(
        str(entry["workload"]),
        Variant(str(entry["collector"]), vary),
        int(number(entry["threads"] or 0)) or None,
        str(entry["heap"] or "default"),
        positive(entry.get("heap_multiple")),
        positive(entry.get("heap_bytes")),
    )


def read_plan(path: Path) -> Study:
    with document_at(path) as plan:
        files = [
            *(plan.get("plugins") or []),
            *(each["dump"] for each in plan["workloads"] if each.get("dump")),
        ]
        hashes = {"the study file": plan.get("study_hash"), "the build": plan["build"].get("hash")}
        hashes |= {str(file["path"]): file["hash"] for file in files}
        settings = plan["settings"] | {"flags": [str(flag) for flag in plan["settings"].get("flags") or []]}
        study = Study(
            str(plan.get("name") or "A study"),
            [str(word) for word in plan["command"]],
            settings,
            plan["build"] | {"libraries": dict(plan["build"].get("libraries") or {})},
            {what: str(value) for what, value in hashes.items() if value},
            int(number(settings["invocations"])),
            [workload_of(each) for each in plan["workloads"]],
            [cell_of(each) for each in plan["cells"]],
        )
        if not study.cells or {c.workload for c in study.cells} != {w.name for w in study.workloads}:
            raise ValueError("its cells and its workloads do not match")
        return study


def settle_threads(study: Study) -> None:
    """A cell that asks for no thread count has the one that its machine gave it."""
    default = max((int(run.record.get("threads", 0)) for run in study.runs), default=0)
    for cell in study.cells:
        cell.threads = cell.threads or default or None


def read_study(folder: Path) -> list[Study]:
    """One for each machine."""
    if not (folder / "study.json").exists():
        raise BadInput(f'{folder}: it has no study.json; give the folder that "gclab sweep --out" wrote')
    plan = read_plan(folder / "study.json")
    machines = {path.stem: read_machine(path) for path in sorted(folder.glob("machines/*.json"))}
    paths = sorted(folder.glob("runs/*/*/invocation.json"))
    runs = sorted(
        spread(partial(read_invocation, machines, len(plan.cells)), paths), key=lambda r: r[1].round
    )
    results = [run.result for _, run in runs if run.result]
    for result in results:
        if result.build != results[0].build:
            raise BadInput(
                f"{result.path}: it is from another build than {results[0].path}; a study cannot mix them"
            )
    studies = {
        name: replace(
            plan,
            machine_id=name,
            machine=machines[name],
            cells=[replace(cell, runs=[]) for cell in plan.cells],
        )
        for name in sorted({run.machine for _, run in runs})
    }
    for cell, run in runs:
        studies[run.machine].cells[cell].runs.append(run)
    for study in studies.values():
        settle_threads(study)
        caveats.flag_load(study)
    return list(studies.values()) or [plan]


def read_run(path: Path) -> Study:
    """As a study of one cell and one round."""
    with document_at(path) as document:
        if "collections" not in document:
            raise BadInput(
                f'{path}: not a result of "gclab run" or "gclab replay"; for a study, give its folder'
            )
        config, provenance, dump = document["config"], document["provenance"], document.get("dump")
        name = str(document.get("workload") or Path(dump["file"] if dump else document["scenario"]).name)
        result, size = result_of(path, document, {}), number(config["heap_max"])
        run = Run(0, str(document["outcome"]), result, record={"seed": document.get("seed")})
        cell = Cell(
            name,
            Variant(str(config["collector"])),
            max(1, result.workers),
            wording.size(size),
            None,
            size,
            [run],
        )
        settings = {key: document.get(key) for key in ("scale", "mutators", "seed")}
        return Study(
            f"{name} under {cell.variant}",
            [str(word) for word in provenance["command"]],
            settings | {"dialect": provenance.get("dialect")},
            provenance,
            {},
            1,
            [Workload(name, bool(dump))],
            [cell],
            single_run=True,
            machine={key: provenance.get(key) for key in ("cpu_model", "kernel")}
            | {"usable_cpus": positive(provenance.get("usable_cpus"))},
        )


def read(path: Path) -> list[Study]:
    return read_study(path) if path.is_dir() else [read_run(path)]
