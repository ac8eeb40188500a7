"""gclab as its users get it. The .deb and the git URL are tried only if GCLAB_TEST_EVERYTHING is set."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(os.environ["GCLAB"]).parents[1]
ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ("embed", "semispace", "marksweep", "nogc", "steal-policy", "remset", "baker", "c-api")
EVERYTHING = unittest.skipUnless(os.environ.get("GCLAB_TEST_EVERYTHING"), "needs GCLAB_TEST_EVERYTHING")
IS_CONDA = "GCLAB_TOOLCHAIN:STRING=conda" in (BUILD / "CMakeCache.txt").read_text()
SAME_IN_A_COPY = ("kind", "cause", "young_before", "young_after", "young_capacity", "old_before", "old_after",
                  "old_capacity", "regions", "tenuring_threshold")
# Half of what is promoted dies, and a cycle and mixed collections follow. No pause comes near the goal.
MIXED = """flags -Xms64m -Xmx64m -Xmn8m -XX:MaxTenuringThreshold=0 -XX:MaxGCPauseMillis=100000 \
-XX:InitiatingHeapOccupancyPercent=100 -XX:+ExplicitGCInvokesConcurrent
refs table 128
refs doomed 128
""" + "".join(f"list a 10 8k\nset table {i} a\nlist a 10 8k\nset doomed {i} a\n" for i in range(128)) + """
garbage 8m 1k
drop doomed
gc
garbage 32m 1k
drop table
alloc huge 56m
"""
FETCHING = """cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(gclab GIT_REPOSITORY "{url}" GIT_TAG {commit} OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(gclab)
add_subdirectory(embed)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"exit {done.returncode}: {command}\n{done.stdout}{done.stderr}")
    return done.stdout


def build(source, *options):
    run("cmake", "-S", source, "-B", source / "build", "-G", "Ninja", *options)
    run("cmake", "--build", source / "build")
    return source / "build"


