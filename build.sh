#!/bin/bash
# Installs missing packages, builds under build/, and runs the demo or the tests, or installs Weft MPI.
set -euo pipefail

usage() {
  cat <<'END'
Usage: ./build.sh demo                                   run an example for real and on three simulated networks
       ./build.sh test [CTEST_OPTION...]                 run the tests
       ./build.sh install DIR [mingw64|s390x|aarch64]    install into DIR, for this machine or for another kind
END
}

misuse() {
  echo "build.sh: $1" >&2
  usage >&2
  exit 2
}

# build PRESET WITH_TESTS
build() {
  cmake --preset "$1" -DBUILD_TESTING="$2" --log-level=WARNING
  cmake --build "build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# demo_row LABEL MPIEXEC_OPTION...
demo_row() {
  local output
  output=$(build/native/bin/mpiexec -n 4 "${@:2}" build/native/bin/heat </dev/null)
  if [[ ! $output =~ ([0-9.]+)\ s,\ answer\ correct ]]; then
    echo "build.sh: the solver went wrong on $1: $output" >&2
    exit 1
  fi
  printf '  %-44s %12s s\n' "$1" "${BASH_REMATCH[1]}"
}

demo() {
  printf '\nexamples/heat.c on 4 ranks; every run checks its answer.\n\n'
  demo_row "this machine, shared memory"
  demo_row "simulated Meiko CS/2 (--net cs2)" --net cs2
  demo_row "simulated ATM (--net atm)" --net atm
  demo_row "simulated EDR InfiniBand (--net ib-edr)" --net ib-edr
}

caller_folder=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
source cmake/packages.sh

case ${1:-} in
  demo)
    [ $# = 1 ] || misuse "demo takes no arguments"
    provide build native
    build native OFF
    demo ;;
  test)
    provide build native test browser
    build native ON
    ctest --preset native "${@:2}" ;;
  install)
    [[ -n ${2:-} && $# -le 3 ]] || misuse "install takes a folder and, for a cross build, its kind"
    preset=${3:-native}
    [[ $preset =~ ^(native|mingw64|s390x|aarch64)$ ]] || misuse "unknown kind of build '$preset'"
    prefix=$2
    [[ $prefix == /* ]] || prefix=$caller_folder/$prefix
    provide build "$preset"
    build "$preset" OFF
    cmake --install "build/$preset" --prefix "$prefix" ;;
  -h | --help) usage ;;
  '') misuse "no command given" ;;
  *) misuse "unknown command '$1'" ;;
esac
