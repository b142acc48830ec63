#!/bin/bash
# The layout of all C and C++ code. With --fix, rewrites it.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing git clang-format-19
mode=(--dry-run --Werror)
[ "${1:-}" != --fix ] || mode=(-i)
on_files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' -- clang-format-19 "${mode[@]}"
