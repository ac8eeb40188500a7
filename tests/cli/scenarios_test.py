"""gclab takes the decisions that JDK 8 took on each recorded scenario."""

import json
import shutil

from support import FIXTURES, GCLAB, VERIFY, CliTest, hotspot_script, sampled

compare_behaviour = hotspot_script("compare_behaviour")
record_behaviour = hotspot_script("record_behaviour")
SCENARIOS = sorted((FIXTURES / "scenarios").glob("*.gcs"))


class RecordedScenarios(CliTest):
    def check_all(self, scenarios, flags):
        self.assertTrue(scenarios)
        for scenario in scenarios:
            with self.subTest(scenario.stem):
                self.assertEqual(compare_behaviour.check(GCLAB, scenario, flags), [])

    def test_each_gives_what_the_jvm_gave(self):
        self.check_all(sampled(SCENARIOS), ())

    def test_a_third_of_them_give_the_same_with_the_heap_verified(self):
        self.check_all(sampled(SCENARIOS[::3]), VERIFY)

    def test_each_expected_result_is_what_its_log_says(self):
        for scenario in SCENARIOS:
            with self.subTest(scenario.stem):
                logged = record_behaviour.parse_log(scenario.with_suffix(".log").read_text())
                expected = json.loads(scenario.with_suffix(".json").read_text())
                self.assertEqual(logged, {key: expected[key] for key in logged})

    def test_the_comparison_notices_another_decision(self):
        scenario = self.scratch() / "swapped.gcs"
        shutil.copy(FIXTURES / "scenarios" / "tenuring-default.gcs", scenario)
        shutil.copy(FIXTURES / "scenarios" / "tenuring-max1.json", scenario.with_suffix(".json"))
        self.assertIn("collection 1 (young): tenuring_threshold is 15, expected 1",
                      compare_behaviour.check(GCLAB, scenario))
