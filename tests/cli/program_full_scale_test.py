"""A real program on a JVM, in place of its recording's replay. The JDK is that of the PATH's javac."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from study_support import StudyTest
from support import FIXTURES, parse_json

JDK = str(Path(shutil.which("javac") or "/no/bin/javac").resolve().parents[1])
RECORDING = str(FIXTURES / "recordings" / "orders.gcr")
HEAP = ("--collector", "serial", "-Xms32m", "-Xmx32m", "-Xmn4m")
MIB = 1 << 20
SOURCE = """
public class App {
  static byte[][] kept;

  static void keep(int mebibytes) {
    kept = new byte[1024 * mebibytes][];
    for (int i = 0; i < 16 * 1024 + kept.length; i++) {
      byte[] block = new byte[1008];
      if (i < kept.length) kept[i] = block; else garbage = block;
    }
  }

  static volatile Object garbage;

  public static void main(String[] words) throws Exception {
    System.out.println(String.join("|", words));
    switch (words[0]) {
      case "keep": keep(Integer.parseInt(words[1])); break;
      case "exit": System.exit(Integer.parseInt(words[1])); break;
      case "thread": new Thread(() -> keep(100)).start(); break;
      case "array": garbage = new int[Integer.MAX_VALUE]; break;
    }
  }
}
"""
CLASSES = tempfile.TemporaryDirectory()
APP = ("java", "-cp", CLASSES.name, "App")


def setUpModule():
    unittest.addModuleCleanup(CLASSES.cleanup)
    if not shutil.which("javac"):
        raise unittest.SkipTest("needs a JDK, 17 or later, on the PATH")
    Path(CLASSES.name, "App.java").write_text(SOURCE)
    subprocess.run(["javac", "App.java"], cwd=CLASSES.name, check=True)


class Program(StudyTest):
    def run_on_jvm(self, *line, flags=HEAP, status=0):
        """The result, and the finished process."""
        done = self.succeed("run", RECORDING, "--java", JDK, *flags, "--json", "-", "--", *line,
                            status=status)
        return done.stdout and parse_json(done.stdout), done

    def test_the_result_has_what_the_log_and_the_kernel_tell(self):
        result, _ = self.run_on_jvm(*APP, "keep", "8", flags=(*HEAP, "-XX:MaxTenuringThreshold=0"))
        summary = result["summary"]
        self.assertEqual((result["outcome"], result["workload"], result["program"]),
                         ("ok", RECORDING, [*APP, "keep", "8"]))
        self.assertIn(summary["young_count"], (7, 8))
        self.assertEqual(summary["survived_bytes"], summary["promoted_bytes"])
        self.assertTrue(8 * MIB < summary["promoted_bytes"] < 10 * MIB)
        self.assertTrue(0 < summary["pause_seconds"] < result["wall_seconds"])
        self.assertGreater(result["cpu_seconds"], 0)
        self.assertEqual({result["checksum"], summary["allocated_bytes"], summary["gc_cpu_seconds"]}, {None})

    def test_only_gclabs_flags_decide_the_heap_and_the_programs_arguments_are_its_own(self):
        in_file = f"-XX:+UseG1GC -XX:SurvivorRatio=1 -cp {CLASSES.name}\nApp -Xmn1m"
        (self.folder / "line.args").write_text(in_file)
        line = "/no/such/java -Xms1g -mx2g -Xlog:disable @line.args -Xmx5m --help @absent --"
        result, done = self.run_on_jvm(*line.split(), flags=(*HEAP, "--directory", str(self.folder)))
        config = result["config"]
        self.assertEqual((config["collector"], config["heap_max"], config["young_max"]),
                         ("serial", 32 * MIB, 4 * MIB))
        self.assertEqual([each.split()[0] for each in config["warnings"]],
                         ["-Xms1g", "-Xmx2g", "-XX:+UseG1GC", "-XX:SurvivorRatio=1"])
        self.assertIn("-Xmn1m|-Xmx5m|--help|@absent|--\n", done.stderr)

    def test_an_exhausted_heap_in_any_thread_is_the_outcome(self):
        result, _ = self.run_on_jvm(*APP, "thread", status=3)
        self.assertEqual(result["outcome"], "out_of_memory")
        self.assertGreater(result["summary"]["full_count"], 0)

    def test_a_pasted_flag_runs_no_command_when_the_heap_runs_out(self):
        flag = f"-XX:OnOutOfMemoryError=touch {self.folder / 'marker'}"
        _, done = self.run_on_jvm(*APP, "keep", "100", flags=(*HEAP, flag), status=3)
        self.assertIn(f"{flag} is left out", done.stderr)
        self.assertFalse((self.folder / "marker").exists())

    def test_any_other_failure_is_no_result(self):
        for words, cause in ((("exit", "3"), "ended with status 3"), (("array",), "Requested array size")):
            result, done = self.run_on_jvm(*APP, *words, status=2)
            self.assertEqual(result, "")
            self.assertIn(cause, done.stderr.splitlines()[-1])

    def test_what_no_real_program_can_do_is_refused(self):
        on_jvm = ("run", RECORDING, "--java", JDK)
        self.assert_refused(on_jvm, "a recording holds no command and never runs anything")
        for option in ("--mutators", "--work", "--warmup", "--scale"):
            self.assert_refused((*on_jvm, option, "2", "--", *APP), option)
        self.assert_refused((*on_jvm, "--", "sh", "-c", "true"), 'must start with "java"')
        self.assert_refused((*on_jvm, "--", "java", "-cp", "."), "names no class")
        for arguments in (("run", RECORDING), ("run", "trees", "--java", JDK)):
            self.assert_refused((*arguments, "--", *APP), "only with a recording and --java")

    def test_minheap_finds_the_jvms_own_minimum(self):
        found = self.succeed("minheap", RECORDING, "--java", JDK, "--json", "-", "--", *APP, "keep", "12")
        found = parse_json(found.stdout)
        self.assertEqual((found["collector"], found["cached"]), ("serial", False))
        self.assertIn(found["bytes"] // MIB, (14, 16))


class Study(StudyTest):
    def beside_a_jvm(self, table, settings=""):
        shutil.copy(RECORDING, self.folder / "app.gcr")
        return self.study(f'workloads = "app.gcr"\ncollectors = ["serial", "jvm"]\nheaps = "recommended"\n'
                          f'invocations = 1\n{settings}\n[variant.jvm]\njava = "{JDK}"\n'
                          f'collector = "serial"\n[workload."./app.gcr"]\n{table}\n')

    def test_a_jvm_runs_the_stated_command_in_the_studys_folder(self):
        shutil.copytree(CLASSES.name, self.folder / "my classes")
        arguments = self.beside_a_jvm("command = \"java -cp 'my classes' App keep 4 --json x\"")
        self.assertIn(": java -cp 'my classes' App keep", self.succeed(*arguments, "--dry-run").stdout)
        self.succeed(*arguments)
        replay, real = self.runs()
        self.assertEqual((replay["outcome"], real["outcome"]), ("ok", "ok"))
        self.assertEqual(real["result"]["program"][2:], ["my classes", "App", "keep", "4", "--json", "x"])
        for key in ("heap_max", "young_max"):
            self.assertEqual(replay["result"]["config"][key], real["result"]["config"][key])
        self.assertIn("Pause Young", (self.out / "runs/0/1/gc.log").read_text())

        self.succeed("sweep", str(self.out / "study.toml"), "--out", str(self.out), "--invocations", "2")
        self.assertEqual([run["outcome"] for run in self.runs()], ["ok"] * 4)
        elsewhere = "command = \"java -cp 'my classes' App keep 4 --json x\"\ndirectory = \"my classes\""
        done = self.succeed(*self.beside_a_jvm(elsewhere), "--invocations", "2")
        self.assertIn("now runs in", done.stderr)
        self.assert_refused(self.beside_a_jvm('command = ["java", "Other"]', "precision = 0.1"),
                            'the "command" of', "has changed")

    def test_a_jvm_is_refused_without_a_command_that_it_can_run(self):
        self.assert_refused(self.beside_a_jvm(""), "study.toml:6", "a recording holds no command")
        self.assert_refused(self.beside_a_jvm('command = "java App"', "warmup = 1"), "warmup = 0")
        self.assert_refused(self.beside_a_jvm('command = "java App"\ndirectory = "gone"'), "is no folder")
