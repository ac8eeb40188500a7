"""Where logs go, what happens when they cannot, and the grammar of -Xlog."""

import datetime
import os
import re

from support import SMALL, CliTest, parse_json

RUN = ("run", "trees", *SMALL, "-XX:+UseSerialGC")
DATE = r"\d{4}-\d\d-\d\dT[\d:.]{12}[+-]\d{4}"


class LogOutputTest(CliTest):
    def test_nothing_is_logged_without_a_flag_that_asks(self):
        done = self.succeed(*RUN, "-XX:+PrintGCTimeStamps", "-Xlog:gc", "-Xlog:disable", "--json", "-")
        self.assertEqual(done.stderr, "")

    def test_the_log_comes_before_the_table(self):
        self.assertRegex(self.succeed(*RUN, "-verbose:gc").stdout, r"(?s)^\[GC .*secs\]\nworkload ")

    def test_standard_output_is_left_to_the_json(self):
        for flag in ("-verbose:gc", "-Xloggc:/dev/stdout", "-Xlog:gc:stdout"):
            done = self.succeed(*RUN, flag, "--json", "-")
            self.assertEqual(parse_json(done.stdout)["outcome"], "ok")
            self.assertIn("(Allocation Failure)", done.stderr)

    def test_xloggc_starts_its_file_afresh_with_stamped_lines(self):
        log = self.scratch() / "gc.log"
        log.write_text("stale\n" * 10000)
        self.assertNotIn("[GC", self.succeed(*RUN, f"-Xloggc:{log}").stdout)
        self.assertRegex(log.read_text(), r"\A(\d+\.\d{3}: \[(Full )?GC .* secs\]\n)+\Z")

    def test_a_file_is_named_after_the_process_and_the_time(self):
        for flag, pid in (("-Xloggc:", "pid"), ("-Xlog:gc:file=", "")):
            folder = self.scratch() / "100%p"
            folder.mkdir()
            self.succeed(*RUN, f"{flag}{folder}/gc-%p-%t.log")
            [log] = folder.iterdir()
            self.assertRegex(log.name, rf"^gc-{pid}\d+-\d{{4}}-\d\d-\d\d_\d\d-\d\d-\d\d\.log$")

    def test_dates_are_those_of_the_run_in_the_local_zone(self):
        start = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(seconds=1)
        done = self.succeed(*RUN, "-verbose:gc", "-XX:+PrintGCDateStamps", "-Xlog:gc::time,utctime",
                            env=os.environ | {"TZ": "NST3:30"})
        end = datetime.datetime.now(datetime.timezone.utc)
        self.assertRegex(done.stdout, r"^\[[^]]*-0330\]\[[^]]*\+0000\] Using Serial\n.*-0330: \[GC")
        for date in re.findall(DATE, done.stdout):
            self.assertTrue(start <= datetime.datetime.fromisoformat(date) <= end, date)


class XlogTest(CliTest):
    def test_kafkas_line_logs_to_its_file(self):
        folder = self.scratch()
        done = self.succeed(*RUN, "-Xlog:gc*:file=gc.log:time,tags:filecount=10,filesize=100M", cwd=folder)
        self.assertEqual(done.stderr, "")
        self.assertRegex((folder / "gc.log").read_text(), rf"\A(\[{DATE}\]\[gc[a-z, ]*\] .*\n)+\Z")

    def test_each_output_has_its_own_selection_and_decorators(self):
        folder = self.scratch()
        done = self.succeed(*RUN, '-Xlog:gc+cpu:file="a:b.log":none', "-Xlog:gc:stderr:hostname",
                            "-Xlog:GC+Start", "-Xlog:exit*::LEVEL", cwd=folder)
        self.assertRegex((folder / "a:b.log").read_text(), r"\A(GC\(\d+\) User=.*\n)+\Z")
        self.assertTrue(done.stderr.startswith(f"[{os.uname().nodename}] Using Serial\n"), done.stderr)
        self.assertRegex(done.stdout, r"\A(\[info\] GC\(\d+\) Pause .*\)\n)+\[info\] Heap\n")

    def test_a_decoration_is_padded_to_the_widest_so_far(self):
        tags = re.findall(r"(?m)^\[(.*?)\]", self.succeed(*RUN, "-Xlog:gc,gc+start::tags").stdout)
        self.assertEqual(tags[:3], ["gc", "gc,start", "gc      "])

    def test_tags_without_lines_get_a_note(self):
        for flag, idle in (("-Xlog:gc*,gc+age=trace,safepoint::utctime,pid,tags", ["safepoint"]),
                           ("-Xlog:gc+age,gcc,gc+ergo=debug", ["gc+age", "gcc", "gc+ergo=debug"]),
                           ("-Xlog:async", ["-Xlog:async"]),
                           ("-Xlog:all=warning:stderr", []),
                           ("-Xlog:gc:gc.log::filecount=0", []),
                           ("-Xlog:gc:stdout::filecount=2", ["filecount=2"]),
                           ("-Xlog", [])):
            notes = self.succeed("sizes", flag).stderr
            self.assertEqual(re.findall(r"warning: (\S+) .*has no effect", notes), idle)

    def test_sizes_opens_no_file(self):
        folder = self.scratch()
        self.succeed("sizes", "-Xloggc:a.log", "-Xlog:gc:b.log", cwd=folder)
        self.assertEqual(list(folder.iterdir()), [])

    def test_over_a_hundred_outputs_are_refused(self):
        flags = [f"-Xlog:gc:{number}.log" for number in range(101)]
        self.succeed("sizes", *flags[:100])
        self.assert_refused(("sizes", *flags), flags[100], "at most 100 outputs")

    def test_bad_syntax_is_refused_with_its_cause(self):
        for flag, cause in (("-Xlog:gc=loud", "level 'loud'"),
                            ("-Xlog:gc+", "'' is not a tag"),
                            ("-Xlog:gc*x", "'gc*x' is not a tag"),
                            ("-Xlog:gc:path=x", "output 'path=x'"),
                            ("-Xlog:gc:file=", "needs a name"),
                            ('-Xlog:gc:file="x', "quote"),
                            ("-Xlog:gc::times", "decorator 'times'"),
                            ("-Xlog:gc::none,time", "none alone"),
                            ("-Xlog:gc:x::filesize=big", "option 'filesize=big'"),
                            ("-Xlog:gc:x::filecount=1001", "range [0, 1000]"),
                            ("-Xlog:gc:x::count=1", "option 'count=1'"),
                            ("-Xlog:gc:x:time:filecount=1:more", "more than four parts"),
                            ("-Xlog:gc:x-%d", "%p"),
                            ("-Xloggc:x-%p%p", "once each"),
                            ("-Xlog:help", "DECORATORS")):
            for command in (("sizes",), RUN):
                self.assert_refused((*command, flag), flag, cause)
