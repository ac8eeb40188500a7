"""The report of two folders, A and B: each cell of B over its like in A.

Invariant: no figure pools the two. Their rounds did not run together, so no ratio is paired.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from . import differences, methods, reading, scores, spreadsheet
from .comparisons import MEASURES, Pair, comparable, leading_measure, ratio_point
from .content import Chapter, Finding, Part, Report, Scores, Section, Series, Table, slug
from .documents import BadInput
from .findings import alerts
from .model import Cell, Study, set_programs_apart
from .outline import label_charts
from .selection import describe
from .wording import count, listing, options, short, times

ALIKE = "workload, options, side, varied flags, heap and workers"
MOST_PRINTED = 12  # Of the cells that only one has.


def like_cells(a: Study, b: Study) -> list[Pair]:
    """Each of B's that has run, with that of A. Default numbers of workers are alike on any machine."""

    def keyed(study: Study) -> Iterator[tuple[object, Cell]]:
        inputs = {each.name: (each.hash or each.input, *each.options.items()) for each in study.workloads}
        for cell in (cell for cell in study.cells if cell.runs and not cell.predicted):
            side, vary = study.sides[cell.variant.side].name, frozenset(cell.variant.vary)
            yield (inputs[cell.workload], side, vary, cell.heap_value), cell

    of_a = defaultdict(list)
    for key, cell in keyed(a):
        of_a[key].append(cell)
    return [
        (own, base)
        for key, own in keyed(b)
        for base in of_a[key]
        if own.threads == base.threads or (own.default_threads and base.default_threads)
    ]


def side_of(pair: Pair) -> str:
    """Two names, if either was swept by several builds."""
    own, base = pair
    return str(own.variant) if own.variant.side == base.variant.side else f"{own.variant} ÷ {base.variant}"


def setting_of(pair: Pair) -> str:
    own = pair[0]
    workers = f", {count(own.threads, 'worker')}" if own.threads and not own.default_threads else ""
    return f"{side_of(pair)}, heap {own.heap}{workers}"


def scores_by(title: str, label: Callable[[Pair], str], pairs: list[Pair]) -> Scores:
    """A row for each label, with the geometric means of its pairs."""
    groups, columns = defaultdict(list), []
    for pair in pairs:
        groups[label(pair)].append(pair)
    for name, metric in MEASURES.items():
        points = [
            ratio_point(row, comparable(group, metric) or group, metric, paired=False)
            for row, group in enumerate(groups.values())
        ]
        if name == "wall time" or any(point.y for point in points):
            columns.append(Series(name, points))
    return Scores(title, list(groups), columns)


def verdict(a: Study, b: Study, pairs: list[Pair]) -> Finding:
    table = scores_by("B over A", side_of, pairs)
    judged = defaultdict(list)
    measure = leading_measure(cell for pair in pairs for cell in pair)
    points = [point for each in table.columns if each.label == measure for point in each.points]
    for side, point in zip(table.rows, points):
        if point.y:
            judged[scores.judgement(point)].append(f"{side}, {times(point.y)}")
    claims = {
        "better": f"B takes less {measure} than A",
        "worse": f"B takes more {measure} than A",
        "level": f"There is no measurable difference in {measure}",
        "unjudged": f"One round has no interval to judge B's {measure}",
    }
    headline = " ".join(f"{claims[key]} under {listing(judged[key], 3)}." for key in claims if judged[key])
    workloads = listing(own.workload for own, _ in pairs)
    note = (
        f"B over A, as geometric means over each side's like cells, on {workloads}. "
        "A figure leaves out the cells that failed or lack it."
    )
    headline = headline or "No like cell completed in both."
    return Finding(headline, [differences.summary(a, b, pairs)], scores=(table._replace(note=note),))


def what_differs(table: Table) -> Finding:
    if not table.rows:
        return Finding("Their builds, machines, sides and settings are the same.", [])
    return Finding(f"They differ in: {listing(row[0] for row in table.rows)}.", [], tables=(table,))


