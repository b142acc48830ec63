"""How a job ends, and with what status."""

import os
import signal

from harness import PROBE, WINDOWS, LauncherTest, needs_proc


class Endings(LauncherTest):
    def test_a_crash_is_named_and_all_output_is_kept(self):
        status, out, err = self.run_job("-n", 3, PROBE, "join", "say=before", "fence", "1@crash", "hang")
        self.assertRegex(err, "weft: rank 1 .*" + ("access violation" if WINDOWS else "signal 11 .SIGSEGV"))
        self.assertIn(status, [0xC0000005, 0xC0000005 % 256] if WINDOWS else [139])
        self.assertEqual(out, "before\n" * 3)

    def test_many_aborts_are_shown_once(self):
        self.assert_fails(self.run_job("-n", 8, PROBE, "join", "fence", "abort=7"), 7, "out of cheese")

    def test_an_abort_flushes_and_ends_the_others(self):
        result = self.run_job("-n", 2, "-x", "WEFT_OUTPUT=blocks", PROBE, "join", "1@say=why", "1@abort=0", "hang")
        self.assertEqual(result, (0, "why\n", "weft: out of cheese\n"))

    def test_leaving_without_finalize(self):
        for code, status in [(0, 1), (5, 5)]:
            result = self.run_job("-n", 2, PROBE, "join", f"1@exit={code}", "hang")
            self.assert_fails(result, status, f"rank 1 exited with status {code} without calling MPI_Finalize")

    def test_leaving_without_joining_before_or_after_the_others_join(self):
        for late, code, status in [(0, 0, 1), (1, 0, 1), (0, 4, 4)]:
            result = self.run_job("-n", 2, PROBE, f"{late}@sleep=300", f"1@exit={code}", "join", "hang")
            self.assert_fails(result, status, "rank 1 .* without calling MPI_Init")

    def test_a_failure_after_finalize_lets_the_others_finish(self):
        result = self.run_job("-n", 2, PROBE, "join", "finalize", "1@exit=3", "sleep=300", "say=done")
        self.assert_fails(result, 3, "rank 1 exited with status 3")
        self.assertEqual(result[1], "done\n")

    def test_so_does_a_failure_in_a_job_without_mpi(self):
        result = self.run_job("-n", 2, PROBE, "1@exit=3", "sleep=300", "say=done")
        self.assert_fails(result, 3, "rank 1 exited with status 3")
        self.assertEqual(result[1], "done\n")

    def test_a_rank_joins_once(self):
        result = self.run_job("-n", 1, PROBE, "run=join,finalize", "run=join,hang")
        self.assert_fails(result, 1, "a second program called MPI_Init")

    def test_timeout(self):
        self.assert_fails(self.run_job("--timeout", 0.2, "-n", 2, PROBE, "hang"), 124, "--timeout")

    @needs_proc
    def test_ranks_die_with_the_launcher(self):
        for steps in [["ready", "hang"], ["join", "ready", "hang"], ["run=join,ready,hang"]]:
            with self.subTest(steps):
                launcher, _ = self.start_ready(2, PROBE, *steps)
                self.assertGreaterEqual(len(self.live_processes()), 3)
                launcher.kill()
                self.assert_all_gone()

    def interrupt(self, launcher):
        # Wine turns SIGINT into Ctrl-C for that process alone, where a console would tell them all.
        for process in self.live_processes() if WINDOWS else [-launcher.pid]:
            os.kill(process, signal.SIGINT)

    @needs_proc
    def test_an_interrupt_reaches_each_rank_once(self):
        launcher, _ = self.start_ready(2, PROBE, "join", "catch", "ready", "await-interrupt", "finalize")
        self.interrupt(launcher)
        self.assertEqual(self.finish(launcher), (0, "interrupts: 1\n" * 2, ""))

    @needs_proc
    def test_ranks_that_ignore_an_interrupt_are_ended(self):
        launcher, _ = self.start_ready(2, PROBE, "join", "catch", "ready", "hang")
        self.interrupt(launcher)
        self.assert_fails(self.finish(launcher), 0xC000013A % 256 if WINDOWS else 130, "had to be ended")
        self.assert_all_gone()
