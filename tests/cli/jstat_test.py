"""The live counters, as the JDK's own jstat reads them."""

import json
import mmap
import os
import subprocess

from support import FIXTURES, GCLAB, SMALL, CliTest, await_result, plugin

SCENARIOS = FIXTURES / "scenarios"
# A percentage of nothing, and the columns of collectors that are newer than JDK 8.
MAY_BE_BLANK = {"M", "CCS", "CGC", "CGCT"}
HEAP = "flags -XX:+UseSerialGC -Xms40m -Xmx40m -Xmn20m -XX:SurvivorRatio=8\n"
# Ends with 1 MiB in a survivor space and 4 MiB in eden, and then runs on without allocating.
ENDLESS = HEAP + "alloc a 1m\nalloc b 12m\ndrop b\nalloc c 4m\nrepeat 1g\nrepeat 1g\ndrop b\nend\nend\n"
NEVER = "-XX:PerfDataSamplingInterval=4000000000"


def kib(size):
    return size / 1024


class JstatTest(CliTest):
    def setUp(self):
        self.folder = self.scratch()
        self.file = self.folder / "counters"
        self.flag = f"-XX:PerfDataSaveFile={self.file}"

    def output_of(self, *arguments):
        done = subprocess.run(["jstat", "-J-XX:-UsePerfData", *arguments], capture_output=True, text=True,
                              env=os.environ | {"LC_ALL": "C"}, timeout=300, check=True)
        self.assertNotRegex(done.stdout + done.stderr, "Unresolved|Exception")
        return done.stdout.splitlines()

    def watch(self, option, count):
        """Each row's columns by name: a number, or None for a dash."""
        heading, *rows = self.output_of(option, "-t", self.file.as_uri(), "20", str(count))
        return [{name: None if text == "-" else float(text)
                 for name, text in zip(heading.split(), row.split(), strict=True)} for row in rows]

    def assert_columns(self, option, blank=(), **expected):
        """Returns all of them. Sizes are printed to a tenth of a KiB, and times to a millisecond."""
        [row] = self.watch(option, 1)
        self.assertEqual({name for name in row if row[name] is None} - MAY_BE_BLANK, set(blank))
        for name, value in expected.items():
            self.assertAlmostEqual(row[name], value, delta=0.00051 if name.endswith("GCT") else 0.051,
                                   msg=f"{option} {name}")
        return row

    def scenario(self, text):
        return self.saved("scenario.gcs", text)

    def await_while_running(self, process, probe):
        await_result(lambda: process.poll() is not None or probe())
        self.assertIsNone(process.poll())

    def start_endless(self, *flags):
        """Returns once the one collection shows."""
        command = [GCLAB, "replay", self.scenario(ENDLESS), self.flag, *flags]
        process = self.enterContext(subprocess.Popen(command))
        self.addCleanup(process.kill)
        self.await_while_running(process, lambda: self.file.exists() and self.watch("-gc", 1)[0]["YGC"] == 1)
        return process

    def assert_agrees(self, result):
        """With a result whose last collection ended the run."""
        summary, last = result["summary"], result["collections"][-1]
        row = self.assert_columns(
            "-gc", YGC=summary["young_count"], YGCT=summary["young_seconds"], FGC=summary["full_count"],
            FGCT=summary["full_seconds"], GCT=summary["pause_seconds"], OU=kib(last["old_after"]),
            OC=kib(last["old_capacity"]), MC=0, MU=0)
        self.assertAlmostEqual(row["EU"] + row["S0U"] + row["S1U"], kib(last["young_after"]), delta=0.2)
        return row

    def test_counts_and_sizes_agree_with_the_result(self):
        for collector in ("serial", "parallel"):
            with self.subTest(collector):
                result = self.json_of("run", "trees", *SMALL, "--collector", collector, self.flag,
                                      "-XX:-UseAdaptiveSizePolicy")
                self.assertGreater(result["summary"]["young_count"], 0)
                row = self.assert_agrees(result)
                last = result["collections"][-1]
                self.assertEqual(row["EC"] + row["S0C"], kib(last["young_capacity"]))
                self.assert_columns("-gcutil", O=100 * last["old_after"] / last["old_capacity"],
                                    YGC=row["YGC"], FGC=row["FGC"], GCT=row["GCT"])

    def test_a_skipped_collection_is_not_counted(self):
        script = (SCENARIOS / "guarantee-serial.gcs").read_text()
        result = self.json_of("replay", self.scenario(script + "\ngc\n"), self.flag)
        self.assertIn(("full", "Allocation Failure"),
                      [(collection["kind"], collection["cause"]) for collection in result["collections"]])
        self.assert_agrees(result)

    def test_an_initial_mark_and_a_remark_each_count_as_a_full_collection(self):
        result = self.json_of("replay", self.scenario("alloc a 1m\ngc\n"), "--collector", "cms", "-Xmx40m",
                              "-XX:+ExplicitGCInvokesConcurrent", self.flag)
        self.assertEqual([collection["kind"] for collection in result["collections"]],
                         ["young", "initial_mark", "remark"])
        self.assert_columns("-gcutil", YGC=1, FGC=2, FGCT=result["summary"]["other_seconds"])
        self.assertRegex(self.output_of("-gccause", self.file.as_uri())[1], r" CMS Final Remark +No GC *$")

    def test_the_remarks_and_cleanups_of_g1_count_apart(self):
        result = self.json_of("replay", self.scenario("list a 100 8k\nalloc b 3m\ngc\n"), "--collector", "g1",
                              "-Xms40m", "-Xmx40m", "-XX:+ExplicitGCInvokesConcurrent", self.flag)
        summary, last = result["summary"], result["collections"][-1]
        self.assert_columns("-gc", YGC=1, FGC=0, CGC=2, GCT=summary["pause_seconds"], S0C=0, S1C=1024,
                            S1U=kib(last["young_after"]), EC=kib(last["eden_capacity"]),
                            OU=kib(last["old_after"]), OC=kib(last["old_capacity"]))

    def test_capacities_follow_the_sizes_and_a_resize(self):
        flags = ("-XX:+UseSerialGC", "-Xms12m", "-Xmx96m")
        sizes = self.json_of("sizes", *flags)
        result = self.json_of("replay", self.scenario("list a 20 1m\ngc\n"), *flags, self.flag)
        row = self.assert_columns("-gccapacity", NGCMN=kib(sizes["young_min"]), NGCMX=kib(sizes["young_max"]),
                                  OGCMN=kib(sizes["old_min"]), OGCMX=kib(sizes["old_max"]))
        self.assertEqual(row["NGC"], row["EC"] + row["S0C"] + row["S1C"])
        self.assertGreater(row["OC"], kib(result["collections"][-1]["old_capacity"]))
        self.assert_columns("-gcnewcapacity", ECMX=kib(sizes["eden_max"]), S0CMX=kib(sizes["survivor_max"]),
                            S1CMX=kib(sizes["survivor_max"]), NGC=row["NGC"])
        self.assert_columns("-gcoldcapacity", OGC=row["OC"], OC=row["OC"])
        self.assert_columns("-gcold", OU=kib(result["collections"][-1]["old_after"]))

    def test_the_survivor_spaces_take_turns(self):
        for count, full, empty in ((1, "S1U", "S0U"), (2, "S0U", "S1U")):
            script = f"{HEAP}alloc a 512k\nrepeat {count + 1}\nalloc b 10m\ndrop b\nend\n"
            last = self.json_of("replay", self.scenario(script), "-XX:MaxTenuringThreshold=9",
                                self.flag)["collections"][-1]
            self.assert_columns("-gcnew", YGC=count, TT=last["tenuring_threshold"], MTT=9, DSS=1024,
                                **{full: kib(last["young_after"]), empty: 0})
        self.assertRegex(self.output_of("-gccause", self.file.as_uri())[1], r" Allocation Failure +No GC *$")

    def test_what_a_plugin_lacks_has_no_size(self):
        result = self.json_of("replay", self.scenario("alloc a 1m\ngc\n"), *plugin("marksweep"),
                              "--collector", "marksweep", "-Xmx16m", self.flag)
        self.assert_agrees(result)
        self.assert_columns("-gcutil", blank={"S0", "S1", "E"})

    def test_eden_and_the_clock_advance_between_pauses(self):
        process = self.start_endless("-XX:PerfDataSamplingInterval=5")
        self.await_while_running(process, lambda: self.watch("-gc", 1)[0]["EU"] >= 4096)

        def clock_advances():
            first, *_, last = self.watch("-gcutil", 8)
            self.assertEqual(last["YGC"], 1)
            return last["Timestamp"] > first["Timestamp"]
        self.await_while_running(process, clock_advances)

    def test_without_samples_only_a_pause_and_the_end_show(self):
        process = self.start_endless(NEVER)
        rows = self.watch("-gc", 8)
        self.assertEqual((rows[0]["EU"], rows[0]), (0, rows[-1]))
        process.kill()

        self.succeed("replay", self.scenario(HEAP + "alloc a 4m\n"), self.flag, NEVER)
        self.assertGreaterEqual(self.assert_columns("-gc", YGC=0)["EU"], 4096)

    def test_a_reader_keeps_the_file_that_a_second_run_replaces(self):
        self.succeed("replay", self.scenario(HEAP + "gc\n"), self.flag)
        with self.file.open("rb") as old, mmap.mmap(old.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            before = mapped[:]
            self.succeed("replay", self.scenario(HEAP + "gc\ngc\n"), self.flag)
            self.assertEqual(mapped[:], before)
        self.assertNotEqual(self.file.read_bytes(), before)
        self.assertEqual(list(self.folder.iterdir()), [self.file])

    def test_a_run_outlives_the_emptying_of_its_file(self):
        process = self.start_endless("-XX:PerfDataSamplingInterval=5")
        size = self.file.stat().st_size
        os.truncate(self.file, 0)
        self.await_while_running(process, lambda: self.file.stat().st_size == size)

    def test_the_name_may_hold_the_process_id(self):
        with subprocess.Popen([GCLAB, "replay", self.scenario(HEAP), f"{self.flag}.%p", "--json", "-"],
                              stdout=subprocess.PIPE) as process:
            self.assertEqual(json.load(process.stdout)["outcome"], "ok")
        self.assertEqual(os.listdir(self.folder), [f"counters.{process.pid}"])

    def test_nothing_is_written_unless_asked(self):
        for flags in (["-XX:+UsePerfData"], ["-XX:-UsePerfData", self.flag]):
            self.succeed("replay", self.scenario(HEAP + "gc\n"), *flags, cwd=self.folder)
        self.assertEqual(os.listdir(self.folder), [])

    def test_only_a_regular_file_is_replaced(self):
        (self.folder / "folder").mkdir()
        os.mkfifo(self.folder / "pipe")
        (self.folder / "link").symlink_to("pipe")
        for name, cause in (("folder", "a directory"), ("pipe", "not supported"), ("link", "not supported"),
                            ("missing/counters", "No such file")):
            path = self.folder / name
            self.assert_refused(("replay", self.scenario(HEAP), f"-XX:PerfDataSaveFile={path}"),
                                f"{path}: ", cause)
        self.assertEqual(sorted(os.listdir(self.folder)), ["folder", "link", "pipe"])
        self.assertTrue((self.folder / "link").is_fifo())
