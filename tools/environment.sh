# Sourced by tools/run and tools/test. Everything here prints to standard error only.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

# prepare PREFIX FILE...: creates a conda environment, or updates it when one of its files has changed.
prepare() {
  local prefix=$1 file stamp tool
  shift
  for file; do
    stamp=$prefix/conda-meta/rowturn-${file//\//-}
    cmp -s "$root/$file" "$stamp" && continue
    tool=$(type -P micromamba || type -P mamba || type -P conda || type -P "${MAMBA_EXE:-${CONDA_EXE:-micromamba}}") || {
      echo "rowturn gets its compiler and libraries with micromamba, mamba or conda, and none of them is on the PATH."
      echo "Install micromamba, a single file that needs no root: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
      exit 1
    } >&2
    echo "Installing $file into ${prefix#"$root"/}" >&2
    local specs verb=create
    mapfile -t specs < <(sed -n '/^dependencies:/,$s/^  - \([^#]*[^# ]\).*/\1/p' "$root/$file")
    [ -d "$prefix/conda-meta" ] && verb=install
    "$tool" $verb --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${specs[@]}" </dev/null >&2
    cp "$root/$file" "$stamp"
  done
}

# inside COMMAND...: runs a command with the environment's tools, whatever the caller has activated.
inside() {
  env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS PATH="$root/build/env/bin:$PATH" CONDA_PREFIX="$root/build/env" CC=gcc CXX=g++ \
    CCACHE_BASEDIR="$root" CCACHE_SLOPPINESS=pch_defines,time_macros \
    CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# build PRESET TARGET [CMAKE_OPTION]: prepares the environment and builds, one caller at a time.
build() (
  mkdir -p "$root/build"
  exec 9>"$root/build/lock" </dev/null >&2
  flock 9
  cd "$root"
  prepare "$root/build/env" environment.yml ${more_environment:-}
  if [ ! -f "build/$1/build.ninja" ] || [ $# -gt 2 ]; then inside cmake --preset "$1" --log-level=WARNING "${@:3}"; fi
  inside cmake --build "build/$1" --target "$2"
)
