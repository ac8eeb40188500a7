"""Variants, JVMs and grown studies, from made-up folders whose answers are known. Nothing is drawn."""

from made_up import PLAN, ReportTest, side
from report.documents import BadInput

G1, SERIAL = side("g1"), side("serial")
TUNED = side("tuned", "g1", flags=["-XX:MaxGCPauseMillis=10"])
JVMS = [side(f"hotspot-{name}", name, 25) for name in ("g1", "zgc", "shenandoah")]


def taking(**factors):
    return lambda cell: factors.get(cell["collector"], 1)


def settings(**values):
    return lambda plan: plan["settings"].update(values)


def means(scores, column):
    points = next(each.points for each in scores.columns if each.label == column)
    return {row: round(point.y.mean, 1) if point.y else point.gap for row, point in zip(scores.rows, points)}


class Verdict(ReportTest):
    def test_it_opens_the_text_and_is_against_the_users_baseline(self):
        text = self.outline(self.sides(SERIAL, G1, TUNED, slowness=taking(g1=2, serial=4), noise=1e-4,
                                       plan=settings(baseline="g1")))
        self.assertTrue(text.startswith("tuned is fastest: it takes 50% less wall time [50%, 50%] than the "
                                        "baseline, g1."), text)
        [ranking] = self.parts[0].verdict.scores
        self.assertEqual(list(means(ranking, "metered p99 latency").items()),
                         [("tuned", 0.5), ("g1", "20.0 ms"), ("serial", 2)])
        self.assertRegex(text, r"tuned ▼ 0.50 .* g1 \(baseline\) 2.00 s .* serial ▲ 2.00")

    def test_it_claims_no_more_than_the_intervals_allow(self):
        for factors, rounds, claim in (
                ({}, 3, "No side is measurably faster than the baseline, serial"),
                ({"serial": 0.5}, 3, "The baseline, serial, is fastest"),
                ({"serial": 2}, 3, "beats the baseline: .* It is not measurably faster than"),
                ({"g1": 0.5}, 1, "g1 takes 0.5.× the wall time of serial, but one round has no interval")):
            self.outline(self.sides(SERIAL, G1, TUNED, slowness=taking(**factors), rounds=rounds, noise=0.02))
            self.assertRegex(self.parts[0].verdict.headline, claim)

    def test_a_baseline_that_failed_is_replaced_openly(self):
        def edit(cell, record, _):
            record["outcome"] = "out_of_memory" if cell["collector"] == "serial" else "ok"
        text = self.outline(self.sides(SERIAL, G1, TUNED, edit=edit))
        self.assertIn("g1 stands in for the baseline, serial", text)
        self.assertIn("serial out of memory in 3 of 3", text)

    def test_a_short_pause_does_not_hide_a_long_stall(self):
        def edit(cell, _, result):
            if cell["collector"] == "tuned":
                result["summary"].update(stall_count=4, stall_seconds=0.6, max_stall_seconds=0.5)
        text = self.outline(self.sides(G1, TUNED, slowness=taking(tuned=0.5), edit=edit, noise=0))
        self.assertIn("Mutators stall outside the pauses under tuned, for up to 600", text)
        self.assertIn("25.0 ms 4 600 ± 0.000 ms 500 ms", text)
        self.assertIn("Measurably better than tuned: g1 in longest pause or stall.", text)
        self.assertIn("Pause time leaves out the stalls of tuned.", self.parts[0].verdict.details)
        self.assertEqual(means(self.parts[0].verdict.scores[0], "longest pause or stall")["tuned"], 10)
        waits = self.table("Pauses and stalls of the mean run, and the longest of any")
        self.assertEqual([row[4:] for row in waits],
                         [["0", "0", "0", "10.0 ms", "20.0 ms"],
                          ["4", "600 ± 0.000 ms", "500 ms", "5.00 ms", "10.0 ms"]])

    def test_only_the_figure_that_is_noisy_is_flagged_and_remarks_stay_below(self):
        def edit(_, record, result):
            result["summary"]["pause_seconds"] *= 1 + record["round"]
            result["config"]["warnings"] = ["-XX:+Odd has no effect"]
        self.outline(self.sides(G1, TUNED, edit=edit))
        self.assertEqual([row[:2] for row in self.parts[0].flags.rows], [["noisy pause time", "2 of 2"]])
        self.assertEqual({(row["flags"], row["noisy_figures"]) for row in self.results()},
                         {("", "pause_seconds")})
        self.assertEqual(self.made.warnings, [])


