"""The methods paragraph, from the provenance, and the tables that back it."""

from collections import defaultdict

from . import wording
from .caveats import MEANINGS, flags_of_point
from .content import Table
from .model import PAUSE, WALL, Cell, Study
from .scaling import Curve


def known(*parts: tuple[str, object]) -> list[str]:
    """Fills in each text whose value was recorded."""
    def spelled(value: object) -> str:
        return ("on" if value else "off") if isinstance(value, bool) else str(value)
    return [text.format(spelled(value)) for text, value in parts if value not in (None, "")]


def machine_text(study: Study) -> str:
    machine, cpus = study.machine, study.machine.get("cpus") or []
    memory, limit = (wording.size(machine[key]) if machine.get(key) else None for key in ("memory", "cgroup_memory"))
    layout = (f"{wording.count(len({cpu['core'] for cpu in cpus}), 'core')} in "
              f"{wording.count(len({cpu['node'] for cpu in cpus}), 'NUMA node')}") if cpus else None
    usable = wording.count(machine["usable_cpus"], "usable CPU") if machine.get("usable_cpus") else None
    hardware = known(("{}", usable), ("{}", layout), ("{} of memory", memory), ("a cgroup limit of {}", limit),
                     ("a cgroup quota of {} CPUs", machine.get("cgroup_cpus")))
    system = known(("{}", machine.get("kernel")), ("{}", machine.get("libc")))
    settings = known(("SMT {}", machine.get("smt")), ("turbo {}", machine.get("turbo")),
                     ("the {} governor", machine.get("governor")),
                     ("transparent huge pages set to {}", machine.get("transparent_huge_pages")),
                     ("automatic NUMA balancing set to {}", machine.get("numa_balancing")))
    settings += [f"{name}={value}" for name, value in machine.get("environment", {}).items() if value]
    return (f"The {'virtual ' if machine.get('virtualised') else ''}machine had "
            f"{machine.get('cpu_model') or 'unrecorded'} processors" + (f" ({', '.join(hardware)})" if hardware else "")
            + (f" and ran {wording.listing(system)}" if system else "")
            + (f", with {wording.listing(settings, 99)}." if settings else "."))


def build_text(study: Study) -> str:
    build = study.build
    libraries = [f"{name} {version}" for name, version in (build.get("libraries") or {}).items()]
    facts = known(("commit {}", build.get("commit")), ("{} build", build.get("build_type")),
                  ("{}", build.get("compiler")), ("{}", str(build.get("compiler_flags") or "").strip()),
                  ("sanitizers {}", build.get("sanitizers") or None), ("{}", ", ".join(libraries)))
    return f"We used gclab {build.get('version')} ({'; '.join(facts)})."


def design_text(study: Study) -> str:
    def every(values: list[object]) -> str:
        return wording.listing(values, 999)

    cells, settings = study.cells, study.settings
    options = known(("scale {}", settings.get("scale")), ("{} mutator thread(s)", settings.get("mutators")),
                    ("seed {}", settings.get("seed")), ("{} warm-up iteration(s)", settings.get("warmup") or None),
                    ('the measured window "{}"', settings.get("window")),
                    ("{} sizing rules", settings.get("dialect")))
    text = (f"We ran {every([each.name for each in study.workloads])} ({', '.join(options)}) under "
            f"{every([cell.variant.collector for cell in cells])}, with "
            f"{every([cell.threads or 'the default number of' for cell in cells])} GC worker(s) and a heap of "
            f"{every([cell.heap for cell in cells])}.")
    if study.single_run:
        return f"{text} This is one invocation, so nothing has an interval."
    minima = [f"{wording.size(each.minimum_heap)} for {each.name}" for each in study.workloads if each.minimum_heap]
    if minima:
        text += (f" Multiples are of the smallest heap in which {settings.get('reference')} completes: "
                 f"{wording.listing(minima, 999)}.")
    text += " Heaps were fixed in size and touched beforehand."
    if len({cell.threads for cell in cells}) > 1:
        text += " Adaptive sizing and dynamic worker counts were off, unless a flag below says otherwise."
    if settings["flags"]:
        text += f" Every run had the flags {' '.join(settings['flags'])}."
    for name, _ in cells[0].variant.vary:
        text += f" {name} took the values {every([dict(cell.variant.vary).get(name) for cell in cells])}."
    failed = sum(run.outcome != "ok" for run in study.runs)
    return (f"{text} Each of {wording.count(len(cells), 'configuration')} was to run once in each of "
            f"{wording.count(study.rounds, 'round')}, as a fresh process, in an order shuffled with seed "
            f"{settings.get('shuffle_seed')}. Of {wording.count(len(study.runs), 'invocation')} on this machine, "
            f"{failed or 'none'} failed, and none was dropped or repeated. We report means with 95% confidence "
            "intervals from Student's t, ratios paired by round, geometric means across workloads, and "
            "nearest-rank percentiles of pooled events. A configuration with a failed invocation has no mean. "
            "Oversubscribed, throttled, degraded and noisy points are left out of fits.")


def paragraph(study: Study) -> str:
    return " ".join([build_text(study), *([machine_text(study)] if study.machine else []), design_text(study)])


def flag_table(study: Study, curves: list[Curve]) -> Table:
    flagged: dict[str, set[Cell]] = defaultdict(set)
    for cell in study.cells:
        for flag in flags_of_point(cell, WALL) | flags_of_point(cell, PAUSE):
            flagged[flag].add(cell)
    for step in (step for curve in curves for step in curve.steps):
        for flag in step.flags:
            flagged[flag].add(step.cell)
    rows = []
    for flag, meaning in MEANINGS.items():
        reasons = wording.listing(sorted({cell.flags[flag] for cell in flagged[flag] if flag in cell.flags}))
        if flagged[flag]:
            rows.append([flag, f"{len(flagged[flag])} of {len(study.cells)}",
                         meaning + (f" Here: {reasons}." if reasons else "")])
    return Table("Flagged cells", ["Flag", "Cells", "Meaning"], rows)


def hash_table(study: Study) -> Table:
    return Table("Hashes", ["Of", "XXH128"], [list(each) for each in study.hashes.items()], folded=True)
