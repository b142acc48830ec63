"""Jobs whose other hosts are agents on this machine, started by a stand-in for ssh or joined by a ticket."""

import re
import socket

from cluster import SCENES, WEFT, ClusterTest
from harness import MPIEXEC, PIPE, PROBE, WINDOWS, decode, needs_proc

SSH = ("--ssh", f'"{PROBE}" ssh')
# Wine has no addr2line.
PLACE = r"scenes(\.c:\d+|\.exe)" if WINDOWS else r"scenes\.c:\d+"


class LoopbackTest(ClusterTest):
    def start(self, *command, env=None, **streams):
        return super().start(*command, env={"WEFT_INTERFACE": "127.0.0.1"} | (env or {}), **streams)


class Agents(LoopbackTest):
    def test_ranks_of_a_host_share_memory(self):
        for options, expected in (
            (("-hosts", "localhost:2,b:3"), [2, 2, 3, 3, 3]),
            (("-hosts", "b,c", "-ppn", 1, "-n", 3), [2, 1, 2]),
            (("-hosts", "b,c", "--device", "tcp"), [1, 1]),
            (("-hosts", "b:2"), [2, 2]),
            (("-hosts", "localhost,b:2", "--check"), [1, 2, 2]),
        ):
            self.assertEqual(self.neighbours_in(self.lines_of(*SSH, *options, SCENES)), expected, options)

    def test_agents_start_agents(self):
        lines = self.lines_of(*SSH, "-hosts", "b,c,d,e:2", SCENES, env={"WEFT_FANOUT": "1"})
        self.assertEqual(self.neighbours_in(lines), [1, 1, 1, 2, 2])

    def test_arguments_arrive_as_they_were_given(self):
        words = ["echo", "two words", "", "$HOME;`x`", '%PATH% "&" \\', "'é'"]
        self.assertEqual(self.run_job(*SSH, "-host", "b", PROBE, *words), (0, "".join(f"{w}\0" for w in words), ""))

    def test_input_and_output_pass_whole(self):
        data = b"".join(b"line %d\n" % number for number in range(100_000))
        job = self.start(MPIEXEC, *SSH, "-host", "b", PROBE, "copy", "err=done", stdin=PIPE)
        self.assertEqual(job.communicate(data), (data, b"done\n"))
        self.assertEqual(job.returncode, 0)

    def test_failures_name_the_rank_and_its_host(self):
        job = (*SSH, "-hosts", "localhost,b", SCENES)
        self.assertEqual(self.run_job(*job, "abort")[0], 42)
        self.assert_fails(self.run_job(*job, "desert"), 1, "rank 1 on b exited .* without calling MPI_Finalize")
        self.assertRegex(self.run_job(*job, "mistake")[2], rf"rank 1: MPI_Send.*{PLACE}")
        self.assert_fails(self.run_job(*SSH, "-host", "b", "absent"), 127, "host b: cannot find the program 'absent'")
        self.assert_fails(self.run_job("--ssh", "absent", "-host", "b", PROBE), 1, "host b: .*'absent'")

    def test_a_deadlock_across_hosts_is_reported(self):
        status, _, err = self.run_job(*SSH, "-hosts", "localhost,b:2", SCENES, "deadlock")
        self.assertEqual(status, 1)
        self.assertIn("deadlock: all 3 ranks", err)
        self.assertEqual(len(re.findall(rf"MPI_Recv\(source=\d, tag=7.*{PLACE}", err)), 3, err)

    @needs_proc
    def test_a_time_limit_ends_all_hosts(self):
        self.assertEqual(self.run_job(*SSH, "--timeout", 1, "-hosts", "b,c", SCENES, "work")[0], 124)
        self.assert_all_gone()

    def test_unlike_formats_are_refused_before_any_rank_goes_on(self):
        for hosts in ((), (*SSH, "-hosts", "b,c")):
            parts = (
                "-n",
                1,
                PROBE,
                "join",
                "say=admitted",
                "fence",
                ":",
                "-n",
                1,
                PROBE,
                "join-as=PDP-11",
                "say=admitted",
            )
            result = self.run_job(*hosts, *parts, "hang")
            self.assert_fails(result, 1, "unlike data formats: .*rank 1( on c)? has PDP-11")
            self.assertLess(result[1].count("admitted"), 2)

    def test_the_doctor_names_the_host_that_cannot_work(self):
        status, out, _ = self.finish(self.start(WEFT, "doctor", *SSH, "-hosts", "localhost,b"))
        self.assertEqual((status, out.splitlines()[-1]), (0, "Every host reaches every other."))
        (self.folder / "hosts").write_text("b\nc interface=absent0\n")
        status, out, _ = self.finish(self.start(WEFT, "doctor", *SSH, "-hostfile", "hosts"))
        self.assertEqual(status, 1)
        self.assertRegex(out, r"\Ab: works.*\nc: CANNOT WORK: .* no interface 'absent0'")


