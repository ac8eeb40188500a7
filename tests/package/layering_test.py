"""Includes run one way: from a topic only to those before it in ORDER."""
import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]


def topics(folder, names):
    return [f"{folder}/{name}" for name in names.split()]


ORDER = [
    *topics("core", "base os flags object events memory plugin mutator debug archive runtime"),
    "numa",
    "workers",
    "collectors/toolkit",
    *topics("collectors/toolkit", "tables spaces references trace mark evacuate compact concurrent lines"),
    *topics("collectors/hotspot", "logs counters generational sizing adaptive serial parnew parallel cms g1"),
    *topics("collectors", "immix lxr shenandoah"),
    "collectors",
    "collectors/c_api",
    *topics("bench", "base run workloads replay hprof shape"),
    "bench/recording",
    *topics("bench/recording", "agent file script playback"),
    *topics("bench", "conformance jvm study cli micro gcbench"),
]
# These are written as plug-ins are, so that a copy builds outside the tree.
AS_PLUG_INS = topics("collectors/hotspot", "cms g1") + topics("collectors", "immix lxr shenandoah")


def topic_of(path):
    """The umbrella headers are included from the top, and lie in `collectors`."""
    folder = pathlib.PurePath(path).parent
    return next((str(one) for one in [folder, *folder.parents] if str(one) in ORDER), "collectors")


def sources(*folders):
    return [path.relative_to(ROOT) for folder in folders
            for path in sorted((ROOT / folder).rglob("*.[ch]pp"))]


def includes(path):
    return re.findall(r"^#include <gclab/(.+)>", (ROOT / path).read_text(), re.MULTILINE)


class Layering(unittest.TestCase):
    def test_every_file_has_a_topic(self):
        strays = [str(path) for path in sources("core", "collectors", "bench")
                  if topic_of(path) == "collectors" and str(path.parent) != "collectors"]
        self.assertEqual(strays, [])

    def test_no_include_points_to_a_later_topic(self):
        files = [path for path in sources("core", "numa", "workers", "collectors", "bench")
                 if topic_of(path) not in AS_PLUG_INS]
        upward = [f"{path} includes {header}" for path in files for header in includes(path)
                  if ORDER.index(topic_of(header)) > ORDER.index(topic_of(path))]
        self.assertGreater(len(files), 100)
        self.assertEqual(upward, [])

    def test_the_later_collectors_use_only_what_a_plug_in_can(self):
        files = sources(*AS_PLUG_INS)
        self.assertEqual({header for path in files for header in includes(path)}, {"plugin.hpp"})
        for path in files:
            self.assertNotRegex((ROOT / path).read_text(), r'detail::|#include "[^"]*/', path)
