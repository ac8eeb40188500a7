"""What becomes of earlier logs, and how logs rotate. The names are those that JDK 8, 17 and 25 give."""

import os
import re
import subprocess

from support import CliTest

SIZED = ("-XX:+PrintHeapAtGC", "-XX:+UseGCLogFileRotation", "-XX:GCLogFileSize=8k")
OUTPUTS = ("-Xlog:gc:file=g", "-Xloggc:g")


class RotationTest(CliTest):
    def setUp(self):
        self.folder = self.scratch()

    def command(self, *flags, pauses=1):
        scenario = self.saved("s.gcs", f"flags -Xmx8m -XX:+UseSerialGC\nrepeat {pauses}\ngc\nend")
        return "replay", scenario, *flags

    def run_with(self, *flags, pauses=1, **options):
        return self.succeed(*self.command(*flags, pauses=pauses), cwd=self.folder, **options)

    def leave(self, *names):
        """Each holds its name, and is older than the next."""
        for age, name in enumerate(names):
            (self.folder / name).write_text(name)
            os.utime(self.folder / name, (age, age))

    def files(self):
        return {path.name: path.read_text() for path in sorted(self.folder.iterdir()) if path.is_file()}

    def assert_files(self, earlier, *new):
        files = self.files()
        for name in new:
            self.assertIn("System.gc()", files.pop(name))
        self.assertEqual(files, earlier)


class EarlierFile(RotationTest):
    def test_it_takes_the_first_free_number(self):
        for flag in OUTPUTS:
            self.setUp()
            self.leave("g.0", "g.2", "g")
            self.run_with(flag)
            self.assert_files({"g.0": "g.0", "g.1": "g", "g.2": "g.2"}, "g")

    def test_it_replaces_the_oldest_of_five(self):
        self.leave("g.5", "g.3", "g.0", "g.1", "g.2", "g.4", "g")
        self.run_with("-Xlog:gc:g")
        self.assert_files({f"g.{number}": f"g.{number}" for number in (0, 1, 2, 4, 5)} | {"g.3": "g"}, "g")

    def test_filecount_sets_the_digits_and_zero_keeps_nothing(self):
        for count, kept in ((10, {"g.0": "g"}), (11, {"g.00": "g"}), (0, {})):
            self.setUp()
            self.leave("g")
            self.run_with(f"-Xlog:gc:g::filecount={count},filesize=0")
            self.assert_files(kept, "g")
            self.assertTrue(self.files()["g"].startswith("["))

    def test_the_new_one_is_as_private(self):
        self.leave("g")
        (self.folder / "g").chmod(0o600)
        self.run_with("-Xlog:gc:g")
        self.assertEqual((self.folder / "g").stat().st_mode & 0o777, 0o600)

    def test_a_link_is_renamed_and_its_target_kept(self):
        self.leave("target")
        (self.folder / "g").symlink_to("target")
        self.run_with("-Xlog:gc:g")
        self.assert_files({"g.0": "target", "target": "target"}, "g")

    def test_logs_that_share_it_rename_it_once(self):
        self.leave("g")
        self.run_with("-Xloggc:g", "-Xlog:gc:./g")
        self.assert_files({"g.0": "g"}, "g")
        self.assertRegex(self.files()["g"], r"\[Full GC .*\n.* Pause Full ")

    def test_it_is_continued_if_it_cannot_be_renamed(self):
        self.leave("g")
        (self.folder / "g.0").mkdir()
        self.assertIn("cannot rename the GC log g", self.run_with("-Xlog:gc:g::filecount=1").stderr)
        self.assertRegex(self.files()["g"], r"^g\[.* Using Serial\n")

    def test_the_many_heaps_of_a_check_rename_it_once(self):
        self.leave("g")
        self.succeed("check", "serial", "--scale", "0.002", "-Xlog:gc:g::filecount=2", cwd=self.folder)
        self.assertEqual(self.files().keys(), {"g", "g.0"})
        self.assertEqual(self.files()["g.0"], "g")
        self.assertGreater(self.files()["g"].count("Using Serial"), 2)

    def test_one_behind_a_descriptor_is_continued(self):
        for flag in ("-Xloggc:{}", "-Xlog:gc:{}::filesize=1"):
            self.leave("g")
            with open(self.folder / "g", "a") as file:
                self.run_with(flag.format(f"/dev/fd/{file.fileno()}"), pass_fds=[file.fileno()])
            self.assert_files({}, "g")
            self.assertRegex(self.files()["g"], r"^g[\[0]")

    def test_a_pipe_stays_where_it_is(self):
        os.mkfifo(self.folder / "g")
        for flags in (("-Xlog:gc:g::filesize=1",), ("-Xloggc:g", *SIZED, "-XX:NumberOfGCLogFiles=2")):
            with subprocess.Popen(["cat", "g"], cwd=self.folder, stdout=subprocess.PIPE, text=True) as reader:
                self.run_with(*flags, pauses=20)
                self.assertEqual(reader.stdout.read().count("System.gc()"), 20)
            self.assertEqual(os.listdir(self.folder), ["g"])


