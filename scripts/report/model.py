"""A study in memory.

Invariants: a Study holds the invocations of one machine, so nothing made from it can pool two. A Cell is
measured or predicted, and whatever compares cells is given `Study.only()` one kind.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .statistics import Array, Distribution, Estimate, estimate

Json = dict[str, Any]
# What a collection counts as. The other pauses are those of concurrent cycles, such as remarks.
KINDS = ("young", "full", "other")
STATES = ("work", "steal", "termination", "idle")
LATENCIES = {
    "simple": "simple latency",
    "metered_100ms": "latency metered over 100 ms",
    "metered_full": "latency metered over the run",
}
OPTIONS = ("scale", "mutators", "seed", "work")  # Of a workload.


class Account(NamedTuple):
    """Where the workers' time went in some collections. The four states add up to workers × seconds."""

    workers: float
    collections: float
    seconds: float
    bytes: float
    work: float
    steal: float
    termination: float
    idle: float
    busiest: float  # The work of each collection's busiest worker.
    steals: float
    steal_attempts: float

    def share(self, state: str) -> float:
        return float(getattr(self, state) / (self.workers * self.seconds)) if self.seconds else 0.0

    @property
    def utilisation(self) -> float:
        return self.share("work")

    @property
    def imbalance(self) -> float | None:
        return self.busiest * self.workers / self.work if self.work else None

    @property
    def steal_success(self) -> float | None:
        return self.steals / self.steal_attempts if self.steal_attempts else None

    def inflation(self, alone: "Account") -> float | None:
        return self.work / alone.work if alone.work else None


class Facts(NamedTuple):
    """What a run recorded of its circumstances."""

    threads: int = 1  # The most that it keeps runnable at once.
    load: float = 1.0  # How many it keeps runnable on average.
    pinned: bool = False
    pretouched: bool = False
    warnings: tuple[str, ...] = ()
    out_of_memory_cause: str = ""
    hardware_refusal: str = ""
    failures: tuple[str, ...] = ()  # Of the collector's usual way, such as a promotion failure.


class Tally(NamedTuple):
    events: int = 0
    seconds: float = 0.0


class Recording(NamedTuple):
    """What a replay tells of its recording. Sizes are in bytes."""

    java: str
    allocated: float
    peak_live: float
    resolution: float
    unlinked: float  # The share of the bytes that is known only by class and size.


class Phase(NamedTuple):
    name: str
    parallel: bool
    seconds: float
    work: float  # Summed over the workers.


class Limits(NamedTuple):
    """What held simulated workers back, in the collections of one kind."""

    memory: float  # The least seconds that their traffic takes at the stated bandwidth; 0 if unknown.
    serial: float  # Seconds on one thread, with the phases that are not parallel.
    shared: dict[str, Tally]  # Writes to each line or lock, and the seconds that all workers lost on it.
    phases: list[Phase]


class Simulation(NamedTuple):
    """What a prediction assumed, and what it found."""

    wake: float
    waker: float
    steal: float
    line: float
    bandwidth: float
    steal_policy: str
    limits: dict[str, Limits]  # Of young and of full collections.


@dataclass
class Result:
    """What is kept of a result.json."""

    path: Path
    build: str
    figures: dict[str, float]  # Its columns of results.csv, without those that the run does not tell.
    accounts: dict[str, Account]  # By kind.
    pauses: Array  # Rows of start and duration.
    latency: dict[str, Array]  # Rows of upper bound and count.
    workers: int  # 0 for a serial collector.
    nodes: int  # How many NUMA nodes the workers span.
    flags: dict[str, str]  # Each with its reason.
    facts: Facts = Facts()
    metrics: dict[str, tuple[float, str]] = field(default_factory=dict)  # The collector's own, with units.
    tallies: dict[tuple[str, str], Tally] = field(default_factory=dict)  # By such as ("kind", "remark").
    recording: Recording | None = None  # If it is a replay.
    is_program: bool = False  # A real one, on a JVM.
    beside_replay: bool = False  # Then only its pauses compare, for a replay does none of the computing.
    simulation: Simulation | None = None  # If it is a prediction.


Metric = Callable[[Result], float]  # NaN if the run does not tell.


def figure(name: str) -> Metric:
    return lambda result: result.figures.get(name, math.nan)


def total_time(name: str) -> Metric:
    """To compare. A table or a timeline of the run itself takes the plain figure."""
    return lambda result: math.nan if result.beside_replay else result.figures[name]


def mutator_seconds(result: Result) -> float:
    return WALL(result) - PAUSE(result)


def longest_wait(result: Result) -> float:
    """Unknown if it may have stalled and does not tell for how long."""
    stall = result.figures.get("max_stall_seconds", 0 if result.figures.get("stall_seconds") == 0 else None)
    return math.nan if stall is None else max(result.figures["max_pause_seconds"], stall)


WALL, CPU, PAUSE = total_time("wall_seconds"), total_time("cpu_seconds"), figure("pause_seconds")
LENGTH = figure("wall_seconds")


@dataclass
class Run:
    """One invocation."""

    round: int
    outcome: str
    result: Result | None
    machine: str = ""
    detail: str = ""
    record: Json = field(default_factory=dict)  # More columns of results.csv.
    swept_by: str = ""  # The hash of that gclab.


class File(NamedTuple):
    """A plug-in, a gclab or a JDK."""

    path: str
    hash: str
    version: str = ""


