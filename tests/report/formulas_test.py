"""The report's arithmetic, against worked examples and against brute force."""

import random
import unittest
from pathlib import Path

import numpy as np
from scipy.stats import gmean, ttest_ind

import made_up
from report import overhead, scaling, statistics
from report.model import Cell, Result, Run, Variant
from report.results import account_of
from report.utilisation import Utilisation

A, B = dict(enumerate([100, 102, 98, 101, 104])), dict(enumerate([90, 93, 91, 89, 92]))
SPEEDUPS = {p: 100 / time for p, time in {1: 100, 2: 54, 4: 31, 8: 21, 16: 20}.items()}


def rounded(values, digits=4):
    return [None if value is None else round(value, digits) for value in values]


def cell_of(name, *outcomes, **figures):
    result = Result(Path(), "", figures, {}, np.empty((0, 2)), {}, 1, 1, {})
    runs = [Run(number, outcome, result) for number, outcome in enumerate(outcomes)]
    return Cell("w", Variant(name), 1, "2x", 2, 1, runs)


class Statistics(unittest.TestCase):
    def test_an_interval_is_students(self):
        self.assertEqual(rounded(statistics.estimate(A.values())), [101, 98.2236, 103.7764])
        self.assertEqual(rounded(map(statistics.student_t, (1, 2, 4, 9, 19, 29))),
                         [12.7062, 4.3027, 2.7764, 2.2622, 2.0930, 2.0452])

    def test_one_sample_has_no_interval(self):
        self.assertEqual(statistics.estimate([7]), (7, None, None))

    def test_a_ratio_is_paired_by_round(self):
        self.assertEqual(rounded(statistics.ratio(B, A)), [0.9011, 0.8771, 0.9257])
        self.assertEqual(statistics.ratio(dict(reversed(B.items())) | {9: 1}, A), statistics.ratio(B, A))

    def test_an_unpaired_ratio_has_welchs_interval(self):
        fewer = dict(enumerate([70, 95, 88]))
        found = statistics.geometric_ratio([(fewer, A)], paired=False)
        self.assertAlmostEqual(found.mean, gmean(list(fewer.values())) / gmean(list(A.values())))
        for end in (found.low, found.high):  # Welch's test is on the edge of telling each from the truth.
            logs = np.log(list(fewer.values())), np.log([end * value for value in A.values()])
            self.assertAlmostEqual(ttest_ind(*logs, equal_var=False).pvalue, 0.05)

    def test_samples_with_no_round_in_common_are_not_paired(self):
        later = {number + 5: value for number, value in B.items()}
        self.assertEqual(statistics.ratio(later, A), statistics.geometric_ratio([(B, A)], paired=False))

    def test_workloads_meet_in_a_geometric_mean(self):
        pairs = [({0: ratio}, {0: 1}) for ratio in (0.5, 2, 1.25)]
        self.assertEqual(rounded(statistics.geometric_ratio(pairs)), [1.0772, None, None])

    def test_a_percentile_is_by_nearest_rank(self):
        events = statistics.Distribution.of([3, 1, 4, 1, 5, 9, 2, 6, 5, 30])
        self.assertEqual([events.percentile(q) for q in (50, 90, 95)], [4, 9, 30])

    def test_a_far_percentile_needs_enough_events(self):
        for q, enough in ((99, 100), (99.9, 1000)):
            self.assertIsNone(statistics.Distribution.of(range(1, enough)).percentile(q))
            self.assertEqual(statistics.Distribution.of(range(1, enough + 1)).percentile(q), enough - 1)

    def test_one_failure_leaves_a_cell_no_mean(self):
        cell = cell_of("A", "ok", "timeout", "ok", wall_seconds=1)
        self.assertEqual((cell.estimate(overhead.WALL), cell.gap), (None, "timeout in 1 of 3"))


class Overhead(unittest.TestCase):
    def test_the_baseline_is_the_least_distilled_cost(self):
        costs = {"A": (1200, 300, 1200, 300), "B": (1050, 100, 1750, 800), "C": (1020, 20, 1700, 700)}
        keys = ("wall_seconds", "pause_seconds", "cpu_seconds", "gc_cpu_seconds")
        cells = [cell_of(name, "ok", **dict(zip(keys, values))) for name, values in costs.items()]
        for cost, expected in (("wall", [1.3333, 1.1667, 1.1333]), ("CPU", [1.3333, 1.9444, 1.8889])):
            base = overhead.baseline(cells, cost)
            self.assertIs(base.cell, cells[0])
            self.assertEqual(rounded(base.overhead(cell).mean for cell in cells), expected)

    def test_the_interval_holds_the_error_of_the_baseline(self):
        def cell(*costs):
            runs = [cell_of("", "ok", wall_seconds=wall, pause_seconds=pause).runs[0].result
                    for wall, pause in costs]
            return Cell("w", Variant(""), 1, "2x", 2, 1, [Run(n, "ok", each) for n, each in enumerate(runs)])

        steady, unsteady = cell(*[(200, 0)] * 3), cell((100, 10), (110, 10), (120, 10))
        # The errors are 200 - 2 * (90, 100, 110), over 100, so s = 0.2; and t(2) = 4.3027.
        self.assertEqual(rounded(overhead.baseline([steady, unsteady], "wall").overhead(steady)),
                         [2, 1.5032, 2.4968])


