# shellcheck shell=bash
# Chooses between the system's packages and the private environment, and configures a build folder for the choice.
#
# Invariant: all that ninja takes for built in a folder was built by the toolchain that its CMakeCache.txt names.
root=$(dirname -- "$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/conda.sh
source "$root/scripts/conda.sh"

toolchain=system

# cached PRESET VARIABLE
cached() { sed -n "s/^$2:[A-Z]*=//p" "$root/build/$1/CMakeCache.txt" 2>/dev/null || true; }

may_use_python() {
  [[ -x $python ]] || return 1
  [[ $python != "$CONDA_PYTHON" ]] || { [[ ${GCLAB_PACKAGES:-} != system ]] && conda_is_stamped; }
}

# Sets `python` to the first that can make a report, or else to the system's.
choose_python() {
  local candidates=("$SYSTEM_PYTHON" "$(cached "$1" GCLAB_DEFAULT_PYTHON)" "$(type -P python3)" "$CONDA_PYTHON")
  for python in "${candidates[@]}"; do
    if may_use_python && has "${REPORT_PACKAGES[@]}"; then return; fi
  done
  python=$SYSTEM_PYTHON
}

# provide PRESET ENTRY...
# A folder that the environment built stays with it, so that loading a module does not start a new build.
provide() {
  local preset=$1 choice=${GCLAB_PACKAGES:-} entry python_suffices=true
  shift
  [[ $choice =~ ^(system|conda|)$ ]] || { echo "GCLAB_PACKAGES is \"$choice\", not system or conda" >&2 && exit 2; }
  [[ -n $choice || ! -d $CONDA || $(cached "$preset" CMAKE_CXX_COMPILER) != */build/conda/bin/* ]] || choice=conda

  if [[ $choice != conda ]]; then
    python=$(cached "$preset" GCLAB_DEFAULT_PYTHON)
    if [[ $* == *.py* ]] || ! may_use_python; then choose_python "$preset"; fi
    has_or_installs "$@" && return
    [[ $choice != system ]] || refuse_for_lack
    echo "This system lacks, and apt cannot install for you: $(describe "${lacking[@]}")" >&2
    for entry in "${lacking[@]}"; do [[ $entry == *.py:* ]] || python_suffices=false; done
    # Then the build stays as it is, and so a study that it began can go on.
    if $python_suffices; then
      need_conda "${REPORT_PACKAGES[@]}"
      python=$CONDA_PYTHON
      return
    fi
  fi
  need_conda "$@"
  enter_conda
  toolchain="conda $(cd "$CONDA/conda-meta" && printf '%s\n' *.json | LC_ALL=C sort | cksum)"
}

suits_the_toolchain() {
  local built_by compiler
  built_by=$(cached "$1" GCLAB_TOOLCHAIN)
  compiler=$(cached "$1" CMAKE_CXX_COMPILER)
  [[ $(cached "$1" CMAKE_HOME_DIRECTORY) -ef $root && ${built_by:-system} == "$toolchain" ]] || return 1
  [[ $toolchain != system ]] || { [[ $compiler != */build/conda/bin/* ]] && CXX=$compiler has "${BUILD_PACKAGES[0]}"; }
}

# configure PRESET [cmake's options]
configure() {
  local preset=$1 folder=$root/build/$1 options=("-DGCLAB_TOOLCHAIN=$toolchain")
  shift
  if [[ -f $folder/CMakeCache.txt ]] && ! suits_the_toolchain "$preset"; then
    echo "$folder was configured for another toolchain or place, and will be built anew" >&2
    rm -rf -- "$folder"/{build.ninja,.ninja_log,.ninja_deps,bin/gclab,CMakeFiles,CMakeCache.txt}
  fi
  if (($# == 0)) && [[ -f $folder/build.ninja && $(cached "$preset" GCLAB_DEFAULT_PYTHON) == "$python" ]]; then
    return
  fi
  [[ $toolchain == system ]] || options+=("-DCMAKE_C_COMPILER=$CONDA/bin/cc" "-DCMAKE_CXX_COMPILER=$CONDA/bin/c++"
    "-DCMAKE_PREFIX_PATH=$CONDA" "-DCMAKE_INSTALL_RPATH=$CONDA/lib" -DCMAKE_FIND_USE_PACKAGE_ROOT_PATH=OFF)
  cmake -S "$root" --preset "$preset" --log-level=WARNING "-DGCLAB_DEFAULT_PYTHON=$python" "${options[@]}" "$@" >&2
}

# In KiB, a line each: what the machine has free, and the limit of each control group that this process is in.
memory_limits() {
  local controllers group mount file
  sed -n 's/^MemAvailable: *\([0-9]*\) kB/\1/p' /proc/meminfo
  while IFS=: read -r _ controllers group; do
    case ,$controllers, in
      ,,) file=memory.max mount=$(findmnt -fno TARGET -t cgroup2) ;;
      *,memory,*) file=memory.limit_in_bytes mount=$(findmnt -fno TARGET -t cgroup -O memory) ;;
      *) continue ;;
    esac
    while [[ $group == /* ]]; do
      cat "$mount$group/$file"
      group=${group%/*}
    done
    cat "$mount/$file"
  done </proc/self/cgroup | awk '/^[0-9]+$/ { printf "%.0f\n", $1 / 1024 }'
} 2>/dev/null

# A job for each CPU that has 1.5 GiB, but few enough for a login node that others use too.
default_jobs() {
  local jobs limit
  jobs=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
  ((jobs <= 8)) || jobs=8
  for limit in $(memory_limits); do
    limit=$((limit / (1536 * 1024)))
    ((jobs <= limit)) || jobs=$limit
  done
  echo $((jobs > 0 ? jobs : 1))
}

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(default_jobs)}
# One more, since some tests mostly sleep.
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(($(default_jobs) + 1))}
