"""What the report concludes from made-up studies, whose answers are known. Nothing is drawn."""

from made_up import ReportTest, read, usl, write

MANY = (1, 2, 4, 8, 16, 32)


def where(condition, change):
    """An edit of the runs whose cell and record meet the condition."""
    return lambda cell, record, result: condition(cell | record) and change(record, result)


def slowed(factor):
    def change(_, result):
        result["summary"]["young_seconds"] *= factor
    return change


class Findings(ReportTest):
    def analyse(self, **options):
        return self.outline(self.study(**options))

    def points(self, chart, label, part=0):
        series = self.chart(chart, part).series
        return {point.x: point for each in series if each.label == label for point in each.points}

    def fitted(self):
        return [row[3] for row in self.table("Fits")]

    def test_it_ranks_collectors_and_fits_the_scaling(self):
        text = self.analyse(threads=MANY)
        self.assertIn(f"parallel has the lowest pause time, {1 - 0.5 / usl(32):.0%} below serial's", text)
        self.assertIn("32 workers make parallel's young pauses 7.06× as fast", text)
        self.assertIn("against serial, 14.1×", text)
        self.assertIn("the USL's peaks at 7.40× with 21.8 workers.", text)
        self.assertTrue(self.points("speedup-young", "shape's ceiling (prediction)"))

    def test_a_peak_beyond_the_data_is_an_extrapolation(self):
        self.assertIn("21.8 workers, an extrapolation", self.analyse(threads=MANY[:-1]))

    def test_it_names_where_the_time_was_lost(self):
        for state, cause in (("idle", "serial or idle time"), ("work", "work inflation"),
                             ("steal", "stealing"), ("termination", "termination")):
            self.assertIn(f"The main limit is {cause}.", self.analyse(threads=(1, 16), lost_to=state))

    def test_a_speed_up_above_the_workers_is_not_called_ideal(self):
        text = self.analyse(edit=where(lambda run: run["threads"] == 1, slowed(3)))
        self.assertIn("That is more than the workers explain", text)

    def test_oversubscribed_points_are_marked_and_neither_fitted_nor_quoted(self):
        self.assertIn("16 workers make", self.analyse(threads=MANY, cpus=16))
        self.assertEqual(self.fitted(), ["1 2 4 8 16"])
        self.assertIn("oversubscribed", self.points("speedup-young", "parallel")[32].flags)
        self.assertIn("nothing can be said about scaling", self.analyse(cpus=1))

    def test_throttled_degraded_and_noisy_points_are_left_out_of_fits(self):
        pages = {"UseLargePages": "true"}
        for flag, change in (("throttled", lambda record, _: record.update(throttled=True)),
                             ("degraded", lambda _, result: result["provenance"].update(given_flags=pages)),
                             ("noisy", slowed(2))):
            once = where(lambda run: (run["threads"], run["round"]) == (4, 0), change)
            self.analyse(threads=MANY, edit=once)
            self.assertEqual(self.fitted(), ["1 2 8 16 32"], flag)
            self.assertIn(flag, self.points("speedup-young", "parallel")[4].flags)

    def test_the_thread_axis_shows_nodes_and_shared_cores(self):
        self.analyse(threads=(1, 16, 32, 64))
        self.assertEqual(self.chart("speedup-young").rules, [(24, "2 nodes"), (48, "SMT")])

    def test_unequal_work_adds_the_time_per_byte(self):
        def copy_more(_, result):
            result["collections"][0]["workers"][0]["bytes"] *= 2
        self.analyse(collections=4, edit=where(lambda run: run["threads"] == 2, copy_more))
        self.assertLessEqual({"unequal_work", "few_gcs"}, self.points("per-byte-young", "parallel")[2].flags)

    def test_a_sanitized_build_puts_a_banner_on_every_figure(self):
        text = self.analyse(edit=lambda _, __, result: result["provenance"].update(sanitizers="thread"))
        self.assertIn("not for publication", text)
        self.assertEqual({chart.banner for chart in self.parts[0].charts}, {"Not for timing: sanitizers"})

    def test_a_forced_path_does_too_even_if_it_never_ran(self):
        text = self.analyse(edit=lambda _, __, result: result.update(forced_paths={"scavenge": 0}))
        self.assertIn("not for publication", text)
        self.assertEqual({chart.banner for chart in self.parts[0].charts}, {"Not for timing: forced paths"})

    def test_a_slow_build_or_plug_in_is_named_in_the_banner(self):
        sound = {"file": "/lib/a, b.so", "optimised": True, "assertions": False, "sanitizers": False}
        for facts, reason in (
                ({"plugins": [sound], "optimised": True}, ""),
                ({"optimised": False}, "an unoptimised build"),
                ({"given_flags": {"NUMAStats": "true"}}, "NUMAStats"),
                ({"given_flags": {"PrintClassHistogramAfterFullGC": "true"}}, "class histograms"),
                ({"plugins": [sound | {"optimised": False}]}, "the unoptimised plug-in a, b.so"),
                ({"plugins": [sound | {"assertions": True}]}, "assertions in the plug-in a, b.so"),
                ({"plugins": [sound | {"sanitizers": True}]}, "sanitizers in the plug-in a, b.so")):
            self.analyse(edit=lambda _, __, result: result["provenance"].update(facts))
            self.assertEqual({chart.banner for chart in self.parts[0].charts},
                             {reason and f"Not for timing: {reason}"})

    def test_other_processes_load_spoils_a_study(self):
        text = self.analyse(cpus=2, edit=lambda _, record, __: record.update(load_average=16))
        for phrase in ("its load average reached 16 on 2 CPUs", "12 of 12 invocations", "runs were loaded",
                       "nothing can be said about scaling"):
            self.assertIn(phrase, text)

    def test_a_load_that_is_its_own_or_left_over_or_leaves_it_room_does_not(self):
        for cpus, mutators, load in ((8, 8, {"load_average": 8}), (64, 1, {"load_average": 16}),
                                     (2, 1, {"load_average": 16, "leftover_load": 14.5})):
            def edit(_, record, result):
                record.update(load)
                result["mutators"] = mutators
            self.assertNotIn("load", self.analyse(cpus=cpus, edit=edit))
            self.assertIn(f"was {load['load_average']}.0 to", self.parts[0].methods[0])

    def test_each_headline_has_an_interval_or_says_that_it_has_none(self):
        everything = {"heaps": (2, 4), "vary": ({"Stride": "1"}, {"Stride": "2"})}
        for options, count in ((everything, 7), ({"collectors": ("serial",), "threads": (1,)}, 3)):
            for rounds, mark in ((3, r"\[[\d.]+%?, [\d.]+%?\]|with no interval"), (1, "no interval")):
                self.analyse(rounds=rounds, **options)
                found = list(filter(None, [self.parts[0].verdict, *self.parts[0].findings]))
                self.assertEqual(len(found), count)
                for finding in found:
                    self.assertRegex(finding.headline, mark)

    def test_warnings_fallbacks_causes_and_a_missing_checksum_are_told(self):
        def edit(cell, _, result):
            result["config"]["warnings"] = ["-XX:+Odd has no effect"]
            result["collections"][0]["promotion_failed"] = cell["collector"] == "serial"
        folder = self.study(edit=edit)
        for name, change in (("runs/0/3/invocation.json", {"outcome": "out_of_memory"}),
                             ("runs/0/3/result.json", {"out_of_memory_cause": "some new cause"}),
                             ("study.json", {"workloads": [{"name": "w", "checksum": None}]})):
            write(folder / name, read(folder / name) | change)
        text = self.outline(folder)
        for phrase in ("-XX:+Odd has no effect", "2 cells had a promotion failure. Under serial",
                       "The cause: some new cause.", "Nothing shows that w gave the right result"):
            self.assertIn(phrase, text)

    def test_the_methods_say_what_the_runs_recorded_of_pinning_and_touching(self):
        touched = {"AlwaysPreTouch": "true"}
        self.analyse(edit=lambda _, __, result: result["provenance"].update(given_flags=touched))
        self.assertRegex(self.parts[0].methods[0], "Workers were pinned. .* size and touched beforehand")
        self.analyse(edit=lambda _, __, result: result["config"].update(pinned_cpus=[]))
        self.assertRegex(self.parts[0].methods[0], r"Workers were not pinned. .* fixed in size\.")
        self.analyse(collectors=("cms", "g1"), edit=where(
            lambda run: run["collector"] == "g1", lambda _, result: result["config"].update(pinned_cpus=[])))
        self.assertIn("Workers were pinned under cms, and not pinned under g1.", self.parts[0].methods[0])

    def test_remarks_are_other_pauses_whatever_a_stored_summary_says(self):
        def edit(_, __, result):
            for collection, kind in zip(result["collections"], ("initial_mark", "remark", "cleanup", "full")):
                collection.update(kind=kind, seconds=0.25)
            result["summary"].update(full_seconds=0.75, pause_seconds=1)
        self.analyse(edit=edit)
        self.assertEqual([self.points("pause-time", kind)[0].y.mean for kind in ("full", "other")],
                         [0.25, 0.75])
        self.assertEqual(self.points("other-pauses", "other")[0].y.mean, 750)

    def test_an_interval_that_contains_one_is_no_difference(self):
        def level(cell, record, result):
            result["summary"]["pause_seconds"] = 1 + (record["round"] + len(cell["collector"])) % 3 / 10
        self.assertIn("In pause time there is no measurable difference", self.analyse(edit=level))

    def test_each_value_of_a_flag_is_set_against_its_first(self):
        text = self.analyse(collectors=("parallel",), vary=({"Stride": "1"}, {"Stride": "2"}))
        self.assertIn("parallel, Stride=2 pauses 100% more than with Stride=1", text)
        self.assertIn("Stride took the values 1 and 2.", self.parts[0].methods[0])

    def test_a_failure_is_a_gap_and_its_workload_leaves_the_geometric_mean(self):
        fail = where(lambda run: (run["workload"], run["collector"], run["round"]) == ("b", "serial", 1),
                     lambda record, _: record.update(outcome="crash", detail="killed by SIGSEGV"))
        text = self.analyse(workloads=("a", "b", "c"), edit=fail)
        for phrase in ("2 invocations crashed", "SIGSEGV", "over a and c", "not every cell completed: b"):
            self.assertIn(phrase, text)
        self.assertIn("leaves out b, where a cell failed or has no pause time to compare.",
                      self.parts[0].charts[0].caption)
        self.assertEqual(self.points("2-b-pause-time", "total")[0][1::2], (None, "crash in 1 of 3"))

    def test_unlike_machines_are_never_pooled(self):
        def elsewhere(record, result):
            record["machine"] = "second"
            result["summary"]["pause_seconds"] *= 2
        self.assertIn("2 kinds of machine",
                      self.analyse(rounds=4, edit=where(lambda run: run["round"] > 1, elsewhere)))
        first, second = (self.points("pause-time", "total", part)[0].y.mean for part in (0, 1))
        self.assertAlmostEqual(second / first, 2, delta=0.05)
