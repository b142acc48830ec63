#!/bin/bash
# Every test of the Windows build, under Wine. Arguments go to ctest.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing wine wine64
configure mingw64 mingw64
cmake --build --preset mingw64
tests/with-wine.sh ctest --preset mingw64 "$@"
