"""Puts the report of one study in order."""

from . import findings, methods, spreadsheet, wording
from .content import Chapter, Part, Report, Section, slug
from .findings import alerts, predictions, verdict
from .model import Cell, Study, Workload, set_programs_apart
from .outlook import Outlook
from .scaling import Curve, curves_of, flags_by_cell
from .sections import (
    allocation,
    costs,
    cycles,
    declared,
    mutator,
    prediction,
    space,
    speedup,
    tails,
    timeline,
    workers,
)
from .selection import Selection


def measured_sections(selection: Selection, workload: Workload, curves: list[Curve]) -> list[Section]:
    families = (workers, cycles, space, tails, mutator, allocation, declared, timeline)
    return [
        costs.section(selection, workload),
        speedup.section(selection, workload, curves),
        *(family.section(selection, workload) for family in families),
    ]


def label_charts(chapters: list[Chapter], studies: list[Study]) -> None:
    """Gives each a file name that no other has, and a banner if what it shows is unfit for timing."""
    names, measured = set(), [study.only(predicted=False) for study in studies]
    for chapter in chapters:
        for chart in (chart for section in chapter.sections for chart in section.charts):
            chart.name = f"{chapter.name}-{chart.name}"
            while chart.name in names:
                chart.name += "_"
            names.add(chart.name)
            unfit = alerts.unfit_for_timing(studies if chart.predicts else measured)
            chart.banner = unfit and f"Not for timing: {unfit}"


def part_of(study: Study, number: int | None) -> tuple[Part, dict[Cell, frozenset[str]]]:
    """With the flags of its cells. `number` tells several machines apart."""
    measured, prefix = study.only(predicted=False), f"machine{number}-" if number else ""
    for workload in measured.workloads:
        set_programs_apart(cell for cell in measured.cells if cell.workload == workload.name)
    selection = Selection(measured) if measured.cells else None
    curves = {each.name: curves_of(selection, each) for each in measured.workloads if selection}
    outlook = Outlook(study, selection, curves) if len(measured.cells) < len(study.cells) else None
    chapters = []
    if selection and len(measured.workloads) > 1:
        sections = [costs.overview(selection), space.overview(selection)]
        chapters.append(Chapter("All workloads", f"{prefix}all", sections))
    for index, workload in enumerate(study.workloads, 1):
        sections = [prediction.section(outlook, workload)] if outlook else []
        if selection and workload.name in curves:
            sections += measured_sections(selection, workload, curves[workload.name])
        chapters.append(
            Chapter(workload.name, f"{prefix}{index}-{slug(workload.name) or 'workload'}", sections)
        )
    label_charts(chapters, [study])
    every = [
        curve
        for own in (curves, outlook.curves if outlook else {})
        for each in own.values()
        for curve in each
    ]
    flags = flags_by_cell(study.cells, every)
    part = Part(
        f"Machine {number}: {study.machine.get('cpu_model')}, {study.machine_id}" if number else "",
        verdict.of(selection) if selection else predictions.NOTHING_MEASURED,
        [
            *(findings.of(selection, curves) if selection else ()),
            *(predictions.of(outlook) if outlook else ()),
        ],
        chapters,
        methods.flag_table([study], flags),
        [methods.paragraph(study)],
    )
    return part, flags


def report_of(studies: list[Study]) -> Report:
    """`studies` has one for each machine."""
    first = studies[0]
    made = [part_of(study, number if len(studies) > 1 else None) for number, study in enumerate(studies, 1)]
    predicted = sum(cell.predicted for cell in first.cells)
    facts = [
        wording.count(len(first.workloads), "workload"),
        wording.count(len({cell.variant.side for cell in first.cells}), "side"),
        wording.count(len(first.cells), "cell") + (f" ({predicted:,} predicted)" if predicted else ""),
        wording.count(first.rounds, "round"),
        wording.count(sum(len(each.runs) for each in studies), "invocation"),
    ]
    return Report(
        first.name,
        ["one predicted run" if predicted else "one run"] if first.single_run else facts,
        list(alerts.warnings(studies)),
        [part for part, _ in made],
        methods.hash_table(first.hashes),
        [first.command],
        not first.single_run,
        spreadsheet.results_csv(studies, {cell: own for _, flags in made for cell, own in flags.items()}),
    )
