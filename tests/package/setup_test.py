"""What scripts/run and scripts/test decide, on a made-up system whose every tool is a mock."""

import os
import pty
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
BASICS = ("awk", "cat", "cksum", "cp", "dirname", "env", "flock", "grep", "ln", "mkdir", "paste", "realpath",
          "rm", "sed", "sort", "tail", "timeout", "touch", "tr", "true")
# A tool is as new as it need be, unless a file beside it says otherwise.
VERSION = 'if [[ -f $0.version ]]; then cat "$0.version"; else echo 9999; fi'
CMAKE = r"""
case $1 in
  --version) %s ;;
  --build)
    echo "$0 $CMAKE_BUILD_PARALLEL_LEVEL" >>"$LOGS/build"
    echo building
    mkdir -p "$CLONE/build/release/bin"
    cp "$MOCKS/gclab" "$CLONE/build/release/bin"
    touch "$CLONE/build/release/.ninja_log" ;;
  *)
    mkdir -p "$CLONE/build/release"
    touch "$CLONE/build/release/build.ninja"
    printf '%%s\n' "-DCMAKE_HOME_DIRECTORY=$CLONE" "-DCMAKE_CXX_COMPILER=$(type -P c++)" |
      cat - <(printf '%%s\n' "$@" | grep -v ^-DCMAKE_CXX_COMPILER) |
      sed -nE 's/^-D(\w+)(:\w+)?=/\1:STRING=/p' >"$CLONE/build/release/CMakeCache.txt" ;;
esac
""" % VERSION
TOOLCHAIN = {"c++": VERSION, "cmake": CMAKE, "ninja": VERSION, "javac": VERSION, "python3": VERSION,
             "ctest": 'echo "$CTEST_PARALLEL_LEVEL $*" >>"$LOGS/ctest"',
             "pkg-config": '[[ ! -f $0.lacks-$2 ]] && echo 9999'}
INSTALLER = r"""
echo "${0##*/} $*" >>"$LOGS/conda"
echo solving
touch "$HOME/.conda"
until [[ $1 == --prefix ]]; do shift; done
mkdir -p "$2"/{conda-meta,lib/pkgconfig}
cp -R "$MOCKS/toolchain" "$2/bin"
touch "$2/conda-meta/gxx-$(cat "$LOGS/conda" | cksum).json"
echo "prefix=$2" >"$2/lib/pkgconfig/hwloc.pc"
[[ ! -f $0.fails ]]
"""
APT_GET = r"""
echo "$*" >>"$LOGS/apt"
echo unpacking
[[ ! -f $0.fails ]] || exit 100
[[ $1 != install ]] || rm -f "${0%/*}"/*.lacks-*
"""
SUDO = r"""
echo "$*" >>"$LOGS/sudo"
[[ $1 == -n && -f $0.allows ]] && exec "${@:2}"
[[ $1 == -p && -f $0.allows-with-password ]] && exec "${@:3}"
"""


def write_mocks(folder, mocks):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in mocks.items():
        (folder / name).write_text(f"#!/bin/bash\n{text}\n")
        (folder / name).chmod(0o755)


class MadeUpSystem(unittest.TestCase):
    """It starts with all packages, micromamba, apt, and a user whom sudo refuses."""

    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.clone, self.bin = self.top / "my clone", self.top / "bin"
        self.conda, self.release = self.clone / "build" / "conda", self.clone / "build" / "release"
        for folder in ("my clone/scripts", "logs", "home", "cgroup"):
            (self.top / folder).mkdir(parents=True)
        for path in (SCRIPTS / "run", SCRIPTS / "test", *SCRIPTS.glob("*.sh"), *SCRIPTS.glob("*.yml")):
            copy = Path(shutil.copy(path, self.clone / "scripts"))
            copy.write_text(path.read_text().replace("/usr/bin/python3", str(self.bin / "python3")))
        write_mocks(self.top / "mocks" / "toolchain", TOOLCHAIN)
        write_mocks(self.top / "mocks", {"gclab": 'echo "gclab $* with $PATH"'})
        write_mocks(self.bin, TOOLCHAIN | {
            "micromamba": INSTALLER, "apt-get": APT_GET, "sudo": SUDO, "nproc": "echo 256",
            "apt-cache": f'echo "  Candidate: 1:$({VERSION})-1"', "findmnt": f"echo {self.top}/cgroup",
            "id": '[[ $1 == -u ]] && echo "${USER_ID:-1000}" || echo "${GROUP:-users}"'})
        for name in BASICS:
            (self.bin / name).symlink_to(shutil.which(name))

    def start(self, script="run", *arguments, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, **variables):
        variables |= {"PATH": self.bin, "HOME": self.top / "home", "LOGS": self.top / "logs",
                      "MOCKS": self.top / "mocks", "CLONE": self.clone}
        return subprocess.run([self.clone / "scripts" / script, *arguments], env=variables, stdin=stdin,
                              stdout=subprocess.PIPE, stderr=stderr, text=True, timeout=60, check=False)

    def run_gclab(self, command="topology", **options):
        """Gives what the script said. Standard output must be gclab's, which must have the user's PATH."""
        done = self.start("run", command, **options)
        self.assertEqual(done.stdout, f"gclab {command} with {self.bin}\n", done.stderr)
        return done.stderr

    def log(self, name):
        path = self.top / "logs" / name
        return path.read_text().splitlines() if path.exists() else []

    def mark(self, name, text=""):
        (self.bin / name).write_text(text)

    def lose_a_library(self):
        self.mark("pkg-config.lacks-hwloc")

    def assert_built_by(self, folder):
        self.assertEqual(self.log("build")[-1].rsplit(" ", 1)[0], str(folder / "cmake"))

    def assert_python(self, folder):
        self.assertIn(f"GCLAB_DEFAULT_PYTHON:STRING={folder}/python3\n",
                      (self.release / "CMakeCache.txt").read_text())


