"""`gclab sizes`, against the answers of real JVMs and as people read it."""

from support import FIXTURES, GCLAB, CliTest, hotspot_script

compare_sizing = hotspot_script("compare_sizing")


class RecordedCases(CliTest):
    def test_every_flag_line_gives_what_the_jvm_gave(self) -> None:
        cases = [case for name in ("sizing.jsonl", "heap_bounds.jsonl")
                 for case in compare_sizing.read_cases(FIXTURES / name)]
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(dialect=case["dialect"], flags=" ".join(case["flags"])):
                self.assertEqual(compare_sizing.mismatches(GCLAB, case), [])


class Sizes(CliTest):
    def test_draws_the_layout_and_gives_each_value_its_reason(self) -> None:
        text = self.succeed("sizes", "--collector", "serial", "-Xms96m", "-Xmx192m", "-Xmn64m").stdout
        self.assertRegex(text, r"eden +from +to +old\n\|#+\|#+\|#+\|#{12}\.{36}\|")
        self.assertRegex(text, r"young, at most +64 MiB +given MaxNewSize")
        self.assertRegex(text, r"survivor, at most +6\.375 MiB +1/10 of young \(default SurvivorRatio")

    def test_draws_a_permanent_generation_only_where_the_heap_has_one(self) -> None:
        line = ("sizes", "--dialect", "jdk7", "-XX:MaxPermSize=256m", "--collector")
        self.assertRegex(self.succeed(*line, "serial").stdout, r"(?s) old +perm\n.*perm, at most +256 MiB")
        text = self.succeed(*line, "g1").stdout
        self.assertRegex(text, r"\n heap\n\|[#.]{72}\|\n")
        self.assertRegex(text, r"\nperm +none +g1 has none here; JDK 7 would reserve 256 MiB\n")
        self.assertEqual(self.json_of(*line, "g1")["perm_max"], 256 << 20)

    def test_notes_a_flag_that_has_no_effect(self) -> None:
        [note] = self.json_of("sizes", "-Xmx64m", "-XX:+CMSIncrementalMode")["warnings"]
        self.assertIn("-XX:+CMSIncrementalMode has no effect", note)

    def test_any_flag_of_the_jdk_can_be_pasted(self) -> None:
        line = ["-XX:+PrintSafepointStatistics", "-XX:CompileCommandFile=conf/compiler", "-XX:-UseAES",
                "-XX:+UseSuperWord", "-javaagent:lib/agent.jar=port=7000", "-Xnoclassgc", "-da:org..."]
        notes = self.json_of("sizes", *line)["warnings"]
        self.assertEqual([note.partition(" has no effect")[0] for note in notes], line)
        self.assert_refused(["sizes", "-XX:+UseContainerSupport", "--dialect", "jdk7"], "Unrecognized")
        self.assert_refused(["sizes", "-XX:+CompileThreshold"], "Unexpected +/- setting")
        self.assert_refused(["sizes", "-XX:+PrintSafePointStatistic"], "'-XX:+PrintSafepointStatistics'")

    def test_a_given_processor_count_replaces_the_machine_s(self) -> None:
        sizes = self.json_of("sizes", "--cpus", "1", "-XX:ActiveProcessorCount=72")
        self.assertEqual((sizes["collector"], sizes["parallel_gc_threads"]), ("parallel", 48))

    def test_suggests_what_a_misspelt_flag_was_meant_to_be(self) -> None:
        self.assert_refused(["sizes", "-XX:NewRation=3"], "Did you mean '-XX:NewRatio=")

    def test_refuses_an_unknown_collector_and_a_machine_without_cpus(self) -> None:
        self.assert_refused(["sizes", "--collector", "paralel"], "paralel")
        self.assert_refused(["sizes", "--cpus", "0"], "--cpus")
