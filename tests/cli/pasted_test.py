"""Text from a web page or a word processor, and names that are not plain: the same result, or the cause."""

from study_support import TINY, StudyTest

DASH, QUOTES, SPACE = "typographic dash", "curly quotes", "no-break space"
ODD_NAME = "r\u00e9sum\u00e9 \u2013 \u65e5\u672c\u00a0\u201c1\u201d"


class CommandLine(StudyTest):
    def test_a_pasted_character_is_named_wherever_it_stands(self):
        for arguments, cause in (
            ("run trees \u2013Xmx1g", DASH), ("\u2013Xmx1g run trees", DASH), ("\u2014help", DASH),
            ("sizes \u2013-json -", DASH), ("sizes -\u2013json -", DASH), ("sizes \u2014json -", DASH),
            ("sizes --json \u2013", DASH), ("sweep \u2013Xmx1g --dry-run", DASH),
            ("run trees --no\u2011latency", DASH), ("run trees --seed \u22121", DASH),
            ("sizes --collector=parallel\u2013serial\u2013old", DASH), ("sizes -XX:\u2013UseTLAB", DASH),
            ("run \u201ctrees\u201d", QUOTES), ("sizes -Xmx\u201c1g\u201d", QUOTES),
            ("run\u00a0trees", SPACE), ("run trees\u00a0-Xmx1g", SPACE), ("run trees --seed\u00a01", SPACE),
            ("sizes -Xmx1g\u00a0-Xms1g", SPACE), ("sizes --json a.json\u00a0-Xmx1g", SPACE),
            ("sizes --json a.json\r", "carriage return"),
        ):
            with self.subTest(arguments):
                done = self.succeed(*arguments.split(" "), status=2, cwd=self.folder)
                self.assertEqual(done.stderr.count(cause), 1, done.stderr)
                self.assertEqual(list(self.folder.iterdir()), [])


class Scenario(StudyTest):
    def test_a_pasted_character_is_named_with_its_line(self):
        for line, cause in (("flags \u2013Xmx1g", DASH), ("flags \u201c-Xmx1g\u201d", QUOTES),
                            ("flags -XX:+IgnoreUnrecognizedVMOptions \u2013Xmx1g", DASH),
                            ("alloc a \u20181m\u2019", QUOTES), ("flags -Xmx1g\u00a0-Xms1g", "non-breaking"),
                            ("drop a\u2060", "invisible")):
            with self.subTest(line):
                self.assert_refused(("replay", self.saved("s.gcs", f"gc\r\n{line}\r\n")), "s.gcs:2: ", cause)

    def test_names_comments_and_paths_may_be_in_any_script(self):
        name = "\u2013" + ODD_NAME + ".GCS"
        text = f"alloc \u00e9 1 # {ODD_NAME}\nweak \u65e5 \u00e9\ngc\nprobe \u65e5"
        (self.folder / name).write_text(text, encoding="utf-8")
        result = self.json_of("replay", name, "-Xmx16m", f"-Xloggc:{ODD_NAME}.log", cwd=self.folder)
        self.assertEqual((result["scenario"], result["probes"]), (name, {"\u65e5": "live"}))
        self.assertIn("Full GC", (self.folder / f"{ODD_NAME}.log").read_text())

    def test_another_fault_is_not_blamed_on_the_path(self):
        self.assertNotIn(DASH, self.succeed("replay", self.saved(ODD_NAME, "aloc"), status=2).stderr)


class Study(StudyTest):
    def test_a_pasted_character_is_named_with_its_line(self):
        for line, cause in (("flags = ['\u2013Xmn4m']", DASH), ("seed = \u22121", DASH),
                            ("seed = '\u22121'", DASH), ("reference = 'parallel\u2013serial\u2013old'", DASH),
                            ("slurm.options = ['\u2013-hint=x']", DASH), ("name = \u201ca\u201d", QUOTES),
                            ("warmup\u00a0= 1", SPACE), ("flags = '-Xmn4m\u00a0-XX:-UseTLAB'", SPACE),
                            ("flags = '-Xmn\"4m'", "quote that never closes")):
            with self.subTest(line):
                self.assert_refused(self.study(f"{TINY}{line}\n"), "study.toml:6: ", cause)

    def test_another_fault_is_not_blamed_on_the_way_it_was_saved(self):
        message = self.succeed(*self.study("\ufeffscale = \r\n"), status=2).stderr
        self.assertIn("study.toml:1: ", message)
        self.assertNotIn("invisible", message)

    def test_tabs_trailing_spaces_line_ends_and_its_path_change_nothing(self):
        expected = self.json_of(*self.study(TINY), "--dry-run")
        path = self.folder / f"{ODD_NAME}.TOML"
        for text in (TINY.replace(" ", "\t"), TINY.replace("\n", " \t\n"), TINY.replace("\n", "\r"),
                     TINY.replace("16m", "16M").replace("heaps", "HEAPS"),
                     f"# {ODD_NAME}\nname = '{ODD_NAME}'\n{TINY}"):
            path.write_bytes(text.encode())
            self.assertEqual(str(self.json_of("sweep", path, "--dry-run")).lower(), str(expected), text)
