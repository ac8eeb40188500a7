"""Recording real JVMs: the one on the path, and those whose folders GCLAB_TEST_JDKS lists."""

import ctypes
import os
import re
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

from support import FIXTURES, GCLAB, VERIFY, CliTest, await_result, child_of, parse_json, stat_of

HOMES = [Path(home) for home in os.environ.get("GCLAB_TEST_JDKS", "").split(":") if home]
JAVAS = ["java", *(f"{home}/bin/java" for home in HOMES
                   if re.search(r'JAVA_VERSION="(1[7-9]|[2-9]\d)', (home / "release").read_text()))]
# It counts what it allocates, says when it has started, and then copies its input.
ECHO = """
import java.lang.management.ManagementFactory;
public class Echo {
  static Object last;
  public static void main(String[] arguments) throws Exception {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (int made = 0; made < Integer.parseInt(arguments[0]); made++) {
      last = new Object[] {new long[made % 9][2], new int[made % 300].clone(), "text " + made};
    }
    System.err.println(threads.getCurrentThreadAllocatedBytes());
    System.in.transferTo(System.out);
    System.out.println(String.join("|", arguments));
  }
}
"""
# A class that is loaded some snapshots before it is linked, and then large arrays that die at once.
CORNERS = """
public class Corners {
  static class Late { static Object a, b; }
  static Object last;
  public static void main(String[] arguments) throws Exception {
    Class.forName("Corners$Late", false, Corners.class.getClassLoader());
    System.gc();
    for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
      Late.a = Late.b = new int[1];
      System.gc();
    }
    for (int made = 0; made < 4; made++) {
      last = new byte[10 << 20];
      last = null;
    }
  }
}
"""


