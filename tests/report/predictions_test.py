"""Made-up predictions: they stay apart from measurements, and what stops each curve is named."""

from made_up import ReportTest, read, rows_of, usl, write, write_study

COUNTS = tuple(2**n for n in range(9))
ALONE = 0.04  # Seconds of one worker's collection, as `parallel` is measured.
WIDE, CHAIN = {str(p): 1 for p in COUNTS}, {str(p): 1 / p for p in COUNTS}


def simulate(result, p, outside=0.0, section=0.0, line=0.0, busy=None, state="termination", steals=10,
             searches=1, memory=0.0):
    """Has shares of ALONE on one thread, `line` seconds lost for each worker, and at most `busy` at work."""
    work, shared = ALONE * (1 - outside - section), line * (p - 1) ** 2
    traced = (work + shared) / min(p, busy or p)
    serial, n = ALONE * (outside + section), len(result["collections"])
    worker = {"bytes": 2**20 // p, "steals": steals * (p > 1), "steal_attempts": 2 * (p - 1) * searches,
              "work_seconds": (work + shared + ALONE * section) / p, "steal_seconds": 0,
              "termination_seconds": 0, "idle_seconds": 0}
    worker[f"{state}_seconds"] = max(0, traced - (work + shared) / p)
    for each in result["collections"]:
        each |= {"seconds": serial + traced, "serial_seconds": serial, "workers": [worker] * p}
    result["summary"] |= dict.fromkeys(("young_seconds", "pause_seconds"), n * (serial + traced))
    result["config"] |= {"executor": "simulated", "pinned_cpus": [], "steal_policy": "shy"}
    result["provenance"]["given_flags"] = {"GCPinPolicy": "compact"}
    tidying = n * ALONE * section
    phases = [{"name": "copy", "parallel": True, "seconds": n * traced, "work_seconds": n * (work + shared)},
              {"name": "tidy", "parallel": False, "seconds": tidying, "work_seconds": tidying}]
    young = {"memory_seconds": n * memory, "phases": phases,
             "shared": [{"name": "a tally", "writes": 1000, "seconds": n * shared}]}
    result |= {"prediction": True,
               "simulation": {"seed": None, "wake_seconds": 5e-6, "steal_seconds": 1e-7, "line_seconds": 5e-8,
                              "waker_seconds": 1e-6, "bandwidth": 200 * 2**30, "young": young,
                              "full": {"memory_seconds": 0, "shared": [], "phases": []}}}


