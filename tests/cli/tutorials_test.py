"""The tutorials' code is the examples' own."""

import re
import textwrap
import unittest

from support import ROOT

BLOCK = re.compile(r"^(?:<!-- (\S+) -->\n)?```(?:c|cpp|cmake)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def excerpts(path, length):
    lines = path.read_text().splitlines(keepends=True)
    return (textwrap.dedent("".join(lines[first:first + length])) for first in range(len(lines)))


class Tutorials(unittest.TestCase):
    def test_each_block_is_an_excerpt_of_the_file_that_it_names(self):
        for page in ("guide/collector.md", "guide/embed.md", "guide/c.md", "reference/plugins.md"):
            blocks = BLOCK.findall((ROOT / "docs" / page).read_text())
            if page.startswith("reference"):  # It may also show a fragment.
                blocks = [(source, code) for source, code in blocks if source]
            self.assertTrue(blocks)
            for source, code in blocks:
                with self.subTest(page=page, code=code[:60]):
                    self.assertTrue(source, "it names no file")
                    self.assertTrue(code in excerpts(ROOT / source, code.count("\n")),
                                    f"it is not in {source}")

    def test_the_semispace_collector_is_under_100_lines(self):
        files = (ROOT / "examples" / "semispace").glob("*.*")
        self.assertIn(sum(path.read_text().count("\n") for path in files), range(1, 100))