class Invitations(LoopbackTest):
    def join(self, ticket, *arguments):
        return self.start(MPIEXEC, "--join", ticket, *arguments)

    def test_guests_follow_the_ranks_of_the_host(self):
        host, ticket = self.invite("--invite", 2, "-n", 1, SCENES)
        first = self.join(ticket, "-n", 2, SCENES)
        self.read_until(host.stderr, b"(1 of 2)")
        second = self.start(MPIEXEC, "--join", "-", "-n", 1, SCENES, stdin=PIPE)
        second.stdin.write(f"{ticket.upper()}\r\n".encode())
        status, out, _ = self.finish(host)
        self.assertEqual((status, self.neighbours_in(out.splitlines())), (0, [1, 2, 2, 1]))
        self.assertEqual([self.finish(first), self.finish(second)], [(0, "", "")] * 2)

    def test_a_guest_runs_its_own_program_with_its_own_variables(self):
        host, ticket = self.invite("--invite", 1, "-n", 1, "-genv", "COLOUR", "red", PROBE, "say=host")
        guest = self.join(ticket, "-n", 1, PROBE, "variable=COLOUR", "exit=3")
        status, out, _ = self.finish(host)
        self.assertEqual((status, sorted(out.splitlines())), (3, ["host", "unset"]))
        self.assert_fails(self.finish(guest), 3, "rank 1 on .* exited with status 3")

    def test_strangers_do_not_disturb_the_job(self):
        host, ticket = self.invite("--invite", 1, "-n", 1, SCENES)
        secret, port, address = ticket.split("-")
        with socket.create_connection((address, port)), socket.create_connection((address, port)) as noisy:
            noisy.sendall(b"GET / HTTP/1.1\r\n" * 20)
            wrong = self.join(f"{secret[::-1]}-{port}-{address}", SCENES)
            self.assert_fails(self.finish(wrong), 1, "leads to no job")
            self.assert_fails(self.finish(self.join(ticket[5:], SCENES)), 2, "not a whole ticket")
            self.assertEqual(self.finish(self.join(ticket, "-n", 1, SCENES))[0], 0)
        self.assertEqual(self.finish(host)[0], 0)

    @needs_proc
    def test_either_side_may_die(self):
        for victim, words in ((0, "lost the job's mpiexec"), (1, "lost the host")):
            host, ticket = self.invite("--invite", 1, "-n", 1, SCENES, "work")
            both = [host, self.join(ticket, "-n", 1, SCENES, "work")]
            self.assertEqual(decode(self.read_until(host.stdout, b"\n")), "working\n")
            both[victim].kill()
            status, _, err = self.finish(both[1 - victim])
            self.assertEqual(status, 1)
            self.assertIn(words, err)
            self.assert_all_gone()

    def test_the_time_limit_covers_the_wait(self):
        host, _ = self.invite("--invite", 1, "--timeout", 0.1, SCENES)
        self.assert_fails(self.finish(host), 124, "only 0 of 1 machines")