class SystemPackages(MadeUpSystem):
    def test_those_that_suffice_are_used_and_nothing_is_asked(self):
        self.run_gclab("report")
        self.assert_built_by(self.bin)
        self.assertEqual(self.log("sudo") + self.log("apt") + self.log("conda"), [])

    def test_only_a_recording_configures_again_since_it_needs_a_jdk(self):
        self.run_gclab()
        for command, is_again in (("topology", False), ("record", True)):
            os.utime(self.release / "build.ninja", (0, 0))
            self.run_gclab(command)
            self.assertEqual((self.release / "build.ninja").stat().st_mtime > 0, is_again)

    def test_root_installs_what_is_missing(self):
        self.lose_a_library()
        self.assertIn("with apt: libhwloc-dev\n", self.run_gclab(USER_ID="0"))
        self.assert_built_by(self.bin)
        self.assertEqual(self.log("sudo"), [])

    def test_a_sudo_that_works_installs_it(self):
        self.lose_a_library()
        self.mark("sudo.allows")
        self.run_gclab()
        self.assert_built_by(self.bin)
        self.assertRegex(self.log("apt")[-1], "^install .* libhwloc-dev$")

    def run_at_a_terminal(self, **variables):
        self.lose_a_library()
        ours, terminal = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, terminal)
        self.run_gclab(stdin=terminal, stderr=terminal, **variables)

    def test_a_user_who_is_no_administrator_is_asked_for_no_password(self):
        self.run_at_a_terminal()
        self.assert_built_by(self.conda / "bin")
        self.assertEqual(self.log("sudo"), ["-n true"])

    def test_an_administrator_is_asked(self):
        self.mark("sudo.allows-with-password")
        self.run_at_a_terminal(GROUP="users wheel")
        self.assert_built_by(self.bin)

    def test_an_administrator_who_declines_is_asked_once(self):
        self.run_at_a_terminal(GROUP="sudo")
        self.assert_built_by(self.conda / "bin")
        self.assertEqual([call[:2] for call in self.log("sudo")], ["-n", "-p"])

    def test_apt_is_left_alone_when_its_versions_are_too_old(self):
        self.mark("cmake.version", "cmake version 3.9.6")
        self.mark("apt-cache.version", "3.18.4")
        self.run_gclab(USER_ID="0")
        self.assert_built_by(self.conda / "bin")
        self.assertEqual(self.log("apt"), [])

    def test_an_apt_that_fails_does_not_end_the_job(self):
        self.lose_a_library()
        self.mark("apt-get.fails")
        self.run_gclab(USER_ID="0")
        self.assert_built_by(self.conda / "bin")

    def test_who_insists_on_them_gets_the_list(self):
        self.lose_a_library()
        done = self.start("test", GCLAB_PACKAGES="system")
        self.assertEqual((done.returncode, self.log("conda")), (2, []))
        self.assertIn("libhwloc-dev >= 2.9", done.stderr)


