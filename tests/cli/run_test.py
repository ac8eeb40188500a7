"""`gclab run`: its result, its exit statuses, and what it refuses."""

import itertools
import os

from support import FIXTURES, SMALL, CliTest, parse_json, sampled

JOB = ("run", "trees", *SMALL)
PARALLEL = (*JOB, "-XX:+UseParallelGC")
WORKER_TIMES = ("work_seconds", "steal_seconds", "termination_seconds", "idle_seconds")


def paths_in(value, path=()):
    """The way to each leaf. All elements of a list share one."""
    if isinstance(value, dict):
        return set().union(*(paths_in(part, (*path, key)) for key, part in value.items()))
    if isinstance(value, list):
        return {path}.union(*(paths_in(part, path) for part in value))
    return {path}


class Result(CliTest):
    def test_the_summary_adds_up_the_collections(self):
        result = self.json_of(*PARALLEL)
        summary = result["summary"]
        self.assertEqual((result["schema"], result["outcome"]), (1, "ok"))
        for kind in ("young", "full"):
            times = [one["seconds"] for one in result["collections"] if one["kind"] == kind]
            self.assertEqual(summary[f"{kind}_count"], len(times))
            self.assertAlmostEqual(summary[f"{kind}_seconds"], sum(times))
        self.assertAlmostEqual(summary["pause_seconds"], summary["young_seconds"] + summary["full_seconds"])
        last = result["collections"][-1]
        self.assertEqual(summary["live_objects"], sum(worker["objects"] for worker in last["workers"]))

    def test_each_worker_s_states_add_up_to_the_collection(self):
        for collection in self.json_of(*PARALLEL, "-XX:ParallelGCThreads=3")["collections"]:
            self.assertEqual(len(collection["workers"]), 3)
            for worker in collection["workers"]:
                self.assertAlmostEqual(sum(worker[state] for state in WORKER_TIMES), collection["seconds"])

    def test_the_serial_time_is_what_ran_outside_the_executor(self):
        result = self.json_of(*PARALLEL, "-XX:ParallelGCThreads=2", "-XX:-UseParallelOldGC")
        for collection in result["collections"]:
            if collection["kind"] == "full":  # PSMarkSweep has one thread.
                self.assertEqual(collection["serial_seconds"], collection["seconds"])
            else:
                busiest = max(worker["work_seconds"] for worker in collection["workers"])
                self.assertGreater(collection["serial_seconds"], 0)
                self.assertLess(collection["serial_seconds"], collection["seconds"] - busiest)
        for kind in ("young", "full"):
            times = [one["serial_seconds"] for one in result["collections"] if one["kind"] == kind]
            self.assertAlmostEqual(result["summary"][f"{kind}_serial_seconds"], sum(times))
            self.assertGreater(len(times), 0)

    def test_every_key_of_a_stored_result_is_still_written(self):
        stored = parse_json((FIXTURES / "results" / "run-schema-1.json").read_text())
        fresh = self.json_of(*stored["provenance"]["command"][1:-2])
        self.assertEqual(paths_in(stored) - paths_in(fresh), set())

    def test_the_provenance_describes_the_build(self):
        build = self.json_of(*JOB)["provenance"]
        self.assertIs(build["assertions"], "-DNDEBUG" not in build["compiler_flags"].split())
        self.assertEqual(set(build["libraries"]), {"hwloc", "oneTBB", "fmt"})
        for version in build["libraries"].values():
            self.assertRegex(version, r"^\d+\.\d+")

    def test_the_table_has_the_checksum_and_the_counts(self):
        result = self.json_of(*PARALLEL)
        table = self.succeed(*PARALLEL).stdout
        self.assertIn(result["checksum"], table)
        self.assertRegex(table, r"\nfull +3 ")

    def test_a_window_without_a_collection_has_zeros_and_nulls(self):
        result = self.json_of("run", "lru", "--scale", "0.001", "-Xmn64m", "-XX:+DisableExplicitGC")
        summary = result["summary"]
        self.assertEqual(result["collections"], [])
        self.assertEqual([summary[key] for key in ("young_count", "full_count", "pause_seconds")], [0, 0, 0])
        self.assertEqual([summary[key] for key in ("min_pause_seconds", "mean_pause_seconds")], [None, None])

    def test_running_out_of_memory_exits_3_with_the_json(self):
        for collector in self.collectors():
            result = self.json_of("run", "arrays", "--scale", "2", "-Xmx8m", "--mutators", "3",
                                  "--collector", collector, status=3)
            self.assertEqual((result["outcome"], result["checksum"]), ("out_of_memory", None))

    def test_an_array_past_the_heap_or_whose_size_wraps_exits_3_after_few_collections(self):
        scenario = self.scratch() / "huge.gcs"
        statements = ("alloc a 17m", "refs a 1g", "refs a 2147483647")
        for collector, statement in sampled(itertools.product(self.collectors(), statements)):
            scenario.write_text(statement)
            result = self.json_of("replay", scenario, "-Xmx16m", "--collector", collector, status=3)
            self.assertEqual(result["out_of_memory_cause"], "Java heap space")
            self.assertLessEqual(result["summary"]["young_count"] + result["summary"]["full_count"], 5)


