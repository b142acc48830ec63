#!/bin/bash
# clang-tidy on the C and C++ sources given, or on all of them, including those for Windows.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing git clang-tidy-19
configure native native
configure mingw64 mingw64
# Some headers are generated.
cmake --build --preset native --target weft_generated
cmake --build --preset mingw64 --target weft_generated

[ $# != 0 ] || set -- '*.c' '*.cpp'
on_files "$@" -- python3 .ci/tidy.py --cache "$WEFT_CACHE/tidy" --build build/native --build build/mingw64
