"""From the simulator to the report: each planted limit bends its curve and is named.

The clocks go by counted work, so nothing here depends on the machine.
"""

import os

from made_up import ReportTest
from support import plugin

STUDY = """
workloads = ["trees", "list"]
collectors = ["healthy", "one-thread", "one-counter", "no-thief"]
predict = [1, 4, 16]
heaps = ["32m"]
flags = ["-XX:GCSimulationSeed=1"]
scale = 0.02
work = 0.1
invocations = 1

[variant.no-thief]
collector = "healthy"
flags = ["-XX:GCStealPolicy=empty-handed"]
"""
NAMED = {"one-thread": 'a serial section, the phase "planted census"',
         "one-counter": 'a shared line or lock, "planted counter"',
         "no-thief": 'workers that never steal, under the policy "empty-handed"'}


class Planted(ReportTest):
    def predict(self, *options):
        """By collector: the best speed-up of its full pauses, and what stops them."""
        out = self.scratch() / "out"
        self.succeed("sweep", self.saved("study.toml", STUDY), "--out", out, *plugin("planted_limits"),
                     *options, env=os.environ | {"XDG_CACHE_HOME": str(self.scratch())})
        self.text = self.outline(out)
        curves = {each.label.removesuffix(", predicted"): max(point.y.mean for point in each.points)
                  for each in self.chart("predicted-full").series if each.role == "predicted"}
        rows = self.table("What stops each predicted curve")
        return curves, {row[0]: row[4] for row in rows if row[1] == "full"}

    def test_each_shows_in_its_curve_and_is_named_there_alone(self):
        speedups, limits = self.predict("--workloads=trees")
        for planted, cause in NAMED.items():
            with self.subTest(planted):
                self.assertLess(speedups[planted], speedups["healthy"] / 2)
                self.assertEqual([name for name in limits if cause in limits[name]], [planted])
                self.assertIn(cause, self.text)
        for cause in ("serial section", "shared line", "never steal", "parallelism"):
            self.assertNotIn(cause, limits["healthy"])

    def test_a_list_is_predicted_not_to_scale_for_its_shape(self):
        self.predict("--workloads=list", "--collectors=parallel", "-Xmn2m", "--work=1")
        self.assertIn("list: young pauses are predicted not to scale", self.text)
        for row in self.table("What stops each predicted curve"):
            self.assertTrue(row[4].startswith("a graph without parallelism"), row)
