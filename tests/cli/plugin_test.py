"""--plugin: each kind of part, the example collectors on the workloads, and files that are no plug-in."""

import os
import shutil
import subprocess
from pathlib import Path

from support import GCLAB, SMALL, VERIFY, WIDTHS, WORKLOADS, CliTest, checksum_of, parse_json, plugin, sampled

EVERY_PART = plugin("every_part")
COUNTING = ("run", "counting", *EVERY_PART, "-Xms16m", "-Xmx16m", "-Xmn4m", *VERIFY)
SUM = f"{500500:016x}"
TREES = ("run", "trees", *SMALL)


def example(name):
    return (*plugin(name), "--collector", name)


class Examples(CliTest):
    def test_every_workload_keeps_its_checksum(self):
        for turn, name in sampled(enumerate(WORKLOADS)):
            for collector, width in zip(("semispace", "marksweep"), WIDTHS[::(-1) ** turn]):
                with self.subTest(workload=name, collector=collector):
                    result = self.json_of("run", name, *SMALL, "-Xms48m", "-Xmx48m", *example(collector),
                                          width)
                    self.assertEqual(result["checksum"], checksum_of(name, 0.02, 1))
                    self.assertGreater(result["summary"]["live_objects"], 0)

    def test_the_barriers_of_remset_and_baker_keep_every_checksum_with_four_mutators(self):
        slow_paths = {"remset": 0, "baker": 0}
        for turn, name in sampled(enumerate(WORKLOADS)):
            shared = ("run", name, *SMALL, "--mutators", "4", "-Xms32m", "-Xmx32m")
            expected = self.json_of(*shared, "-XX:+UseSerialGC")["checksum"]
            for collector, width in zip(("remset", "baker"), WIDTHS[::(-1) ** turn]):
                with self.subTest(workload=name, collector=collector):
                    result = self.json_of(*shared, *example(collector), width)
                    self.assertEqual(result["checksum"], expected)
                    slow_paths[collector] += result["metrics"]["barrier_slow_paths"]["value"]
        self.assertGreater(min(slow_paths.values()), 1000)

    def test_baker_claims_no_workers_cycles_or_count_of_live_objects(self):
        run = (*TREES, *example("baker"), "-XX:ParallelGCThreads=3")
        result = self.json_of(*run)
        self.assertEqual(result["config"]["parallel_gc_threads"], 0)
        self.assertIsNone(result["summary"]["live_objects"])
        self.assertIn("does not heed ParallelGCThreads", result["config"]["warnings"][0])
        self.assertNotRegex(self.succeed(*run).stdout, "cycles|live objects")

    def test_a_plug_in_gets_logs_figures_and_a_trace(self):
        trace = self.scratch() / "trace.json"
        done = self.succeed(*TREES, *example("semispace"), "-XX:ParallelGCThreads=3", "-verbose:gc",
                            "--trace", trace, "--json", "-")
        result = parse_json(done.stdout)
        self.assertEqual(done.stderr.count("[Full GC"), result["summary"]["full_count"])
        self.assertEqual(len(result["collections"][0]["workers"]), 3)
        self.assertIn("evacuate", [event["name"] for event in parse_json(trace.read_text())["traceEvents"]])

    def test_linked_in_it_needs_no_option(self):
        done = subprocess.run([f"{GCLAB}-linked", *TREES, "--collector", "semispace", "--json", "-"],
                              capture_output=True, text=True, check=True)
        self.assertEqual(parse_json(done.stdout)["checksum"], checksum_of("trees", 0.02, 1))

    def test_nogc_runs_until_the_heap_is_full(self):
        result = self.json_of(*TREES, *example("nogc"), "-Xmx256m")
        self.assertEqual((result["checksum"], result["collections"]), (checksum_of("trees", 0.02, 1), []))
        self.assertEqual(self.json_of(*TREES, *example("nogc"), status=3)["outcome"], "out_of_memory")

    def test_marksweep_leaves_out_the_holes_that_its_flag_calls_too_small(self):
        def holes(size):
            result = self.json_of(*TREES, *example("marksweep"), f"-XX:MinHoleSize={size}")
            return result["collections"][-1]["free_blocks_after"]["count"]
        self.assertGreater(holes("8"), 2 * holes("4k"))

    def test_a_plug_in_s_flag_is_noted_under_other_collectors_unless_it_is_a_policy_s(self):
        def noted(collector):
            sizes = self.json_of("sizes", *plugin("marksweep"), *plugin("steal-policy"), "-XX:MinHoleSize=8",
                                 "-XX:GCStealReach=2", "-XX:ParallelGCThreads=2", "-XX:GCExecutor=tasks",
                                 "-Xmn4m", "--collector", collector)
            return [note.split()[0] for note in sizes["warnings"]]
        self.assertEqual((noted("marksweep"), noted("parallel")), (["-Xmn4m"], ["-XX:MinHoleSize=8"]))

    def test_the_steal_policy_is_asked_and_has_a_flag_with_limits(self):
        fullest = (*TREES, *plugin("steal-policy"), "-XX:+UseParallelGC", "-XX:ParallelGCThreads=4",
                   "-XX:GCStealPolicy=fullest")
        for reach in (1, 100):
            result = self.json_of(*fullest, f"-XX:GCStealReach={reach}")
            self.assertEqual(result["checksum"], checksum_of("trees", 0.02, 1))
            self.assertGreater(sum(one["steal_attempts"] for one in result["collections"][0]["workers"]), 0)
        self.assert_refused((*fullest, "-XX:GCStealReach=0"), "GCStealReach")


