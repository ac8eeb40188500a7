"""Reduces a run's JSON to the little that a report keeps of it."""

from collections import defaultdict
from pathlib import Path

from . import caveats
from .documents import number, rows
from .model import KINDS, LATENCIES, Account, Facts, Json, Limits, Phase, Recording, Result, Simulation, Tally
from .statistics import Array

SUMMARY = (
    "young_seconds",
    "full_seconds",
    "other_seconds",
    "pause_seconds",
    "max_pause_seconds",
    "gc_cpu_seconds",
    "young_count",
    "full_count",
    "other_count",
    "pause_count",
)
STALLS = ("stall_count", "stall_seconds", "max_stall_seconds")
BYTES = ("allocated_bytes", "survived_bytes", "promoted_bytes")
TAILS = {"metered_p99_seconds": "p99", "metered_p999_seconds": "p999"}
EVENTS, THREADS = ("cycles", "instructions", "cache_misses", "tlb_misses"), ("mutator", "gc")
COUNTERS = {f"{threads}_{event}": (event, threads) for event in EVENTS for threads in THREADS}
USAGE = ("peak_rss", "page_faults", "involuntary_context_switches")
OF_THE_SIMULATOR = ("cpu_seconds", "gc_cpu_seconds", *COUNTERS, *USAGE)  # They predict nothing.
FAILURES = {"promotion_failed": "a promotion failure", "interrupted_cycle": "an interrupted concurrent cycle"}


def tallies_of(document: Json) -> dict[tuple[str, str], Tally]:
    collections = document["collections"]
    named = [
        *((what, each[what], each) for what in ("kind", "cause") for each in collections if what in each),
        *(("step", step["name"], step) for each in collections for step in each.get("steps", ())),
        *(("phase", phase["name"], phase) for phase in document.get("concurrent_phases") or ()),
    ]
    times = defaultdict(list)
    for what, name, event in named:
        times[what, str(name)].append(number(event["seconds"]))
    return {key: Tally(len(own), sum(own)) for key, own in times.items()}


def account_of(collections: list[Json], workers: int) -> Account:
    """A worker that was not called on counts as idle."""
    seconds = size = work = steal = termination = busiest = steals = attempts = 0.0
    for collection in collections:
        seconds += collection["seconds"]
        workers = max(workers, len(collection["workers"]))
        most = 0.0
        for worker in collection["workers"]:
            own = worker["work_seconds"]
            most = own if own > most else most
            work += own
            steal += worker["steal_seconds"]
            termination += worker["termination_seconds"]
            size += worker["bytes"]
            steals += worker["steals"]
            attempts += worker["steal_attempts"]
        busiest += most
    workers = max(1, workers)
    idle = max(0.0, workers * seconds - work - steal - termination)
    sums = (seconds, size, work, steal, termination, idle, busiest, steals, attempts)
    return Account(*map(number, (workers, len(collections), *sums)))


def pauses_of(collections: list[Json]) -> Array:
    """A young and a full collection may share a pause."""
    pauses: dict[int, list[float]] = {}
    for collection in collections:
        pauses.setdefault(collection["pause"], [collection["start_seconds"], 0])[1] += collection["seconds"]
    return rows(sorted(pauses.values()), 2)


def latency_of(latency: Json) -> dict[str, Array]:
    return {name: rows(latency[name]["histogram"], 2) for name in LATENCIES if latency.get(name)}


def nodes_of(document: Json, machine: Json) -> int:
    """Unpinned workers are wherever they were seen."""
    if document["config"].get("pinned_cpus"):
        return len({cpu["node"] for cpu in caveats.cpus_used(document["config"], machine)})
    seen = ({worker.get("node") for worker in each["workers"]} - {None} for each in document["collections"])
    return max([1, *map(len, seen)])