class Recorder(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.classes = cls.enterClassContext(tempfile.TemporaryDirectory())
        for name, text in (("Echo", ECHO), ("Corners", CORNERS)):
            Path(cls.classes, f"{name}.java").write_text(text)
        sources = [*Path(cls.classes).iterdir(), FIXTURES / "recordings/Orders.java"]
        subprocess.run(["javac", "-d", cls.classes, *sources], check=True)

    def setUp(self):
        self.folder = self.scratch()
        self.out = self.folder / "app.gcr"

    def line(self, *arguments, java="java", options=()):
        return ("record", "--out", str(self.out), *options, "--", java, "-cp", self.classes, *arguments)

    def start_echo(self):
        """Once the program waits for its input."""
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        command = [GCLAB, *self.line("Echo", "3000")]
        recorder = self.enterContext(subprocess.Popen(command, text=True, **pipes))
        while recorder.stderr.readline().startswith("gclab:"):
            pass
        return recorder

    def test_a_replay_collects_as_the_program_does(self):
        heap = ("--collector", "serial", "-Xms64m", "-Xmx64m", "-Xmn3m", "-XX:MaxTenuringThreshold=1")
        for java in JAVAS:
            with self.subTest(java):
                self.out.unlink(missing_ok=True)
                # So that as much is allocated, whenever the compiler gets to it.
                program = ("-XX:TieredStopAtLevel=1", "Orders", "30000")
                self.succeed(*self.line("-XX:+UseSerialGC", *program, java=java))
                replay = self.json_of("run", self.out, *heap)
                done = self.succeed("run", self.out, *heap, "--json", "-", "--java", java,
                                    "--", "java", "-cp", self.classes, *program)
                real = parse_json(done.stdout)["summary"]
                self.assertAlmostEqual(replay["summary"]["young_count"], real["young_count"], delta=1)
                for key in ("survived_bytes", "promoted_bytes"):
                    self.assertAlmostEqual(replay["summary"][key], real[key], delta=0.25 * real[key], msg=key)
                self.assertGreaterEqual(replay["recording"]["threads"], 3)
                self.assertEqual(replay["recording"]["explicit_collections"], 1)

    def test_every_byte_is_recorded_under_any_collector_and_layout(self):
        sizes = []
        for flags in ("-XX:+UseG1GC", "-XX:+UseParallelGC -XX:-UseCompressedOops -Xshare:off", "-XX:+UseZGC"):
            self.out.unlink(missing_ok=True)
            program = (*flags.split(), "-Xmx256m", "-XX:TieredStopAtLevel=1", "Echo", "20000")
            done = self.succeed(*self.line(*program, options=("--resolution", "4m")), input="")
            recording = self.json_of("run", self.out, "-Xmx32m", "-Xmn10m", *VERIFY)["recording"]
            self.assertEqual(recording["resolution_bytes"], 4 << 20)
            counted = next(int(line) for line in done.stderr.splitlines() if line.isdigit())
            sizes.append((recording["allocated_bytes"], counted))
        for recorded, _ in sizes:
            self.assertAlmostEqual(recorded / sizes[0][1], 1, delta=0.05)

    def test_late_static_fields_are_seen_and_a_brief_large_array_is_not(self):
        recordings = []
        for rounds in ("2", "52"):
            self.out.unlink(missing_ok=True)
            self.succeed(*self.line("-XX:+UseSerialGC", "Corners", rounds))
            recordings.append(self.json_of("run", self.out, "--collector", "serial", "-Xmx20m")["recording"])
        self.assertAlmostEqual(recordings[1]["stores"] - recordings[0]["stores"], 100, delta=20)
        self.assertLess(recordings[0]["peak_live_bytes"], 2 << 20)

    def test_input_output_arguments_and_status_pass_through(self):
        done = self.succeed(*self.line("Echo", "0", "--help", "two words", "--json"), input="typed\n")
        self.assertEqual(done.stdout, "typed\n0|--help|two words|--json\n")
        self.assertIn(f"into {self.out}", done.stderr)
        self.out.unlink()
        self.succeed(*self.line("Orders", "10", "7"), status=7)
        self.assertIn("the program ended with status 7", self.succeed("run", self.out).stdout)

    def test_it_holds_neither_contents_nor_the_command(self):
        self.succeed(*self.line("-Dpassword=SECRET", "Orders", "2000"))
        file = self.out.read_bytes()
        frames, start = b"", 12
        while start < len(file):
            end = start + 16 + int.from_bytes(file[start + 4:start + 8], "little")
            frames, start = frames + file[start + 16:end], end
        room = ctypes.create_string_buffer(32 << 20)
        size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(room, len(room), frames, len(frames))
        plain = room.raw[:size]
        self.assertIn(b"Orders$Customer", plain)
        for secret in (b"SECRET", "SECRET".encode("utf-16-le"), self.classes.encode()):
            self.assertNotIn(secret, plain)

    def test_a_killed_recorder_or_jvm_leaves_nothing(self):
        for victim, number in (("gclab", signal.SIGKILL), ("gclab", signal.SIGINT), ("java", signal.SIGKILL)):
            with self.subTest(victim=victim, signal=number):
                recorder = self.start_echo()
                jvm = child_of(recorder)
                os.kill(recorder.pid if victim == "gclab" else jvm, number)
                self.assertEqual(recorder.wait(), -number if victim == "gclab" else 128 + number)
                await_result(lambda: stat_of(jvm) is None)
                self.assertEqual(os.listdir(self.folder), [])

    def test_a_server_is_recorded_until_it_is_told_to_shut_down(self):
        recorder = self.start_echo()
        os.kill(child_of(recorder), signal.SIGTERM)
        self.assertEqual(recorder.wait(), 143)
        self.assertEqual(self.json_of("run", self.out)["recording"]["exit_status"], 143)

    def test_no_file_is_overwritten_even_if_it_appears_meanwhile(self):
        recorder = self.start_echo()
        self.out.write_text("another's")
        recorder.communicate("")
        self.assertEqual(recorder.returncode, 2)
        self.succeed("run", self.folder / "app-2.gcr")
        self.assert_refused(self.line("Orders"), "exists")
        self.assertEqual(self.out.read_text(), "another's")

    def test_a_full_disk_lets_the_program_finish(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        # The longer one fails while it runs, and the shorter one at its end.
        for arguments, status in ((("12000",), 2), (("10", "7"), 7)):
            line = self.line("-XX:-UsePerfData", "Orders", *arguments)
            done = self.succeed(*line, status=status, preexec_fn=cap)
            self.assertEqual(done.stdout.count("turnover"), 2)
            self.assertIn(f"cannot write {self.out}", done.stderr)
            self.assertEqual(os.listdir(self.folder), [])

    def test_what_cannot_be_recorded_is_refused_before_it_runs(self):
        epsilon = ("-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xlog:disable")
        self.assert_refused(self.line(*epsilon, "Orders"), "frees nothing")
        self.assert_refused(self.line("Orders", java="mvn"), "-- java ARGS")
        self.assert_refused(self.line("Orders", options=("--resolution", "1k")), "from 16k to 1g")
        self.assert_refused(("record", "--out", "app.bin", "--", "java"), ".gcr")
        self.assert_refused(("record", "--out", self.folder / "absent/app.gcr", "--", "java"), "cannot write")
        self.assert_refused(("record", "--out", self.out, "java", "-jar", "app.jar"), "as -- java ARGS")
        done = self.succeed(*self.line("-XX:+NoSuchFlag", "Orders"), status=1)
        self.assertIn("before the program started", done.stderr)
        self.assertEqual(os.listdir(self.folder), [])
