"""The workloads give the checksums of their Java twins, whatever collects them."""

import itertools

from support import SMALL, VERIFY, WIDTHS, WORKLOADS, CliTest, checksum_of, sampled


class SmallScale(CliTest):
    def assert_checksum(self, name, mutators, *flags):
        with self.subTest(workload=name, mutators=mutators, flags=flags):
            result = self.json_of("run", name, *SMALL, "--mutators", str(mutators), *flags)
            self.assertEqual(result["checksum"], checksum_of(name, 0.02, mutators))
            self.assertGreater(result["summary"]["young_count"], 0)

    def test_any_number_of_workers_with_either_width(self):
        mutators = itertools.cycle((1, 4, 4))
        widths = itertools.cycle(WIDTHS)
        for name, workers in sampled(itertools.product(WORKLOADS, (1, 2, 3, 8, 64))):
            self.assert_checksum(name, next(mutators), "-XX:+UseParallelGC", next(widths),
                                 f"-XX:ParallelGCThreads={workers}")

    def test_every_collector_with_verification(self):
        settings = itertools.cycle(((1, WIDTHS[0]), (4, WIDTHS[1]), (4, WIDTHS[0])))
        for name, collector in sampled(itertools.product(WORKLOADS, self.collectors())):
            mutators, width = next(settings)
            self.assert_checksum(name, mutators, "--collector", collector, "-XX:ParallelGCThreads=3", width,
                                 *VERIFY)

    def test_any_object_alignment(self):
        for name, collector, alignment in sampled(zip(WORKLOADS, itertools.cycle(self.collectors()),
                                                      itertools.cycle((16, 32, 128)))):
            self.assert_checksum(name, 4, "--collector", collector, "-Xms256m", "-Xmx256m",
                                 f"-XX:ObjectAlignmentInBytes={alignment}")

    def test_a_heap_that_starts_small_and_grows(self):
        for name, collector in sampled(zip(WORKLOADS, itertools.cycle(self.collectors()))):
            self.assert_checksum(name, 4, "--collector", collector, "-Xms3m", "-Xmn1m")

    def test_the_seed_changes_the_checksum(self):
        self.assertNotEqual(self.json_of("run", "splay", *SMALL, "--seed", "-7")["checksum"],
                            checksum_of("splay", 0.02, 1))

    def test_the_listing_agrees_with_the_recorded_flags(self):
        listed = {entry["name"]: entry["flags"] for entry in self.json_of("workloads")["workloads"]}
        self.assertEqual(listed, {name: entry["flags"] for name, entry in WORKLOADS.items()})