class Side(NamedTuple):
    """What a study compares: a collector with flags of its own, in one build of gclab or one JVM."""

    name: str
    collector: str
    build: str = ""  # The hash of the gclab that ran it, or that launched its JVM.
    flags: tuple[str, ...] = ()
    dropped_flags: tuple[str, ...] = ()  # The study's, which it does not know.
    plugins: tuple[File, ...] = ()
    gclab: File | None = None  # If it is not the one that swept.
    java: File | None = None


class Variant(NamedTuple):
    """A side with one value of each varied flag."""

    side: str  # Its key in Study.sides.
    vary: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return ", ".join([self.side, *(f"{name}={value}" for name, value in self.vary)])


@dataclass(eq=False)
class Cell:
    workload: str
    variant: Variant
    threads: int | None
    heap: str
    heap_multiple: float | None
    heap_bytes: float | None
    runs: list[Run] = field(default_factory=list)
    joined: int = 0  # How many rounds the study had when it was added.
    default_threads: bool = False  # The machine chose their number.
    predicted: bool = False

    @property
    def heap_value(self) -> str:
        """The same however the study spelled it."""
        if self.heap_multiple:
            return f"{self.heap_multiple:g}x"
        return f"{self.heap_bytes:.0f}" if self.heap_bytes and self.heap[:1].isdigit() else self.heap

    @cached_property
    def gap(self) -> str:
        """Why it has no mean; empty if it has one."""
        failures = Counter(run.outcome.replace("_", " ") for run in self.runs if run.outcome != "ok")
        reasons = [f"{outcome} in {count} of {len(self.runs)}" for outcome, count in failures.items()]
        return ", ".join(reasons) if self.runs else "not run yet"

    @cached_property
    def results(self) -> dict[int, Result]:
        """By round. One failure empties it: the survivors would be a biased sample."""
        return {} if self.gap else {run.round: run.result for run in self.runs if run.result}

    @cached_property
    def flags(self) -> dict[str, str]:
        return {flag: why for run in self.runs if run.result for flag, why in run.result.flags.items()}

    @cached_property
    def serial(self) -> bool:
        return any(run.result.workers == 0 for run in self.runs if run.result)

    @property
    def beside_replay(self) -> bool:
        return any(run.result.beside_replay for run in self.runs if run.result)

    def samples(self, metric: Metric) -> dict[int, float]:
        """Empty for a gap, and unless every run tells."""
        found = {number: metric(result) for number, result in self.results.items()}
        return {} if any(map(math.isnan, found.values())) else found

    def always_has(self, metric: Metric) -> bool:
        """Whether it is above zero in every round, as a ratio needs. False for a gap."""
        return min(self.samples(metric).values(), default=0) > 0

    def estimate(self, metric: Metric) -> Estimate | None:
        return estimate(self.samples(metric).values())

    def mean(self, metric: Metric) -> float:
        """0 without samples."""
        return sum(self.samples(metric).values()) / max(1, len(self.results))

    def account(self, kind: str) -> Account | None:
        """Of the mean invocation; None without a collection of that kind."""
        accounts = [result.accounts[kind] for result in self.results.values()]
        return Account(*np.mean(accounts, axis=0).tolist()) if any(a.seconds for a in accounts) else None

    def events(self, name: str) -> Distribution:
        """The pauses, or one of LATENCIES, of all invocations."""
        if name == "pauses":
            return Distribution.of(s for each in self.results.values() for s in each.pauses[:, 1].tolist())
        return Distribution(each.latency[name] for each in self.results.values() if name in each.latency)


def set_programs_apart(compared: Iterable[Cell]) -> None:
    """Marks the real program's results, if these cells have replays of it too."""
    results = [run.result for cell in compared for run in cell.runs if run.result]
    if any(each.recording for each in results):
        for each in results:
            each.beside_replay = each.is_program


@dataclass
class Workload:
    name: str  # With the options that tell it from others of its input.
    input: str
    options: Json  # Empty for a dump.
    is_dump: bool = False
    minimum_heap: float | None = None
    depth: float | None = None
    unchecked: bool = False  # No checksum says that its runs gave the right result.
    utilization: dict[int, float] = field(default_factory=dict)  # Of the object graph's shape, by workers.
    hash: str = ""  # Of a dump or a recording.
    is_recording: bool = False

    def ceiling(self, workers: float) -> float | None:
        """The speed-up that the shape predicts at best; interpolated between powers of two."""
        known = sorted(self.utilization)
        return float(np.interp(workers, known, [p * self.utilization[p] for p in known])) if known else None


@dataclass
class Study:
    name: str
    command: list[str]
    settings: Json
    build: Json
    hashes: dict[str, str]  # Of the inputs, by what each is.
    rounds: int
    workloads: list[Workload]
    cells: list[Cell]
    sides: dict[str, Side]  # By name, and by build too if several swept it.
    planned: int = 1  # Invocations, on all machines.
    stopped: str = ""  # By which rule.
    earlier_builds: list[Json] = field(default_factory=list)
    machine_id: str = ""
    machine: Json = field(default_factory=dict)
    single_run: bool = False

    @property
    def runs(self) -> list[Run]:
        return [run for cell in self.cells for run in cell.runs]

    @property
    def results(self) -> list[Result]:
        """Also of the runs that failed."""
        return [run.result for run in self.runs if run.result]

    def only(self, predicted: bool) -> "Study":
        """Its predictions or its measurements. That may leave no cell."""
        cells = [cell for cell in self.cells if cell.predicted == predicted]
        names = {cell.workload for cell in cells}
        return replace(self, cells=cells, workloads=[each for each in self.workloads if each.name in names])
