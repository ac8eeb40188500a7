"""Reads a study's folder or a run's JSON. Each result is reduced as it is read, and then let go."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from . import caveats, wording
from .documents import BadInput, document_at, number, positive
from .model import OPTIONS, Cell, File, Json, Result, Run, Side, Study, Variant, Workload
from .plans import build_of, read_plan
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
            str(document.get("build") or ""),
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


def builds_by_side(study: Study) -> dict[str, list[str]]:
    """Those that swept it, the oldest first. None for a side that has a gclab of its own."""
    first = [*study.earlier_builds, study.build][0]["hash"]
    builds: dict[str, list[str]] = {name: [] for name in study.sides}
    runs = [(run, cell.variant.side) for cell in study.cells for run in cell.runs]
    for run, name in sorted(runs, key=lambda each: each[0].round):
        run.swept_by = run.swept_by or first
        if not study.sides[name].gclab and run.swept_by not in builds[name]:
            builds[name].append(run.swept_by)
    return builds


def split_by_build(study: Study) -> None:
    """A side that several builds swept becomes a side for each. If no build ran all, each names its own."""
    swept_by, sides, cells = builds_by_side(study), {}, []
    ran = [set(builds) for name, builds in swept_by.items() if builds and not study.sides[name].java]
    apart = bool(ran) and not set.intersection(*ran)
    for name, side in study.sides.items():
        own, builds = [cell for cell in study.cells if cell.variant.side == name], swept_by[name]
        if len(builds) < (1 if apart and not side.java else 2):
            sides[name] = side._replace(build=builds[0]) if builds else side
            cells += own
            continue
        for build in builds:
            label = f"{name} (build {wording.short(build)})"
            sides[label] = side._replace(build=build)
            cells += [
                replace(cell, variant=cell.variant._replace(side=label), runs=swept)
                for cell in own
                if (swept := [run for run in cell.runs if run.swept_by == build]) or len(builds) == 1
            ]
    if sides.keys() != study.sides.keys():
        study.cells = cells
        study.workloads = [each for each in study.workloads if any(c.workload == each.name for c in cells)]
    study.sides = sides


def refuse_mixed_builds(studies: list[Study]) -> None:
    firsts: dict[str, Result] = {}
    for cell in (cell for study in studies for cell in study.cells):
        for result in (run.result for run in cell.runs if run.result):
            first = firsts.setdefault(cell.variant.side, result)
            if result.build != first.build:
                raise BadInput(
                    f"{result.path}: it is from another build than {first.path}; "
                    f'the side "{cell.variant.side}" cannot mix them'
                )


def settle_threads(study: Study) -> None:
    """A cell that asks for no thread count has the one that its machine gave it."""
    default = max((int(run.record.get("threads", 0)) for run in study.runs), default=0)
    for cell in study.cells:
        cell.threads = cell.threads or default or None


def settle_predictions(study: Study) -> None:
    """Results know best. The plan speaks for a cell that has none."""
    for cell in study.cells:
        paths = {run.result.simulation is not None: run.result.path for run in cell.runs if run.result}
        if len(paths) > 1:
            raise BadInput(
                f"{paths[True]}: it is a prediction, unlike {paths[False]}; a cell cannot mix them"
            )
        cell.predicted = next(iter(paths), cell.predicted)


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
        settle_predictions(study)
        split_by_build(study)
        caveats.flag_load(study)
    refuse_mixed_builds(list(studies.values()))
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
            predicted=result.simulation is not None,
        )
        options = {key: number(document[key]) for key in OPTIONS if document.get(key) is not None}
        workload = Workload(name, name, options if document.get("workload") else {}, bool(dump))
        workload.is_recording = result.is_program or result.recording is not None
        jdk = provenance.get("java")
        java = File(str(jdk["home"]), "", str(jdk["version"])) if jdk else None
        return Study(
            f"{name} under {cell.variant}" + (f" on JDK {java.version}" if java else ""),
            [str(word) for word in provenance["command"]],
            {key: document.get(key) for key in ("warmup", "window")} | {"dialect": provenance.get("dialect")},
            build_of(provenance),
            {},
            1,
            [workload],
            [cell],
            {cell.variant.side: Side(cell.variant.side, cell.variant.side, java=java)},
            single_run=True,
            machine={key: provenance.get(key) for key in ("cpu_model", "kernel")}
            | {"usable_cpus": positive(provenance.get("usable_cpus"))},
        )


def read(path: Path) -> list[Study]:
    return read_study(path) if path.is_dir() else [read_run(path)]
