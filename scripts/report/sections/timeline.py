"""One run from start to end. Its result is the only one that is read a second time."""

from .. import wording
from ..content import Axis, Chart, Point, Section, Series
from ..documents import document_at, number
from ..model import LENGTH, PAUSE, STATES, Cell, Json, Result, Workload
from ..results import account_of
from ..selection import Selection, describe
from ..statistics import Estimate


def typical(cells: list[Cell]) -> tuple[Cell, int, Result] | None:
    """The median run of the cell that paused least. A run that failed will do if none completed."""

    def runs(cell: Cell) -> list[tuple[Cell, int, Result]]:
        return sorted(
            ((cell, run.round, run.result) for run in cell.runs if run.result and run.result.pauses.size),
            key=lambda run: LENGTH(run[2]),
        )

    paused = sorted(filter(runs, cells), key=lambda cell: (bool(cell.gap), cell.mean(PAUSE)))
    return runs(paused[0])[len(runs(paused[0])) // 2] if paused else None


def occupancy(document: Json, result: Result, subtitle: str) -> Chart:
    factor, unit = wording.unit_of(LENGTH(result))
    collections = document["collections"]
    used = [
        name
        for name in ("young", "old")
        if any(each.get(f"{name}_capacity") or each.get(f"{name}_before") for each in collections)
    ]
    series = [
        Series(
            name if len(used) > 1 else "heap",
            [
                Point(
                    factor * (each["start_seconds"] + lapse),
                    Estimate(number(each[f"{name}_{when}"]) / 2**20),
                )
                for each in collections
                for when, lapse in (("before", 0), ("after", each["seconds"]))
                if each.get(f"{name}_{when}") is not None
            ],
            "curve",
            style,
        )
        for style, name in enumerate(used)
    ]
    spans = {
        "pause": result.pauses.tolist(),
        "concurrent phase": [
            (number(each["start_seconds"]), number(each["seconds"]))
            for each in document.get("concurrent_phases") or []
        ],
    }
    series += [
        Series(
            name, [Point(factor * start, Estimate(factor * length)) for start, length in own], "band", style
        )
        for style, (name, own) in enumerate(spans.items())
        if own
    ]
    return Chart(
        "run-occupancy",
        "One run: occupancy and pauses",
        subtitle,
        "Occupancy is known before and after each collection, and drawn straight in between.",
        Axis(f"time ({unit})", low=0, high=factor * LENGTH(result)),
        Axis("occupied (MiB)", low=0),
        series,
    )


def breakdown(document: Json, result: Result, subtitle: str) -> Chart:
    collections = document["collections"]
    accounts = [account_of([each], result.workers) for each in collections]
    layers = {
        state: [account.seconds * account.share(state) if account.work else 0 for account in accounts]
        for state in STATES
        if any(account.work for account in accounts)
    }
    if not all(account.work for account in accounts):
        layers["without workers"] = [0 if account.work else account.seconds for account in accounts]
    series = [
        Series(name, [Point(at, Estimate(1e3 * each)) for at, each in enumerate(seconds, 1)], "layer", style)
        for style, (name, seconds) in enumerate(layers.items())
    ]
    above = 0.035 * max(account.seconds for account in accounts)
    if len({each["counts_as"] for each in collections}) > 1:
        series.append(
            Series(
                "not young",
                [
                    Point(index, Estimate(1e3 * (each["seconds"] + above)))
                    for index, each in enumerate(collections, 1)
                    if each["counts_as"] != "young"
                ],
                "marks",
            )
        )
    count = len(collections)
    return Chart(
        "run-collections",
        "One run: each collection",
        subtitle,
        "A bar is as tall as the collection took, and divided as the mean worker spent it.",
        Axis(
            "collection, in order",
            ticks={n: str(n) for n in range(1, count + 1)} if count < 13 else None,
            low=0.4,
            high=count + 0.6,
        ),
        Axis("time (ms)", low=0),
        series,
    )


def section(selection: Selection, workload: Workload) -> Section:
    cells = selection.cells(workload)
    # A JVM tells least of what happens in a pause.
    chosen = typical([cell for cell in cells if not selection.is_jvm(cell.variant)]) or typical(cells)
    if not chosen:
        return Section("One run", notes=["No timeline: no run left a record of a collection."])
    cell, index, result = chosen
    subtitle = f"{workload.name}; {describe(cell)}"
    among = "gclab's side" if any(map(selection.is_jvm, selection.listed)) else "the side"
    least = f"{'the JVM' if selection.is_jvm(cell.variant) else among} that paused least"
    lead = f"Round {index} of {describe(cell)}: " + (
        f"a cell with {cell.gap}." if cell.gap else f"the median run of {least}."
    )
    with document_at(result.path) as document:
        return Section(
            "One run",
            "" if selection.study.single_run else lead,
            [occupancy(document, result, subtitle), breakdown(document, result, subtitle)],
        )
