"""That names, builds and figures reach the reader as they are."""

import warnings
from xml.etree import ElementTree

from made_up import PLAN, ReportTest, side
from report import drawing, wording
from report.statistics import Estimate

G1, CMS, JVM = side("g1"), side("cms"), side("jvm", "g1", 25)


class Labels(ReportTest):
    def test_sides_from_different_builds_name_them(self):
        def edit(cell, record, _):
            if cell["collector"] == "cms":
                del record["build"]

        def plan(study):
            study["earlier_builds"] = [PLAN["build"] | {"hash": "0123456789"}]
        text = self.outline(self.sides(CMS, G1, JVM, edit=edit, plan=plan))
        self.assertCountEqual(self.parts[0].verdict.scores[0].rows,
                              ["cms (build 0123456)", "g1 (build c920eab)", "jvm"])
        self.assertNotIn("More than one build", text)
        self.assertEqual({row["collector"] for row in self.results()}, {"cms", "g1", "jvm"})

    def test_the_verdict_says_if_only_some_were_pinned(self):
        def unpinning(condition):
            return lambda cell, _, result: condition(cell) and result["config"].update(pinned_cpus=[])
        self.outline(self.sides(CMS, G1, edit=unpinning(lambda cell: cell["collector"] == "g1")))
        self.assertIn("Take care: workers were pinned under cms, and not pinned under g1.",
                      self.parts[0].verdict.details)
        text = self.outline(self.sides(G1, vary=({"Pin": "on"}, {"Pin": "off"}),
                                       edit=unpinning(lambda cell: cell["vary"]["Pin"] == "off")))
        self.assertIn("pinned under g1, Pin=on, and not pinned under g1, Pin=off.", text)
        self.assertNotIn("pinned", self.outline(self.sides(side("serial"), G1)))

    def test_another_gclab_goes_by_the_hash_that_it_gives_itself(self):
        gclab = {"path": "/old/gclab", "version": "0.1.0", "hash": "c0c0c0c0", "build": "b1b1b1b1"}
        self.outline(self.sides(side("old", "g1", gclab=gclab)))
        self.assertEqual({row["build"] for row in self.results()}, {"b1b1b1b1"})
        self.assertIn("(/old/gclab; build b1b1b1b)", self.parts[0].methods[0])
        self.assertIn(["/old/gclab", "c0c0c0c0"], self.made.hashes.rows)

    def test_a_cold_jvm_is_said_to_be(self):
        for warmup in (0, 1):
            text = self.outline(self.sides(G1, JVM, plan=lambda plan: plan["settings"].update(warmup=warmup)))
            self.assertEqual(["JIT warm-up" in each for each in (text, self.parts[0].methods[0])],
                             [not warmup] * 2)

    def test_no_name_is_markup_to_matplotlib(self):
        names = ["_u", "$x^2$", r"$\oops$", r"a\$b"]
        self.outline(self.sides(*(side(name, "g1") for name in names)))
        for chart in ("mmu", "pause-time"):  # In a legend, and beside rows.
            with warnings.catch_warnings():
                warnings.simplefilter("error", UserWarning)
                svg, _ = drawing.draw(self.chart(chart))
            self.assertLessEqual(set(names), set(ElementTree.fromstring(svg).itertext()))

    def test_a_bound_is_no_false_zero_and_holds_no_comma(self):
        self.assertEqual(wording.times(Estimate(1, 2.1e-8, 47248178)), "1.00× [2.1e-8, 4.7e7]")
        self.assertEqual(wording.times(Estimate(2, 0.0012, 3456)), "2.00× [0.0012, 3456]")