class Unified(RotationTest):
    def test_full_files_take_the_free_numbers_and_hold_whole_pauses(self):
        self.leave("g.1")
        self.run_with("-Xlog:gc*:g:none:filecount=100,filesize=2k", pauses=30)
        files = self.files()
        self.assertEqual(files.pop("g.1"), "g.1")
        last = files.pop("g")
        self.assertEqual(list(files), [f"g.{number:02}" for number in range(len(files))])
        for text in files.values():
            self.assertTrue(2048 <= len(text) < 3072 and text.endswith("s\n"), text)
        self.assertEqual(re.findall(r"GC\((\d+)\) User", "".join(files.values()) + last),
                         [str(number) for number in range(30)])

    def test_the_last_files_remain(self):
        self.run_with("-Xlog:gc:g:none:filecount=3,filesize=1", pauses=8)
        self.assertEqual({name: text[:5] for name, text in self.files().items()},
                         {"g.2": "GC(4)", "g.0": "GC(5)", "g.1": "GC(6)", "g": "GC(7)"})

    def test_the_last_files_remain_though_earlier_ones_are_dated_ahead(self):
        self.leave("g.0", "g.1", "g.2")
        for path in self.folder.iterdir():
            os.utime(path, (2**33, 2**33))
        self.run_with("-Xlog:gc:g:none:filecount=3,filesize=1", pauses=8)
        self.assertEqual(sorted(text[:5] for text in self.files().values()),
                         [f"GC({number})" for number in range(4, 8)])

    def test_a_free_number_goes_before_an_earlier_runs_file(self):
        self.leave("g.0")
        self.run_with("-Xlog:gc:g::filesize=1", pauses=2)
        self.assertEqual((list(self.files()), self.files()["g.0"]), (["g", "g.0", "g.1", "g.2"], "g.0"))

    def test_the_first_option_for_a_file_holds(self):
        done = self.run_with("-Xlog:gc:g", "-Xlog:gc*:g::filesize=1")
        self.assertIn("the first -Xlog that names a file", done.stderr)
        self.assert_files({}, "g")


class Classic(RotationTest):
    def test_files_are_numbered_and_the_last_is_current(self):
        self.leave("g")
        self.run_with("-Xloggc:g", *SIZED, "-XX:NumberOfGCLogFiles=20", pauses=15)
        files = self.files()
        self.assertEqual(list(files), ["g", "g.0", "g.1", "g.2.current"])
        self.assertEqual("".join(files.values()).count("[Full GC"), 15)
        self.assertRegex(files["g.1"], r"(?s)\A[\d-]{10} [\d:]{8} GC log file created g.1\n\{Heap .*"
                                       r"\}\n[\d-]{10} [\d:]{8} GC log file has reached the maximum size. "
                                       r"Saved as g.1\n\Z")

    def test_the_oldest_makes_room(self):
        self.run_with("-Xloggc:g", *SIZED, "-XX:NumberOfGCLogFiles=2", pauses=15)
        self.assertEqual(list(self.files()), ["g.0.current", "g.1"])
        self.assertIn("(full 15)", self.files()["g.0.current"])

    def test_a_new_run_goes_on_after_the_last_ones_files(self):
        self.leave("g.0", "g.1.current")
        self.run_with("-Xloggc:g", *SIZED, "-XX:NumberOfGCLogFiles=3")
        self.assert_files({"g.0": "g.0", "g.1": "g.1.current"}, "g.2.current")

    def test_a_single_file_starts_again_and_is_at_least_8k(self):
        self.leave("g")
        done = self.run_with("-Xloggc:g", *SIZED, "-XX:NumberOfGCLogFiles=1", "-XX:GCLogFileSize=1", pauses=8)
        self.assertIn("GCLogFileSize changed to minimum 8K", done.stderr)
        self.assert_files({"g.0": "g"}, "g")
        self.assertRegex(self.files()["g"], r"^File  g rotated at ")
        self.assertEqual(self.files()["g"].count("[Full GC"), 2)

    def test_without_a_count_nothing_rotates(self):
        self.assertIn("GC log rotation is turned off", self.run_with("-Xloggc:g", *SIZED, pauses=12).stderr)
        self.assert_files({}, "g")


class Clashes(RotationTest):
    def test_no_rotated_file_is_an_input_or_another_output(self):
        self.leave("g")
        (self.folder / "g.4").write_text("gc")
        (self.folder / "link").symlink_to("g.4")
        before = self.files()
        numbered = ("-Xloggc:g", *SIZED, "-XX:NumberOfGCLogFiles=9")
        for command in (("replay", self.saved("s.gcs", "gc"), "-Xlog:gc:g", "--json", "./g.0"),
                        ("replay", "./g.4", "-Xloggc:g"),
                        self.command("-Xlog:gc:g", "--trace", "link"),
                        self.command("-Xlog:gc:g", "-XX:PerfDataSaveFile=g.1"),
                        self.command("-Xlog:gc:g", "-Xloggc:g.2"),
                        self.command(*numbered, "--json", "g.8.current")):
            done = self.succeed(*command, cwd=self.folder, status=2)
            self.assertIn("is both a rotated file of the GC log g and", done.stderr)
            self.assertEqual(self.files(), before)

    def test_a_number_out_of_reach_is_no_clash(self):
        self.run_with("-Xlog:gc:g", "--json", "g.5")
        self.assertEqual(list(self.files()), ["g", "g.5"])

    def test_a_refused_run_renames_nothing(self):
        self.leave("g", "h.0.current")
        before = self.files()
        self.run_with("-Xlog:gc:g", "-Xloggc:h", *SIZED, "-XX:NumberOfGCLogFiles=2",
                      "-XX:PerfDataSaveFile=absent/x", status=2)
        self.assertEqual(self.files(), before)
