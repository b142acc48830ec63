#!/bin/bash
# The threaded tests under ThreadSanitizer. Arguments go to ctest.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

configure races native
cmake --build --preset races --target thread_tests
# GCC 12's ThreadSanitizer cannot place its shadow memory under the address randomisation of newer kernels.
TSAN_OPTIONS=halt_on_error=1 setarch --addr-no-randomize ctest --preset races "$@"
