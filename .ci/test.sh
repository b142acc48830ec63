#!/bin/bash
# The README's test command.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing ccache
./build.sh test "$@"
