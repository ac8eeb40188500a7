"""A study's variants: sides that have their own flags and plug-ins, or are another build."""

import shlex
import shutil

from study_support import TINY, StudyTest, read
from support import GCLAB, plugin

# What an earlier gclab would answer, from the real one.
EARLIER_BUILD = f"""#!/bin/sh
case "$*" in
  --version) echo "gclab 0.0.1" ;;
  "run --help") {shlex.quote(GCLAB)} "$@" | grep -v -e --work ;;
  *) exec {shlex.quote(GCLAB)} "$@" ;;
esac
"""


class Variants(StudyTest):
    def sides(self, names, variants):
        return self.study(TINY.replace('["serial"]', str(names)).replace("= 2", "= 1") + variants)

    def earlier_build(self):
        path = self.folder / "old gclab"
        path.write_text(EARLIER_BUILD)
        path.chmod(0o755)
        return path

    def test_each_has_its_own_collector_flags_and_plug_ins(self):
        shutil.copy(plugin("semispace")[1], self.folder / "mine.so")
        self.succeed(*self.sides(["g1", "Tuned", "by flag", "semispace"], """
            baseline = "tuned"
            flags = "-XX:MaxTenuringThreshold=3"
            [variant.tuned]
            Collector = "G1"
            flags = "-XX:MaxTenuringThreshold=1 -XX:ParallelGCThreads=3"
            [variant."by flag"]
            flags = "-XX:+UseConcMarkSweepGC"
            [variant.semispace]
            plugins = "mine.so"
            [variant.unused]
            java = "nowhere"
            """))
        runs = {run["collector"]: run["result"] for run in self.runs()}
        self.assertEqual({name: (run["config"]["collector"], len(run["provenance"]["plugins"]))
                          for name, run in runs.items()},
                         {"g1": ("g1", 0), "tuned": ("g1", 0), "by flag": ("cms", 0),
                          "semispace": ("semispace", 1)})
        self.assertEqual([runs[name]["config"]["max_tenuring_threshold"] for name in ("g1", "tuned")], [3, 1])
        self.assertEqual(runs["tuned"]["config"]["parallel_gc_threads"], 3)
        self.assertEqual(read(self.out / "study.json")["settings"]["baseline"], "tuned")

    def test_two_builds_of_one_plug_in_stand_side_by_side(self):
        for name in ("a", "b"):
            shutil.copy(plugin("semispace")[1], self.folder / f"{name}.so")
        self.succeed(*self.sides(["a", "b"], '[variant]\na = {collector = "semispace", plugins = "a.so"}\n'
                                 'b = {collector = "semispace", plugins = "b.so"}'))
        self.assertEqual([run["result"]["provenance"]["plugins"][0]["file"] for run in self.runs()],
                         [str(self.folder / "a.so"), str(self.folder / "b.so")])

    def test_another_build_runs_its_own_cells_unpinned_and_without_this_builds_plug_ins(self):
        build = self.earlier_build()
        study = self.sides(["parallel", "before"],
                           '[variant.before]\ncollector = "parallel"\ngclab = "old gclab"')
        self.succeed(*study, *plugin("nogc"))
        ours, theirs = self.runs()
        self.assertEqual((theirs["outcome"], theirs["command"][0]), ("ok", str(build)))
        self.assertIn("-XX:GCPinPolicy=none", theirs["command"])
        self.assertEqual(["--plugin" in run["command"] for run in (ours, theirs)], [True, False])
        self.assertEqual(read(self.out / "study.json")["variants"][1]["gclab"]["version"], "0.0.1")

        build.write_text(EARLIER_BUILD + "\n")
        self.assert_refused((*study, *plugin("nogc"), "--invocations=2"), 'the build of "before" has changed')

    def test_another_build_is_known_by_its_library_too(self):
        self.succeed(*self.sides(["serial"], f"[variant.serial]\ngclab = '{GCLAB}'"))
        plan = read(self.out / "study.json")
        self.assertEqual(plan["variants"][0]["gclab"]["build"], plan["build"]["hash"])

    def test_a_bad_one_is_refused_with_its_line_before_anything_runs(self):
        self.earlier_build()
        old = 'collector = "g1"\ngclab = "old gclab"\n'
        for keys, phrase in (
            ('collector = "g2"', ':7: there is no collector "g2"'),
            ('colector = "g1"', ':7: unknown key "colector"; did you mean "collector"'),
            ("flags = '-XX:SurvivorRatio=4'", ':6: [variant.mine] needs a "collector"'),
            ('collector = "g1"\nflags = ["-Xmn4m",\n"-XX:+UseNUMAA"]',
             ":9: Unrecognized VM option 'UseNUMAA'"),
            ('collector = "g1"\nflags = "-XX:+UseSerialGC"', ":8: "),
            ('collector = "g1"\nflags = "-Xmx1g"',
             ':3: both "heaps" and a flag set the heap of every side'),
            ('collector = "g1"\nflags = ["-Xmn4m",\n"-XX:SurvivorRatio=0"]', ":9: "),
            ('collector = "g1"\nflags = "-Xmn4m"\n[vary]\nXmn = "2m"', ':10: Xmn is varied, and the variant'),
            ('collector = "g1"\nplugins = "absent.so"', ":8: cannot load the plug-in"),
            ('collector = "g1"\nthreads = [1]', ':8: "threads" is a key of the study, but stands below'),
            ('gclab = "absent"', ":7: there is no command"),
            ('gclab = "/bin/true"', ":7: /bin/true is not a gclab command"),
            (old.replace("g1", "zgc"), 'old gclab says: gclab: there is no collector "zgc"'),
            (old + "[workload.trees]\nwork = 2", "is too old: gclab 0.0.1 has no --work"),
            (old + 'java = "jdk"', ':8: a variant has "java" or "gclab", not both'),
            ('java = "absent"', ':7: "'),
            ('java = "jdk"\nplugins = "a.so"', ":8: a JVM takes no plug-ins"),
        ):
            with self.subTest(keys):
                study = self.sides(["serial", "mine"], f"[variant.mine]\n{keys}")
                self.assert_refused(study, "study.toml:", phrase)
                self.assertFalse(self.out.exists())
        self.assert_refused(self.sides(["minne"], "[variant.mine]"),
                            ':2: there is no variant "minne"; did you mean')
