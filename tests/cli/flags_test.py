"""`gclab flags`, and the manual's page that is made from it."""

import re
from typing import Any

from support import ROOT, CliTest


class Flags(CliTest):
    def flags(self, *arguments: str) -> dict[str, Any]:
        return {flag["name"]: flag for flag in self.json_of("flags", *arguments)["flags"]}

    def test_the_manual_is_current(self) -> None:
        page = ROOT / "docs" / "reference" / "flags.md"
        self.assertEqual(page.read_text(), self.succeed("flags", "--markdown").stdout,
                         "run: gclab flags --markdown > docs/reference/flags.md")

    def test_shows_final_values_and_their_origin(self) -> None:
        flags = self.flags("--collector", "cms", "-Xmx1g")
        seen = [(flags[name]["value"], flags[name]["origin"])
                for name in ("MaxHeapSize", "MaxTenuringThreshold", "AlwaysTenure")]
        self.assertEqual(seen, [(1 << 30, "given"), (6, "derived"), (False, "default")])

    def test_lists_the_flags_of_the_dialect(self) -> None:
        self.assertIn("MaxPermSize", self.flags("--dialect", "jdk7"))
        self.assertNotIn("MaxPermSize", self.flags())

    def test_sets_flags_without_effect_apart(self) -> None:
        honoured, _, inert = self.succeed("flags").stdout.partition("(no effect:")
        self.assertIn("SurvivorRatio", honoured)
        self.assertIn("UseBiasedLocking", inert)
        self.assertFalse(self.flags()["UseBiasedLocking"]["honoured"])

    def test_each_honoured_flag_appears_in_a_test_or_fixture(self) -> None:
        files = [path for path in (ROOT / "tests").rglob("*") if path.is_file()]
        text = "\n".join(path.read_text(errors="replace") for path in files)
        given = set(re.findall(r"-XX:[+-]?(\w+)", text))
        flags = self.flags() | self.flags("--dialect", "jdk7")
        self.assertEqual([name for name, flag in flags.items() if flag["honoured"] and name not in given], [],
                         "test its effect, or move it to collectors/hotspot/sizing/inert_flags.cpp")
