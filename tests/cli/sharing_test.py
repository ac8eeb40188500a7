"""Permanent objects and shared archives, from scenarios and dumps, and as the kernel sees them."""

import gzip
import re
import subprocess
from pathlib import Path

from hprof_writer import BYTE, INT, REFERENCE, Writer
from support import FIXTURES, GCLAB, SMALL, VERIFY, CliTest, await_result, checksum_of, plugin

HEAP = "flags -Xms32m -Xmx32m -Xmn8m\n"
START_UP = "perm list classes 1000 1k\nperm alloc symbols 1m\n"
# The array is held by the table alone.
USE = "alloc x 100k\nweak w x\nset classes 7 x\ndrop x\ngarbage 20m 1k\ngc\nprobe w\n"
JDK7 = ("--dialect", "jdk7")


class SharingTest(CliTest):
    def setUp(self):
        self.folder = self.scratch()
        self.archive = self.folder / "classes one.gsa"
        self.dumping = (f"-XX:SharedArchiveFile={self.archive}", "-Xshare:dump")
        self.sharing = (f"-XX:SharedArchiveFile={self.archive}", "-Xshare:on")

    def scenario(self, text, name="s.gcs"):
        (self.folder / name).write_text(HEAP + text)
        return str(self.folder / name)


class Scenarios(SharingTest):
    def test_perm_allocates_in_the_permanent_generation(self):
        text = "PERM refs t 10\nperm Fill t 1k\nperm garbage 1m 1k\nalloc x 1k\ngc\n"
        [full] = self.json_of("replay", self.scenario(text), *JDK7, "--collector", "serial")["collections"]
        self.assertEqual((full["perm_before"], full["perm_after"], full["old_after"]),
                         (56 + 1034 * 1040, 56 + 10 * 1040, 1040))

    def test_perm_takes_only_statements_that_allocate(self):
        for statement in ("perm", "perm gc", "perm x 1m"):
            self.assert_refused(["replay", self.scenario(statement)], "s.gcs:2:", '"perm alloc a 1m"')

    def test_a_full_permanent_generation_is_an_outcome_of_its_own(self):
        done = self.succeed("replay", self.scenario("perm list t 100 1m"), *JDK7, "-XX:MaxPermSize=32m",
                            "--collector", "serial", "-XX:+PrintGCDetails", "-XX:+PrintGCCause", status=3)
        self.assertIn("(PermGen space); a larger -XX:MaxPermSize", done.stderr)
        self.assertRegex(done.stdout,
                         r"\[Full GC \(Last ditch collection\).*\[Perm : 31744K->31744K\(\d+K\)\]")

    def test_a_later_run_maps_the_start_up_and_keeps_what_it_holds(self):
        written = self.json_of("replay", self.scenario(START_UP), *self.dumping)["config"]["shared_archive"]
        self.assertEqual(written, {"mode": "written", "objects": 1002, "read_write_bytes": 4096,
                                   "read_only_bytes": 1000 * 1040 + (1 << 20) + 16})
        for collector in self.hotspots_collectors():
            with self.subTest(collector):
                result = self.json_of("replay", self.scenario(START_UP + USE), *self.sharing, *JDK7, *VERIFY,
                                      "--collector", collector)
                self.assertEqual(result["config"]["shared_archive"], written | {"mode": "mapped"})
                self.assertEqual(result["probes"], {"w": "live"})
                self.assertEqual(result["collections"][0].get("perm_before"),
                                 None if collector == "g1" else 0)

    def test_the_heap_summary_shows_both_spaces(self):
        scenario = self.scenario(START_UP)
        self.succeed("replay", scenario, *self.dumping, "-XX:SharedReadOnlySize=10m")
        log = self.succeed("replay", scenario, *self.sharing, "-XX:+PrintGCDetails").stdout
        self.assertRegex(log, r"\n    ro space 10240K,  19% used \[0x.*\n    rw space 16384K,   0% used \[0x")

    def test_another_start_up_makes_it_stale(self):
        self.succeed("replay", self.scenario(START_UP), *self.dumping)
        changed = self.scenario(START_UP.replace("1m", "2m") + USE)
        self.assert_refused(["replay", changed, *self.sharing], "Unable to use shared archive", "is stale")
        done = self.succeed("replay", changed, *self.sharing, "-Xshare:auto")
        self.assertIn("running unshared", done.stderr)
        self.assertIn("w live", done.stdout)

    def test_a_dump_needs_a_file_that_it_may_write(self):
        scenario = self.scenario(START_UP)
        self.assert_refused(["replay", scenario, "-Xshare:dump"], "needs -XX:SharedArchiveFile")
        for path, cause in ((scenario, "the shared archive and the input"), (self.folder, "a directory"),
                            (self.folder / "no" / "a", "No such file")):
            self.assert_refused(["replay", scenario, "-Xshare:dump", f"-XX:SharedArchiveFile={path}"], cause)

    def test_a_whole_heap_plug_in_runs_unshared(self):
        scenario = self.scenario(START_UP + USE)
        self.succeed("replay", scenario, *self.dumping)
        done = self.succeed("replay", scenario, *self.sharing, "-Xshare:auto", *JDK7, *plugin("semispace"),
                            "--collector", "semispace")
        self.assertIn('is of no use to the collector "semispace"', done.stderr)

    def test_version_1_opens_and_is_what_a_dump_writes(self):
        fixture = FIXTURES / "archives"
        stored = gzip.decompress((fixture / "version-1.gsa.gz").read_bytes())
        self.archive.write_bytes(stored)
        result = self.json_of("replay", str(fixture / "version-1.gcs"), *self.sharing, *VERIFY)
        self.assertEqual(result["probes"], {"held": "live", "archived": "live"})
        self.succeed("replay", str(fixture / "version-1.gcs"), *self.dumping)
        self.assertEqual(self.archive.read_bytes(), stored)

    def test_two_processes_share_the_read_only_pages(self):
        scenario = self.scenario(START_UP + "repeat 1000000000\n" + USE + "end\n", "endless.gcs")
        self.succeed("replay", self.scenario(START_UP), *self.dumping)
        runs = [subprocess.Popen([GCLAB, "replay", scenario, *self.sharing]) for _ in range(2)]
        for run in runs:
            self.addCleanup(run.wait)
            self.addCleanup(run.kill)

        def mappings(run):
            """The KiB of each of smaps' fields, by the permissions of the archive's mappings."""
            found = re.findall(rf"^\S+ (\S+) .*{re.escape(str(self.archive))}\n((?:\w+:.*\n)+)",
                               Path(f"/proc/{run.pid}/smaps").read_text(), re.M)
            return {mode: {name: int(size) for name, size in re.findall(r"(\w+): +(\d+) kB", fields)}
                    for mode, fields in found}

        for run in runs:
            await_result(lambda run=run: mappings(run).get("rw-p", {}).get("Anonymous"))
        for run in runs:
            read_only = mappings(run)["r--s"]
            self.assertGreaterEqual(read_only["Size"], 2040)
            self.assertEqual(read_only["Shared_Clean"] + read_only["Shared_Dirty"], read_only["Size"])


