"""scripts/versus.py adds up gclab's pauses as the JVM's counter that it compares them with does."""

import json
import unittest

from made_up import RESULT
from versus import parse_result

PAUSES = [("young", 1), ("mixed", 2), ("initial_mark", 4), ("remark", 8), ("cleanup", 16),
          *[("full", 32)] * 3]


def old_generation(old):
    collections = [{"kind": kind, "seconds": seconds} for kind, seconds in PAUSES]
    _, figures = parse_result(json.dumps(RESULT | {
        "config": {"old": old}, "collections": collections,
        "summary": RESULT["summary"] | {"full_count": 3, "full_seconds": 96, "completed_cycles": 1}}))
    return figures["full_count"], figures["full_seconds"]


class OldGeneration(unittest.TestCase):
    def test_under_cms_it_has_the_marks_time_and_counts_a_cycle_once(self):
        self.assertEqual(old_generation("CMS"), (4, 108))

    def test_under_g1_it_has_only_the_full_collections(self):
        self.assertEqual(old_generation("G1"), (3, 96))
