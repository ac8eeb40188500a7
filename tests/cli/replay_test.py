"""`gclab replay`: the scenario language, its errors, and files as editors save them."""

from support import CliTest

FLAGS = "flags -XX:+UseSerialGC -Xms16m -Xmx16m -Xmn8m\n"
SAMPLE = FLAGS + "alloc x 1m  # a comment\nweak w x\nrepeat 2\n  gc\nend\nprobe w held\ndrop x\ngc\nprobe w\n"


class ReplayTest(CliTest):
    def replay(self, content, *arguments, status=0):
        return self.json_of("replay", self.saved("s.gcs", content), *arguments, status=status)

    def assert_fault(self, content, *phrases):
        self.assert_refused(["replay", self.saved("s.gcs", content)], *phrases)


class Language(ReplayTest):
    def test_arrays_have_javas_sizes(self):
        for statement, size in {"alloc a 0": 16, "alloc a 9": 32, "alloc a 1KB": 1040, "refs a 3": 32,
                                "list a 2 8": 72}.items():
            with self.subTest(statement):
                [full] = self.replay(f"{FLAGS}{statement}\ngc")["collections"]
                self.assertEqual(full["old_after"], size)

    def test_the_collector_option_overrides_the_file_s_choice(self):
        self.assertEqual(self.replay(SAMPLE, "--collector", "parallel")["config"]["young"], "PSScavenge")

    def test_the_result_does_not_overwrite_the_scenario(self):
        path = self.saved("s.gcs", SAMPLE)
        self.assert_refused(["replay", path, "--json", path], "the input")

    def test_repeats_nest(self):
        result = self.replay(FLAGS + "repeat 2\nrepeat 3\ngc\nend\nrepeat 0\ngc\nend\nend")
        self.assertEqual(result["summary"]["full_count"], 6)

    def test_thin_keeps_every_kth_slot_and_fill_only_the_empty_ones(self):
        result = self.replay(FLAGS + "list t 4 8\nget x t 2\nweak two x\nget x t 3\nweak three x\ndrop x\n"
                             "thin t 2\nfill t 8\ngc\nprobe two\nprobe three")
        self.assertEqual(result["probes"], {"two": "live", "three": "cleared"})
        self.assertEqual(result["summary"]["live_objects"], 7)

    def test_the_first_failed_allocation_ends_the_script(self):
        result = self.replay(FLAGS + "weak w w\nprobe w before\nalloc a 1g\nprobe w after", status=3)
        self.assertEqual((result["outcome"], list(result["probes"])), ("out_of_memory", ["before"]))

    def test_flags_on_the_command_line_win(self):
        [full] = self.replay(FLAGS + "gc", "-Xmn4m")["collections"]
        self.assertEqual(full["old_capacity"], 12 << 20)

    def test_a_file_as_people_save_it_gives_the_same_result(self):
        for name, content in {
            "clean": SAMPLE, "version": "# first\nversion 1\n" + SAMPLE, "BOM": "\ufeff" + SAMPLE,
            "CRLF": SAMPLE.replace("\n", "\r\n"), "CR": SAMPLE.replace("\n", "\r"),
            "tabs": SAMPLE.replace(" ", "\t"), "blank lines": SAMPLE.replace("\n", " \n\n"),
            "no last line end": SAMPLE.rstrip(),
            "letter case": SAMPLE.replace("flags", "Flags").replace("gc", "GC").replace("end", "END"),
            "Latin-1 comment": SAMPLE.replace("a comment", "caf\xe9").encode("latin-1"),
        }.items():
            with self.subTest(name):
                result = self.replay(content)
                self.assertEqual(result["probes"], {"held": "live", "w": "cleared"})
                self.assertEqual(result["summary"]["full_count"], 3)


class Errors(ReplayTest):
    def test_a_faulty_line_is_named_with_its_cause(self):
        for lines, cause in {
            "aloc a 1": 'did you mean "alloc"?',
            "xyzzy": "the statements are",
            "alloc a": 'SIZE is missing; the form is "alloc NAME SIZE"',
            "alloc a 1 MB": '"MB" is one argument too many',
            "alloc a 1.5m": "write a whole number",
            "alloc a -1": "write a whole number",
            "alloc a 2g": "the limit is 2147483647",
            "garbage 99999999999999999999 1": "the limit is",
            "garbage 1m 0": "EACH must be at least 1",
            "thin a 0": "K must be at least 1",
            "end": 'has no "repeat"',
            "repeat 2\ngc": 'has no "end"',
            "flags -Xmx8m": "join this one to line 1",
            "version 1": "must be the first statement",
            "drop\u00a0a": "non-breaking",
        }.items():
            with self.subTest(lines):
                self.assert_fault(FLAGS + lines, "s.gcs:2: ", cause)

    def test_a_fault_at_run_time_is_named_too(self):
        for line, cause in {
            "set table 2 bytes": 'index 2 is out of range: "table" has 2 slots',
            "get x table 2": "index 2 is out of range",
            "fill bytes 8": '"bytes" is a byte array, not an array of references',
            "thin unset 2": '"unset" is null',
            "probe table": "not a soft, weak or phantom reference",
        }.items():
            with self.subTest(line):
                self.assert_fault(f"{FLAGS}refs table 2\nalloc bytes 64\n{line}", "s.gcs:4: ", cause)

    def test_a_bad_flag_is_blamed_on_its_source(self):
        self.assert_fault("\nflags -XX:NewRation=2", "s.gcs:2: Unrecognized VM option", "NewRatio=")
        self.assert_refused(["replay", self.saved("s.gcs", FLAGS), "-XX:NewRation=2"],
                            "gclab: Unrecognized VM option")
        self.assert_refused(["replay", self.saved("s.gcs", FLAGS), "-XX:+UseParallelGC"],
                            "s.gcs:1: with the command line's flags")

    def test_a_later_version_is_refused(self):
        self.assert_fault("version 2\nnovelty", "s.gcs:1: ", "needs a newer gclab")

    def test_the_limits_are_stated(self):
        self.replay(FLAGS + "repeat 1\n" * 64 + "gc\n" + "end\n" * 64)
        self.assert_fault("repeat 1\n" * 65, "s.gcs:65: ", "at most 64 deep")
        self.assert_fault("gc\n" * (2 << 20), "at most 4 MiB")

    def test_what_is_no_scenario_is_refused(self):
        self.assert_fault(SAMPLE.encode("utf-16"), "UTF-16")
        self.assert_fault("# only a comment\n", "no statement")
        self.assert_refused(["replay", str(self.scratch() / "absent.gcs")], "absent.gcs: No such file")
        self.assert_refused(["replay", str(self.scratch())], "Is a directory")
