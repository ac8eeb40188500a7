"""-XX:GCExecutor=simulated: it collects as real workers do, says that it predicts, and repeats by seed."""

import json
import os

from support import SMALL, VERIFY, CliTest, checksum_of, sampled

SIMULATED = ("-XX:GCExecutor=simulated", "-XX:ParallelGCThreads=24")
SEEDED = (*SIMULATED, "-XX:GCSimulationSeed=7")
TREES = ("run", "trees", *SMALL, "--collector", "parallel")
PARALLEL = ("g1", "parallel", "parnew", "cms", "immix", "sticky-immix", "lxr", "shenandoah")
TWO_NODES = os.environ | {"HWLOC_SYNTHETIC": "pack:2 [numa] core:12 pu:1"}


class SimulationTest(CliTest):
    def test_every_parallel_collector_keeps_the_workloads_objects(self):
        for collector in sampled(PARALLEL):
            with self.subTest(collector):
                result = self.json_of("run", "graph", *SMALL, "--collector", collector, *SIMULATED, VERIFY[1])
                self.assertIs(result["prediction"], True)
                self.assertEqual(result["checksum"], checksum_of("graph", 0.02, 1))
                self.assertLess(result["summary"]["pause_seconds"], result["wall_seconds"])

    def test_a_measured_run_is_no_prediction(self):
        result = self.json_of(*TREES, "-XX:GCSimulatedLineNanos=1")
        self.assertIs(result["prediction"], False)
        self.assertNotIn("simulation", result)
        self.assertIn("it needs -XX:GCExecutor=simulated", result["config"]["warnings"][0])
        self.assertNotIn("prediction", self.succeed(*TREES, "-verbose:gc").stdout)

    def test_the_table_the_logs_and_the_trace_say_so(self):
        folder = self.scratch()
        table = self.succeed(*TREES, *SIMULATED, f"-Xloggc:{folder}/classic",
                             f"-Xlog:gc:file={folder}/unified", "--trace", f"{folder}/trace").stdout
        self.assertRegex(table, r"\nprediction +count +total ms")
        self.assertRegex(table, r"\nmemory +at 200 GiB a second")
        pauses = int(table.split("\npauses")[1].split()[0])
        for log in ("classic", "unified"):
            self.assertEqual((folder / log).read_text().count("prediction"), pauses, log)
        events = json.loads((folder / "trace").read_text())["traceEvents"]
        self.assertIn("prediction", events[0]["args"]["name"])

    def test_a_seed_repeats_every_pause_and_what_policies_make_of_them(self):
        def pauses(collector, *flags):
            result = self.json_of("run", "splay", "--scale", "0.02", "-Xms8m", "-Xmx128m",
                                  "-XX:MaxGCPauseMillis=1", "-XX:InitiatingHeapOccupancyPercent=100",
                                  "--collector", collector, *flags)
            return [(one["seconds"], one["young_capacity"], one["workers"]) for one in result["collections"]]

        for collector in sampled(("parallel", "g1", "sticky-immix")):
            with self.subTest(collector):
                first = pauses(collector, *SEEDED)
                self.assertEqual(first, pauses(collector, *SEEDED))
                self.assertNotEqual(first, pauses(collector, *SEEDED, "-XX:GCSimulationSeed=8"))

    def test_the_ceiling_is_the_traffic_over_the_bandwidth(self):
        result = self.json_of(*TREES, *SEEDED, "-XX:GCSimulatedBandwidth=1g")
        simulation = result["simulation"]
        self.assertEqual((simulation["seed"], simulation["bandwidth"]), (7, 2**30))
        self.assertEqual(simulation["young"]["memory_seconds"] * 2**30,
                         2 * result["summary"]["survived_bytes"])
        self.assertGreater(simulation["full"]["memory_seconds"], 0)
        self.assertEqual([phase["name"] for phase in simulation["full"]["phases"]][:1], ["mark"])

    def test_a_described_machine_has_remote_accesses(self):
        def shares(*flags):
            summary = self.json_of(*TREES, *SEEDED, *flags, env=TWO_NODES)["summary"]
            return tuple(summary[f"remote_{kind}_share"] for kind in ("copy", "destination", "steal"))

        self.assertEqual(shares("-XX:ParallelGCThreads=12"), (0, 0, 0))
        _, interleaved, steals = shares("-XX:+UseNUMAInterleaving")
        self.assertAlmostEqual(interleaved, 0.5, delta=0.1)
        self.assertGreater(steals, 0.3)
        self.assertLess(shares("-XX:+UseNUMAInterleaving", "-XX:GCStealPolicy=node-local")[2], steals * 0.75)

    def test_requests_wait_for_the_predicted_pauses_and_not_for_the_simulation(self):
        result = self.json_of("run", "requests", *SMALL, "--collector", "parallel", *SIMULATED,
                              "--window", "run", "-XX:GCSimulatedLineNanos=4000000")
        self.assertGreater(result["latency"]["simple"]["max"], result["summary"]["min_pause_seconds"] * 0.99)
        self.assertLessEqual(result["latency"]["simple"]["max"], result["wall_seconds"])
