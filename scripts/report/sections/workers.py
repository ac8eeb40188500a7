"""Where the workers' time goes."""

from .. import wording
from ..caveats import flags_of_point
from ..content import Axis, Chart, Point, Row, Section, Series, Table
from ..model import KINDS, STATES, Cell, Workload, figure
from ..selection import Selection
from ..statistics import Estimate, estimate


def chart(selection: Selection, workload: Workload, kind: str, cells: list[Cell]) -> Chart:
    accounts = [cell.account(kind) for cell in cells]
    series = [
        Series(
            state,
            [
                Point(row, account and Estimate(100 * account.share(state)), gap=cell.gap or "none")
                for row, (cell, account) in enumerate(zip(cells, accounts))
            ],
            "layer",
            style,
        )
        for style, state in enumerate(STATES)
    ]
    busy = [
        Point(
            row,
            estimate(
                100 * each.accounts[kind].utilisation
                for each in cell.results.values()
                if each.accounts[kind].seconds
            ),
            flags_of_point(cell, figure(f"{kind}_seconds")),
        )
        for row, cell in enumerate(cells)
    ]
    return Chart(
        f"workers-{kind}",
        f"Workers' time in {kind} pauses",
        f"{workload.name}; heap {selection.heap}",
        "A bar for each number of workers, with the interval of its work. Steal is looking for work, "
        "termination is waiting for the others to finish, and idle is waking and steps on one thread.",
        Axis("collector and workers"),
        Axis("share of workers × pause time (%)", low=0, high=100),
        [*series, Series("utilisation", busy, "whisker")],
        [Row(str(cell.variant), str(cell.threads or "")) for cell in cells],
    )


def section(selection: Selection, workload: Workload) -> Section:
    made, rows = Section("Where the workers' time goes"), []
    for kind in KINDS:
        cells: list[Cell] = []
        for variant in selection.listed:
            sweep = selection.sweeps.get((workload.name, variant, selection.heap), [])
            accounts = [(cell, own) for cell in sweep if (own := cell.account(kind)) and own.work]
            if not any(own.workers > 1 for _, own in accounts):
                continue
            cells += sweep
            alone = accounts[0][1]
            rows += [
                [
                    str(variant),
                    kind,
                    f"{own.workers:g}",
                    *(f"{own.share(state):.1%}" for state in STATES),
                    wording.digits(own.imbalance),
                    wording.digits(own.inflation(alone) if alone.workers == 1 else None),
                    wording.percent(own.steal_success),
                ]
                for _, own in accounts
            ]
        if cells:
            made.charts.append(chart(selection, workload, kind, cells))
    if not rows:
        made.notes.append("No figure of the workers' time: no completed run accounts for more than one.")
    made.tables.append(
        Table(
            "Shares, imbalance and inflation",
            [
                "Collector",
                "Pauses",
                "Workers",
                *map(str.capitalize, STATES),
                "Imbalance",
                "Inflation",
                "Steal success",
            ],
            rows,
            folded=not selection.study.single_run,
        )
    )
    return made