class Jvms(ReportTest):
    def test_one_figure_has_every_side_and_what_a_jvm_does_not_tell_is_no_zero_and_no_caveat(self):
        def edit(cell, _, result):
            if cell["collector"] != "g1":
                result["provenance"].update(assertions=True, given_flags={"UseTransparentHugePages": "true"})
            if cell["collector"] == "hotspot-shenandoah":
                result["summary"]["stall_seconds"] = 0.25
        text = self.outline(self.sides(G1, *JVMS, edit=edit))
        names = [each["name"] for each in (G1, *JVMS)]
        self.assertEqual([each.label.split()[0] for each in self.chart("tail-metered-100ms").series], names)
        self.assertEqual(list(map(str, self.chart("lbo").rows)), names)
        self.assertEqual((self.made.warnings, self.parts[0].flags.rows), ([], []))
        self.assertEqual(means(self.parts[0].verdict.scores[0], "longest pause or stall")["hotspot-zgc"],
                         "not recorded")
        self.assertRegex(text, "hotspot-shenandoah, heap 2x, 2 workers .* not recorded 250 ± .* not recorded")
        self.assertEqual({row["collector"]: (row["stall_count"], row["jdk"]) for row in self.results()},
                         {"g1": ("0", "")} | dict.fromkeys(names[1:], ("", "25.0.1")))
        self.assertEqual({row[0] for row in self.table("Shares, imbalance and inflation")}, {"g1"})

    def test_alone_they_have_a_timeline_and_no_fastest_to_be_set_against(self):
        self.assertNotIn("fastest JVM", self.outline(self.sides(*JVMS, threads=(1, 2))))
        self.assertEqual([each.label for each in self.chart("run-collections").series], ["without workers"])

    def test_a_concurrent_collector_oversubscribes_in_a_jvm_as_in_gclab(self):
        def edit(cell, _, result):
            result["mutators"] = 2
            result["config"]["conc_gc_threads"] = int("g1" in cell["collector"])
        self.outline(self.sides(SERIAL, G1, JVMS[0], side("hotspot", "parallel", 25), cpus=2, edit=edit))
        self.assertEqual({row["collector"] for row in self.results() if "oversubscribed" in row["flags"]},
                         {"g1", "hotspot-g1"})

    def test_the_fastest_is_chosen_for_each_workload_and_figure_among_those_of_the_same_collector(self):
        times = {"old": {"a": 2, "b": 10}, "new": {"a": 4, "b": 8}, "z": {"a": 0.1, "b": 0.1}}

        def edit(cell, _, result):
            if cell["collector"] == "old":
                result["summary"]["full_seconds"] = 0.05 * (cell["workload"] == "a")
        text = self.outline(self.sides(
            G1, SERIAL, side("old", "g1", 8), side("new", "g1", 25), side("z", "zgc", 25), workloads="ab",
            slowness=lambda cell: times.get(cell["collector"], {}).get(cell["workload"], 1), noise=0,
            edit=edit))
        self.assertIn("gclab's wall time is 0.25× [0.25, 0.25] under g1", text)
        self.assertIn("g1: a ▼ 0.50 [0.50, 0.50] ≈ 1.00 [1.00, 1.00] ▼ 0.50", text)
        self.assertIn("not comparable: b from g1's full pauses.", text)
        whole, each = self.parts[0].findings[0].scores
        self.assertEqual(whole.rows, ["g1"])
        self.assertEqual([point.remark for point in each.columns[2].points], ["old", "new"])
        self.assertAlmostEqual(self.chart("2-b-against-fastest-jvm").series[3].points[0].y.mean, 1 / 8)

    def test_many_sides_all_have_rows_and_eight_have_curves(self):
        jvms = [side(f"jdk{number}", "g1", number) for number in range(10, 20)]
        slowness = taking(g1=3, jdk10=2, jdk11=2, jdk12=2, jdk13=2)
        self.outline(self.sides(*jvms, G1, slowness=slowness, rounds=1))
        self.assertEqual(len(self.chart("pause-time").rows), 11)
        self.assertEqual([each.label for each in self.chart("mmu").series],
                         ["jdk10", *(f"jdk{number}" for number in range(14, 20)), "g1"])
        self.assertIn("8 of the 11", self.chart("mmu").caption)


