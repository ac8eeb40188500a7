"""A result's bytes allocated, survived and promoted are those of the objects, under every collector."""

from support import SMALL, CliTest, plugin, sampled

KIB = 1024
HEAP = ("-Xms64m", "-Xmx64m", "-Xmn16m", "-XX:SurvivorRatio=2", "-XX:ParallelGCThreads=2")
TABLE = 16 + 4 * 500
LIST = "list kept 500 1008"  # A table, and 500 arrays of 1 KiB with their headers.
KEPT = TABLE + 500 * KIB
CHURN = "garbage 50400000 1008"  # 50,000 KiB
PAIRS = [(*plugin("every_part"), "--collector", pair) for pair in ("Eager+Tenured", "Eager+CMS")]
REMSET = (*plugin("remset"), "--collector", "remset")


def survival(result):
    return [(one["survived_bytes"], one["promoted_bytes"])
            for one in result["collections"] if one["counts_as"] == "young"]


class VolumeTest(CliTest):
    def built_in(self):
        return [("--collector", name) for name in self.collectors()]

    def replay(self, statements, *arguments, status=0):
        return self.json_of("replay", self.saved("known.gcs", "\n".join(statements)), *HEAP, *arguments,
                            status=status)


class Allocated(VolumeTest):
    def test_it_is_the_sum_of_the_objects_wherever_they_were_placed(self):
        statements = (LIST, "alloc large 3m", "perm alloc symbol 48", "garbage 1m 64k", CHURN, "alloc odd 1")
        expected = KEPT + (3 * KIB * KIB + 16) + 64 + 16 * (64 * KIB + 16) + 50_000 * KIB + 24
        plugins = [(*plugin(name), "--collector", name) for name in ("remset", "marksweep", "baker")]
        flags = ["-XX:-UseTLAB", "-XX:TLABSize=3k", "-XX:PretenureSizeThreshold=32k", "-XX:+UseNUMA"]
        others = [("--collector", "parallel" if "NUMA" in flag else "cms", flag) for flag in flags]
        for choice in sampled(self.built_in() + plugins + others):
            with self.subTest(choice):
                self.assertEqual(self.replay(statements, *choice)["summary"]["allocated_bytes"], expected)

    def test_an_allocation_that_fails_is_left_out(self):
        result = self.replay((LIST, "alloc huge 100m"), status=3)
        self.assertEqual(result["summary"]["allocated_bytes"], KEPT)

    def test_several_mutators_give_one_figure_whatever_the_collector_and_the_warm_up(self):
        choices = (("--collector", "serial", "-XX:-UseTLAB"), ("--collector", "g1", "--warmup", "1"),
                   ("--collector", "cms", "--window", "run"))
        results = [self.json_of("run", "trees", *SMALL, "--mutators", "3", *choice) for choice in choices]
        [allocated] = {result["summary"]["allocated_bytes"] for result in results}
        self.assertGreater(allocated, results[0]["config"]["young_max"])


class Survived(VolumeTest):
    def test_among_lines_an_object_survives_once_and_is_then_old(self):
        for collector in ("sticky-immix", "lxr"):
            first, *rest = survival(self.replay((LIST, CHURN, "gc"), "--collector", collector))
            self.assertEqual((first, set(rest)), ((KEPT, KEPT), {(0, 0)}))

    def test_an_object_survives_each_young_collection_until_it_is_promoted_once(self):
        for choice in sampled([("--collector", name) for name in self.hotspots_collectors()] + PAIRS):
            with self.subTest(choice):
                result = self.replay((LIST, CHURN, CHURN, "gc"), *choice, "-XX:MaxTenuringThreshold=2",
                                     "-XX:-UseAdaptiveSizePolicy")
                young = survival(result)
                last = young.index((KEPT, KEPT))
                self.assertEqual((set(young[:last]), set(young[last + 1:])), ({(KEPT, 0)}, {(0, 0)}))
                self.assertEqual((result["summary"]["survived_bytes"], result["summary"]["promoted_bytes"]),
                                 ((last + 1) * KEPT, KEPT))
                full = result["collections"][-1]
                self.assertEqual((full["survived_bytes"], full["promoted_bytes"]), (None, None))

    def test_a_plugin_with_no_survivor_space_promotes_all(self):
        self.assertEqual(survival(self.replay((LIST, CHURN), *REMSET))[:2], [(KEPT, KEPT), (0, 0)])

    def test_what_a_failed_promotion_leaves_in_place_survives_and_stays_young(self):
        for collector in ("serial", "parallel", "cms"):
            result = self.replay((LIST, CHURN), "--collector", collector, "-XX:MaxTenuringThreshold=0",
                                 "-XX:+PromotionFailureALot", "-XX:PromotionFailureALotInterval=1",
                                 "-XX:PromotionFailureALotCount=5")
            survived, promoted = survival(result)[0]
            self.assertTrue(result["collections"][0]["promotion_failed"])
            self.assertEqual(survived, KEPT)
            self.assertTrue(0 < promoted < KEPT)

    def test_what_g1_fails_to_evacuate_becomes_old_in_place(self):
        result = self.replay((LIST, CHURN), "--collector", "g1", "-XX:+G1EvacuationFailureALot",
                             "-XX:G1EvacuationFailureALotInterval=1", "-XX:G1EvacuationFailureALotCount=5")
        self.assertTrue(result["collections"][0]["promotion_failed"])
        self.assertEqual(survival(result)[0][0], KEPT)
        self.assertTrue(0 < survival(result)[0][1] < KEPT)
        self.assertLessEqual(result["summary"]["promoted_bytes"], KEPT)

    def test_a_humongous_array_was_never_young(self):
        result = self.replay(("refs table 300k", "alloc bytes 1m", "alloc small 1008", "set table 0 small",
                              "drop small", CHURN), "--collector", "g1")
        self.assertEqual(survival(result)[0], (KIB, 0))

    def test_the_table_has_all_three(self):
        table = self.succeed("replay", self.saved("known.gcs", f"{LIST}\n{CHURN}"), *HEAP, *REMSET).stdout
        self.assertIn("allocated  49.3 MiB; young collections kept 501 KiB and promoted 501 KiB\n", table)


class Hardware(CliTest):
    def test_each_event_has_both_sides_or_there_is_a_reason(self):
        result = self.json_of("run", "trees", *SMALL)
        events = result["hardware"] or dict.fromkeys(("cycles", "instructions", "cache_misses", "tlb_misses"))
        self.assertEqual(list(events), ["cycles", "instructions", "cache_misses", "tlb_misses"])
        self.assertEqual(bool(result["hardware_refusal"]), None in events.values())
        if instructions := events["instructions"]:
            self.assertTrue(instructions["mutator"] > 0 and instructions["gc"] > 0)
