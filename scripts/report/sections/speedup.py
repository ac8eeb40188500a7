"""Speed-up with its fits and the shape's ceiling, efficiency, and the Karp-Flatt serial fraction."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import wording
from ..caveats import HOLLOW
from ..content import Axis, Chart, Point, Role, Section, Series, Table
from ..findings.diagnosis import diagnose
from ..model import KINDS, Workload, figure
from ..scaling import FEWEST_TO_FIT, Curve, Step, drawn_curves
from ..selection import Selection
from ..statistics import Estimate, estimate


def guide(
    label: str, role: Role, law: Callable[[float], float | None], last: int, style: int = 0, key: str = ""
) -> Series:
    places = sorted(
        {*np.linspace(1, last, 25).round(3).tolist(), *(2**n for n in range(last.bit_length()))}
    )
    return Series(label, [Point(p, Estimate(law(p) or 0.0)) for p in places], role, style, key or label)


def boundaries(curves: list[Curve]) -> list[tuple[float, str]]:
    """Where the workers begin to share cores, to span another node, and to outnumber the CPUs."""
    found: dict[str, float] = {}
    for curve in curves:
        steps = [step for step in curve.steps if step.cell.results]
        for before, step in zip(steps, steps[1:]):
            nodes, earlier = (max(each.nodes for each in s.cell.results.values()) for s in (step, before))
            names = [
                flag.replace("smt", "SMT")
                for flag in ("smt", "oversubscribed")
                if flag in step.flags - before.flags
            ]
            for name in names + [f"{nodes} nodes"] * (nodes > earlier):
                found.setdefault(name, (before.p + step.p) / 2)
    return [(x, ", ".join(name for name in found if found[name] == x)) for x in sorted(set(found.values()))]


def per_byte(kind: str, step: Step) -> Estimate | None:
    accounts = [result.accounts[kind] for result in step.cell.results.values()]
    return estimate(1e9 * a.seconds / a.bytes for a in accounts) if all(a.bytes for a in accounts) else None


def charts(selection: Selection, curves: list[Curve]) -> list[Chart]:
    """Of one workload and kind."""
    workload, kind = curves[0].workload, curves[0].kind
    counts = sorted({step.p for curve in curves for step in curve.steps})

    def chart(
        name: str, title: str, caption: str, y: Axis, value: Callable[[Step], Estimate | None], first: int = 0
    ) -> Chart:
        series = [
            Series(
                str(curve.variant),
                [Point(step.p, value(step), step.flags, step.cell.gap) for step in curve.steps[first:]],
                style=selection.style(curve.variant),
            )
            for curve in curves
        ]
        return Chart(
            f"{name}-{kind}",
            f"{title} of {kind} pauses",
            f"{workload.name}; heap {selection.heap}",
            caption + selection.thinning,
            Axis("workers", ticks={p: str(p) for p in counts}),
            y,
            series,
            rules=boundaries(curves),
        )

    speedup = chart(
        "speedup",
        "Speed-up",
        "Total pause time with one worker, over that with more.",
        Axis("speed-up (×)", low=0),
        lambda step: step.speedup,
    )
    for index, curve in enumerate(curves):
        if curve.usl and curve.amdahl:
            own, last = speedup.series[index], max(curve.fitted)
            speedup.series[index] = own._replace(role="markers")
            speedup.series += [
                guide(f"{own.label}: USL fit", "curve", curve.usl.speedup, last, own.style, "USL fit"),
                guide(
                    f"{own.label}: Amdahl fit", "dotted", curve.amdahl.speedup, last, own.style, "Amdahl fit"
                ),
            ]
    speedup.series.append(guide("ideal", "ideal", float, counts[-1]))
    if workload.utilization:
        speedup.series.append(guide("shape's ceiling (prediction)", "ceiling", workload.ceiling, counts[-1]))
        speedup.caption += " The ceiling is predicted from the live object graph, not measured."
    made = [speedup]
    if len(counts) > 2:
        made += [
            chart(
                "efficiency",
                "Efficiency",
                "Speed-up for each worker; 1 is ideal.",
                Axis("speed-up ÷ workers", low=0),
                lambda step: step.efficiency,
            ),
            chart(
                "karp-flatt",
                "Serial fraction",
                "Flat means a serial section. Rising means overhead that grows with the workers.",
                Axis("Karp-Flatt serial fraction", low=0),
                lambda step: step.serial_fraction,
                first=1,
            ),
        ]
    if any("unequal_work" in step.flags for curve in curves for step in curve.steps):
        made.append(
            chart(
                "per-byte",
                "Time per byte",
                "The work changed with the workers, so this is the fairer comparison.",
                Axis("ns per byte copied or marked", low=0),
                partial(per_byte, kind),
            )
        )
    return made


def step_row(curve: Curve, step: Step) -> list[str]:
    account, efficiency, fraction = step.account, step.efficiency, step.serial_fraction
    return [
        str(curve.variant),
        curve.kind,
        curve.heap,
        str(step.p),
        wording.mean_time(step.cell.estimate(figure(f"{curve.kind}_seconds"))),
        wording.times(step.speedup) if step.p > 1 else "1",
        wording.times(step.against_serial),
        wording.percent(efficiency.mean if efficiency else None),
        f"{fraction.mean:.3f}" if fraction else wording.NOTHING,
        f"{round(account.collections, 1):g}" if account else wording.NOTHING,
        wording.size(account.bytes) if account and account.work else wording.NOTHING,
        ", ".join(filter(None, [step.cell.gap, *sorted(step.flags)])),
    ]


def fit_row(curve: Curve) -> list[str]:
    assert curve.amdahl and curve.usl
    peak = curve.usl.peak
    where = f"{wording.digits(curve.usl.speedup(peak))}× at {wording.digits(peak)}" if peak else "none"
    return [
        str(curve.variant),
        curve.kind,
        curve.heap,
        " ".join(map(str, curve.fitted)),
        f"{curve.amdahl.sigma:.4f}",
        wording.digits(curve.amdahl.ceiling),
        f"{curve.amdahl.rms:.3f}",
        f"{curve.usl.sigma:.4f}",
        f"{curve.usl.kappa:.6f}",
        where + (", an extrapolation" if peak and peak > max(curve.fitted) else ""),
        f"{curve.usl.rms:.3f}",
    ]


def why_no_curves(thread_counts: set[int | None]) -> str:
    if len(thread_counts) == 1:
        return "there is one thread count"
    if 1 not in thread_counts:
        return "speed-up needs runs with one worker"
    return "no parallel collector both completed and collected with one worker"


def section(selection: Selection, workload: Workload, curves: list[Curve]) -> Section:
    made, causes = Section("Scaling with workers"), []
    counts = {cell.threads for cell in selection.all_cells(workload)}
    if not curves:
        made.notes.append(f"No scaling figures: {why_no_curves(counts)}.")
        return made
    for kind in KINDS:
        drawn = [curve for curve in drawn_curves(selection, curves) if curve.kind == kind]
        if not drawn and kind == "other" and not any(c.account(kind) for c in selection.all_cells(workload)):
            continue
        if not drawn:
            made.notes.append(
                f"No figures of {kind} pauses: at heap {selection.heap}, no parallel collector "
                "completed every run with one worker and had such a pause in each."
            )
            continue
        made.charts += charts(selection, drawn)
        causes += [
            [str(curve.variant), kind, str(step.p), wording.times(step.speedup), *diagnose(curve, step)]
            for curve in drawn
            if (step := curve.last_sound)
        ]
        unfitted = [curve.variant for curve in drawn if not curve.usl]
        if unfitted and len(counts) >= FEWEST_TO_FIT:
            made.notes.append(
                f"No fit of {kind} pauses for {wording.listing(unfitted)}: a fit needs five thread "
                f"counts, 1 among them, that are not {', '.join(sorted(HOLLOW))} or failed."
            )
    if len(counts) < FEWEST_TO_FIT:
        made.notes.append(
            f"No Amdahl or USL fits: they need five thread counts, and there are {len(counts)}."
            + (" Efficiency and serial fraction are in the table." if len(counts) == 2 else "")
        )
    if not workload.utilization:
        made.notes.append("No ceiling: the study has no shape for this workload.")
    which = ["Collector", "Pauses", "Heap"]
    made.tables = [
        Table(
            "What limits each curve",
            ["Collector", "Pauses", "Workers", "Speed-up", "Cause", "Evidence"],
            causes,
        ),
        Table(
            "Fits",
            [*which, "Workers fitted", "Amdahl σ", "Ceiling", "RMS", "USL σ", "κ", "Peak", "RMS"],
            [fit_row(curve) for curve in curves if curve.usl],
            folded=True,
        ),
        Table(
            "Every point",
            [
                *which,
                "Workers",
                "Time",
                "Speed-up",
                "Against serial",
                "Efficiency",
                "Karp-Flatt",
                "Collections",
                "Copied or marked",
                "Flags",
            ],
            [step_row(curve, step) for curve in curves for step in curve.steps],
            folded=True,
        ),
    ]
    return made
