"""The workloads give the checksums of their Java twins, whatever collects them."""

import itertools

from support import SMALL, VERIFY, WIDTHS, WORKLOADS, CliTest, checksum_of, plugin, sampled


class SmallScale(CliTest):
    def assert_checksum(self, name, mutators, *flags):
        with self.subTest(workload=name, mutators=mutators, flags=flags):
            result = self.json_of("run", name, *SMALL, "--mutators", str(mutators), *flags)
            self.assertEqual(result["checksum"], checksum_of(name, 0.02, mutators))
            has_no_young = {"immix", "shenandoah"} & set(flags)
            self.assertGreater(result["summary"]["full_count" if has_no_young else "young_count"], 0)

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


class Work(CliTest):
    def test_less_and_more_work_give_the_twins_checksums(self):
        for name, (work, mutators) in sampled(itertools.product(WORKLOADS, ((0.5, 1), (3, 4)))):
            with self.subTest(workload=name, work=work):
                result = self.json_of("run", name, *SMALL, f"--work={work}", f"--mutators={mutators}")
                self.assertEqual((result["work"], result["checksum"]),
                                 (work, checksum_of(name, 0.02, mutators, work)))

    def test_ten_times_the_work_collects_more_often_and_keeps_no_more(self):
        for name in sampled(WORKLOADS):
            with self.subTest(workload=name):
                job = (name, "--scale=0.005", "-XX:+UseSerialGC", "-Xms16m", "-Xmx16m", "-Xmn512k")
                few, many = (self.json_of("run", *job, work)["summary"]["young_count"]
                             for work in ("--work=1", "--work=10"))
                self.assertGreater(many, 4 * few)
                short, long = (self.json_of("shape", *job, work)["reachable_objects"]
                               for work in ("--work=1", "--work=10"))
                self.assertAlmostEqual(long / short, 1, delta=0.01)

    def test_the_least_work_of_the_least_data_leaves_something_to_digest(self):
        for name in sampled(WORKLOADS):
            self.succeed("run", name, "--scale=0.001", "--work=0.001", "--mutators=64", "-Xmx32m", *VERIFY)

    def test_the_tables_name_it(self):
        for command in ("run", "shape"):
            self.assertIn("splay, scale 0.02, work 0.25, 1 mutator",
                          self.succeed(command, "splay", *SMALL, "--work=0.25").stdout)

    def test_what_cannot_be_honoured_is_refused(self):
        for work in ("0", "1001", "nan"):
            self.assert_refused(("run", "trees", "--work", work), "--work", work)
        for command in ("run", "shape"):
            self.assert_refused((command, "absent.hprof", "--work=2"), "--work", "heap dump")
            job = (command, "serving", *plugin("every_part"), "-Xmx16m")
            self.assert_refused((*job, "--work=2"), '"serving"', "heeds_work")
            self.succeed(*job, "--work=1")
