"""Studies with invented times, in the stored format. They reach what no 2-core machine can measure."""

import copy
import csv
import itertools
import json
import random
import sys
from pathlib import Path

sys.path[1:1] = [str(Path(__file__).parents[1] / "cli"), str(Path(__file__).parents[2] / "scripts")]

from study_support import AWKWARD, read  # noqa: E402, F401
from support import FIXTURES, CliTest  # noqa: E402
from report import outline, reading, terminal, upgrade  # noqa: E402

STORED = FIXTURES / "results" / "study-schema-1"
PLAN, MACHINE = read(STORED / "study.json"), read(next(STORED.glob("machines/*.json")))
RECORD, RESULT = (read(STORED / "runs" / "0" / "1" / name) for name in ("invocation.json", "result.json"))


def usl(p, sigma=0.05, kappa=0.002):
    return p / (1 + sigma * (p - 1) + kappa * p * (p - 1))


def result_of(cell, cpus, pause, collections, lost_to):
    """Its collections scale as `usl`, and the workers spend what is lost in the state `lost_to`."""
    p = 1 if cell["collector"] == "serial" else cell["threads"]
    seconds = pause / usl(p)
    worker = dict.fromkeys(("steals", "steal_attempts", "steal_seconds", "termination_seconds"), 0)
    worker |= {"bytes": 2**20 // p, "work_seconds": pause / p, "idle_seconds": 0}
    worker[f"{lost_to}_seconds"] += max(0, seconds - pause / p)
    own = {"seconds": seconds, "workers": [worker] * p}
    paused = collections * seconds
    return RESULT | {
        "wall_seconds": 0.1 * collections + paused,
        "cpu_seconds": 0.1 * collections + p * paused,
        "config": RESULT["config"] | {"parallel_gc_threads": 0 if cell["collector"] == "serial" else p,
                                      "pinned_cpus": list(range(p))},
        "summary": RESULT["summary"] | {"young_count": collections, "young_seconds": paused, "full_count": 0,
                                        "full_seconds": 0, "pause_count": collections,
                                        "pause_seconds": paused, "gc_cpu_seconds": p * paused},
        "provenance": RESULT["provenance"] | {"usable_cpus": cpus, "given_flags": {}},
        "collections": [RESULT["collections"][0] | own | {"pause": n, "start_seconds": n * (0.1 + seconds)}
                        for n in range(collections)]}


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


def write_study(folder, workloads=("w",), collectors=("serial", "parallel"), threads=(1, 2), heaps=(2,),
                vary=({},), rounds=3, cpus=64, collections=6, lost_to="idle", edit=None):
    """Each collector pauses half as long as the one before. `edit(cell, record, result)` changes a run."""
    cells = [{"workload": w, "collector": c, "threads": p, "heap": f"{h}x", "heap_multiple": h,
              "heap_bytes": h * 2**21, "vary": v}
             for w, c, p, h, v in itertools.product(workloads, collectors, threads, heaps, vary)]
    write(folder / "study.json", PLAN | {
        "name": f"Made up: {workloads[0]}", "cells": cells, "command": ["gclab", "sweep", workloads[0]],
        "settings": PLAN["settings"] | {"invocations": rounds},
        "workloads": [PLAN["workloads"][0] | {"name": name} for name in workloads]})
    layout = [{"number": n, "core": n % 32, "node": n % 32 // 16} for n in range(cpus)]
    for name in ("first", "second"):
        write(folder / "machines" / f"{name}.json", MACHINE | {"usable_cpus": cpus, "cpus": layout})
    noise = random.Random(1)
    for number in range(rounds):
        drift = noise.uniform(0.995, 1.005)  # It hits all cells of a round alike.
        for index, cell in enumerate(cells):
            pause = drift * 0.08 / 2**collectors.index(cell["collector"]) / cell["heap_multiple"]
            record = RECORD | {"cell": index, "round": number, "machine": "first", "load_average": 0}
            result = result_of(cell, cpus, pause * (1 + vary.index(cell["vary"])), collections, lost_to)
            if edit:
                edit(cell, record, result := copy.deepcopy(result))
            write(folder / "runs" / str(number) / str(index) / "invocation.json", record)
            if record["outcome"] == "ok":
                write(folder / "runs" / str(number) / str(index) / "result.json", result)
    return folder


def side(name, collector=None, jdk=None, **more):
    """An entry of a plan's variants."""
    java = jdk and {"home": f"/opt/jdk{jdk}", "version": f"{jdk}.0.1", "vm": "HotSpot", "hash": f"{jdk:032}"}
    return {"name": name, "collector": collector or name, "flags": [], "dropped_flags": [], "plugins": [],
            "gclab": None, "java": java, "build": PLAN["build"]["hash"]} | more


def as_of_a_jvm(result, java):
    """With null wherever a JVM may not tell."""
    result["provenance"]["java"] = java
    result["config"] |= {"large_page_bytes": None, "reference_mode": None}
    for key in ("stall_count", "stall_seconds", "max_stall_seconds", "allocated_bytes"):
        result["summary"][key] = None
    for each in result["collections"]:
        each |= {"workers": []} | dict.fromkeys(("young_before", "young_after", "young_capacity"))


def write_sides(folder, sides, workloads=("w",), slowness=lambda cell: 1, options=({},), noise=0.01,
                edit=None, plan=None, **shape):
    """In today's format. Each run takes `slowness(cell)` times as long, give or take the share `noise`."""
    named, draw = {each["name"]: each for each in sides}, random.Random(1)
    inputs = [(name, {"scale": 1, "mutators": 1, "seed": 1, "work": 1} | own)
              for name in workloads for own in options]

    def modernise(cell, record, result):
        factor = slowness(cell) * draw.uniform(1 - noise, 1 + noise)
        upgrade.upgrade_result(result)
        result["wall_seconds"], result["cpu_seconds"] = factor, 1.2 * factor
        result["summary"] |= {"young_seconds": 0.1 * factor, "full_seconds": 0.05 * factor,
                              "pause_seconds": 0.15 * factor, "max_pause_seconds": 0.05 * factor,
                              "gc_cpu_seconds": 0.3 * factor, "allocated_bytes": 50 * 2**20}
        for each in result["collections"]:
            each["seconds"] = 0.025 * factor
        tail = {"p99": 0.01 * factor, "p999": 0.02 * factor,
                "histogram": [[0.001, 980], [0.01 * factor, 15], [0.02 * factor, 5]]}
        result["latency"] = dict.fromkeys(("simple", "metered_100ms", "metered_full"), tail)
        if java := named[cell["collector"]]["java"]:
            as_of_a_jvm(result, java)
        record["build"] = PLAN["build"]["hash"]
        if edit:
            edit(cell, record, result)

    def with_input(cell):
        return cell | {"workload": inputs[cell["workload"]][0], "input": cell["workload"]}

    write_study(folder, range(len(inputs)), list(named), **{"threads": (2,)} | shape,
                edit=lambda cell, record, result: modernise(with_input(cell), record, result))
    old = read(folder / "study.json")
    new = old | {"name": "Made up", "variants": sides, "earlier_builds": [], "stopped": None,
                 "cells": list(map(with_input, old["cells"])),
                 "workloads": [PLAN["workloads"][0] | {"name": name, "options": own} for name, own in inputs]}
    if plan:
        plan(new)
    write(folder / "study.json", new)
    return folder


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


class ReportTest(CliTest):
    def study(self, **options):
        return write_study(self.scratch(), **options)

    def sides(self, *sides, **options):
        return write_sides(self.scratch(), list(sides), **options)

    def outline(self, folder):
        """What would be printed, on one line. Nothing is drawn."""
        self.made = outline.report_of(reading.read(folder))
        self.parts = self.made.parts
        return " ".join(" ".join(terminal.lines_of(self.made)).split())

    def chart(self, name, part=0):
        return next(each for each in self.parts[part].charts if each.name.endswith(name))

    def table(self, title):
        """The rows of each table with that title."""
        sections = [section for chapter in self.parts[0].chapters for section in chapter.sections]
        tables = [table for section in sections for table in section.tables]
        return [row for table in tables if table.title == title for row in table.rows]

    def results(self):
        return list(csv.DictReader(self.made.results.decode().splitlines()))

    def report(self, *arguments):
        """The findings, on one line."""
        return " ".join(self.succeed("report", *map(str, arguments)).stdout.split())
