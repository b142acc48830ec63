#!/bin/bash
# ruff on all Python, mypy on all but its tests, and ShellCheck on the shell scripts.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing git mypy shellcheck
ruff_version=0.16.9
ruff_home=$WEFT_CACHE/ruff-$ruff_version
[ -x "$ruff_home/bin/ruff" ] || micromamba create --quiet --yes --prefix "$ruff_home" -c conda-forge "ruff=$ruff_version"

on_files '*.py' -- "$ruff_home/bin/ruff" check
on_files '*.py' -- "$ruff_home/bin/ruff" format --diff
on_files '*.py' ':!tests/' -- mypy
on_files '*.sh' .ci/run -- shellcheck --external-sources
