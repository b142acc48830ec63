#!/bin/bash
# Usage: tests/cluster/with-hosts.sh COMMAND...
# Runs COMMAND on "hosta", from which ssh reaches a real sshd on "hostb" and on "hostc". They share their files.
#
#   eth0     10.77.1.N and fd77::N, for N from 1 to 3. On hosta this is the bridge, with the ports to-hostb and to-hostc
#   docker0  172.17.0.1 on every host, so that it leads to the wrong one, and 10.78.N.1, which no other host can reach
# shellcheck source=tests/cluster/private.sh
source "$(dirname "$0")/private.sh"

# connect N [IP_OPTION...]
connect() {
  ip "${@:2}" -batch - <<END
link set lo up
link add docker0 type bridge
addr add 172.17.0.1/16 dev docker0
addr add 10.78.$1.1/24 dev docker0
link set docker0 up
addr add 10.77.1.$1/24 dev eth0
addr add fd77::$1/64 dev eth0 nodad
link set eth0 up
END
}

# add_host NAME N
add_host() {
  ip netns add "$1"
  ip link add "to-$1" type veth peer name eth0 netns "$1"
  ip link set "to-$1" master eth0 up
  connect "$2" -n "$1"
  echo "10.77.1.$2 $1" >>"$rig/hosts"
  ip netns exec "$1" unshare --uts --ipc sh -c \
    "hostname $1; exec /usr/sbin/sshd -D -f $rig/sshd_config -o PidFile=$rig/$1.pid -E $rig/$1.log" &
}

ssh-keygen -q -t ed25519 -N '' -f "$rig/host"
ssh-keygen -q -t ed25519 -N '' -f "$rig/user"
echo "* $(cat "$rig/host.pub")" >"$rig/known"
cat >"$rig/sshd_config" <<END
HostKey $rig/host
AuthorizedKeysFile $rig/user.pub
PasswordAuthentication no
StrictModes no
UsePAM no
END
cat >"$rig/ssh_config" <<END
IdentityFile $rig/user
IdentitiesOnly yes
UserKnownHostsFile $rig/known
BatchMode yes
KexAlgorithms curve25519-sha256
END
printf '127.0.0.1 localhost\n10.77.1.1 hosta\n' >"$rig/hosts"
echo 'hosts: files' >"$rig/nsswitch.conf"
for file in hosts nsswitch.conf ssh/ssh_config; do mount --bind "$rig/${file#*/}" "/etc/$file"; done
mkdir /run/sshd

hostname hosta
# A bridge would otherwise take the address of a port, and change it as the ports change.
ip link add eth0 address 02:77:00:00:00:01 type bridge
connect 1
add_host hostb 2
add_host hostc 3
for host in hostb hostc; do
  await test -s "$rig/$host.pid"
  await ssh -n -q "$host" true
done
"$@"
