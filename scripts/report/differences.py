"""What differs between two studies' builds, machines, sides and settings."""

from . import wording
from .comparisons import Pair
from .content import Finding, Table
from .methods import SYSTEM, pinning
from .model import Cell, Side, Study

BUILD = ("version", "commit", "compiler", "compiler_flags", "build_type", "sanitizers", "assertions", "hash")
MACHINE = ("cpu_model", "usable_cpus", "cgroup_cpus", "kernel", "libc", "virtualised", *SYSTEM)
SETTINGS = ("warmup", "window", "dialect", "reference", "unreachable")
MEASURING = ("warmup", "window", "latency", "flags", "dialect", "dump", "unreachable", "workers")
Facts = dict[tuple[str, str], object]  # By what it is of, and its name.


def of_side(side: Side) -> dict[str, object]:
    return {
        "collector": side.collector,
        "flags": " ".join(side.flags),
        "dropped flags": " ".join(side.dropped_flags),
        "plug-ins": " ".join(wording.short(each.hash) for each in side.plugins),
        "gclab": side.gclab and f"{side.gclab.version}, build {wording.short(side.build)}",
        "JDK": side.java and f"{side.java.version} {wording.short(side.java.hash)}".strip(),
    }


def of_whole(study: Study, compared: list[Cell]) -> Facts:
    memory, settings = study.machine.get("memory"), study.settings
    groups = {
        "build": {key: study.build.get(key) for key in BUILD}
        | study.build["libraries"]
        | {"earlier builds": " ".join(wording.short(each["hash"]) for each in study.earlier_builds)},
        "machine": {key: study.machine.get(key) for key in MACHINE}
        | {"memory": memory and wording.size(memory), "CPUs": len(study.machine.get("cpus", ()))}
        | study.machine.get("environment", {}),
        "settings": {key: settings.get(key) for key in SETTINGS}
        | {"flags": " ".join(settings.get("flags", ())), "latency": settings.get("latency", True)}
        | {"dump": settings.get("dump", 1), "workers": pinning(compared), "rounds": study.rounds},
    }
    return {(group, key): value for group, facts in groups.items() for key, value in facts.items()}


def of_parts(study: Study) -> Facts:
    """What only a study with that side, input or heap has."""
    facts: Facts = {("inputs", path): wording.short(digest) for path, digest in study.hashes.items()}
    for side in study.sides.values():
        facts |= {(side.name, key): value for key, value in of_side(side).items()}
    for cell in study.cells:
        size = cell.heap_bytes and wording.size(cell.heap_bytes)
        facts["heaps", f"{cell.heap_value} of {cell.workload}"] = size
        if cell.default_threads:
            facts["settings", "default workers"] = cell.threads
    return {key: value for key, value in facts.items() if key[1] not in ("the build", "the study file")}


def table(a: Study, b: Study, like: list[Pair]) -> Table:
    def spelled(value: object) -> str:
        return "none" if value is None or value == "" else str(value)

    like = [pair for pair in like if not any(cell.serial for cell in pair)]
    whole = of_whole(a, [base for _, base in like]), of_whole(b, [own for own, _ in like])
    parts = of_parts(a), of_parts(b)
    pairs = {key: [each.get(key) for each in whole] for key in whole[0] | whole[1]}
    pairs |= {key: [each[key] for each in parts] for key in parts[0] if key in parts[1]}
    rows = [
        [group, name.replace("_", " ") if group in ("build", "machine") else name, *map(spelled, values)]
        for (group, name), values in pairs.items()
        if values[0] != values[1]
    ]
    return Table("What differs", ["Of", "In", "A", "B"], rows)


def warnings(tables: list[Table]) -> list[Finding]:
    """Of the settings that change what is measured."""
    rows = [row for each in tables for row in each.rows if row[0] == "settings" and row[1] in MEASURING]
    details = list(dict.fromkeys(f"{name}: {in_a} in A, {in_b} in B." for _, name, in_a, in_b in rows))
    return [Finding("A and B were not measured alike.", details, warning=True)] if rows else []


def summary(a: Study, b: Study, like: list[Pair]) -> str:
    """What stands beside the verdict."""
    groups = {group for group, name, *_ in table(a, b, like).rows if name != "earlier builds"}
    if any(b.sides[own.variant.side].build != a.sides[base.variant.side].build for own, base in like):
        groups.add("build")
    builds, machines = ("differ" if each in groups else "are alike" for each in ("build", "machine"))
    sides = wording.listing(side.name for side in a.sides.values() if side.name in groups)
    redefined = sides and f" A and B define {sides} differently."
    return f"The builds of gclab {builds}, and the machines {machines}.{redefined}"
