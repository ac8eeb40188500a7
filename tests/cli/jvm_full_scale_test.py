"""`gclab run --java`, on the JDK of the javac on the PATH."""

import concurrent.futures
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import GCLAB, SMALL, WORKLOADS, CliTest, await_result, checksum_of, children_of, plugin, stat_of

JDK = str(Path(shutil.which("javac") or "/no/bin/javac").resolve().parents[1])
PAUSE = re.compile(r"\[(\d+)ns\].* Pause (\w+).* ([\d.]+)ms$", re.MULTILINE)
STALL = re.compile(r"\[(\d+)ns\].*\] (Allocation|Relocation) Stall .* ([\d.]+)ms$", re.MULTILINE)
ENDLESS = ("run", "lru", "--java", JDK, *SMALL, "--work", "1000", "--warmup", "100", "--no-latency")


def setUpModule():
    if not shutil.which("javac"):
        raise unittest.SkipTest("needs a JDK, 17 or later, on the PATH")
    cache = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(cache.cleanup)
    os.environ["XDG_CACHE_HOME"] = cache.name


class JvmTest(CliTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def twin(self, name, *flags, **options):
        return self.json_of("run", name, "--java", JDK, *SMALL, *flags, **options)


class Twins(JvmTest):
    def test_each_gives_gclabs_checksum(self):
        for name in WORKLOADS:
            with self.subTest(name):
                result = self.twin(name, "--mutators", "4", "--collector", "serial", "--no-latency")
                self.assertEqual(result["checksum"], checksum_of(name, 0.02, 4))
                self.assertIsNone(result["latency"])

    def test_less_and_more_work_give_gclabs_checksum_and_number_of_requests(self):
        for name in WORKLOADS:
            for work, mutators in ((0.5, 1), (3, 4)):
                with self.subTest(name, work=work):
                    flags = (f"--work={work}", f"--mutators={mutators}", "--collector=serial")
                    both = self.json_of("run", name, *SMALL, *flags), self.twin(name, *flags)
                    self.assertEqual({result["checksum"] for result in both},
                                     {checksum_of(name, 0.02, mutators, work)})
                    self.assertEqual(*(result["latency"] and result["latency"]["count"] for result in both))

    def test_the_result_has_gclabs_keys_and_agrees_on_the_work(self):
        flags = ("--work", "2", "--seed", "-7", "--mutators", "2", "--collector", "serial")
        ours, theirs = self.json_of("run", "requests", *SMALL, *flags), self.twin("requests", *flags)
        for part in (lambda of: of, *(lambda of, key=key: of[key] for key in ("config", "summary")),
                     lambda of: of["collections"][0]):
            self.assertEqual(set(part(theirs)), set(part(ours)))
        self.assertEqual(set(theirs["provenance"]), {*ours["provenance"], "java"})
        for key in ("checksum", "work", "seed", "mutators"):
            self.assertEqual(theirs[key], ours[key])
        for key in ("collector", "heap_max", "young_max", "parallel_gc_threads"):
            self.assertEqual(theirs["config"][key], ours["config"][key])
        self.assertEqual(theirs["latency"]["count"], ours["latency"]["count"])
        self.assertLess(theirs["latency"]["simple"]["max"], theirs["wall_seconds"])
        allocated = theirs["summary"]["allocated_bytes"] / ours["summary"]["allocated_bytes"]
        self.assertAlmostEqual(allocated, 1, delta=0.2)

    def test_the_table_names_the_jvm(self):
        table = self.succeed("run", "lru", "--java", JDK, *SMALL, "--collector", "g1").stdout
        self.assertRegex(table, r"(?m)^java .*VM \d")
        self.assertRegex(table, r"(?m)^full +3 ")

    def test_options_in_the_environment_are_withheld(self):
        slipped = dict.fromkeys(("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"), "-XX:+NoSuchFlag")
        self.assertEqual(self.twin("lru", env=os.environ | slipped)["outcome"], "ok")

    def test_runs_at_once_share_one_compilation_even_without_a_cache(self):
        homeless = os.environ | {"XDG_CACHE_HOME": "/dev/null/cache", "TMPDIR": str(self.scratch)}
        with concurrent.futures.ThreadPoolExecutor() as pool:
            results = list(pool.map(lambda _: self.twin("lru", env=homeless), range(2)))
        self.assertEqual({result["checksum"] for result in results}, {checksum_of("lru", 0.02, 1)})
        self.assertEqual(len(list(self.scratch.glob("gclab-cache-*/*"))), 1)

    def test_a_spoilt_cache_is_rebuilt_and_one_that_others_can_write_is_passed_over(self):
        env = os.environ | {"XDG_CACHE_HOME": str(self.scratch), "TMPDIR": str(self.scratch)}

        def classes():
            command = self.twin("lru", env=env)["provenance"]["java"]["command"]
            return Path(command[command.index("-cp") + 1])

        first = classes()
        (first / "Lru.class").unlink()
        first.chmod(0)
        self.assertEqual(classes(), first)
        first.parent.chmod(0o777)
        self.assertEqual(classes().parent.name, f"gclab-cache-{os.geteuid()}")

    def test_the_requests_times_need_no_file_and_heed_no_limit_on_direct_memory(self):
        result = self.twin("requests", "-Djava.io.tmpdir=/dev/null", "-XX:MaxDirectMemorySize=1k")
        self.assertGreater(result["latency"]["count"], 1024)

    def test_a_full_heap_is_an_outcome(self):
        for warmup in ("0", "1"):
            result = self.json_of("run", "lru", "--java", JDK, "-Xmx8m", "--collector", "serial",
                                  "--warmup", warmup, status=3)
            self.assertEqual((result["outcome"], result["checksum"]), ("out_of_memory", None))
            self.assertEqual(result["summary"]["full_count"] > 0, warmup == "0")

    def test_the_jvm_dies_with_gclab(self):
        with subprocess.Popen([GCLAB, *ENDLESS]) as process:
            jvm = await_result(lambda: twin_of(process))
            process.send_signal(signal.SIGKILL)
        self.assertTrue(await_result(lambda: stat_of(jvm) is None))


def in_window(pattern, log, result):
    """The kind and the milliseconds of each such event that began and ended in the window."""
    opening = result["provenance"]["java"]["window_start_seconds"]
    events = [(int(end) / 1e9 - opening, kind, ms) for end, kind, ms in pattern.findall(log.read_text())]
    return [(kind, ms) for end, kind, ms in events if float(ms) / 1000 <= end <= result["wall_seconds"]]


class Pauses(JvmTest):
    def test_counts_and_totals_are_those_of_the_jvms_own_log(self):
        log = self.scratch / "gc: 1.log"
        for collector in ("serial", "parallel", "g1", "zgc", "shenandoah"):
            with self.subTest(collector):
                result = self.json_of("run", "lru", "--java", JDK, "--scale", "0.05", "-Xms48m", "-Xmx48m",
                                      "--collector", collector, f"-Xloggc:{log}")
                summary, inside = result["summary"], in_window(PAUSE, log, result)
                if collector in ("serial", "parallel"):  # Others may collect while the twin starts or ends.
                    self.assertEqual(len(inside), len(PAUSE.findall(log.read_text())))
                self.assertEqual(summary["pause_count"], len(inside))
                self.assertEqual([f"{each['seconds'] * 1000:.3f}" for each in result["collections"]],
                                 [milliseconds for _, milliseconds in inside])
                self.assertAlmostEqual(summary["pause_seconds"], sum(float(ms) for _, ms in inside) / 1000)
                skipped = sum(each["kind"] == "skipped_young" for each in result["collections"])
                self.assertEqual(summary["young_count"] + skipped, sum(kind == "Young" for kind, _ in inside))
                self.assertEqual(summary["full_count"],
                                 sum(kind in ("Full", "Degenerated") for kind, _ in inside))
                if collector != "shenandoah":
                    self.assertEqual(summary["stall_count"], len(in_window(STALL, log, result)))
                self.assertEqual(result["config"]["collector"], collector)
                self.assertTrue(any(each["explicit"] for each in result["collections"]))
                self.assertTrue(0 < summary["gc_cpu_seconds"] < result["cpu_seconds"])
                for each in result["collections"]:
                    self.assertTrue(0 < each["start_seconds"] < result["wall_seconds"])

    def test_a_jvm_that_exits_on_a_full_heap_keeps_its_pauses(self):
        log = self.scratch / "gc.log"
        for collector in ("serial", "epsilon"):
            result = self.json_of("run", "lru", "--java", JDK, "-Xmx8m", "--collector", collector,
                                  "-XX:+ExitOnOutOfMemoryError", f"-Xloggc:{log}", status=3)
            summary = result["summary"]
            self.assertEqual(summary["pause_count"], len(PAUSE.findall(log.read_text())))
            self.assertGreater(result["wall_seconds"], summary["pause_seconds"])
            self.assertGreater(result["cpu_seconds"], 0)
            self.assertEqual((summary["gc_cpu_seconds"], summary["allocated_bytes"]), (None, None))

    def test_shenandoahs_full_collections_do_not_pass_for_concurrent_work(self):
        summary = self.twin("lru", "--collector", "shenandoah", "-XX:-ExplicitGCInvokesConcurrent")["summary"]
        self.assertGreater(summary["full_count"], 0)
        self.assertGreater(summary["gc_cpu_seconds"], 0)
        self.assertIsNone(summary["concurrent_cpu_seconds"])

    def test_the_window_leaves_out_the_warm_up_and_the_final_collections(self):
        log = self.scratch / "gc.log"
        result = self.twin("lru", "--collector", "serial", "--warmup", "1", "--window", "run",
                           f"-Xloggc:{log}")
        # Four explicit collections end the warm-up, and three the run.
        stretches = re.split(r"Pause Full \(System.gc\(\)\)", log.read_text())
        self.assertEqual(len(stretches), 8)
        self.assertEqual(result["summary"]["pause_count"], len(PAUSE.findall(stretches[4])))
        self.assertGreater(result["summary"]["young_count"], 0)
        self.assertEqual(result["summary"]["full_count"], 0)
        self.assertEqual(result["checksum"], checksum_of("lru", 0.02, 1))
        first = result["collections"][0]
        self.assertEqual(first["promoted_bytes"], first["old_after"] - first["old_before"])


def twin_of(process):
    for child in children_of(process):
        if b"Workloads\0lru" in read_if_there(Path(f"/proc/{child}/cmdline")):
            return child
    return None


def read_if_there(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


class Pinning(JvmTest):
    FLAGS = ("--collector", "parallel", "-XX:ParallelGCThreads=2", "-XX:GCPinPolicy=compact")

    def test_workers_get_the_cpus_of_gclabs(self):
        cpus = self.json_of("run", "lru", *SMALL, *self.FLAGS)["config"]["pinned_cpus"]
        self.assertEqual(self.twin("lru", *self.FLAGS)["config"]["pinned_cpus"], cpus)

        def pinned(jvm):
            tasks = Path(f"/proc/{jvm}/task").iterdir()
            workers = {name: os.sched_getaffinity(int(task.name)) for task in tasks
                       if (name := read_if_there(task / "comm")).startswith(b"GC Thread#")}
            return [workers[name] for name in sorted(workers)] == [{cpu} for cpu in cpus]

        with subprocess.Popen([GCLAB, *ENDLESS, "--warmup", "0", *self.FLAGS]) as process:
            try:
                jvm = await_result(lambda: twin_of(process))
                self.assertTrue(await_result(lambda: pinned(jvm)))
            finally:
                process.kill()

    def test_workers_that_run_beside_the_mutators_stay_free(self):
        config = self.twin("lru", "--collector", "shenandoah", "-XX:GCPinPolicy=compact")["config"]
        self.assertEqual(config["pinned_cpus"], [])
        self.assertIn("beside the mutators", config["warnings"][0])


class Refusals(JvmTest):
    def test_what_a_jvm_cannot_do(self):
        log = str(self.scratch / "gc.log")
        for words, phrase in ((["app.hprof"], "a heap dump cannot go with --java"),
                              (["lru", *plugin("semispace")], "--plugin cannot"),
                              (["lru", "--trace", log], "--trace cannot"),
                              (["lru", "--dialect", "jdk7"], "--dialect jdk7 cannot"),
                              (["lur"], 'no workload "lur"'),
                              (["lru", "--collector", "semispace"], 'no JVM has a collector "semispace"'),
                              (["lru", "--collector", "cms"], "UseConcMarkSweepGC"),
                              (["lru", "-XX:+NoSuchFlag"], "Unrecognized VM option 'NoSuchFlag'"),
                              (["lru", "-XX:GCPinPolicy=sideways"], "sideways"),
                              (["lru", "-Xloggc:/dev/null"], "must be a regular file"),
                              (["lru", f"-Xloggc:{log}", "--json", log], "is both the log and the result")):
            with self.subTest(words):
                self.assert_refused(["run", *words, "--java", JDK], phrase)

    def test_what_is_no_jdk(self):
        self.assert_refused(["run", "lru", "--java", str(self.scratch)], f'"{self.scratch}" is no JDK')
        self.assert_refused(["run", "lru", "--java", "true"], "does not answer as the java")
