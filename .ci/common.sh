# shellcheck shell=bash
# Sourced by every step, so that each can be run alone.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source cmake/packages.sh

# Outside the checkout, so that it serves the next one.
export WEFT_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/weft
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export WEFT_WERROR=ON

# The CUDA kernels are compiled too.
if ! command -v nvcc >/dev/null && [ ! -x /usr/local/cuda/bin/nvcc ]; then
  export CUDA_PATH=$WEFT_CACHE/cuda
  [ -x "$CUDA_PATH/bin/nvcc" ] ||
    micromamba create --quiet --yes --prefix "$CUDA_PATH" --channel conda-forge cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev
fi

# configure PRESET COMPILER_PACKAGES
configure() {
  provide build test "$2"
  install_missing ccache
  cmake --preset "$1" -DBUILD_TESTING=ON --log-level=WARNING
}

# on_files PATHSPEC... -- COMMAND...: runs COMMAND on the matching files that git does not ignore.
on_files() {
  local pathspecs=()
  while [ "$1" != -- ]; do
    pathspecs+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard -- "${pathspecs[@]}" | xargs -0 "${@:2}"
}
