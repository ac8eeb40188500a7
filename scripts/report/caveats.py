"""The flags that a point must carry."""

from collections.abc import Iterable
from pathlib import PurePath

from .documents import number
from .model import Cell, Json, Metric, Result, Study, figure
from .statistics import Estimate
from .wording import listing, size

MEANINGS = {
    "not_for_timing": "Times from this build or set-up say nothing about a real one.",
    "oversubscribed": "More threads than CPUs: this measures the scheduler. Left out of fits.",
    "throttled": "A cgroup's quota stopped the process during a run. Left out of fits.",
    "loaded": "Other processes left a run too few CPUs, by the load average. Left out of fits.",
    "degraded": "Something was asked for and not obtained. Left out of fits.",
    "too_coarse": "Collections came closer together than the recording can resolve. Left out of fits.",
    "noisy": "The interval is wider than ±5% of the mean. Left out of fits; try more rounds or work.",
    "few_gcs": "Fewer than 5 collections of that kind in a run; try a larger scale.",
    "unequal_work": "Collections or bytes differ by over 5% from one worker's; see the time per byte.",
    "smt": "Two workers share a core.",
}
# Never quoted as scaling.
SPOILING = frozenset({"oversubscribed", "throttled", "loaded", "degraded", "too_coarse"})
HOLLOW = SPOILING | {"noisy"}  # Drawn hollow, and left out of fits.
TIMES = {"wall_seconds": "wall time", "cpu_seconds": "CPU time", "pause_seconds": "pause time"}


def caution(flags: Iterable[str]) -> str:
    """A sentence to add to a claim that rests on such runs."""
    spoiled = listing(sorted(SPOILING.intersection(flags)))
    return f" Take care: some of these runs were {spoiled}." if spoiled else ""


def reasons_for(flag: str, results: Iterable[Result]) -> list[str]:
    return sorted({why for result in results for why in result.flags.get(flag, "").splitlines()})


def flags_of(found: Estimate | None, cells: Iterable[Cell]) -> frozenset[str]:
    """Of a figure that rests on these cells. Only its own interval can make it noisy."""
    noisy = {"noisy"} if found and found.noisy else set()
    return frozenset(flag for cell in cells for flag in cell.flags) | noisy


def flags_of_point(cell: Cell, metric: Metric) -> frozenset[str]:
    return flags_of(cell.estimate(metric), [cell])


def noisy_times(cell: Cell) -> list[str]:
    return [name for name in TIMES if "noisy" in flags_of_point(cell, figure(name))]


def flags_of_result(document: Json, machine: Json, throttled: bool) -> dict[str, str]:
    """Each with its reasons, one on a line."""
    recording = document.get("recording") or {}
    reasons = {
        "oversubscribed": oversubscription(document),
        "throttled": "nr_throttled grew" if throttled else "",
        "degraded": "\n".join(not_obtained(document)),
        "too_coarse": f"a resolution of {size(number(recording['resolution_bytes']))}"
        if recording.get("too_coarse")
        else "",
        "smt": "shared cores"
        if not document["prediction"] and shares_a_core(document["config"], machine)
        else "",
        "not_for_timing": "\n".join(slowing(document, machine)),
    }
    return {flag: reason for flag, reason in reasons.items() if reason}


def flag_load(study: Study) -> None:
    """Flags the runs for which other processes left at least one CPU too few.

    The load average includes the study's earlier runs, which cannot add more than the heaviest of them does.
    How much a real program adds, with its threads and its compilers, is not known.
    """
    if any(each.is_program for each in study.results):
        return
    cpus, own = study.machine.get("usable_cpus"), max((each.facts.load for each in study.results), default=0)
    for run in study.runs:
        if cpus and run.result and run.record.get("load_average") is not None:
            others = run.record["load_average"] - (run.record.get("leftover_load") or 0) - own
            if others - max(0, cpus - run.result.facts.threads) >= 1:
                run.result.flags["loaded"] = ""


def threads_outside_pauses(document: Json) -> int:
    """A collector that was given no concurrent threads has one if it ran a concurrent phase."""
    ran = int(bool(document.get("concurrent_phases")))
    beside = document["config"].get("conc_gc_threads") or ran
    if document["prediction"]:  # They follow the simulated workers in number, but are real.
        beside *= ran
    return int(number((document.get("mutators") or 1) + beside))


