"""Reduces a run's JSON to the little that a report keeps of it."""

from pathlib import Path

from . import caveats
from .documents import number, rows
from .model import KINDS, LATENCIES, Account, Json, Result
from .statistics import Array

SUMMARY = (
    "young_seconds",
    "full_seconds",
    "pause_seconds",
    "max_pause_seconds",
    "gc_cpu_seconds",
    "young_count",
    "full_count",
    "pause_count",
)
USAGE = ("peak_rss", "page_faults", "involuntary_context_switches")


def kind_of(collection: Json) -> str:
    """As the summary has it: CMS's initial marks and remarks go with the full collections, and G1's
    remarks and cleanups with neither."""
    if collection["kind"] in ("young", "mixed"):
        return "young"
    return "cycle" if "regions" in collection and collection["kind"] != "full" else "full"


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


def result_of(path: Path, document: Json, machine: Json, throttled: bool = False) -> Result:
    config, collections, provenance = document["config"], document["collections"], document["provenance"]
    workers = int(number(config["parallel_gc_threads"]))
    return Result(
        path=path,
        build=" ".join(str(provenance.get(key)) for key in ("commit", "compiler", "build_type")),
        figures={key: number(document[key]) for key in ("wall_seconds", "cpu_seconds")}
        | {key: number(document["summary"][key]) for key in SUMMARY}
        | {key: number(provenance[key]) for key in USAGE if provenance.get(key) is not None},
        accounts={
            kind: account_of([each for each in collections if kind_of(each) == kind], workers)
            for kind in KINDS
        },
        pauses=pauses_of(collections),
        latency=latency_of(document.get("latency") or {}),
        workers=workers,
        nodes=len({cpu["node"] for cpu in caveats.cpus_used(config, machine)}),
        flags=caveats.flags_of_result(document, machine, document.get("mutators") or 1, throttled),
    )
