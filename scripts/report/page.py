"""Puts the sections in order, and fills in the template."""

import base64
import shlex
from dataclasses import dataclass
from pathlib import Path

import jinja2

from . import findings, methods, wording
from .content import Chapter, Chart, Finding, Table, slug
from .findings import alerts
from .model import Cell, Study
from .scaling import Curve, curves_of, flags_by_cell
from .sections import costs, declared, mutator, space, speedup, tails, timeline, workers
from .selection import Selection


@dataclass
class Part:
    """All that is said about one machine."""

    machine: str  # Empty if it is the only one.
    findings: list[Finding]
    chapters: list[Chapter]
    flags: Table
    methods: str
    cell_flags: dict[Cell, frozenset[str]]

    @property
    def charts(self) -> list[Chart]:
        return [
            chart for chapter in self.chapters for section in chapter.sections for chart in section.charts
        ]


def chapters_of(selection: Selection, curves: dict[str, list[Curve]], prefix: str) -> list[Chapter]:
    workloads, chapters = selection.study.workloads, []
    families = (workers, space, tails, mutator, declared, timeline)
    if len(workloads) > 1:
        sections = [costs.overview(selection), space.overview(selection)]
        chapters.append(Chapter("All workloads", f"{prefix}all", sections))
    for index, workload in enumerate(workloads, 1):
        sections = [
            costs.section(selection, workload),
            speedup.section(selection, workload, curves[workload.name]),
            *(family.section(selection, workload) for family in families),
        ]
        name = f"{prefix}{index}-{slug(workload.name) or 'workload'}"
        chapters.append(Chapter(workload.name, name, sections))
    return chapters


def label_charts(chapters: list[Chapter], banner: str) -> None:
    """Gives each the banner, and a file name that no other has."""
    names = set()
    for chapter in chapters:
        for chart in (chart for section in chapter.sections for chart in section.charts):
            chart.name = f"{chapter.name}-{chart.name}"
            while chart.name in names:
                chart.name += "_"
            names.add(chart.name)
            chart.banner = banner


def part_of(study: Study, number: int | None) -> Part:
    """`number` tells several machines apart."""
    selection, unfit = Selection(study), alerts.unfit_for_timing(study)
    curves = {workload.name: curves_of(selection, workload) for workload in study.workloads}
    chapters = chapters_of(selection, curves, f"machine{number}-" if number else "")
    label_charts(chapters, unfit and f"Not for timing: {unfit}")
    flags = flags_by_cell(study.cells, [curve for own in curves.values() for curve in own])
    return Part(
        f"Machine {number}: {study.machine.get('cpu_model')}, {study.machine_id}" if number else "",
        findings.of(selection, curves),
        chapters,
        methods.flag_table(study, flags),
        methods.paragraph(study),
        flags,
    )


def parts_of(studies: list[Study]) -> list[Part]:
    return [part_of(study, number if len(studies) > 1 else None) for number, study in enumerate(studies, 1)]


def render(studies: list[Study], parts: list[Part], images: dict[str, bytes]) -> bytes:
    study = studies[0]
    facts = [
        wording.count(len(study.workloads), "workload"),
        wording.count(len({cell.variant.collector for cell in study.cells}), "collector"),
        wording.count(len(study.cells), "cell"),
        wording.count(study.rounds, "round"),
        wording.count(sum(len(each.runs) for each in studies), "invocation"),
    ]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["listing"] = wording.listing
    return (
        environment.get_template("page.html")
        .render(
            study=study,
            facts=["one run"] if study.single_run else facts,
            warnings=list(alerts.warnings(studies)),
            parts=parts,
            command=shlex.join(study.command),
            hashes=methods.hash_table(study),
            images={name: base64.b64encode(svg).decode() for name, svg in images.items()},
        )
        .encode(errors="replace")
    )
