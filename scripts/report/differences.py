"""What differs between two studies' builds, machines, sides and settings."""

from . import wording
from .content import Table
from .methods import SYSTEM, pinning
from .model import Side, Study

BUILD = ("version", "commit", "compiler", "compiler_flags", "build_type", "sanitizers", "assertions", "hash")
MACHINE = ("cpu_model", "usable_cpus", "cgroup_cpus", "kernel", "libc", "virtualised", *SYSTEM)
SETTINGS = ("warmup", "window", "dialect", "reference")
Facts = dict[tuple[str, str], object]  # By what it is of, and its name.


def of_side(side: Side) -> dict[str, object]:
    return {
        "collector": side.collector,
        "flags": " ".join(side.flags),
        "dropped flags": " ".join(side.dropped_flags),
        "plug-ins": " ".join(wording.short(each.hash) for each in side.plugins),
        "gclab": side.gclab and f"{side.gclab.version}, build {wording.short(side.gclab.hash)}",
        "JDK": side.java and f"{side.java.version} {wording.short(side.java.hash)}".strip(),
    }


def of_whole(study: Study) -> Facts:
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
        | {"workers": pinning(study), "rounds": study.rounds},
    }
    return {(group, key): value for group, facts in groups.items() for key, value in facts.items()}


def of_parts(study: Study) -> Facts:
    """What only a study with that side, input or heap has."""
    facts: Facts = {("inputs", path): wording.short(digest) for path, digest in study.hashes.items()}
    for side in study.sides.values():
        facts |= {(side.name, key): value for key, value in of_side(side).items()}
    for cell in study.cells:
        facts["heaps", f"{cell.heap} of {cell.workload}"] = cell.heap_bytes and wording.size(cell.heap_bytes)
        if cell.default_threads:
            facts["settings", "default workers"] = cell.threads
    return {key: value for key, value in facts.items() if key[1] not in ("the build", "the study file")}


def table(a: Study, b: Study) -> Table:
    def spelled(value: object) -> str:
        return "none" if value is None or value == "" else str(value)

    whole, parts = (of_whole(a), of_whole(b)), (of_parts(a), of_parts(b))
    pairs = {key: [each.get(key) for each in whole] for key in whole[0] | whole[1]}
    pairs |= {key: [each[key] for each in parts] for key in parts[0] if key in parts[1]}
    rows = [
        [group, name.replace("_", " ") if group in ("build", "machine") else name, *map(spelled, values)]
        for (group, name), values in pairs.items()
        if values[0] != values[1]
    ]
    return Table("What differs", ["Of", "In", "A", "B"], rows)
