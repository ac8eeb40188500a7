"""The links and source paths in the manual lead somewhere, and its index has every page."""

import re
import unittest

from support import ROOT

INDEX = ROOT / "docs" / "README.md"
MANUAL = sorted(INDEX.parent.rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *MANUAL]
SOURCE_PATH = re.compile(r"`((?:core|numa|workers|collectors|bench|scripts|tests|examples)/[\w./-]+)")


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    """As GitHub derives them from the headings."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def links(page):
    """The file and the anchor of each link within the project."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class Manual(unittest.TestCase):
    def test_each_link_leads_to_a_file_and_each_anchor_to_a_heading(self):
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(page=str(page.relative_to(ROOT)), target=str(target), anchor=anchor):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_index_links_to_every_page(self):
        self.assertEqual(set(MANUAL) - {target for target, _ in links(INDEX)}, {INDEX})

    def test_each_source_path_exists(self):
        for page in PAGES:
            for path in SOURCE_PATH.findall(prose(page)):
                with self.subTest(page=str(page.relative_to(ROOT)), path=path):
                    self.assertTrue((ROOT / path).exists())
