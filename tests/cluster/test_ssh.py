"""Jobs over a real sshd. They need the hosts of with-hosts.sh."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from cluster import SCENES, WEFT, ClusterTest
from harness import MPIEXEC, PROBE, tool

IMPATIENT = {"WEFT_HOST_TIMEOUT": "4"}


def setUpModule():
    if socket.gethostname() != "hosta" or socket.gethostbyname("hostb") != "10.77.1.2":
        raise RuntimeError("run these tests under with-hosts.sh")


def ip(*words):
    subprocess.run(["ip", *words], check=True)


class Starting(ClusterTest):
    def test_each_rank_runs_on_its_host(self):
        (self.folder / "hosts").write_bytes(b"\xef\xbb\xbf# lab\r\nHostA:1\r\nhostb\tslots=2\r\n10.77.1.3 2")
        expected = ["0 1 hosta", "1 2 hostb", "2 2 hostb", "3 2 hostc", "4 2 hostc"]
        self.assertEqual(self.lines_of("-hostfile", "hosts", SCENES), expected)
        self.assertEqual(self.lines_of("-hostfile", "hosts", SCENES, env={"WEFT_FANOUT": "1"}), expected)

    def test_interfaces_and_ports_can_be_named(self):
        for options in (("--interface", "fd77::/64"), ("--interface", "eth0", "--ports", "50000-50001")):
            lines = self.lines_of("-hosts", "hosta:2,hostb:2", *options, SCENES)
            self.assertEqual(self.neighbours_in(lines), [2] * 4)
        result = self.run_job("-hosts", "hosta,hostb", "--interface", "10.78.0.0/16", SCENES)
        self.assertNotEqual(result[0], 0)
        self.assertRegex(result[2], r"cannot reach rank \d on host[ab]: 10\.78\.")

    def test_a_host_has_its_own_install_program_and_folder(self):
        prefix = self.folder / "it's $HOME & é"
        (prefix / "bin").mkdir(parents=True)
        shutil.copy(MPIEXEC, prefix / "bin")
        shutil.copy(PROBE, prefix / "own probe")
        (self.folder / "job.pg").write_text(f'local 0\nhostb 1 "./own probe" prefix="{prefix}" wdir="{prefix}"\n')
        lines = self.lines_of("--procgroup", "job.pg", "-x", "A", PROBE, "folder", "variable=A", env={"A": "'a b'"})
        self.assertEqual(lines, sorted([self.folder.name, prefix.name, "'a b'", "'a b'"]))

    def test_a_host_that_cannot_start_is_named(self):
        self.assert_fails(self.run_job("-hosts", "hostb,hostz", SCENES), 1, "host hostz: .*Could not resolve")
        self.assert_fails(self.run_job("-host", "hostb", "--prefix", "/absent", SCENES), 1, "host hostb: .*/absent/bin")

    def test_another_version_is_refused(self):
        agent = self.folder / "bin" / "mpiexec"
        agent.parent.mkdir()
        agent.write_text("#!/bin/sh\necho Welcome; echo weft-agent-protocol 7; cat >/dev/null\n")
        agent.chmod(0o755)
        result = self.run_job("-host", "hostb", "--prefix", self.folder, SCENES)
        self.assert_fails(result, 1, r"hostb: .*version 7 and ours version \d+")

    def test_a_guest_joins_from_another_host(self):
        host, ticket = self.invite("--invite", 1, "-n", 1, SCENES)
        guest = self.start("ssh", "hostb", f"'{MPIEXEC}' --join {ticket} -n 2 '{SCENES}'")
        status, out, _ = self.finish(host)
        self.assertEqual((status, sorted(out.splitlines())), (0, ["0 1 hosta", "1 2 hostb", "2 2 hostb"]))
        self.assertEqual(self.finish(guest)[0], 0)

    def test_the_doctor_names_the_pair_that_cannot_work(self):
        doctor = (WEFT, "doctor", "-hosts", "hosta,hostb,hostc", "--interface", "10.77.1.0/24")
        self.assertEqual(self.finish(self.start(*doctor))[0], 0)
        ip("-n", "hostb", "route", "add", "prohibit", "10.77.1.3")
        self.addCleanup(ip, "-n", "hostb", "route", "del", "prohibit", "10.77.1.3")
        status, out, _ = self.finish(self.start(*doctor))
        pairs = [line.split(":")[0] for line in out.splitlines() if "CANNOT" in line]
        self.assertEqual((status, pairs), (1, ["hostb CANNOT REACH hostc", "hostc CANNOT REACH hostb"]))


class Suites(ClusterTest):
    def test_hosts_with_equal_shares(self):
        self.assert_suite_passes(MPIEXEC, "-hosts", "hosta:2,hostb:2", tool("job_tests"))

    def test_hosts_with_unequal_shares(self):
        self.assert_suite_passes(MPIEXEC, "-hosts", "hostb,hostc", "-ppn", 1, "-n", 3, tool("job_tests"))

    def test_windows(self):
        self.assert_suite_passes(MPIEXEC, "-hosts", "hosta:2,hostb:1", tool("rma_tests"))


class Faults(ClusterTest):
    def start_working(self, **keywords):
        job = self.start(MPIEXEC, "-x", "TEST_MARK", "-hosts", "hosta,hostb:2", SCENES, "work", **keywords)
        self.read_until(job.stdout, b"working\n")
        return job

    def remote_ranks(self):
        return [p for p in self.live_processes() if b"SSH_CONNECTION=" in Path(f"/proc/{p}/environ").read_bytes()]

    def agent(self):
        return int(Path(f"/proc/{self.remote_ranks()[0]}/stat").read_text().split()[3])

    def test_the_link_is_cut(self):
        job = self.start_working(env=IMPATIENT)
        ip("link", "set", "to-hostb", "nomaster")
        self.addCleanup(ip, "neighbour", "flush", "all")
        self.addCleanup(ip, "-n", "hostb", "neighbour", "flush", "all")
        self.addCleanup(ip, "link", "set", "to-hostb", "master", "eth0")
        self.assert_fails(self.finish(job), 1, "lost the host hostb: it has not answered for 4 seconds")
        self.assert_all_gone()

    def test_the_agent_is_killed(self):
        job = self.start_working()
        os.kill(self.agent(), signal.SIGKILL)
        self.assert_fails(self.finish(job), 1, "lost the host hostb")
        self.assert_all_gone()

    def test_a_remote_rank_is_killed(self):
        job = self.start_working()
        os.kill(self.remote_ranks()[0], signal.SIGKILL)
        self.assert_fails(self.finish(job), 137, "rank [12] on hostb was ended by")
        self.assert_all_gone()

    def test_mpiexec_is_killed_or_interrupted(self):
        for number in (signal.SIGKILL, signal.SIGINT):
            job = self.start_working()
            job.send_signal(number)
            self.assertIn(self.finish(job)[0], (-number, 128 + number))
            self.assert_all_gone()

    def test_a_silent_rank_is_not_a_dead_host(self):
        lines = self.lines_of("-host", "hostb", PROBE, "sleep=6000", "say=awake", env=IMPATIENT)
        self.assertEqual(lines, ["awake"])
