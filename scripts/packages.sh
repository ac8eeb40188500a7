# shellcheck shell=bash
# What gclab needs from the system, how to tell that it is there, and how to install it with apt.
#
# An entry is PACKAGE:PROOF[:OLDEST]. The package has Debian's name, and the oldest version is Debian 12's. The proof
# is a command, a path, a pkg-config file NAME.pc, a Python library NAME.py, or a <header> with the macros that give
# its version.
#
# The set-up is written for bash 4.2, to which an empty array is unset.
# shellcheck disable=SC2034  # The lists are for the scripts that source this.
BUILD_PACKAGES=(
  'g++:<version>_GLIBCXX_RELEASE:12' cmake:cmake:3.25 ninja-build:ninja:1.10 pkg-config:pkg-config
  libhwloc-dev:hwloc.pc:2.9 libtbb-dev:tbb.pc:2021.8 libcli11-dev:CLI11.pc:2.1 libfmt-dev:fmt.pc:9.1
  nlohmann-json3-dev:nlohmann_json.pc:3.11 zlib1g-dev:zlib.pc:1.2 libxxhash-dev:libxxhash.pc:0.8 libzstd-dev:libzstd.pc:1.5
  'libtomlplusplus-dev:<toml++/toml.h>TOML_LIB_MAJOR . TOML_LIB_MINOR:3.3'
)
REPORT_PACKAGES=(
  python3:python.py:3.11 python3-matplotlib:matplotlib.py:3.6 python3-scipy:scipy.py:1.10 python3-jinja2:jinja2.py:3.1
)
TEST_PACKAGES=(
  "${REPORT_PACKAGES[@]}" default-jdk-headless:javac:17 libgtest-dev:gtest.pc:1.12 libgmock-dev:gmock.pc:1.12
  libbenchmark-dev:benchmark.pc:1.7
)
# The tests that need one of these skip without it.
TEST_TOOLS=(
  python3-selenium:selenium.py chromium-driver:chromedriver 'relacy-dev:<relacy/relacy.hpp>'
  qemu-system-x86:qemu-system-x86_64 busybox-static:busybox dpkg-dev:dpkg-shlibdeps file:file git:git libgc-dev:bdw-gc.pc:8.2
)
# So do those that need these, which only .ci/run installs, since Debian starts their services.
SLURM_PACKAGES=(slurmctld:/usr/sbin/slurmctld slurmd:/usr/sbin/slurmd slurm-client:sbatch munge:munge)
# For the sanitizers, the fuzzer and coverage. The header is one of Clang's own, so look for it with CXX=clang++.
CLANG_PACKAGES=(
  clang:clang++ 'libclang-rt-dev:<fuzzer/FuzzedDataProvider.h>' llvm:llvm-symbolizer python3:python.py:3.11
)
LINT_PACKAGES=(clang-format:clang-format clang-tidy:clang-tidy flake8:flake8 mypy:mypy shellcheck:shellcheck)

# The one that apt installs libraries for, and the one in which NAME.py is looked for.
SYSTEM_PYTHON=/usr/bin/python3
python=$SYSTEM_PYTHON

# Fails if the proof is absent.
version_of() {
  case $1 in
    '<'*)
      ${CXX:-c++} -std=c++20 -E -P -x c++ - <<<"#include ${1/>/>$'\n'}" | tail -n 1 | tr -d ' '
      ;;
    *.pc) pkg-config --modversion "${1%.pc}" ;;
    python.py) "$python" -E --version ;;
    *.py) "$python" -E -c 'import importlib.metadata as m, sys; print(m.version(sys.argv[1]))' "${1%.py}" ;;
    /*) [[ -e $1 ]] ;;
    cmake | ninja | javac) "$1" --version ;;
    *) command -v "$1" ;;
  esac
}

# Whether the first number in TEXT is OLDEST or later.
is_at_least() {
  [[ -z $2 ]] || { [[ $1 =~ [0-9]+(\.[0-9]+)* ]] && printf '%s\n' "$2" "${BASH_REMATCH[0]}" | sort -CV; }
}

# Sets `lacking` to the entries that are absent or too old, and fails if there are any.
has() {
  local entry proof oldest version
  lacking=()
  for entry; do
    IFS=: read -r _ proof oldest <<<"$entry"
    # A Python that the user names brings its own libraries.
    [[ $proof != *.py || -z ${GCLAB_PYTHON:-} ]] || continue
    version=$(version_of "$proof" 2>/dev/null </dev/null) && is_at_least "$version" "$oldest" || lacking+=("$entry")
  done
  ((${#lacking[@]} == 0))
}

describe() {
  printf '%s\n' "$@" | awk -F: '{ printf "%s%s%s", (NR > 1 ? ", " : ""), $1, ($3 == "" ? "" : " >= " $3) }'
}

# The version that apt would install, or nothing. The epoch is cut off, and so is the "1." of Java's 2:1.17.
apt_candidate() {
  LC_ALL=C apt-cache policy "${1%%:*}" 2>/dev/null | sed -nE 's/^ *Candidate: (2:1\.|[0-9]+:)?([0-9].*)/\2/p'
}

apt_is_too_old() {
  local entry oldest version
  for entry; do
    IFS=: read -r _ _ oldest <<<"$entry"
    version=$(apt_candidate "$entry")
    [[ -z $version ]] || is_at_least "$version" "$oldest" || return 0
  done
  return 1
}

# Sets `as_root`. Only an administrator at a terminal will be asked for a password.
can_be_root() {
  if [[ $(id -u) == 0 ]]; then
    as_root=(env)
  elif timeout 10 sudo -n true </dev/null &>/dev/null; then
    as_root=(sudo -n env)
  elif [[ -t 0 && -t 2 && " $(id -Gn) " =~ \ (sudo|wheel|admin)\  ]] && command -v sudo >/dev/null; then
    as_root=(sudo -p "[sudo] password for %p, or Ctrl-D to do without: " env)
  else
    return 1
  fi
}

# Installs all of the entries, or none if apt does not offer them all.
apt_install() {
  local entry as_root
  command -v apt-get >/dev/null && can_be_root && ! apt_is_too_old "$@" || return 1
  echo "Installing on this system, with apt: ${*%%:*}" >&2
  "${as_root[@]}" true || return 1
  # One source that is out of order fails the update, and leaves the others good.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  for entry; do [[ -n $(apt_candidate "$entry") ]] || return 1; done
  ! apt_is_too_old "$@" && "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${@%%:*}" >&2 </dev/null
}

has_or_installs() {
  has "$@" || { apt_install "${lacking[@]}" && hash -r && has "$@"; }
}

refuse_for_lack() {
  echo "gclab needs these packages, by their Debian names; install them and try again: $(describe "${lacking[@]}")" >&2
  exit 2
}

# For what only the system's packages can do.
need() { has_or_installs "$@" || refuse_for_lack; }

# Installs those of the entries that it can.
want() {
  local entry as_root offered=()
  if has "$@" || ! can_be_root; then return 0; fi
  for entry in "${lacking[@]}"; do [[ -z $(apt_candidate "$entry") ]] || offered+=("$entry"); done
  ((${#offered[@]} == 0)) || has_or_installs "${offered[@]}" || true
}
