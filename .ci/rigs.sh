#!/bin/bash
# Jobs over a real sshd and a real Slurm, on hosts that are namespaces of this machine. Needs root, or sudo.
# shellcheck source=.ci/common.sh
source "$(dirname "$0")/common.sh"

install_missing iproute2 openssh-client openssh-server munge slurm-client slurmctld slurmd
configure native native
cmake --build --preset native --target cluster_programs

# in_rig RIG SUITE
in_rig() {
  as_root env TEST_MPIEXEC="$PWD/build/native/bin/mpiexec" PYTHONPATH="$PWD/tests/launcher:$PWD/tests/cluster" \
    timeout --kill-after 10 600 "tests/cluster/$1" python3 -B -m unittest --verbose "$2"
}

in_rig with-hosts.sh test_ssh
in_rig with-slurm.sh test_slurm
