"""What gclab makes of other kernels' settings, other libraries, and programs that are built otherwise."""

import os
import subprocess
from pathlib import Path

from support import GCLAB, SMALL, CliTest, parse_json

MIB = 1 << 20
BUILD = Path(GCLAB).parents[1]
SWITCHES = "/sys/kernel/mm/transparent_hugepage"


class TransparentHugePages(CliTest):
    def run_under(self, pmd_size, switches):
        """With files of its own in the place of the kernel's. `switches` are by page size, or "" for all."""
        folder = self.scratch()
        (folder / "hpage_pmd_size").write_text(f"{pmd_size}\n")
        for size, chosen in switches.items():
            home = folder / (f"hugepages-{size >> 10}kB" if size else "")
            home.mkdir(exist_ok=True)
            (home / "enabled").write_text("always inherit madvise never\n".replace(chosen, f"[{chosen}]"))
        mounted = ["unshare", "-rm", "sh", "-c", f'mount --bind "$0" {SWITCHES} && exec "$@"', folder]
        if subprocess.run([*mounted, "true"], capture_output=True).returncode != 0:
            self.skipTest("needs a mount namespace, and a kernel with transparent huge pages")
        return parse_json(subprocess.check_output(
            [*mounted, GCLAB, "replay", self.saved("s.gcs", "gc"), "-Xms64m", "-Xmx64m", "--json", "-",
             "-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch"], stderr=subprocess.DEVNULL))

    def test_side_tables_do_not_grow_to_the_size_of_a_page(self):
        result = self.run_under(256 * MIB, {"": "madvise"})
        self.assertEqual(result["config"]["warnings"], [])
        self.assertLess(result["provenance"]["peak_rss"], 96 * MIB)

    def test_each_size_has_its_own_switch(self):
        for general, large, small, available in (
                ("always", "never", "never", False), ("never", "inherit", "inherit", False),
                ("never", "madvise", "never", True), ("madvise", "inherit", "never", True),
                ("never", "never", "always", True)):
            with self.subTest(general=general, large=large, small=small):
                result = self.run_under(2 * MIB, {"": general, 2 * MIB: large, 64 << 10: small})
                self.assertEqual("switched off" in str(result["config"]["warnings"]), not available)


class Builds(CliTest):
    def compile(self, source, *options):
        """Against this build's headers and library."""
        path = Path(self.saved("source.cpp", source))
        subprocess.run([os.environ.get("CXX", "c++"), "-std=c++20", path, "-o", path.with_suffix(""),
                        *options, *(f"-I{view}" for view in (BUILD / "include").iterdir()),
                        f"-L{BUILD / 'lib'}", f"-Wl,-rpath,{BUILD / 'lib'}", "-lgclab"], check=True)
        return path.with_suffix("")

    def test_the_provenance_has_the_versions_that_were_loaded(self):
        other = self.compile('extern "C" const char* TBB_runtime_version() { return "2099.1"; }',
                             "-shared", "-fPIC")
        result = self.json_of("run", "trees", *SMALL, env=os.environ | {"LD_PRELOAD": str(other)})
        self.assertEqual(result["provenance"]["libraries"]["oneTBB"], "2099.1")

    def test_a_plug_in_says_how_it_was_compiled(self):
        source = "#include <gclab/core/plugin/plugin_library.hpp>\nGCLAB_PLUGIN(registry) { (void)registry; }"
        for options, optimised, assertions, line in ((("-O0", "-DNDEBUG"), False, False, "no optimisation"),
                                                     (("-O2",), True, True, "assertions"),
                                                     (("-O2", "-DNDEBUG"), True, False, None)):
            library = str(self.compile(source, "-shared", "-fPIC", *options))
            job = ("run", "trees", *SMALL, "--plugin", library)
            table = self.succeed(*job).stdout
            self.assertEqual(self.json_of(*job)["provenance"]["plugins"], [
                {"file": library, "optimised": optimised, "assertions": assertions, "sanitizers": False}])
            self.assertEqual([row for row in table.splitlines() if "not for timing" in row],
                             [f"build      not for timing: {library} has {line}"] if line else [])

    def test_an_archive_suits_only_the_build_that_dumped_it(self):
        runtime = self.compile("""
            #include <gclab/gclab.hpp>
            int start(char** flags) {
              gclab::Heap heap{gclab::builtin_collectors(), gclab::HeapOptions{{flags[1], flags[2]}}};
              gclab::Mutator mutator{heap};
              if (wants_archive(heap)) write_archive(mutator, {}, [](gclab::Ref) { return true; });
              return runs_shared(heap);
            }""", "-c", "-fPIC")
        main = "int start(char**);\nint main(int, char** flags) { return start(flags); }\n"
        archive = f"-XX:SharedArchiveFile={self.scratch() / 'archive'}"

        def shares(program, mode="auto"):
            return subprocess.run([program, archive, f"-Xshare:{mode}"]).returncode == 1

        for build_id in ("sha1", "none"):
            with self.subTest(build_id=build_id):
                first, second = (self.compile(f"{main}int version = {version};", runtime,
                                              f"-Wl,--build-id={build_id}") for version in (1, 2))
                shares(first, "dump")
                self.assertEqual((shares(first), shares(second)), (True, False))

        with self.subTest("the runtime is a library of one launcher"):
            first, second = (self.compile(f"int version = {number};", runtime, "-shared")
                             for number in (1, 2))
            launcher = self.compile(main, first)
            shares(launcher, "dump")
            self.assertTrue(shares(launcher))
            second.replace(first)
            self.assertFalse(shares(launcher))
