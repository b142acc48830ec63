#!/bin/bash
# Usage: tests/cluster/with-slurm.sh COMMAND...
# Runs COMMAND beside a Slurm of its own, whose nodes n1 and n2 are both on loopback.
# shellcheck source=tests/cluster/private.sh
source "$(dirname "$0")/private.sh"

hostname localhost
# Slurm resolves names with AI_ADDRCONFIG, for which 127.0.0.1 does not count as an address.
ip addr add 127.0.0.2/8 dev lo
mkdir /run/munge "$rig"/{state,spool.n1,spool.n2}
mungekey --create --keyfile "$rig/key"
munged --key-file="$rig/key" --log-file="$rig/munged.log" --seed-file="$rig/seed"
export SLURM_CONF=$rig/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=rig
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
StateSaveLocation=$rig/state
SlurmdSpoolDir=$rig/spool.%n
SlurmctldPidFile=$rig/controller.pid
SlurmdPidFile=$rig/%n.pid
SlurmctldLogFile=$rig/controller.log
SlurmdLogFile=$rig/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=4
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=4
PartitionName=p Nodes=ALL Default=YES State=UP
END
slurmctld -c
slurmd -N n1
slurmd -N n2

are_idle() { [ "$(sinfo --noheader --format '%t %D' 2>/dev/null)" = 'idle 2' ]; }
await are_idle
"$@"
