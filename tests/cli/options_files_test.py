"""@file, -XX:VMOptionsFile= and -XX:Flags=. The words that each text gives are those that JDK 21 reads."""

from support import CliTest

MIB = 1 << 20
AT, VM, FLAGS = "@", "-XX:VMOptionsFile=", "-XX:Flags="


class OptionsFiles(CliTest):
    def inert_words(self, *arguments):
        notes = self.json_of("sizes", *arguments)["warnings"]
        return [note.partition(" has no effect")[0] for note in notes]

    def heap(self, *arguments, **options):
        sizes = self.json_of("sizes", *arguments, **options)
        return sizes["heap_initial"] // MIB, sizes["heap_max"] // MIB

    def test_each_kind_has_its_own_syntax(self):
        for kind, text, words in (
            (AT, "# -Dno\n-Da=1 # -Dno\n\t-Db=x\"y z\"'#' -Dc=\"\"", ["-Da=1", "-Db=xy z#", "-Dc="]),
            (AT, r'''-Da="\t\q\\\"" -Db=c:\temp -Dc='"' ''', ['-Da=\tq\\"', r"-Db=c:\temp", '-Dc="']),
            (AT, '-Da="one \\\r\n    two\\\n  \\  three"', ["-Da=one two  three"]),
            (AT, '-Da="open\n-Db=2', ["-Da=open", "-Db=2"]),
            (AT, "--add-opens\na/b=c -cp 'a b'", ["--add-opens=a/b=c", "-Djava.class.path=a b"]),
            (VM, '-Da=x#y -Db="c:\\temp\nd"', ["-Da=x#y", "-Db=c:\\temp\nd"]),
            (FLAGS, "# +No\n-UseAES # +No\nErrorFile='a b'#c", ["-XX:-UseAES", "-XX:ErrorFile=a b#c"]),
        ):
            with self.subTest(text):
                self.assertEqual(self.inert_words(kind + self.saved("f", text)), words)

    def test_a_word_that_touches_a_comment_is_lost_as_in_java_but_with_a_note(self):
        done = self.succeed("sizes", "-XX:+UseG1GC", AT + self.saved("f", "\n-XX:+UseSerialGC#small"))
        self.assertIn("f:2: -XX:+UseSerialGC has no effect", done.stderr)

    def test_a_file_may_be_saved_as_editors_do(self):
        for kind, lines in ((AT, ["-Xms8m", "-Xmx64m"]), (VM, ["-Xms8m", "-Xmx64m"]),
                            (FLAGS, ["InitialHeapSize=8m", "MaxHeapSize=64m"])):
            for end in ("\r\n", "\r"):
                text = "\ufeff" + end.join(["# r\u00e9glages", lines[0] + " ", "", lines[1], ""])
                self.assertEqual(self.heap(kind + self.saved("f", text)), (8, 64))
            self.assert_refused(["sizes", kind + self.saved("f", lines[0].encode("utf-16"))], "f: ", "UTF-16")

    def test_options_stand_where_their_file_does_but_a_flags_file_comes_first(self):
        options = self.saved("f", "-Xms8m -Xmx64m")
        for kind in (AT, VM):
            self.assertEqual(self.heap("-Xmx32m", kind + options, "-Xms16m"), (16, 64))
        first, last = self.saved("f", "+UseZGC"), self.saved("f", "InitialHeapSize=8m MaxHeapSize=64m")
        self.assertEqual(self.heap("-Xmx32m", FLAGS + first, FLAGS + last), (8, 32))

    def test_files_nest_one_way(self):
        flags = self.saved("f", "InitialHeapSize=8m")
        options = self.saved("f", f"-Xmx64m '{FLAGS}{flags}'")
        self.assertEqual(self.heap(AT + self.saved("f", f"'{VM}{options}'")), (8, 64))
        for kind, text in ((AT, "@f"), (VM, "@f"), (VM, VM + "f"),
                           (FLAGS, "Flags=f"), (FLAGS, "VMOptionsFile=f")):
            self.assert_refused(["sizes", kind + self.saved("f", text)], "f:1: ", " file ")

    def test_a_file_may_be_a_value_and_two_at_signs_are_one(self):
        self.assertEqual(self.inert_words("-p", AT + self.saved("f", "a:b\n"), "-p", "@@c"),
                         ["--module-path=a:b", "--module-path=@c"])
        self.assert_refused(["sizes", "--disable-@files", "@f"], "Unrecognized option: @f")

    def test_a_program_ends_only_its_own_file(self):
        path = self.saved("f", "-Xmx64m -cp " + "lib/a.jar:" * 20_000 + " Main -Xmx1g --port 80")
        self.assertEqual(self.heap(AT + path, "-Xms16m"), (16, 64))

    def test_a_refusal_names_the_file_and_line(self):
        for kind, line, phrase in (
            (AT, "-XX:NewRation=3", "Did you mean"), (AT, "-Xmx1gb", "Invalid maximum heap size"),
            (AT, "-XX:TargetSurvivorRatio=101", "is invalid"), (AT, "Xmx1g", "starts with '-'"),
            (AT, "\u2013Xmx1g", "typographic dash"), (AT, "--cpus=2", "not expected"),
            (AT, VM + "absent", "cannot read absent"), (VM, "-Da='b\nc", "never closes"),
            (FLAGS, "+UseTLABS", "Did you mean"), (FLAGS, "-XX:+UseTLAB", "without -XX:"),
        ):
            with self.subTest(line):
                self.assert_refused(["sizes", kind + self.saved("f", f"\r\n\r\n{line}")], "f:3: ", phrase)

    def test_a_file_must_be_readable_and_of_a_sane_size(self):
        self.assert_refused(["sizes", "@absent"], "cannot read absent")
        self.assert_refused(["sizes", FLAGS], "needs the name of a file")
        self.assert_refused(["sizes", "@/dev/zero"], "1 MiB")
        self.assert_refused(["sizes", *[AT + self.saved("f", " " * 400_000)] * 3], "1 MiB in all")

    def test_a_pipe_is_read_once_and_the_result_shows_its_flags(self):
        result = self.json_of("run", "trees", "--scale", "0.01", "@/dev/stdin", input="-mx32m")
        self.assertEqual(result["provenance"]["given_flags"]["MaxHeapSize"], str(32 * MIB))

    def test_a_scenario_finds_its_files_beside_itself(self):
        folder = self.scratch()
        (folder / "jvm.args").write_text("-Xmx32m -XX:Flags=gc.flags")
        (folder / "gc.flags").write_text("+UseSerialGC")
        (folder / "s.gcs").write_text("flags java @jvm.args -jar app.jar\ngc\n")
        given = self.json_of("replay", str(folder / "s.gcs"), "-Xms16m")["provenance"]["given_flags"]
        self.assertEqual([given[name] for name in ("InitialHeapSize", "MaxHeapSize", "UseSerialGC")],
                         [str(16 * MIB), str(32 * MIB), "true"])
        self.assertIn("-jar app.jar has no effect", self.succeed("replay", str(folder / "s.gcs")).stderr)
        self.assert_refused(["replay", self.saved("s.gcs", "gc\nflags @absent")], "s.gcs:2: cannot read")