class PrivateEnvironment(MadeUpSystem):
    def test_it_is_announced_made_once_from_conda_forge_and_leaves_the_home_alone(self):
        self.mark("c++.version", "8")
        self.assertRegex(self.run_gclab(), f"(?s)g.. >= 12.*into {self.conda}.*gxx.*solving")
        self.assertEqual(self.run_gclab("report"), "")
        self.assert_built_by(self.conda / "bin")
        self.assert_python(self.conda / "bin")
        (call,) = self.log("conda")
        self.assertIn(" --override-channels --channel conda-forge gxx>=12 ", call)
        self.assertEqual(os.listdir(self.top / "home"), [])
        self.assertIn(r"/my\ clone/", (self.conda / "lib" / "pkgconfig" / "hwloc.pc").read_text())

    def test_a_conda_that_is_a_shell_function_makes_it(self):
        installer = (self.bin / "micromamba").rename(self.top / "conda")
        self.run_gclab(GCLAB_PACKAGES="conda", CONDA_EXE=installer)
        self.assertRegex(self.log("conda")[0], "^conda create ")

    def test_a_user_with_no_installer_is_told_how_to_get_one(self):
        self.lose_a_library()
        (self.bin / "micromamba").unlink()
        done = self.start()
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, "(?s)libhwloc-dev.*module avail.*micromamba")

    def test_one_that_was_interrupted_is_made_again(self):
        self.lose_a_library()
        self.mark("micromamba.fails")
        self.assertEqual(self.start().returncode, 2)
        (self.bin / "micromamba.fails").unlink()
        self.run_gclab()
        self.assertEqual(len(self.log("conda")), 2)

    def test_one_that_lost_a_package_is_made_again(self):
        self.run_gclab(GCLAB_PACKAGES="conda")
        (self.conda / "bin" / "pkg-config.lacks-fmt").touch()
        self.run_gclab()
        self.assertEqual(len(self.log("conda")), 2)

    def test_a_changed_file_gives_a_new_one_and_a_new_build(self):
        self.run_gclab(GCLAB_PACKAGES="conda")
        with open(self.clone / "scripts" / "environment.yml", "a") as file:
            file.write("  - gdb\n")
        self.assertIn("built anew", self.run_gclab())
        self.assertRegex(self.log("conda")[1], " gdb$")

    def test_a_moved_clone_gets_a_new_one(self):
        self.run_gclab(GCLAB_PACKAGES="conda")
        self.clone = self.clone.rename(self.top / "moved")
        self.assertIn("built anew", self.run_gclab())
        self.assert_built_by(self.clone / "build" / "conda" / "bin")
        self.assertEqual(len(self.log("conda")), 2)

    def test_a_build_stays_with_it_until_the_user_says_otherwise_and_then_starts_afresh(self):
        self.run_gclab(GCLAB_PACKAGES="conda")
        self.assertEqual(self.run_gclab(), "")
        self.assert_built_by(self.conda / "bin")
        (self.release / ".ninja_deps").touch()
        self.assertIn("built anew", self.run_gclab(GCLAB_PACKAGES="system"))
        self.assert_built_by(self.bin)
        self.assert_python(self.bin)
        self.assertFalse((self.release / ".ninja_deps").exists())

    def test_an_old_python_alone_leaves_the_build_to_the_system(self):
        self.mark("python3.version", "Python 3.6.8")
        self.run_gclab()
        self.assertEqual(self.log("conda"), [])
        self.assertNotIn("built anew", self.run_gclab("report"))
        self.assertEqual(self.run_gclab("report"), "")
        self.assert_built_by(self.bin)
        self.assert_python(self.conda / "bin")

    def test_the_tests_run_in_it_and_name_the_tools_that_they_lack(self):
        self.lose_a_library()
        done = self.start("test", "-R", "Young", CMAKE_BUILD_PARALLEL_LEVEL="1", CTEST_PARALLEL_LEVEL="3")
        self.assertRegex(done.stderr, "skipped.*qemu-system-x86")
        self.assertEqual(self.log("build"), [f"{self.conda}/bin/cmake 1"])
        self.assertEqual(self.log("ctest"), ["3 --preset release -R Young"])


class Jobs(MadeUpSystem):
    def jobs(self):
        self.run_gclab()
        return int(self.log("build")[-1].split()[-1])

    def test_a_login_node_is_not_filled(self):
        self.assertLessEqual(self.jobs(), 8)

    def test_a_control_groups_memory_limits_them(self):
        for name in ("memory.max", "memory.limit_in_bytes"):
            (self.top / "cgroup" / name).write_text(f"{2 << 30}\n")
        self.assertEqual(self.jobs(), 1)


class PythonOfTheReport(unittest.TestCase):
    def test_it_is_the_one_that_the_build_links_to_unless_the_user_names_one(self):
        prefix = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("bin", "share/gclab/report"):
            (prefix / folder).mkdir(parents=True)
        gclab = shutil.copy(os.environ["GCLAB"], prefix / "bin")
        write_mocks(prefix / "an environment", {"linked": 'echo "$0"', "named": 'echo "$0"'})
        linked, named = (prefix / "an environment" / name for name in ("linked", "named"))
        (prefix / "share" / "gclab" / "python").symlink_to(linked)
        for variable, expected in (("", linked), (named, named)):
            said = subprocess.check_output([gclab, "report", "results"], text=True,
                                           env=os.environ | {"GCLAB_PYTHON": str(variable)})
            self.assertEqual(said, f"{expected}\n")