def figures_of(document: Json) -> dict[str, float]:
    summary, hardware = document["summary"], document.get("hardware") or {}
    metered = (document.get("latency") or {}).get("metered_100ms") or {}
    certain = {key: document[key] for key in ("wall_seconds", "cpu_seconds")}
    certain |= {key: summary[key] for key in SUMMARY if key != "gc_cpu_seconds"}
    possible = (
        {key: summary.get(key) for key in ("gc_cpu_seconds", *STALLS, *BYTES)}
        | {key: document["provenance"].get(key) for key in USAGE}
        | {name: metered.get(key) for name, key in TAILS.items()}
        | {name: (hardware.get(event) or {}).get(threads) for name, (event, threads) in COUNTERS.items()}
    )
    known = certain | {key: value for key, value in possible.items() if value is not None}
    unknown = OF_THE_SIMULATOR if document["prediction"] else ()
    return {key: number(value) for key, value in known.items() if key not in unknown}


def facts_of(document: Json, workers: int) -> Facts:
    config, running = document["config"], caveats.threads_outside_pauses(document)
    wall, paused = number(document["wall_seconds"]), number(document["summary"]["pause_seconds"])
    in_pauses = min(1.0, paused / wall) if wall else 0.0
    at_once = 1 if document["prediction"] else max(1, workers)
    unasked = [each for each in document["collections"] if not each["explicit"]]
    return Facts(
        threads=max(running, at_once),
        load=in_pauses * at_once + (1 - in_pauses) * running,
        pinned=bool(config.get("pinned_cpus")),
        pretouched=(document["provenance"].get("given_flags") or {}).get("AlwaysPreTouch") == "true",
        warnings=tuple(map(str, config.get("warnings") or [])),
        out_of_memory_cause=str(document.get("out_of_memory_cause") or ""),
        hardware_refusal=str(document["hardware_refusal"] or ""),
        failures=tuple(name for key, name in FAILURES.items() if any(each.get(key) for each in unasked)),
    )


def recording_of(entry: Json) -> Recording:
    keys = ("allocated_bytes", "peak_live_bytes", "resolution_bytes", "unlinked_share")
    return Recording(str(entry["java"]), *(number(entry[key]) for key in keys))


def limits_of(entry: Json, collections: list[Json]) -> Limits:
    return Limits(
        number(entry["memory_seconds"]),
        sum(number(each["serial_seconds"]) for each in collections),
        {
            str(own["name"]): Tally(int(number(own["writes"])), number(own["seconds"]))
            for own in entry["shared"]
        },
        [
            Phase(
                str(own["name"]), bool(own["parallel"]), number(own["seconds"]), number(own["work_seconds"])
            )
            for own in entry["phases"]
        ],
    )


def simulation_of(document: Json, by_kind: dict[str, list[Json]]) -> Simulation:
    entry = document["simulation"]
    return Simulation(
        wake=number(entry["wake_seconds"]),
        waker=number(entry["waker_seconds"]),
        steal=number(entry["steal_seconds"]),
        line=number(entry["line_seconds"]),
        bandwidth=number(entry["bandwidth"]),
        steal_policy=str(document["config"]["steal_policy"]),
        limits={kind: limits_of(entry[kind], by_kind[kind]) for kind in ("young", "full")},
    )


def result_of(path: Path, document: Json, machine: Json, throttled: bool = False) -> Result:
    config, collections, provenance = document["config"], document["collections"], document["provenance"]
    workers = int(number(config["parallel_gc_threads"] or 0))
    made_by = [provenance.get(key) for key in ("commit", "compiler", "build_type")]
    by_kind = {kind: [each for each in collections if each["counts_as"] == kind] for kind in KINDS}
    return Result(
        path=path,
        build=" ".join(map(str, [*made_by, (provenance.get("java") or {}).get("version")])),
        figures=figures_of(document),
        accounts={kind: account_of(own, workers) for kind, own in by_kind.items()},
        pauses=pauses_of(collections),
        latency=latency_of(document.get("latency") or {}),
        workers=workers,
        nodes=nodes_of(document, machine),
        flags=caveats.flags_of_result(document, machine, throttled),
        facts=facts_of(document, workers),
        metrics={name: (number(own["value"]), str(own["unit"])) for name, own in document["metrics"].items()},
        tallies=tallies_of(document),
        recording=recording_of(document["recording"]) if document.get("recording") else None,
        is_program=bool(document.get("program")),
        simulation=simulation_of(document, by_kind) if document["prediction"] else None,
    )