class Parts(CliTest):
    def test_generations_pair_with_each_built_in_one_and_with_each_other(self):
        pairs = [("Eager", old) for old in ("Tenured", "PSMarkSweep", "ParallelCompact", "CMS", "Thorough")]
        for young, old in pairs + [(young, "Thorough") for young in ("DefNew", "ParNew", "PSScavenge")]:
            with self.subTest(young=young, old=old):
                result = self.json_of(*COUNTING, "--collector", f"{young}+{old}".lower(),
                                      "-XX:EagerThreshold=3", "-XX:ParallelGCThreads=2")
                self.assertEqual((result["config"]["young"], result["config"]["old"]), (young, old))
                self.assertEqual(result["checksum"], SUM)
                self.assertEqual(result["collections"][0]["tenuring_threshold"] == 3, young == "Eager")

    def test_an_executor_and_the_policies_take_effect(self):
        parallel = (*COUNTING, "-XX:+UseParallelGC", "-XX:ParallelGCThreads=2")
        result = self.json_of(*parallel, "-XX:GCExecutor=last-worker")
        self.assertEqual([one["objects"] > 0 for one in result["collections"][0]["workers"]], [False, True])
        pinned = self.json_of(*parallel, "-XX:GCPinPolicy=last-cpu")["config"]["pinned_cpus"]
        self.assertEqual((len(pinned), len(set(pinned))), (2, 1))
        done = self.succeed(*TREES, *EVERY_PART, "-XX:+UseParallelGC", "-XX:ParallelGCThreads=4",
                            "-XX:GCTerminationPolicy=drowsy")
        self.assertIn("drowsy was asked", done.stderr)

    def test_every_listing_shows_what_several_plug_ins_add(self):
        both = (*EVERY_PART, *plugin("nogc"))
        listing = self.json_of("collectors", *both)
        self.assertEqual([listing[kind][-1]["name"] for kind in listing if kind != "schema"],
                         ["nogc", "Eager", "Thorough", "last-worker", "node-local", "drowsy", "last-cpu"])
        flags = {each["name"]: each["flags"] for each in self.json_of("workloads", *both)["workloads"]}
        self.assertIn("-Xmx16m", flags["counting"])
        self.assertIn("EagerThreshold", self.succeed("flags", *both).stdout)
        self.assertEqual(self.json_of("sizes", *both, "--collector", "NoGC")["collector"], "nogc")

    def test_a_bare_file_name_is_in_the_current_folder(self):
        folder = Path(plugin("nogc")[1]).parent
        self.assertIn("nogc", self.succeed("collectors", "--plugin", "libnogc.so", cwd=folder).stdout)


class Refusals(CliTest):
    def assert_no_plug_in(self, path, phrase):
        self.assert_refused(("collectors", "--plugin", path), f"cannot load the plug-in {path}: ", phrase)

    def test_what_is_no_library(self):
        folder = self.scratch()
        os.mkfifo(folder / "pipe")
        (folder / "empty.so").touch()
        (folder / "source.cpp").write_text("int main() {}\n" * 10)
        self.assert_no_plug_in(folder / "missing.so", "No such file")
        self.assert_no_plug_in(folder, "not a file")
        self.assert_no_plug_in(folder / "pipe", "not a file")
        self.assert_no_plug_in(folder / "empty.so", "not a shared library")
        self.assert_no_plug_in(folder / "source.cpp", "not a shared library")

    def test_a_library_that_is_cut_short(self):
        path = self.scratch() / "cut.so"
        shutil.copy(plugin("nogc")[1], path)
        for size in (path.stat().st_size - 1, 5000, 10):
            os.truncate(path, size)
            self.assert_no_plug_in(path, "cut short")

    def test_a_library_that_is_no_plug_in_or_of_another_version(self):
        self.assert_no_plug_in(plugin("gclab")[1], "no GCLAB_PLUGIN")
        self.assert_no_plug_in(plugin("wrong_version")[1], "version 5 of the plug-in interface")

    def test_a_name_that_is_taken(self):
        self.assert_refused(("collectors", *plugin("nogc"), *plugin("nogc")),
                            'collector name "nogc" is taken')

    def test_a_part_whose_plug_in_is_not_loaded(self):
        self.assert_refused((*TREES, "--collector", "semispace"), 'there is no collector "semispace"')
        self.assert_refused((*TREES, "--collector", "Eager+CMS"), 'there is no young generation "Eager"')

    def test_the_option_without_a_value(self):
        self.assert_refused(("collectors", "--plugin"), "--plugin")
        self.assert_refused(("collectors", "--plugin", ""), "--plugin needs a value")
