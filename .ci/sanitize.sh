#!/bin/bash
# The unit tests under AddressSanitizer and UBSan. Arguments go to ctest.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

configure sanitize native
cmake --build --preset sanitize --target unit_tests
ctest --preset sanitize "$@"