def oversubscription(document: Json) -> str:
    workers, cpus = document["config"]["parallel_gc_threads"], document["provenance"].get("usable_cpus")
    if cpus and workers and workers > cpus and not document["prediction"]:
        return f"{workers} workers on {cpus} CPUs"
    if cpus and (threads := threads_outside_pauses(document)) > cpus:
        return f"{threads} mutators and concurrent threads on {cpus} CPUs"
    return ""


def not_obtained(document: Json) -> list[str]:
    """What a run leaves null is unknown, and so not refused."""
    config, given = document["config"], document["provenance"].get("given_flags") or {}
    on = {name for name, value in given.items() if value == "true"}
    codes, workers = set(config["warning_codes"]), config["parallel_gc_threads"]
    pin = given.get("GCPinPolicy", "compact" if "BindGCTaskThreadsToCPUs" in on else "none") != "none"
    pin = pin and not document["prediction"]  # Simulated workers have no CPUs.
    # A JVM has no code for it, and its count takes in more than its heap.
    least = config["heap_initial"] / 2 if "java" in document["provenance"] and "AlwaysPreTouch" in on else 0
    large = config.get("large_page_bytes")
    refused = {
        "large pages": on & {"UseLargePages", "UseTransparentHugePages"}
        and ((large is not None and large <= least) or "base_pages" in codes),
        "pinning": "not_pinned" in codes
        or (pin and workers and config.get("pin_policy") and config.get("pinned_cpus") == []),
        "NUMA placement": codes & {"not_placed", "other_machine"}
        or ("UseNUMA" in on and document.get("eden_chunks") and not config.get("eden_nodes")),
        "compressed references": "UseCompressedOops" in on and config.get("reference_mode") == "wide",
        "the thread count": "fewer_workers" in codes
        or (workers and int(given.get("ParallelGCThreads", 0)) not in (0, workers)),
    }
    return [what for what, is_so in refused.items() if is_so]


def slowing(document: Json, machine: Json) -> list[str]:
    provenance = document["provenance"]
    given, environment = provenance.get("given_flags") or {}, machine.get("environment") or {}
    build = {
        "an unoptimised build": not provenance.get("optimised", True),
        "assertions": provenance.get("assertions", provenance.get("build_type") != "Release"),
        "sanitizers": provenance.get("sanitizers"),
    }
    # The build that only launched a JVM does not slow it.
    found = ({} if provenance.get("java") else build) | {
        "heap verification": any(
            given.get(f"Verify{when}GC") == "true" for when in ("Before", "During", "After")
        ),
        "NUMAStats": given.get("NUMAStats") == "true",
        "class histograms": any(
            given.get(f"PrintClassHistogram{when}FullGC") == "true" for when in ("Before", "After")
        ),
        "counted work in place of time": (document.get("simulation") or {}).get("seed") is not None,
        "forced paths": document.get("forced_paths"),
        "a synthetic topology": environment.get("HWLOC_SYNTHETIC")
        or environment.get("HWLOC_XMLFILE")
        or "other_machine" in document["config"]["warning_codes"],
    }
    for plugin in provenance.get("plugins") or []:
        name = PurePath(plugin["file"]).name
        found |= {
            f"the unoptimised plug-in {name}": not plugin.get("optimised", True),
            f"assertions in the plug-in {name}": plugin.get("assertions"),
            f"sanitizers in the plug-in {name}": plugin.get("sanitizers"),
        }
    return [what for what, is_so in found.items() if is_so]


def cpus_used(config: Json, machine: Json) -> list[Json]:
    """The workers' CPUs. Unpinned ones are taken to fill every core before they share one."""
    cpus: list[Json] = machine.get("cpus") or []
    if config.get("pinned_cpus"):
        return [cpu for cpu in cpus if cpu["number"] in config["pinned_cpus"]]
    first_of_core = {cpu["core"]: cpu["number"] for cpu in reversed(cpus)}
    order = sorted(cpus, key=lambda cpu: bool(first_of_core[cpu["core"]] != cpu["number"]))
    return order[: config["parallel_gc_threads"] or 0]


def shares_a_core(config: Json, machine: Json) -> bool:
    cores = [cpu["core"] for cpu in cpus_used(config, machine) if cpu["core"] is not None]
    return len(set(cores)) < len(cores)