class MutatorUtilisation(unittest.TestCase):
    def test_the_worked_example(self):
        run = Utilisation(np.array([(10, 10), (30, 10), (70, 5)], float), 100)
        windows = (10, 15, 20, 25, 30, 40, 50, 100, 101)
        self.assertEqual(rounded(map(run.mmu, windows)), [0, 0.3333, 0.5, 0.4, 0.3333, 0.5, 0.6, 0.75, None])
        self.assertEqual(rounded(map(run.bmu, windows)),
                         [0, 0.3333, 0.3333, 0.3333, 0.3333, 0.5, 0.6, 0.75, None])

    def test_both_equal_a_search_of_every_window(self):
        for seed in range(60):
            draw, length = random.Random(seed), 40
            paused = [draw.random() < seed / 80 for _ in range(length)]
            pauses = np.array([(at, 1) for at in range(length) if paused[at]], float).reshape(-1, 2)
            run = Utilisation(pauses, length)
            least = [1 - max(sum(paused[at:at + w]) for at in range(length - w + 1)) / w
                     for w in range(1, length + 1)]
            for w in range(1, length + 1):
                self.assertAlmostEqual(run.mmu(w), least[w - 1], msg=(seed, w))
                self.assertAlmostEqual(run.bmu(w), min(least[w - 1:]), msg=(seed, w))


class Scaling(unittest.TestCase):
    def test_speed_up_efficiency_and_serial_fraction(self):
        speedups = {p: statistics.ratio({0: 100}, {0: 100 / speedup}) for p, speedup in SPEEDUPS.items()}
        steps = [scaling.Step(p, None, speedup, None, None, frozenset()) for p, speedup in speedups.items()]
        self.assertEqual(rounded(step.speedup.mean for step in steps), [1, 1.8519, 3.2258, 4.7619, 5])
        self.assertEqual(rounded(step.efficiency.mean for step in steps), [1, 0.9259, 0.8065, 0.5952, 0.3125])
        self.assertEqual(rounded(step.serial_fraction and step.serial_fraction.mean for step in steps),
                         [None, 0.08, 0.08, 0.0971, 0.1467])

    def test_amdahls_fit(self):
        fit = scaling.fit(SPEEDUPS, with_kappa=False)
        self.assertEqual((round(fit.sigma, 5), round(fit.ceiling, 3), round(fit.rms, 4)),
                         (0.13577, 7.365, 0.3643))

    def test_the_universal_scalability_laws_fit(self):
        fit = scaling.fit(SPEEDUPS, with_kappa=True)
        self.assertEqual((round(fit.sigma, 5), round(fit.kappa, 6), round(fit.rms, 4)),
                         (0.05155, 0.005936, 0.0269))
        self.assertEqual((round(fit.peak, 2), round(fit.speedup(fit.peak), 3)), (12.64, 5.111))

    def test_a_fit_gives_back_the_law_that_made_its_data(self):
        fit = scaling.fit({p: made_up.usl(p) for p in SPEEDUPS}, with_kappa=True)
        self.assertEqual((*rounded(fit[:2], 9), round(fit.peak, 2)), (0.05, 0.002, 21.79))

    def test_a_negative_coefficient_becomes_zero(self):
        data = {p: made_up.usl(p, kappa=-0.001) for p in SPEEDUPS}
        self.assertEqual(scaling.fit(data, with_kappa=True), scaling.fit(data, with_kappa=False))
        self.assertIsNone(scaling.fit(data, with_kappa=True).peak)

    def test_a_fit_needs_five_counts_with_one_among_them(self):
        for counts in ((1, 2, 4, 8), (2, 4, 8, 16, 32)):
            self.assertIsNone(scaling.fit({p: made_up.usl(p) for p in counts}, with_kappa=True))

    def test_the_workers_account_explains_the_speed_up(self):
        def account(pause, *workers):
            own = [{"work_seconds": work, "steal_seconds": steal, "termination_seconds": termination,
                    "bytes": 0, "steals": 0, "steal_attempts": 0} for work, steal, termination in workers]
            return account_of([{"seconds": pause, "workers": own}], len(own))

        four, one = account(10, (9, 0.5, 0.5), (8, 1, 0.5), (8, 1, 0.5), (3, 2, 3)), account(25, (25, 0, 0))
        self.assertEqual(rounded([four.idle, four.utilisation, four.imbalance, four.inflation(one)]),
                         [3, 0.7, 1.2857, 1.12])
        self.assertAlmostEqual(4 * four.utilisation / (four.inflation(one) * one.utilisation), 2.5)
        self.assertIsNone(four.steal_success)