class Dumps(SharingTest):
    def dump(self, payload=b"static"):
        """Class 1 has no reference but to class 2, whose static field holds an array."""
        hprof = Writer()
        path = self.folder / "app.hprof"
        path.write_bytes(hprof.dump(hprof.class_dump(1, superclass=2, statics=[(INT, 7)]),
                                    hprof.class_dump(2, statics=[(REFERENCE, 3), (INT, 8)]),
                                    hprof.primitive_array(3, BYTE, payload), hprof.instance(4, 1),
                                    hprof.root(4)))
        return str(path)

    def test_classes_load_into_the_permanent_generation_or_come_from_the_archive(self):
        path = self.dump()
        plain = self.json_of("run", path)
        permanent = self.json_of("run", path, *JDK7, *VERIFY, *self.dumping)
        self.assertGreater(permanent["collections"][-1]["perm_after"], 0)
        shared = self.json_of("run", path, *JDK7, *VERIFY, *self.sharing)
        self.assertEqual(shared["collections"][-1]["perm_after"], 0)
        self.assertEqual(shared["config"]["shared_archive"]["objects"], 2)
        self.assertGreater(shared["config"]["shared_archive"]["read_only_bytes"], 0)
        for result in (permanent, shared):
            self.assertEqual((result["checksum"], result["summary"]["live_objects"]), (plain["checksum"], 4))

    def test_another_dump_makes_it_stale(self):
        self.succeed("run", self.dump(), *self.dumping)
        self.assert_refused(["run", self.dump(b"STATIC"), *self.sharing], "is stale")


class Workloads(SharingTest):
    def test_have_nothing_to_archive_and_run_beside_any_archive(self):
        dumped = self.json_of("run", "lru", *SMALL, *self.dumping)
        self.assertEqual(dumped["config"]["shared_archive"]["objects"], 0)
        self.assertEqual(self.json_of("run", "lru", *SMALL, *self.sharing)["checksum"],
                         checksum_of("lru", 0.02, 1))
