#!/bin/bash
# Usage: tests/with-wine.sh COMMAND...
# Runs COMMAND (ctest, wine x.exe, ...) with a Wine server of its own, already started, so that a Windows process
# starts in milliseconds. Then stops that server, and with it any Windows process left behind.
# Runs that overlap each need their own WINEPREFIX.
set -eu

export WINEPREFIX=${WINEPREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/weft/wine}
export WINEARCH=win64 WINEDEBUG=${WINEDEBUG:--all}
export WINEDLLOVERRIDES='mscoree,mshtml=' # or a new prefix offers to download Mono and Gecko
export LC_ALL=C.UTF-8                     # Wine decodes arguments and file names by the locale

mkdir -p "$WINEPREFIX"
# Wine's background processes would hold the caller's pipes open.
if ! wineserver --persistent </dev/null >/dev/null 2>&1; then
  echo "with-wine: cannot start a server for $WINEPREFIX; is another one using it?" >&2
  exit 125
fi
trap 'wineserver --kill; wineserver --wait' EXIT
if ! timeout 300 wine wineboot </dev/null >/dev/null 2>&1; then
  echo "with-wine: cannot set up $WINEPREFIX" >&2
  exit 125
fi
# Debian's Wine has no preloader, so a randomly placed heap can take an address that every Windows process needs.
if setarch --addr-no-randomize true 2>/dev/null; then
  setarch --addr-no-randomize "$@"
else
  "$@"
fi
