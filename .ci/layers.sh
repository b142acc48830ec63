#!/bin/bash
# The direction of includes, and that only platform/ knows the operating system.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing git python3
on_files '*.c' '*.h' '*.cpp' '*.hpp' -- python3 .ci/layers.py
