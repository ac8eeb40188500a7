"""Full disks, closed pipes, unwritable outputs and signals: no result is half written, and none is lost."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from hprof_writer import Writer
from study_support import TINY, StudyTest, read
from support import (FIXTURES, GCLAB, IS_SAMPLED, await_result, child_of, children_of, parse_json, plugin,
                     sampled, stat_of)

RUN = ("run", "trees", "--scale", "0.002", "-Xmx16m", "-XX:+UseSerialGC")
CHECK = ("check", "serial", "--case", "graph", "--scale", "0.02", "--timeout", "200")
MINHEAP = ("minheap", "trees", "--scale", "0.002")
STORED = FIXTURES / "results" / "run-schema-1.json"
OUTPUTS = {"result": "--json={}", "trace": "--trace={}", "classic": "-Xloggc:{}", "unified": "-Xlog:gc:{}",
           "counters": "-XX:PerfDataSaveFile={}", "archive": "-XX:SharedArchiveFile={}"}
ENDINGS = (signal.SIGKILL, signal.SIGINT, signal.SIGTERM)


def output(name, path):
    return [OUTPUTS[name].format(path), *(["-Xshare:dump"] if name == "archive" else [])]


def file_size_limit(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def heed_interrupts():
    """A shell starts its background jobs, and so perhaps these tests, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def end_group(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class FaultTest(StudyTest):
    def start(self, *arguments, **options):
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": heed_interrupts}
        process = self.enterContext(subprocess.Popen([GCLAB, *arguments], text=True, start_new_session=True,
                                                     **(defaults | options)))
        self.addCleanup(end_group, process)
        return process

    def scenario(self, text):
        """The arguments that run it."""
        return "replay", self.saved("s.gcs", "flags -Xmx8m -XX:+UseSerialGC\n" + text)

    def earlier(self, *names):
        """The arguments that overwrite earlier files."""
        for name in names:
            (self.folder / name).write_text("earlier")
        return [word for name in names for word in output(name, self.folder / name)]

    def assert_only_earlier(self, *names):
        self.assertEqual(contents(self.folder), dict.fromkeys(names, b"earlier"))

    def closed_pipe(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        return writing

    def on_small_disk(self, script, *arguments):
        """Runs a shell in the folder of 64 KiB that $0 names, which `fill` fills. "$@" is the command."""
        shell = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
        mount, disk = 'mount -t tmpfs -o size=64k none "$0"', self.scratch()
        if not shutil.which("unshare") or subprocess.run([*shell, mount, disk], check=False).returncode:
            self.skipTest("no file system can be mounted here")
        fill = "fill() { cat /dev/zero >filler 2>/dev/null; }"
        return subprocess.run([*shell, f'{mount} && cd "$0" || exit\n{fill}\n{script}', disk, GCLAB,
                               *arguments], capture_output=True, text=True, timeout=300, check=False)


class StandardOutput(FaultTest):
    def commands(self):
        return sampled([("--help",), ("--version",), ("run", "--help"), ("flags",), ("collectors",),
                        (*RUN, "-verbose:gc"), ("workloads",), ("sizes",), ("topology",), RUN,
                        (*RUN, "--json", "-"), ("shape", *RUN[1:]), self.scenario("gc"), CHECK,
                        (*self.study(TINY), "--dry-run")])

    def test_a_full_one_fails_every_command(self):
        with open("/dev/full", "w") as full:
            for command in (*self.commands(), MINHEAP, self.study(TINY), ("report", STORED)):
                self.assertEqual(self.succeed(*command, status=2, stdout=full).stderr,
                                 "gclab: cannot write standard output: No space left on device\n")
        self.assertEqual(os.listdir(self.folder), ["study.toml"])

    def test_one_that_fills_up_fails_but_the_files_are_written(self):
        (text := self.scratch() / "text").write_bytes(bytes(1 << 20))
        with open(text, "a") as file:
            done = self.succeed(*RUN, *self.earlier("result", "trace"), status=2, stdout=file,
                                **file_size_limit((1 << 20) + 10))
        self.assertIn("cannot write standard output: File too large", done.stderr)
        self.assertEqual(read(self.folder / "result")["outcome"], "ok")
        self.assertTrue(read(self.folder / "trace")["traceEvents"])

    def test_a_reader_that_has_left_is_no_failure(self):
        for command in self.commands():
            self.assertEqual(self.succeed(*command, stdout=self.closed_pipe()).stderr, "")

    def test_a_closed_one_is_refused_before_the_run(self):
        done = self.succeed(*RUN, *self.earlier("classic"), status=2, preexec_fn=lambda: os.close(1))
        self.assertIn("cannot write standard output", done.stderr)
        self.assert_only_earlier("classic")

    def test_what_is_meant_for_a_closed_standard_error_goes_to_no_file(self):
        self.succeed(*RUN, *self.earlier("classic"), "-Xlog:async", preexec_fn=lambda: os.close(2))
        self.assertRegex((self.folder / "classic").read_text(), r"\A(.* secs\]\n)+\Z")

    def test_it_cannot_be_another_output_too(self):
        for name in sampled(("classic", "counters", "archive")):
            with open(self.folder / name, "a") as file:
                done = self.succeed(*RUN, *self.earlier(name), status=2, stdout=file)
            self.assertIn("and standard output", done.stderr)
            self.assertEqual((self.folder / name).read_text(), "earlier")


class BeforeTheRun(FaultTest):
    def test_one_unwritable_output_is_refused_and_leaves_all_the_others(self):
        (folder := self.scratch()).joinpath("loop").symlink_to("loop")
        places = ((folder / "absent" / "x", "No such file"), (folder, "Is a directory"),
                  (folder / "loop", "symbolic links"), ("/dev/full", "cannot write"))
        for name, (path, cause) in sampled((name, place) for name in OUTPUTS for place in places):
            with self.subTest(name=name, path=path):
                self.assert_refused((*RUN, "-Xlog:gc", *self.earlier(*OUTPUTS), *output(name, path)),
                                    str(path), cause)
                self.assert_only_earlier(*OUTPUTS)

    def test_bad_input_leaves_every_earlier_output(self):
        for command in sampled(((*RUN, "-Xmx1x"), ("run", "tres"), ("run", "absent.hprof"),
                                self.scenario("aloc"), (*RUN, "-XX:GCExecutor=absent"))):
            self.assert_refused((*command, *self.earlier(*OUTPUTS)))
            self.assert_only_earlier(*OUTPUTS)

    def test_a_refused_run_makes_no_empty_log(self):
        self.assert_refused((*RUN, f"-Xloggc:{self.folder}/new", f"-Xlog:gc:{self.folder}/absent/x"))
        self.assert_only_earlier()

    def test_a_full_disk_is_refused_and_leaves_the_earlier_file(self):
        for name, path in sampled([*((name, "old") for name in OUTPUTS), ("classic", "new")]):
            flags = (*output(name, path), "-Xlog:gc")
            done = self.on_small_disk('echo earlier >old; fill; "$@"; echo $?; ls -A; cat old', *RUN, *flags)
            self.assertEqual(done.stdout.split(), ["2", "filler", "old", "earlier"], name)
            self.assertIn("No space left", done.stderr)

    def test_no_output_overwrites_an_input_or_another_output(self):
        hprof = Writer()
        (dump := self.folder / "a.hprof").write_bytes(hprof.dump(hprof.class_dump(1), hprof.root(1)))
        study = self.study(TINY)
        before = contents(self.folder)
        for command, path in sampled(((("minheap", dump), dump), (study, study[1]),
                                      ((*study, f"--workloads={dump}"), dump),
                                      (study, self.out / "study.json"),
                                      ((*RUN, f"-Xloggc:{self.folder}/./x"), self.folder / "x"),
                                      ((*CHECK, f"-Xloggc:{self.folder}/x"), self.folder / "x"),
                                      ((*RUN, "-Xloggc:/dev/shm/gclab-test"), "/dev/shm/gclab-test"))):
            self.out.mkdir(exist_ok=True)
            self.assert_refused((*command, "--json", path), "is both")
            self.assertEqual(contents(self.folder), before)


class DuringTheRun(FaultTest):
    def start_until_read(self, *flags, **options):
        """A run that has begun, and whose log keeps it from ending until it is read."""
        process = self.start(*self.scenario("repeat 200\ngc\nend"), "-XX:+PrintHeapAtGC", "-XX:+PrintGC",
                             *flags, pipesize=4096, **options)
        self.assertTrue(process.stdout.readline())
        return process

    def test_a_file_that_finds_no_room_leaves_the_earlier_one(self):
        for name in sampled(("result", "trace", "counters", "archive")):
            self.setUp()
            done = self.succeed(*RUN, *self.earlier(name), status=2, **file_size_limit(20))
            self.assertIn(f"{self.folder / name}: File too large", done.stderr)
            self.assert_only_earlier(name)

    def test_a_log_that_fails_is_reported_once_and_the_result_is_kept(self):
        log = self.folder / "gc.log"
        message = f"cannot write the GC log {log}: File too large; the log is incomplete\n"
        for flag in ("-Xloggc:", "-Xlog:gc*:"):
            done = self.succeed(*RUN, f"{flag}{log}", "--json", "-", status=2, **file_size_limit(20))
            self.assertEqual(done.stderr, f"gclab: {message}")
            self.assertEqual(parse_json(done.stdout)["outcome"], "ok")
        self.assertIn(message, self.succeed(*CHECK, f"-Xloggc:{log}", status=2, **file_size_limit(20)).stderr)

    def test_counters_that_fail_are_reported_once_and_the_result_is_kept(self):
        process = self.start_until_read(*self.earlier("counters"))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
        text, errors = process.communicate(timeout=200)
        self.assertEqual((process.returncode, errors.count("the counters may be out of date")), (2, 1))
        self.assertRegex(text, r"\nfull +200 ")

    def test_a_result_whose_reader_has_left_fails_but_the_table_and_the_trace_are_kept(self):
        os.mkfifo(fifo := self.scratch() / "fifo")
        reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
        process = self.start_until_read("--json", fifo, *self.earlier("trace"))
        os.close(reader)
        text, errors = process.communicate(timeout=200)
        self.assertEqual((process.returncode, errors), (2, f"gclab: cannot write {fifo}: Broken pipe\n"))
        self.assertRegex(text, r"\nfull +200 ")
        self.assertTrue(read(self.folder / "trace")["traceEvents"])

    def test_a_result_is_written_through_a_link_and_into_a_fifo(self):
        (link := self.folder / "latest").symlink_to("first")
        self.succeed(*RUN, "--json", link)
        self.assertEqual((link.is_symlink(), read(self.folder / "first")["outcome"]), (True, "ok"))
        os.mkfifo(fifo := self.folder / "fifo")
        process = self.start(*RUN, "--json", fifo)
        self.assertEqual((read(fifo)["outcome"], process.wait(200), fifo.is_fifo()), ("ok", 0, True))

    def test_a_signal_ends_the_run_and_leaves_the_earlier_results(self):
        for ending in ENDINGS:
            process = self.start_until_read(*self.earlier("result", "trace"))
            process.send_signal(ending)
            self.assertEqual(process.wait(200), -ending)
            self.assert_only_earlier("result", "trace")

    def test_a_signal_that_was_ignored_stays_so(self):
        process = self.start_until_read(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        process.communicate(timeout=200)
        self.assertEqual(process.returncode, 0)

    def test_a_signal_amid_the_writing_leaves_a_whole_result_and_no_visible_draft(self):
        for ending in ENDINGS:
            self.setUp()
            flags = ("-XX:-UseSerialGC", "-XX:+UseParallelGC", "-XX:GCExecutor=tbb")  # Its threads stay.
            process = self.start_until_read(*flags, *self.earlier("result"))
            with subprocess.Popen(["cat"], stdin=process.stdout, stdout=subprocess.DEVNULL):
                while len(os.listdir(self.folder)) == 1 and process.poll() is None:
                    pass
                process.send_signal(ending)
            process.wait(200)
            left = contents(self.folder)
            result = left.pop("result")
            self.assertTrue(result == b"earlier" or parse_json(result)["outcome"] == "ok")
            self.assertRegex("".join(left), r"^(\.gclab-\w+\.tmp)?$" if ending == signal.SIGKILL else "^$")


class Children(FaultTest):
    def test_none_outlives_its_command_and_an_interrupt_leaves_no_scratch_folder(self):
        commands = (("check", "serial", "--scale", "1000", "--case", "graph", "--timeout", "200"),
                    (*MINHEAP, *plugin("planted_bugs"), "--collector", "hang"),
                    (*self.study(TINY), "--invocations=1000"))
        for command, ending in sampled((command, ending) for command in commands for ending in ENDINGS):
            with self.subTest(command=command[0], ending=ending):
                scratch = self.scratch()
                process = self.start(*command, env=os.environ | {"TMPDIR": str(scratch)})
                child = await_result(lambda: self.stop_a_child(process))
                process.send_signal(ending)
                self.assertEqual(process.wait(200), -ending)
                await_result(lambda: stat_of(child) is None)
                if ending != signal.SIGKILL:
                    self.assertEqual(os.listdir(scratch), [])

    @staticmethod
    def stop_a_child(process):
        """It then cannot end by itself. Nothing if it has ended, or has not yet set itself up."""
        child = child_of(process)
        try:
            if os.readlink(f"/proc/{child}/fd/1") == os.readlink(f"/proc/{process.pid}/fd/1"):
                return None
            os.kill(child, signal.SIGSTOP)
        except OSError:
            return None
        await_result(lambda: (stat_of(child) or "T")[0] == "T")
        return stat_of(child) and child


class Studies(FaultTest):
    def test_after_kills_nothing_is_lost_or_repeated(self):
        study = (*self.study(TINY), "--invocations=30")
        kept = {}
        for ending in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
            process = self.start(*study)
            await_result(lambda: len(self.record_files()) > len(kept) or process.poll() is not None)
            os.killpg(process.pid, ending)
            process.wait()
            self.assertLessEqual(kept.items(), self.stamps().items())
            kept = self.stamps()
        self.succeed(*study)
        self.assertLessEqual(kept.items(), self.stamps().items())
        self.assertEqual(Counter(run["outcome"] for run in self.runs()), {"ok": 30})

    def test_a_record_that_a_power_cut_emptied_is_made_again(self):
        self.succeed(*self.study(TINY))
        self.record_files()[0].write_text("")
        self.assertIn("1 of 2 invocations to run", self.succeed(*self.study(TINY)).stderr)
        self.assertEqual(len(self.runs()), 2)

    def test_a_run_that_cannot_write_stops_the_study_and_is_run_again(self):
        self.succeed(*self.study(TINY))
        self.record_files()[0].unlink()
        kept = self.stamps()
        done = self.succeed(*self.study(TINY), status=2, **file_size_limit(self.less_than_a_result()))
        self.assertRegex(done.stderr, "cannot write .*: File too large")
        self.assertEqual(self.stamps(), kept)
        self.succeed(*self.study(TINY))
        self.assertEqual([run["outcome"] for run in self.runs()], ["ok", "ok"])

    def less_than_a_result(self):
        return min(path.stat().st_size for path in self.out.glob("runs/*/*/result.json")) - 500

    def test_a_probe_that_cannot_write_gives_no_plan_and_no_minimum(self):
        for command in (self.study(TINY), MINHEAP):
            self.assertIn("File too large", self.succeed(*command, status=2, **file_size_limit(2000)).stderr)
        self.assertEqual(set(contents(self.folder)), {"study.toml", "out/.lock"})

    def test_a_study_goes_on_once_a_full_disk_has_room(self):
        script = 'fill; "$@"; echo $?; rm filler; "$@"; echo $?; mount -o remount,size=8m none "$0"; "$@"'
        done = self.on_small_disk(script, *self.study(TINY)[:2], "--out", "out", "--invocations=6")
        self.assertRegex(done.stdout, r"^2\n2\n6 ok;", done.stderr)
        self.assertEqual(done.stderr.count("first each workload runs"), 1)


@unittest.skipIf(IS_SAMPLED, "the report is Python")
class Reports(FaultTest):
    def setUp(self):
        self.folder = self.scratch()  # With the usual cache, or matplotlib would list the fonts again.
        self.report = ("report", STORED, "--out", self.folder)
        (self.folder / "figures").mkdir()
        for name in ("report.html", "results.csv", "figures/.written", "figures/earlier.svg"):
            (self.folder / name).write_text("earlier")
        self.before = contents(self.folder)

    def test_one_whose_last_file_finds_no_room_leaves_all_of_the_earlier_one(self):
        done = self.succeed(*self.report, status=2, **file_size_limit(50_000))
        self.assertIn("report.html: File too large", done.stderr)
        self.assertEqual(contents(self.folder), self.before)

    def test_a_folder_that_cannot_be_written_is_refused(self):
        file = self.folder / "report.html"
        self.assert_refused(("report", STORED, "--out", file), "cannot write", str(file))

    def test_ctrl_c_during_the_imports_is_quiet(self):
        process = self.start(*self.report)
        await_result(lambda: "numpy" in Path(f"/proc/{process.pid}/maps").read_text())
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.communicate(timeout=200), process.returncode), (("", ""), -signal.SIGINT))

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "it starts no processes on one CPU")
    def test_one_that_is_killed_leaves_the_earlier_one_and_no_process(self):
        process = self.start(*self.report)
        children = await_result(lambda: len(found := children_of(process)) > 1 and found)
        process.kill()
        await_result(lambda: not any(map(stat_of, children)))
        self.assertEqual(contents(self.folder), self.before)