class Pinning(CliTest):
    def test_workers_are_not_pinned_unless_asked_since_another_run_would_get_the_same_cpus(self):
        for workers in range(1, 4):
            config = self.json_of(*PARALLEL, f"-XX:ParallelGCThreads={workers}")["config"]
            self.assertEqual((config["pin_policy"], config["pinned_cpus"]), ("none", []))

    def test_the_workers_keep_to_the_allowed_cpus(self):
        cpu = max(os.sched_getaffinity(0))
        result = self.json_of(*PARALLEL, "-XX:+BindGCTaskThreadsToCPUs",
                              preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
        self.assertEqual(result["config"]["pinned_cpus"], [cpu])
        self.assertEqual({w["cpu"] for one in result["collections"] for w in one["workers"]}, {cpu})


class JsonFile(CliTest):
    def test_it_is_written_beside_the_table(self):
        path = self.scratch() / "a result.json"
        self.assertIn("checksum", self.succeed(*JOB, "--json", str(path)).stdout)
        self.assertEqual(parse_json(path.read_text())["workload"], "trees")
        self.assertEqual(list(path.parent.iterdir()), [path])


class Usage(CliTest):
    def test_help_has_examples(self):
        for command in ((), ("run",), ("sizes",), ("topology",),
                        ("collectors",), ("workloads",), ("flags",), ("shape",)):
            self.assertIn("Examples:\n  gclab ", self.succeed(*command, "--help").stdout)

    def test_help_offers_a_collector_only_where_one_is_taken_and_with_its_default(self):
        for command in ("check", "sweep"):
            self.assertNotIn("--collector ", self.succeed(command, "--help").stdout)
        self.assertRegex(self.succeed("run", "--help").stdout, r"--collector NAME .*default is HotSpot's\n")
        self.assertRegex(self.succeed("minheap", "--help").stdout, r"--collector NAME .*default: serial\)\n")

    def test_options_may_stand_in_any_order(self):
        result = self.json_of("-Xmx32m", "run", "--scale=0.02", "--collector", "DefNew+Tenured", "list")
        self.assertEqual((result["config"]["young"], result["config"]["heap_max"]), ("DefNew", 32 << 20))

    def test_a_misspelt_name_gets_a_suggestion(self):
        self.assert_refused(("rnu", "trees"), '"run"')
        self.assert_refused(("run", "tree"), '"trees"')
        self.assert_refused((*JOB, "--collector", "paralel"), '"paralel"', "parallel")
        self.assert_refused((*JOB, "-XX:+UseParalelGC"), "UseParallelGC")

    def test_bad_values_are_named(self):
        for option, value in (("--scale", "0"), ("--scale", "nan"), ("--scale", "0,5"), ("--dialect", "jdk9"),
                              ("--mutators", "1025"), ("--mutators", "1.5"), ("--seed", "9" * 20)):
            self.assert_refused((*JOB, option, value), option, value)

    def test_what_is_missing_is_named(self):
        self.assert_refused((), "a command")
        self.assert_refused(("run",), "INPUT")
        self.assert_refused(("run", "absent.hprof"), "absent.hprof")
        self.assert_refused(("run", "absent.hprof", "--scale", "2"), "--scale")