class Predictions(ReportTest):
    def folder(self, measured=(1, 2), predicted=COUNTS, shape=WIDE, edit=None, **limits):
        """Only `parallel` is predicted. Its results say so, and the plan does not."""
        def predict(cell, record, result):
            turn = record["cell"] % (len(measured) + len(predicted))
            if cell["collector"] == "parallel" and turn >= len(measured):
                simulate(result, cell["threads"], **limits)
                if edit:
                    edit(cell, record, result)

        collectors = ("serial", "parallel") if measured else ("parallel",)
        folder = write_study(self.scratch(), collectors=collectors, threads=(*measured, *predicted), cpus=2,
                             heaps=(1,), edit=predict)
        plan = read(folder / "study.json")
        plan["workloads"][0]["shape"] = shape and {"utilization": shape}
        write(folder / "study.json", plan)
        return folder

    def limit(self, **options):
        text = self.outline(self.folder(**options))
        (row,) = self.table("What stops each predicted curve")
        self.assertIn(row[4], text)
        return row[4]

    def test_the_measured_part_is_as_without_them(self):
        def measured_part(predicted):
            self.outline(self.folder(predicted=predicted))
            part = self.parts[0]
            scaling = [each for each in part.findings if "workers make" in each.headline]
            return part.verdict, scaling, self.chart("speedup-young"), self.table("Every point")
        self.assertEqual(measured_part((1, 2, 64)), measured_part(()))

    def test_the_figure_has_both_curves_over_their_own_baselines_and_both_ceilings(self):
        def slower(_, __, result):
            result["summary"]["young_seconds"] *= 3
        self.outline(self.folder(edit=slower, memory=ALONE / 50))
        series = {each.label: each for each in self.chart("predicted-young").series}
        last = {label: each.points[-1] for label, each in series.items()}
        for label, workers, speedup in (("parallel, measured", 2, usl(2)), ("parallel, predicted", 256, 256),
                                        ("parallel: predicted bandwidth ceiling", 256, 50),
                                        ("shape's ceiling (prediction)", 256, 256)):
            self.assertEqual(last[label].x, workers)
            self.assertAlmostEqual(last[label].y.mean, speedup)
        self.assertNotEqual(series["parallel, measured"].role, series["parallel, predicted"].role)
        self.assertEqual(last["parallel, predicted"].flags, set())

    def test_a_count_that_the_machine_can_measure_is_checked(self):
        text = self.outline(self.folder(measured=(1, 2, 4)))
        rows = self.table("Predicted over measured")
        self.assertEqual([row[3] for row in rows], ["1", "2"])
        self.assertAlmostEqual(float(rows[1][6].split("×")[0]), usl(2) / 2, delta=0.011)
        self.assertIn("checks the predictions with up to 2 workers", text)

    def test_each_limit_is_named_alone(self):
        for options, cause in (
                ({}, "none yet"),
                ({"outside": 0.05}, "a serial section, outside the phases"),
                ({"section": 0.05}, 'a serial section, the phase "tidy"'),
                ({"busy": 1, "state": "idle", "steals": 0}, 'a serial section, the phase "copy"'),
                ({"line": 1e-4}, 'a shared line or lock, "a tally"'),
                ({"busy": 1, "steals": 0, "searches": 99},
                 'workers that never steal, under the policy "shy"'),
                ({"busy": 1, "steals": 0, "searches": 99, "shape": CHAIN}, "a graph without parallelism"),
                ({"busy": 9}, 'too little work to steal in "copy"'),
                ({"busy": 9, "state": "idle"}, 'waking, or too few tasks, in "copy"'),
                ({"memory": ALONE / 20}, "the bandwidth ceiling, 20.0×")):
            with self.subTest(cause):
                self.assertEqual(self.limit(**options), cause)

    def test_a_policy_is_not_blamed_when_nothing_is_on_offer(self):
        self.assertNotIn("never steal", self.limit(busy=1, steals=0))

    def test_a_line_is_not_blamed_for_the_time_of_workers_who_have_nothing_to_do(self):
        def spin(cell, _, result):
            young = result["simulation"]["young"]
            young["shared"][0]["seconds"] = (cell["threads"] - 1) * young["phases"][0]["seconds"]
        self.assertEqual(self.limit(busy=1, shape=CHAIN, edit=spin), "a graph without parallelism")

    def test_concurrent_threads_oversubscribe_a_prediction_only_if_they_ran(self):
        for phases in [], [{"name": "mark", "seconds": 1}]:
            def edit(_, __, result):
                result["config"]["conc_gc_threads"], result["concurrent_phases"] = 64, phases
            self.outline(self.folder(edit=edit))
            self.assertEqual("oversubscribed" in self.table("Every predicted point")[0][-1], bool(phases))

    def test_two_large_limits_are_both_named_and_a_small_one_is_not(self):
        self.assertEqual(self.limit(outside=0.001, section=0.03, busy=64).count("serial section"), 1)
        self.assertEqual(self.limit(outside=0.02, section=0.03).count("serial section"), 2)

    def test_a_flat_curve_is_predicted_not_to_scale(self):
        self.assertIn("w: young pauses are predicted not to scale.", self.outline(self.folder(busy=1)))

    def test_the_spreadsheet_tells_them_apart_and_has_no_cpu_time_of_theirs(self):
        self.outline(self.folder(predicted=(2,)))
        found = {(row["prediction"], bool(row["cpu_seconds"])) for row in self.results()}
        self.assertEqual(found, {("false", True), ("true", False)})

    def test_a_failed_prediction_is_a_gap_of_the_predictions(self):
        def fail(cell, record, _):
            record["outcome"] = "out_of_memory" if cell["threads"] == 256 else "ok"
        folder = self.folder(edit=fail)
        plan = read(folder / "study.json")
        plan["cells"][-1]["prediction"] = True
        write(folder / "study.json", plan)
        text = self.outline(folder)
        self.assertIn("Among the predictions: 1 cell ran out of memory", text)
        self.assertIn("128× with 128 (no result with 256)", text)

    def test_counted_work_spoils_only_the_predictions(self):
        text = self.outline(self.folder(edit=lambda _, __, result: result["simulation"].update(seed=0)))
        self.assertIn("These predictions are not for publication", text)
        self.assertEqual([chart.name for chart in self.parts[0].charts if chart.banner],
                         ["1-w-predicted-young"])

    def test_a_study_of_only_predictions_ranks_nothing_and_says_so_in_each_figure(self):
        folder = self.folder(measured=(), outside=0.01)
        text = self.report(folder)
        self.assertIn("Every time here is a prediction.", text)
        self.assertIn("young pauses are predicted to get 72.1× as fast", text)
        (figure,) = folder.glob("figures/*.svg")
        self.assertIn("Predicted speed-up of young pauses", figure.read_text())
        self.assertIn("parallel, predicted", {row["series"] for row in rows_of(figure.with_suffix(".csv"))})
        self.assertIn("5000 ns to wake a worker", (folder / "report.html").read_text())

    def test_one_predicted_run_gives_its_pauses(self):
        text = self.outline(self.folder(measured=(), predicted=(8,)) / "runs" / "0" / "0" / "result.json")
        self.assertIn("8 workers, predicted: 30.0 ms in young pauses", text)

    def test_two_folders_compare_only_their_measurements(self):
        text = self.report(self.folder(), self.folder(busy=1), "--out", self.scratch())
        self.assertIn("There is no measurable difference", text)
        self.assertIn("B has 9 predicted cells", text)
        self.assert_refused(("report", self.folder(), self.folder(measured=())), "has only predictions")

    def test_a_damaged_or_mixed_cell_is_refused_with_its_file(self):
        for change, phrase in ((lambda result: result.pop("simulation"), "lacks the key 'simulation'"),
                               (lambda result: result.update(prediction=False), "a cell cannot mix them")):
            folder = self.folder(edit=lambda _, record, result: record["round"] == 1 and change(result))
            self.assert_refused(("report", folder), "runs/1/", phrase)
