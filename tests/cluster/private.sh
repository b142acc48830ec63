# shellcheck shell=bash
# Sourced by the rigs. Runs the calling script again with a network, mounts and processes of its own, so that nothing
# reaches out of it or outlives it, and gives it the scratch folder $rig. Needs root.
set -euo pipefail

if [ -z "${WEFT_RIG:-}" ]; then
  rig=$(mktemp -d)
  trap 'rm -rf "$rig"' EXIT
  WEFT_RIG=$rig unshare --mount --pid --fork --kill-child --mount-proc --net --uts bash "$0" "$@"
  exit
fi
rig=$WEFT_RIG
unset WEFT_RIG
chmod 755 "$rig"
mount -t tmpfs -o mode=755 run /run
ip link set lo up

# await COMMAND...: runs it until it succeeds, for up to a minute.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if [ $SECONDS -ge $deadline ]; then
      echo "$0: gave up waiting for: $*" >&2
      tail -n 15 "$rig"/*.log >&2
      exit 125
    fi
    sleep 0.05
  done
}
