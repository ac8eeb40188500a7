# shellcheck shell=bash
# The private conda-forge environment, build/conda, for a user who cannot install the system's packages.
#
# Invariant: its stamp is written last, so an environment with the right stamp is whole, is where it was made, and is
# what environment.yml asks for. Nothing is written outside build/.
# shellcheck disable=SC2034,SC2154  # build.sh sets root, and packages.sh reads python.
CONDA=$root/build/conda
CONDA_PYTHON=$CONDA/bin/python3

conda_specs() { sed -n '/^dependencies:/,$ s/^ *- *//p' "$root/scripts/environment.yml" | tr -d '\r'; }
conda_stamp() { echo "$CONDA" && conda_specs; }
conda_is_stamped() { [[ -f $CONDA/gclab-stamp && $(<"$CONDA/gclab-stamp") == "$(conda_stamp)" ]]; }

# Puts its programs first, and hides the compilers and libraries of modules and of other environments.
enter_conda() {
  unset CC CXX CPPFLAGS CXXFLAGS LDFLAGS CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH LD_RUN_PATH \
    COMPILER_PATH GCC_EXEC_PREFIX PKG_CONFIG PKG_CONFIG_PATH PKG_CONFIG_LIBDIR CMAKE_PREFIX_PATH \
    CMAKE_TOOLCHAIN_FILE PYTHONHOME PYTHONPATH JAVA_HOME
  PATH=$CONDA/bin:$PATH
  python=$CONDA_PYTHON
}

conda_has() { conda_is_stamped && (enter_conda && has "$@"); }

# Prints the user's installer. A shell that was set up for one has it as a function, and its path in a variable.
conda_installer() {
  local name
  for name in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do type -P -- "$name" && return; done
}

# The user's settings are read for their proxies and mirrors. What an installer keeps in a home goes to `scratch`.
conda_create() {
  local installer=$1 scratch=$2 specs settings=()
  mapfile -t specs < <(conda_specs)
  settings+=("XDG_CONFIG_HOME=${XDG_CONFIG_HOME:-$HOME/.config}")
  [[ -n ${CONDARC:-} || ! -f $HOME/.condarc ]] || settings+=("CONDARC=$HOME/.condarc")
  [[ -n ${MAMBARC:-} || ! -f $HOME/.mambarc ]] || settings+=("MAMBARC=$HOME/.mambarc")
  env "${settings[@]}" HOME="$scratch" XDG_CACHE_HOME="$scratch" XDG_DATA_HOME="$scratch" \
    MAMBA_ROOT_PREFIX="$scratch" CONDA_PKGS_DIRS="$scratch/pkgs" CONDA_REGISTER_ENVS=false \
    "$installer" create --yes --quiet --copy --no-pin --prefix "$CONDA" --override-channels --channel conda-forge \
    "${specs[@]}" >&2 </dev/null
}

# The compiler's specs and the .pc files have the environment's path unquoted, and so has the script that wraps
# pkg-config, which also adds the system's libraries.
conda_quote_paths() {
  local file text quoted
  # shellcheck disable=SC2001  # No expansion of bash 4.2 gives back what it matched.
  quoted=$(sed "s/[ %'\"()&;|]/\\\\&/g" <<<"$CONDA")
  for file in "$CONDA"/lib/gcc/*/*/*specs "$CONDA"/{lib,share}/pkgconfig/*.pc; do
    [[ -f $file && ! -L $file && $quoted != "$CONDA" ]] || continue
    text=$(cat -- "$file" && echo .)
    text=${text//"$CONDA"/"$quoted"}
    printf %s "${text%.}" >"$file"
  done
  [[ ! -x $CONDA/bin/pkg-config.bin ]] || ln -sf pkg-config.bin "$CONDA/bin/pkg-config"
}

# Matplotlib would keep its list of fonts in the user's home.
conda_house_matplotlib() {
  local folder
  for folder in "$CONDA"/lib/python3*/site-packages; do
    [[ ! -d $folder ]] ||
      echo 'import os, sys; os.environ.setdefault("MPLCONFIGDIR", sys.prefix + "/var/matplotlib")' >"$folder/gclab.pth"
  done
}

# Makes the environment anew unless it has the entries. Ends the script if it cannot.
need_conda() {
  local installer scratch=$CONDA-downloads
  conda_has "$@" && return
  installer=$(conda_installer) || {
    cat >&2 <<END
gclab can install all that it needs in $CONDA, without root, but for that it needs micromamba, mamba or conda.
  On a cluster, one of them is often a module: try "module avail conda mamba miniforge".
  Otherwise put micromamba, which is one file, on your PATH: see "Micromamba Installation" in the Mamba project's manual.
Then try again. docs/reference/building.md has the other ways.
END
    exit 2
  }
  mkdir -p -- "$root/build"
  {
    # Some clusters' file systems have no locks.
    flock 9 2>/dev/null || true
    conda_has "$@" && return
    echo "Installing from conda-forge into $CONDA, with $installer (about 0.5 GB to fetch, and 2 GB on disk):" >&2
    conda_specs | paste -sd ' ' >&2
    rm -f -- "$CONDA/gclab-stamp"
    rm -rf -- "$CONDA" "$scratch"
    mkdir -- "$scratch"
    conda_create "$installer" "$scratch" 9>&- || {
      echo "gclab: $installer could not make $CONDA. It needs the network, which a compute node may lack." >&2
      exit 2
    }
    conda_quote_paths
    conda_house_matplotlib
    rm -rf -- "$scratch"
    conda_stamp >"$CONDA/gclab-stamp"
  } 9>"$CONDA.lock"
}