def remarks(letter: str, study: Study, pairs: list[Pair]) -> Iterator[Finding]:
    matched = {cell for pair in pairs for cell in pair}
    if predicted := sum(cell.predicted for cell in study.cells):
        detail = "They are in no ratio. The folder's own report has them."
        yield Finding(f"{letter} has {count(predicted, 'predicted cell')}.", [detail])
    study = study.only(predicted=False)
    if own := [[c.workload, describe(c)] for c in study.cells if c.runs and c not in matched]:
        table = Table(f"Only in {letter}", ["Workload", "Cell"], own, folded=len(own) > MOST_PRINTED)
        detail = f"On {listing(workload for workload, _ in own)}. They are in no ratio."
        yield Finding(f"Only {letter} has {count(len(own), 'cell')}.", [detail], tables=(table,))
    yield from (each._replace(headline=f"{letter}: {each.headline}") for each in alerts.remarks(study))


def section_of(pairs: list[Pair]) -> Section:
    """The charts have the three times, and the tables the tails too."""
    names = dict.fromkeys(own.workload for own, _ in pairs)
    groups = [("geometric mean", pairs)] * (len(names) > 1)
    groups += [(name, [each for each in pairs if each[0].workload == name]) for name in names]
    made = Section("Like cells", f"Those with the same {ALIKE}.")
    for name, own in groups:
        table = scores_by("B over A", setting_of, own)
        times_only = table._replace(columns=table.columns[:3])
        made.charts += scores.charts(times_only, slug(name) or "workload", name, "B's time ÷ A's")
        made.scores.append(table._replace(title=name))
    return made


def part_of(a: Study, b: Study, pairs: list[Pair], number: int | None) -> Part:
    """`number` tells several pairs of machines apart."""
    for pair in pairs:
        set_programs_apart(pair)
    chapters = [Chapter("B over A", f"b-over-a{number or ''}", [section_of(pairs)])]
    label_charts(chapters, [a, b])
    return Part(
        f"Machines {a.machine_id} in A and {b.machine_id} in B" if number else "",
        verdict(a, b, pairs),
        [what_differs(differences.table(a, b, pairs)), *remarks("A", a, pairs), *remarks("B", b, pairs)],
        chapters,
        methods.flag_table([a, b], {cell: frozenset(cell.flags) for cell in (*a.cells, *b.cells)}),
        [
            f"A: {methods.paragraph(a)}",
            f"B: {methods.paragraph(b)}",
            "The rounds of A and B are not paired, so their ratios have Welch's interval on logarithms. "
            "No interval holds a drift of the machine between the two studies.",
        ],
    )


def contents(study: Study) -> str:
    if not (study := study.only(predicted=False)).cells:
        return "only predictions, which are not compared"
    told = [[f"hash {short(each.hash)}"] if each.hash else options(each.options) for each in study.workloads]
    workloads = listing((", ".join([each.input, *own]) for each, own in zip(study.workloads, told)), 4)
    sides, heaps = listing(study.sides), listing(cell.heap for cell in study.cells)
    workers = listing(cell.threads or "default" for cell in study.cells)
    return f"{workloads} under {sides}, with heap {heaps} and workers {workers}" if study.runs else "no runs"


def report_of(first: Path, second: Path) -> Report:
    of_a, of_b = reading.read(first), reading.read(second)
    if first.samefile(second):
        raise BadInput(f"{first} and {second} are the same; give two studies to compare, or one to report")
    alike = [(a, b, pairs) for a, b in product(of_a, of_b) if (pairs := like_cells(a, b))]
    alike = [each for each in alike if each[0].machine_id == each[1].machine_id] or alike
    if not alike:
        raise BadInput(
            f"{first} and {second} have no cell in common, with the same {ALIKE}:\n"
            f"  {first} has {contents(of_a[0])}\n  {second} has {contents(of_b[0])}"
        )
    studies, lettered = of_a + of_b, (("A", of_a), ("B", of_b))
    return Report(
        "B against A",
        [f"A is {first} ({of_a[0].name})", f"B is {second} ({of_b[0].name})"],
        [w._replace(headline=f"{to}: {w.headline}") for to, own in lettered for w in alerts.warnings(own)]
        + differences.warnings([differences.table(*each) for each in alike]),
        [part_of(*each, number if len(alike) > 1 else None) for number, each in enumerate(alike, 1)],
        methods.hash_table({f"{to}: {of}": h for to, own in lettered for of, h in own[0].hashes.items()}),
        [of_a[0].command, of_b[0].command],
        not of_a[0].single_run,
        spreadsheet.results_csv(
            studies,
            {cell: frozenset(cell.flags) for study in studies for cell in study.cells},
            [str(first)] * len(of_a) + [str(second)] * len(of_b),
        ),
    )
