"""Runs the examples and some faulty programs as a user would, over every device."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MPIEXEC = Path(os.environ["WEFT_TEST_MPIEXEC"])
EMULATOR = os.environ["WEFT_TEST_EMULATOR"].split()
DEVICES = [[], ["--device", "tcp"], ["--net", "cs2"], ["--net", "atm"], ["--net", "ib-edr"]]


def program(name):
    return str(MPIEXEC.with_stem(name))


def command(ranks, device, name, *arguments):
    return [*EMULATOR, str(MPIEXEC), *device, "-n", str(ranks), program(name), *arguments]


def run(*job):
    return subprocess.run(command(*job), capture_output=True, text=True, timeout=120, stdin=subprocess.DEVNULL)


class Examples(unittest.TestCase):
    def check(self, name, expect, crowds=(1, 2, 7)):
        for device in DEVICES:
            for ranks in crowds:
                with self.subTest(device=device, ranks=ranks):
                    done = run(ranks, device, name)
                    self.assertEqual((done.returncode, done.stderr), (0, ""))
                    expect(done.stdout, ranks)

    def test_hello(self):
        def expect(output, ranks):
            greetings = sorted(line.split(" on ")[0] for line in output.splitlines())
            self.assertEqual(greetings, sorted(f"Hello from rank {rank} of {ranks}" for rank in range(ranks)))

        self.check("hello", expect)

    def test_ring(self):
        self.check("ring", lambda output, ranks: self.assertIn(f" as {ranks * (ranks - 1) // 2}\n", output))

    def test_pi(self):
        self.check("pi", lambda output, _: self.assertIn("about 3.1415926536,", output))

    def test_heat(self):
        self.check("heat", lambda output, _: self.assertIn("answer correct", output), (1, 2, 7, 64))

    def test_solver(self):
        self.check("solver", lambda output, _: self.assertIn("answer correct", output))

    def test_particles(self):
        self.check("particles", lambda output, _: self.assertIn("answer correct", output))

    def test_search(self):
        self.check("search", lambda output, _: self.assertEqual(output.count("answer correct"), 2))

    def test_ping_pong(self):
        def expect(output, _):
            heading, *rows, verdict = output.splitlines()
            self.assertEqual((heading, verdict), ("bytes,microseconds", "# answer correct"))
            self.assertEqual([int(row.split(",")[0]) for row in rows], [1 << power for power in range(21)])

        self.check("ping_pong", expect, (2, 3))

    def test_hash_table(self):
        self.check("hash_table", lambda output, _: self.assertIn("answer correct", output))

    def test_a_program_without_a_launcher_is_one_rank(self):
        done = subprocess.run([*EMULATOR, program("hello")], capture_output=True, text=True, timeout=60)
        self.assertIn("rank 0 of 1", done.stdout)


class Faults(unittest.TestCase):
    def test_a_bad_argument_ends_the_job_with_one_line(self):
        for device in DEVICES:
            done = run(3, device, "job_faults", "bad-rank")
            expected = "weft: rank 2: MPI_Send: dest is 3, but MPI_COMM_WORLD has ranks 0 to 2 (MPI_ERR_RANK) at "
            self.assertEqual((done.returncode, done.stderr[: len(expected)]), (6, expected))
            self.assertEqual(done.stderr.count("weft:"), 1)

    def test_the_worlds_handler_stands_in_only_where_none_was_chosen(self):
        self.assertEqual(run(1, [], "job_faults", "world-returns").stdout.strip(), "returned")
        self.assertIn("(MPI_ERR_GROUP)", run(1, [], "job_faults", "self-is-fatal").stderr)

    def test_abort_gives_its_code_and_keeps_the_output(self):
        for device in DEVICES:
            done = run(3, device, "job_faults", "abort")
            self.assertEqual((done.returncode, done.stdout.strip()), (42, "last words"))
            self.assertIn("rank 2: MPI_Abort", done.stderr)

    def test_calls_outside_init_and_finalize_are_named(self):
        for what, text in [
            ("before-init", "MPI_Comm_rank: it was called before MPI_Init"),
            ("init-twice", "MPI_Init: MPI was initialised before"),
            ("after-finalize", "MPI_Barrier: it was called after MPI_Finalize"),
        ]:
            done = run(2, [], "job_faults", what)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(text, done.stderr)

    def test_finalize_completes_a_freed_send(self):
        for device in DEVICES:
            self.assertEqual(run(2, device, "job_faults", "freed-send").stdout, "7\n")

    def test_a_peer_that_takes_nothing_holds_up_no_other_message(self):
        for device in DEVICES[:2]:
            with tempfile.TemporaryDirectory() as folder:
                self.assertEqual(run(3, device, "job_faults", "absent-peer", f"{folder}/signal").returncode, 0)

    @unittest.skipUnless(sys.platform == "linux" and not EMULATOR, "reads the peak memory of a process tree")
    def test_a_flooded_receiver_stays_small(self):
        for device in DEVICES[:3]:
            job = subprocess.Popen(command(2, device, "job_faults", "flood"), stdin=subprocess.DEVNULL)
            _, status, usage = os.wait4(job.pid, 0)
            job.returncode = os.waitstatus_to_exitcode(status)
            self.assertEqual(job.returncode, 0)
            self.assertGreater(usage.ru_maxrss, 16 * 1024, "the flood did not reach the receiver")
            self.assertLess(usage.ru_maxrss, 128 * 1024, device)


class OpenShmem(unittest.TestCase):
    def test_it_runs_without_mpi_and_ends_at_exit(self):
        for device in DEVICES:
            done = run(3, device, "shmem_scenes")
            self.assertEqual((done.returncode, done.stdout.splitlines(), done.stderr), (0, ["2.5 7"] * 3, ""))

    def test_a_mistake_ends_the_job_and_is_named(self):
        for mistake, text in [
            ("early", "shmem_barrier_all: it was called before shmem_init"),
            ("stack", "shmem_int_p: dest is not symmetric"),
            ("pe", "shmem_double_p: pe is 2, but the PEs are 0 to 1"),
            ("sizes", "but all PEs must give the same"),
            ("long", "run past the end of symmetric memory"),
        ]:
            done = run(2, [], "shmem_scenes", mistake)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(text, done.stderr)

    def test_global_exit_gives_its_status(self):
        self.assertEqual(run(3, [], "shmem_scenes", "exit").returncode, 9)


class Lives(unittest.TestCase):
    """lives.c explains the steps."""

    def test_mpi_starts_and_ends_in_any_order(self):
        for steps in ["(s)(s)(s)", "(s)IwF", "IwF(s)(s)", "(sIwFs)", "I(s)w(sFs)(s)"]:
            for device in DEVICES[:3]:
                with self.subTest(steps=steps, device=device):
                    done = run(5, device, "job_lives", steps)
                    self.assertEqual((done.returncode, done.stderr), (0, ""))
                    self.assertEqual(done.stdout.split(), ["10"] * (steps.count("s") + steps.count("w")))

    def test_ranks_need_not_have_the_same_sessions(self):
        for device in DEVICES[:3]:
            for first, second in [("()(ss)()", "(s(s))"), ("(IwF)(s)", "IwF(s)"), ("IwwF()", "IwwF")]:
                done = run(1, device, "job_lives", first, ":", "-n", "1", program("job_lives"), second)
                self.assertEqual((done.returncode, done.stdout.split(), done.stderr), (0, ["1", "1"], ""))

    def test_finalize_first_deletes_the_attributes_of_self(self):
        self.assertEqual(run(3, [], "job_lives", "IwabF").stdout.split(), ["3", "b", "3", "a", "3"])

    def test_a_rank_that_others_wait_for_is_missed(self):
        for steps, status, text in [
            ("(s)(qs)", 1, "rank 2 exited with status 0 without calling MPI_Finalize"),
            ("(s)x(s)", 3, "rank 2 exited with status 3, and other ranks started MPI again"),
            ("(w)", 5, "MPI_COMM_WORLD, which exists only between MPI_Init and MPI_Finalize"),
            ("()w", 16, "after the last session ended"),
        ]:
            done = run(3, [], "job_lives", steps)
            self.assertEqual(done.returncode, status)
            self.assertIn(text, done.stderr)


if __name__ == "__main__":
    unittest.main()