def build_example(name, prefix, scratch):
    """From the installed copy, with nothing but the prefix."""
    source = shutil.copytree(prefix / "share" / "doc" / "gclab" / "examples" / name, scratch / name)
    return build(source, f"-DCMAKE_PREFIX_PATH={prefix}")


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cmake", "--install", BUILD, "--prefix", cls.scratch / "first")
        cls.prefix = (cls.scratch / "first").rename(cls.scratch / "moved here")
        cls.library = next(cls.prefix.rglob("libgclab.so"))
        with ThreadPoolExecutor(2) as pool:
            cls.built = dict(zip(EXAMPLES, pool.map(lambda name: build_example(name, cls.prefix, cls.scratch),
                                                    EXAMPLES)))
        jdk = Path(shutil.which("javac")).resolve().parents[1]
        run(ROOT / "scripts" / "dumps" / "make-dumps.sh", "--dump", "javac:20", jdk, cls.scratch)

    def assert_runs_the_main_job(self, prefix, library, collector="semispace"):
        def result(*flags):
            return json.loads(run(prefix / "bin" / "gclab", "run", self.scratch / "javac.hprof", *flags,
                                  "--json", "-"))
        expected = result("-XX:+UseParallelGC")
        found = result("--plugin", library, "--collector", collector)
        self.assertEqual(found["config"]["collector"], collector)
        self.assertEqual(found["checksum"], expected["checksum"])
        counted = None if collector == "baker" else expected["summary"]["live_objects"]
        self.assertEqual(found["summary"]["live_objects"], counted)

    def assert_runs_lisp(self, lisp, *flags):
        program = ROOT / "examples" / "embed" / "programs" / "threads.lisp"
        self.assertIn("same (t t t)", run(lisp, "-Xmx8m", *flags, program))

    def test_the_example_collectors_collect_a_real_heap(self):
        for name in ("semispace", "marksweep", "remset", "baker"):
            self.assert_runs_the_main_job(self.prefix, self.built[name] / f"lib{name}.so", name)

    def test_the_command_finds_its_twins(self):
        jdk = Path(shutil.which("javac")).resolve().parents[1]
        table = run(self.prefix / "bin" / "gclab", "run", "lru", "--scale", "0.02", "--java", jdk,
                    env=os.environ | {"XDG_CACHE_HOME": str(self.scratch)})
        self.assertIn("ok, checksum", table)

    def test_the_command_finds_its_report(self):
        result = ROOT / "tests" / "fixtures" / "results" / "run-schema-1.json"
        run(self.prefix / "bin" / "gclab", "report", result, "--out", self.scratch / "report")
        self.assertIn("lru under parallel", (self.scratch / "report" / "report.html").read_text())

    def test_the_changelog_is_with_the_manual(self):
        self.assertTrue((self.prefix / "share" / "doc" / "gclab" / "CHANGELOG.md").is_file())

    def test_the_other_plug_ins_load(self):
        listing = run(self.prefix / "bin" / "gclab", "collectors", "--plugin",
                      self.built["nogc"] / "libnogc.so",
                      "--plugin", self.built["steal-policy"] / "libsteal-policy.so")
        self.assertRegex(listing, "(?s)nogc.*fullest")

    def test_the_lisp_runs_on_a_plug_in(self):
        self.assert_runs_lisp(self.built["embed"] / "lisp", "-XX:GCCollector=semispace",
                              "--plugin", self.built["semispace"] / "libsemispace.so")

    def flags_by_pkg_config(self):
        # The shell splits the manual's $(pkg-config ...) at a space, and not every pkg-config quotes one.
        plain = Path(tempfile.mkdtemp(dir=self.scratch)) / "plain"
        plain.symlink_to(self.library.parent)
        return shlex.split(run("pkg-config", "--cflags", "--libs", "gclab",
                               env=os.environ | {"PKG_CONFIG_PATH": str(plain / "pkgconfig")}))

    def test_the_c_example_builds_by_cmake_and_by_pkg_config_without_a_warning(self):
        program = self.scratch / "gcbench"
        run("cc", "-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-O3", "-o", program,
            ROOT / "examples" / "c-api" / "gcbench.c", *self.flags_by_pkg_config())
        for gcbench in (program, self.built["c-api"] / "gcbench"):
            self.assertIn("are sound", run(gcbench, "-XX:GCCollector=immix", "-Xmx64m"))

    def test_pkg_config_builds_a_plug_in_without_a_warning(self):
        library = self.scratch / "by-pkg-config.so"
        run("c++", "-std=c++20", "-shared", "-fPIC", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-o",
            library,
            ROOT / "examples" / "marksweep" / "marksweep.cpp", *self.flags_by_pkg_config())
        self.assert_runs_the_main_job(self.prefix, library, "marksweep")

    def assert_a_copy_is_its_equal(self, name, scenarios, flag):
        """The copy gains a flag, so the built-in collector's group of flags will not do for it."""
        own = shutil.copytree(ROOT / "collectors" / "hotspot" / name, self.scratch / name)
        flags = own / f"{name}_flags.hpp"
        mine = '  Flag<bool> mine{this, "Mine", false, ""};\n'
        flags.write_text(flags.read_text().replace("  Flag<", mine + "  Flag<", 1))
        whole = self.scratch / f"my{name}.cpp"
        whole.write_text("".join(f'#include "{path}"\n' for path in sorted(own.glob("*.cpp")))
                         + f'GCLAB_PLUGIN(registry) {{ gclab::{name}::add_to(registry, "my{name}"); }}\n')
        library = whole.with_suffix(".so")
        run("c++", "-std=c++20", "-shared", "-fPIC", "-Wl,--no-undefined", "-I", self.prefix / "include",
            "-o", library, whole, self.library)

        def gclab(*arguments):
            return run(self.prefix / "bin" / "gclab", *arguments, "--plugin", library)

        def collections(scenario, collector):
            result = json.loads(gclab("replay", scenario, "--collector", collector, flag, "-XX:+Mine",
                                      "-XX:ParallelGCThreads=1", "--json", "-"))
            self.assertEqual(result["config"]["collector"], collector)
            self.assertNotIn(flag, str(result["config"]["warnings"]))
            return [{key: one.get(key) for key in SAME_IN_A_COPY} for one in result["collections"]]

        gclab("check", f"my{name}", *(() if os.environ.get("GCLAB_TEST_EVERYTHING") else ("--scale", "0.1")))
        kinds = set()
        for scenario in scenarios:
            expected = collections(scenario, name)
            self.assertEqual(collections(scenario, f"my{name}"), expected, scenario)
            kinds |= {one["kind"] for one in expected}
        return kinds

    def test_a_copy_of_g1_passes_the_check_and_makes_the_same_collections(self):
        scenario = self.scratch / "mixed.gcs"
        scenario.write_text(MIXED)
        self.assertEqual(self.assert_a_copy_is_its_equal("g1", [scenario], "-XX:G1HeapRegionSize=2m"),
                         {"young", "remark", "cleanup", "mixed", "full"})

    @EVERYTHING
    def test_a_copy_of_cms_passes_the_check_and_makes_the_same_collections(self):
        scenarios = [ROOT / "tests" / "fixtures" / "scenarios" / f"{name}-cms.gcs"
                     for name in ("age-limit", "cycle", "fragment-promotion")]
        kinds = self.assert_a_copy_is_its_equal("cms", scenarios, "-XX:CMSMaxAbortablePrecleanTime=0")
        self.assertEqual(kinds, {"young", "initial_mark", "remark", "full"})

    def test_nothing_installed_leads_back_to_the_source_or_the_first_prefix(self):
        self.assertIn(str(self.prefix), run("ldd", self.prefix / "bin" / "gclab"))
        for path in (*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")):
            for place in (ROOT, self.scratch):
                self.assertNotIn(str(place), path.read_text())

    def test_the_internals_are_hidden(self):
        symbols = run("nm", "--dynamic", "--demangle", "--defined-only", self.library)
        self.assertIn("gclab::Heap::Heap", symbols)
        self.assertNotRegex(symbols, r"gclab::(cms::|g1::|ParallelPolicy::|detail::Runtime::)")
        self.assertFalse((self.prefix / "include" / "gclab" / "collectors" / "hotspot" / "cms").exists())

    @EVERYTHING
    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and not IS_CONDA, "needs dpkg and Debian's libraries")
    def test_the_deb_holds_a_tree_that_works(self):
        scratch = self.scratch / "deb"
        run("cpack", "-B", scratch, cwd=BUILD)
        package = next(scratch.glob("gclab_*.deb"))
        self.assertRegex(run("dpkg-deb", "--field", package, "Depends"), "libhwloc.*libtbb")
        run("dpkg-deb", "--extract", package, scratch / "root")
        prefix = scratch / "root" / "usr"
        self.assert_runs_the_main_job(prefix, build_example("semispace", prefix, scratch) / "libsemispace.so")

    @EVERYTHING
    def test_fetch_content_builds_the_library_alone(self):
        project = self.scratch / "fetching"
        shutil.copytree(ROOT / "examples" / "embed", project / "embed")
        commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        (project / "CMakeLists.txt").write_text(FETCHING.format(url=ROOT.as_uri(), commit=commit))
        built = build(project, "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON",
                      "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON")
        self.assert_runs_lisp(built / "embed" / "lisp")
        self.assertFalse(list(built.rglob("*_tests")))