class Plans(ReportTest):
    def test_a_workload_is_named_by_the_options_that_vary_and_has_its_own_overhead(self):
        self.outline(self.sides(G1, options=({"mutators": 1, "work": 5}, {"mutators": 4, "work": 5}), noise=0,
                                slowness=lambda cell: 1 + cell["input"]))
        self.assertEqual([each.title for each in self.parts[0].chapters[1:]],
                         ["w, 1 mutator", "w, 4 mutators"])
        self.assertEqual({(row["workload"], row["mutators"], row["work"]) for row in self.results()},
                         {("w", "1", "5"), ("w", "4", "5")})
        self.assertEqual([row[3][:5] for row in self.table("Lower-bound overhead")], ["1.18×"] * 2)
        self.assertIn("w, 1 mutator and w, 4 mutators (scale 1, seed 1, work 5,", self.parts[0].methods[0])

    def test_the_methods_and_hashes_say_what_each_side_is_and_when_the_study_stopped(self):
        def plan(study):
            study["settings"].update(precision=0.02, budget=60)
            study["stopped"] = "budget"
        before = side("before", "g1", gclab={"path": "/old/gclab", "version": "0.1.0", "hash": "abcdef012"},
                      plugins=[{"path": "/lib/mine.so", "hash": "77"}])
        text = self.outline(self.sides(TUNED, before, JVMS[1] | {"dropped_flags": ["-XX:+Old"]}, plan=plan))
        self.assertIn("before the study reached its precision of ±2%", text)
        for phrase in ("tuned is the collector g1, with -XX:MaxGCPauseMillis=10.",
                       "g1 of gclab 0.1.0 (/old/gclab; build abcdef0), loading /lib/mine.so.",
                       "zgc of JDK 25.0.1 (/opt/jdk25), running the Java twins; it does not know -XX:+Old",
                       "±2% of their means or a budget of 60.0 s was spent; the budget ended the study."):
            self.assertIn(phrase, self.parts[0].methods[0])
        self.assertLessEqual({"/old/gclab", "/lib/mine.so", "the libjvm.so of /opt/jdk25"},
                             {row[0] for row in self.made.hashes.rows})

    def test_a_side_that_two_builds_swept_is_two_sides(self):
        def edit(cell, record, result):
            if cell["collector"] == "g1" and record["round"] < 3:
                del record["build"]
                result["provenance"]["commit"] = "earlier"
                result["wall_seconds"] *= 2

        def plan(study):
            study["earlier_builds"] = [PLAN["build"] | {"hash": "0123456789", "commit": "earlier"}]
            study["settings"]["baseline"] = "g1"
            study["cells"][1]["joined"] = 3
        text = self.outline(self.sides(G1, TUNED, rounds=5, edit=edit, plan=plan))
        self.assertEqual(means(self.parts[0].verdict.scores[0], "wall time"),
                         {"g1 (build 0123456)": "2.00 s", "g1 (build c920eab)": 0.5, "tuned": 0.5})
        self.assertIn("1 cell joined the study late. Under tuned", text)
        self.assertNotIn("unfinished", text)
        self.assertIn("The study was grown: 1 configuration joined it after 3", self.parts[0].methods[0])
        self.assertEqual([row["build"][:4] for row in self.results() if row["collector"] == "g1"],
                         ["0123"] * 3 + ["c920"] * 2)

    def test_sides_may_differ_in_build_but_no_side_may_mix_them(self):
        def rebuilt(condition):
            return lambda cell, record, result: result["provenance"].update(commit=condition(cell | record))
        self.outline(self.sides(G1, TUNED, edit=rebuilt(lambda run: run["collector"] == "tuned")))
        with self.assertRaisesRegex(BadInput, 'the side "g1" cannot mix them'):
            self.outline(self.sides(G1, TUNED, edit=rebuilt(lambda run: run["round"] == 1)))

    def test_a_serial_collector_has_an_overhead_row_for_each_thread_count(self):
        self.outline(self.sides(SERIAL, threads=(1, 2)))
        self.assertEqual([row[:3] for row in self.table("Lower-bound overhead")],
                         [["serial", "2x", "1"], ["serial", "2x", "2"]])

    def test_counters_and_bytes_are_shown_or_the_reason_why_not(self):
        def edit(cell, _, result):
            result["hardware_refusal"] = "the kernel has no such event"
            if cell["collector"] == "g1":
                result["hardware"] = {"cycles": {"mutator": 2e9, "gc": 1e9}, "tlb_misses": None,
                                      "instructions": {"mutator": 5e9, "gc": 5e8},
                                      "cache_misses": {"mutator": 1e7, "gc": 1e7}}
        self.outline(self.sides(G1, TUNED, edit=edit))
        self.assertEqual(self.table("Counters, with misses for each 1,000 instructions"),
                         [["g1", "mutators", "2.00 G", "5.00 G", "2.50", "2.00", "–"],
                          ["g1", "collector", "1.00 G", "500 M", "0.50", "20.0", "–"]])
        self.assertEqual(self.table("Bytes in the mean run")[0], ["g1", "50 MiB", "25.0×", "–", "–"])
        self.assertEqual({row["gc_cycles"] for row in self.results()}, {"1000000000.0", ""})
        self.outline(self.sides(TUNED, edit=edit))
        self.assertIn(["No hardware counters: the kernel has no such event."],
                      [section.notes for section in self.parts[0].chapters[0].sections])
