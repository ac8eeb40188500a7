"""Puts the report of one study in order."""

from . import findings, methods, spreadsheet, wording
from .content import Chapter, Part, Report, slug
from .findings import alerts, verdict
from .model import Cell, Study, set_programs_apart
from .scaling import Curve, curves_of, flags_by_cell
from .sections import allocation, costs, cycles, declared, mutator, space, speedup, tails, timeline, workers
from .selection import Selection


def chapters_of(selection: Selection, curves: dict[str, list[Curve]], prefix: str) -> list[Chapter]:
    workloads, chapters = selection.study.workloads, []
    families = (workers, cycles, space, tails, mutator, allocation, declared, timeline)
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


def label_charts(chapters: list[Chapter], studies: list[Study]) -> None:
    """Gives each a file name that no other has, and a banner if the studies are unfit for timing."""
    names, unfit = set(), alerts.unfit_for_timing(studies)
    for chapter in chapters:
        for chart in (chart for section in chapter.sections for chart in section.charts):
            chart.name = f"{chapter.name}-{chart.name}"
            while chart.name in names:
                chart.name += "_"
            names.add(chart.name)
            chart.banner = unfit and f"Not for timing: {unfit}"


def part_of(study: Study, number: int | None) -> tuple[Part, dict[Cell, frozenset[str]]]:
    """With the flags of its cells. `number` tells several machines apart."""
    for workload in study.workloads:
        set_programs_apart(cell for cell in study.cells if cell.workload == workload.name)
    selection = Selection(study)
    curves = {workload.name: curves_of(selection, workload) for workload in study.workloads}
    chapters = chapters_of(selection, curves, f"machine{number}-" if number else "")
    label_charts(chapters, [study])
    flags = flags_by_cell(study.cells, [curve for own in curves.values() for curve in own])
    part = Part(
        f"Machine {number}: {study.machine.get('cpu_model')}, {study.machine_id}" if number else "",
        verdict.of(selection),
        findings.of(selection, curves),
        chapters,
        methods.flag_table([study], flags),
        [methods.paragraph(study)],
    )
    return part, flags


def report_of(studies: list[Study]) -> Report:
    """`studies` has one for each machine."""
    first = studies[0]
    made = [part_of(study, number if len(studies) > 1 else None) for number, study in enumerate(studies, 1)]
    facts = [
        wording.count(len(first.workloads), "workload"),
        wording.count(len({cell.variant.side for cell in first.cells}), "side"),
        wording.count(len(first.cells), "cell"),
        wording.count(first.rounds, "round"),
        wording.count(sum(len(each.runs) for each in studies), "invocation"),
    ]
    return Report(
        first.name,
        ["one run"] if first.single_run else facts,
        list(alerts.warnings(studies)),
        [part for part, _ in made],
        methods.hash_table(first.hashes),
        [first.command],
        not first.single_run,
        spreadsheet.results_csv(studies, {cell: own for _, flags in made for cell, own in flags.items()}),
    )
