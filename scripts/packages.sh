# shellcheck shell=bash
# What gclab needs from the system. Source it, and call `need` with one or more of the lists.
#
# An entry is a Debian package and what shows that it is there: a command, a path, or a <header>.
# shellcheck disable=SC2034  # The lists are for the scripts that source this.
BUILD_PACKAGES=(
  g++:g++ cmake:cmake ninja-build:ninja pkg-config:pkg-config
  'libhwloc-dev:<hwloc.h>' 'libtbb-dev:<oneapi/tbb.h>' 'libcli11-dev:<CLI/CLI.hpp>'
  'libfmt-dev:<fmt/core.h>' 'nlohmann-json3-dev:<nlohmann/json.hpp>' 'zlib1g-dev:<zlib.h>'
  'libtomlplusplus-dev:<toml++/toml.h>' 'libxxhash-dev:<xxhash.h>'
)
DEBIAN_PYTHON=/usr/lib/python3/dist-packages
REPORT_PACKAGES=(
  "python3-matplotlib:$DEBIAN_PYTHON/matplotlib" "python3-scipy:$DEBIAN_PYTHON/scipy"
  "python3-jinja2:$DEBIAN_PYTHON/jinja2"
)
# A Python that the user names brings its own libraries.
[[ -z ${GCLAB_PYTHON:-} ]] || REPORT_PACKAGES=()
TEST_PACKAGES=(
  "${REPORT_PACKAGES[@]}" "python3-selenium:$DEBIAN_PYTHON/selenium" chromium-driver:chromedriver
  python3:python3 openjdk-17-jdk-headless:javac 'libgtest-dev:<gtest/gtest.h>' 'libgmock-dev:<gmock/gmock.h>'
  'libbenchmark-dev:<benchmark/benchmark.h>' 'relacy-dev:<relacy/relacy.hpp>'
  qemu-system-x86:qemu-system-x86_64 busybox-static:busybox dpkg-dev:dpkg-shlibdeps file:file git:git
)
# The tests that need these skip without them, since Debian starts their services.
SLURM_PACKAGES=(slurmctld:/usr/sbin/slurmctld slurmd:/usr/sbin/slurmd slurm-client:sbatch munge:munge)
# Its header is one of clang's own, so look for it with CXX=clang++.
FUZZ_PACKAGES=(
  clang:clang++ 'libclang-rt-14-dev:<fuzzer/FuzzedDataProvider.h>' llvm:llvm-symbolizer python3:python3
)
LINT_PACKAGES=(clang-format:clang-format clang-tidy:clang-tidy flake8:flake8 mypy:mypy shellcheck:shellcheck)

is_present() {
  if [[ $1 == '<'* ]]; then
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | "${CXX:-g++}" -E -x c++ - &>/dev/null
  elif [[ $1 == /* ]]; then
    [[ -e $1 ]]
  else
    command -v "$1" >/dev/null
  fi
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Installs what is missing on Debian 12. Elsewhere it lists that, and fails.
need() {
  local entry missing=() as_root=()
  for entry in "$@"; do
    is_present "${entry#*:}" || missing+=("${entry%%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if ! is_debian_12 || ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
    echo "gclab needs these packages, by their Debian names; install them and try again: ${missing[*]}" >&2
    return 2
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}
