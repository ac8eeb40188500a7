"""The workloads at scale 1. A sample of the settings runs, unless GCLAB_TEST_EVERYTHING is set."""

import itertools
import os

from support import WIDTHS, WORKLOADS, CliTest, checksum_of


class FullScale(CliTest):
    def run_checked(self, name, collector, workers, width, mutators):
        result = self.json_of("run", name, *WORKLOADS[name]["flags"], "-XX:-ScavengeBeforeFullGC", width,
                              "--collector", collector, f"-XX:ParallelGCThreads={workers}",
                              "--mutators", str(mutators))
        self.assertEqual(result["checksum"], checksum_of(name, 1, mutators))
        return result

    def test_parallel_collects_about_as_often_as_jdk_8(self):
        for name, recorded in WORKLOADS.items():
            with self.subTest(name):
                count = self.run_checked(name, "parallel", 2, WIDTHS[0], 1)["summary"]["young_count"]
                self.assertAlmostEqual(count / recorded["jdk8_young_count"], 1, delta=0.15)

    def test_checksums_hold_for_every_collector_worker_count_and_width(self):
        workers = (1, 2, 3, 8, 64)
        # Twice with each collector, and the other settings in turn.
        cases = zip(itertools.cycle(WORKLOADS), self.collectors() * 2, itertools.cycle(workers),
                    itertools.cycle(WIDTHS))
        if os.environ.get("GCLAB_TEST_EVERYTHING"):
            cases = [case for case in itertools.product(WORKLOADS, self.collectors(), workers, WIDTHS)
                     if case[1] not in ("serial", "DefNew+CMS") or case[2] == 1]
        for case, mutators in zip(cases, itertools.cycle((4, 1, 4))):
            with self.subTest(case=case, mutators=mutators):
                self.run_checked(*case, mutators)
