"""What Weft says of a program that goes wrong, with no option given, and that it says nothing of a right one."""

import re
import time
import unittest
from pathlib import Path

from harness import MPIEXEC, PIPE, WINDOWS, LauncherTest, tool

SCENES = tool("explain_scenes")
SOURCE = Path(__file__).with_name("scenes.c").read_text().splitlines()
SHM, TCP = (), ("--device", "tcp")
PROCESSES, FIBERS = (("--net", "ib-edr", "--sim-host", host) for host in ("process", "fiber"))
EVERYWHERE = (SHM, TCP, PROCESSES, FIBERS)
# Longer than it takes to find a deadlock.
LONG_WAIT = 1.5


def at(name):
    (number,) = (number for number, line in enumerate(SOURCE, 1) if line.endswith(f"@{name}"))
    return f"at scenes.c:{number}"


class ExplainTest(LauncherTest):
    def assert_says(self, scene, *parts, ranks=2, ways=EVERYWHERE):
        for way in ways:
            with self.subTest(way):
                status, _, err = self.run_job("-n", ranks, *way, SCENES, scene)
                self.assertNotEqual(status, 0)
                for part in parts:
                    self.assertIn(part, re.sub(" +", " ", err))


class Deadlocks(ExplainTest):
    def test_a_cycle(self):
        self.assert_says(
            "ring",
            "weft: deadlock: all 3 ranks are waiting and no message is on its way\n",
            f"rank 0 MPI_Recv(source=2, tag=3, MPI_COMM_WORLD) {at('ring')}\n",
            "rank 0 -> rank 2 -> rank 1 -> rank 0\n",
            ranks=3,
        )

    def test_ranks_in_one_state_share_a_line(self):
        for ranks, way in ((12, SHM), (4096, FIBERS)):
            _, _, err = self.run_job("-n", ranks, *way, SCENES, "ring")
            self.assertIn(f"ranks r = 0-{ranks - 1}  MPI_Recv(source=(r-1)%{ranks}, tag=3,", err)
            self.assertLess(len(err.splitlines()), 8)

    def test_a_program_started_without_mpiexec(self):
        status, _, err = self.finish(self.start(SCENES, "ring"))
        self.assertNotEqual(status, 0)
        self.assertIn(f"{at('ring')}\n  rank 0 waits for itself", err)

    def test_another_tag(self):
        self.assert_says(
            "other_tag", at("other_tag"), "did send to rank 0, but with tag 1", f"Finalize {at('finalize')}"
        )

    def test_another_communicator(self):
        self.assert_says(
            "other_communicator",
            f"MPI_Wait for receive(source=1, tag=1, rows) {at('other_communicator')}",
            "but on MPI_COMM_WORLD",
            ways=(SHM, FIBERS),
        )

    def test_a_peer_in_finalize(self):
        self.assert_says("never_sent", at("never_sent"), "rank 1 is already in MPI_Finalize", ways=(TCP, FIBERS))

    def test_both_send_first(self):
        self.assert_says("both_send", f"(dest=1, tag=0, MPI_COMM_WORLD) {at('both_send')}", "rank 1 is sending too")

    def test_a_skipped_collective(self):
        self.assert_says(
            "skipped",
            f"ranks 0-1, 3 MPI_Allreduce(MPI_COMM_WORLD) {at('skipped')}",
            "rank 2 skipped this collective",
            ranks=4,
        )

    def test_a_lock_that_is_never_released(self):
        self.assert_says("lock_held", "deadlock", at("lock_held"), "rank 1 MPI_Win_", ways=(SHM, TCP))

    def test_between_a_parent_and_its_child(self):
        self.assert_says("with_child", "all 2 ranks are waiting", at("with_child"), ranks=1, ways=(SHM,))

    def test_after_a_child_has_ended(self):
        self.assert_says("after_child", "weft: deadlock", at("ring"), ranks=1, ways=(SHM, TCP))

    def test_a_skipped_fence(self):
        self.assert_says("skipped_fence", at("skipped_fence"), "rank 1 skipped this collective", ranks=3)

    def test_without_debug_information_the_function_is_named(self):
        _, _, err = self.run_job("-n", 2, tool("explain_scenes_without_lines"), "other_tag")
        self.assertIn("other_tag", err)
        self.assertIn("compile with -g", err)


class Endings(ExplainTest):
    def test_truncation(self):
        self.assert_says("truncated", "rank 1", "MPI_Recv", at("truncated"))

    def test_a_bad_argument(self):
        self.assert_says("bad_rank", "rank 1", "MPI_Send", at("bad_rank"), ways=(SHM, FIBERS))

    def test_a_name_stays_text(self):
        self.assert_says("strange_name", "a?b?c", at("strange_name"), ways=(SHM,))

    def test_a_crash(self):
        self.assert_says("crash", "rank 1 was ended by", at("crash"), ways=(SHM, PROCESSES, FIBERS))

    def test_a_crash_inside_a_call(self):
        self.assert_says("crash_in_call", f"in MPI_Reduce_local {at('crash_in_call')}", ways=(SHM,))

    def test_a_missing_finalize(self):
        self.assert_says(
            "no_finalize", f"without calling MPI_Finalize; its last MPI call was MPI_Barrier {at('no_finalize')}"
        )

    def test_a_timeout_says_where_every_rank_was(self):
        limit = ("--timeout", 8 if WINDOWS else 2)
        self.assert_says(
            "endless",
            f"MPI_Recv {at('waiting')}",
            f"rank 1 computing {at('endless')}",
            ways=(limit, limit + FIBERS),
        )


class Innocence(ExplainTest):
    def test_waiting_for_input(self):
        for way in (SHM, TCP, PROCESSES):
            with self.subTest(way):
                job = self.start(MPIEXEC, "-n", 3, *way, SCENES, "prompt", stdin=PIPE)
                self.read_until(job.stdout, b"ready")
                time.sleep(LONG_WAIT)
                job.stdin.write(b"x\n")
                status, _, err = self.finish(job)
                self.assertEqual(status, 0)
                self.assertNotIn("deadlock", err)

    def test_polling(self):
        self.assertEqual(self.lines_of("-n", 2, SCENES, "polls_for_a_while"), [])

    def test_a_thread_that_sleeps(self):
        self.assertEqual(self.lines_of("-n", 2, tool("explain_threaded")), [])

    @unittest.skipIf(WINDOWS, "takes ten seconds, and has no code of its own there")
    def test_endless_polling_is_only_suspected(self):
        job = self.start(MPIEXEC, "-n", 2, SCENES, "polls_for_ever")
        self.read_until(job.stderr, b"this may be a deadlock, but the job goes on")
        self.read_until(job.stderr, f"polls with MPI_Iprobe {at('polls_for_ever')}".encode())
        self.assertIsNone(job.poll())
