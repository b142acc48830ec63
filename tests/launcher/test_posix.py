"""Terminals, signals, scripts and limits."""

import fcntl
import os
import pty
import resource
import signal
import termios

from harness import MPIEXEC, PROBE, LauncherTest


class Terminal(LauncherTest):
    def start_on_terminal(self, *arguments):
        master, slave = pty.openpty()
        self.terminal = os.fdopen(master, "r+b", buffering=0)
        self.addCleanup(self.terminal.close)
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        launcher = self.start(MPIEXEC, *arguments, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0), **streams)
        os.close(slave)
        return launcher

    def test_a_program_without_mpi_prompts_as_it_would_alone(self):
        launcher = self.start_on_terminal("-n", 1, PROBE, "prompt=name? ", "read")
        self.read_until(self.terminal, b"name? ")
        self.terminal.write(b"Ada\n")
        self.assertEqual(self.read_until(self.terminal, b"\nAda\r\n"), b"Ada\r\nAda\r\n")
        self.assertEqual(launcher.wait(), 0)

    def test_a_line_left_open_does_not_hide_the_others(self):
        self.start_on_terminal("-n", 2, PROBE, "join", "0@out=working", "fence", "1@sleep=200", "1@say=news", "hang")
        self.assertIn(b"news", self.read_until(self.terminal, b"news\r\n").splitlines())

    def test_ctrl_c_reaches_each_rank_once(self):
        launcher = self.start_on_terminal(
            "-n", 2, PROBE, "catch", "join", "fence", "0@say=go", "await-interrupt", "finalize"
        )
        self.read_until(self.terminal, b"go\r\n")
        self.terminal.write(b"\x03")
        self.read_until(self.terminal, b"interrupts: 1\r\ninterrupts: 1\r\n")
        self.assertEqual(launcher.wait(), 0)

    def test_programs_under_two_scripts_die_with_the_launcher(self):
        script = f"trap '' HUP; ('{PROBE}' join fence 0@say=go hang; true); true"
        launcher = self.start_on_terminal("-n", 2, "sh", "-c", script)
        self.read_until(self.terminal, b"go\r\n")
        launcher.kill()
        self.assert_all_gone()


class Posix(LauncherTest):
    def test_a_killed_rank_is_named_and_nothing_is_left(self):
        launcher, ranks = self.start_ready(3, PROBE, "join", "ready", "hang", env={"TMPDIR": str(self.folder)})
        os.kill(ranks[0], signal.SIGKILL)
        self.assert_fails(self.finish(launcher), 137, r"rank \d .*SIGKILL")
        self.assertEqual((self.live_processes(), list(self.folder.iterdir())), ([], []))

    def test_signals_are_passed_on(self):
        for number in [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1]:
            launcher, _ = self.start_ready(2, PROBE, "join", "ready", "hang")
            launcher.send_signal(number)
            self.assert_fails(self.finish(launcher), 128 + number, number.name)

    def test_ranks_get_our_signal_settings_and_limits(self):
        def prepare():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_NOFILE, (200, 300))

        command = ["grep", "-hE", "^Sig(Blk|Ign)|open files", "/proc/self/status", "/proc/self/limits"]
        alone = self.finish(self.start(*command, preexec_fn=prepare))
        self.assertEqual(self.run_job("-n", 1, *command, preexec_fn=prepare), alone)
        self.assert_fails(self.run_job("-n", 100, "true", preexec_fn=prepare), 1, "ulimit -Hn")

    def test_a_thousand_ranks_fit_the_kernels_default_limits(self):
        def prepare():
            resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 4096))

        lines = self.lines_of("-n", 1000, PROBE, "join", "neighbour", "finalize", preexec_fn=prepare)
        self.assertEqual(len(set(lines)), 1000)

    def test_what_a_rank_leaves_behind_is_heard_and_then_ended(self):
        self.assertEqual(self.lines_of("-n", 1, "sh", "-c", "(echo late; sleep 600) &"), ["late"])
        self.assert_all_gone()

    def test_an_abort_code_is_never_cut_down_to_success(self):
        self.assert_fails(self.run_job("-n", 1, PROBE, "join", "abort=256"), 1, "out of cheese")

    def test_a_full_disk_is_reported(self):
        with open("/dev/full", "wb") as full:
            self.assert_fails(self.run_job("-n", 1, PROBE, "say=x", stdout=full), 1, "No space left")

    def test_closed_standard_streams(self):
        job = self.start(
            "sh", "-c", '"$@" <&- >&- 2>&-', "sh", MPIEXEC, "-n", 2, PROBE, "join", "neighbour", "finalize"
        )
        self.assertEqual(self.finish(job), (0, "", ""))

    def test_a_script_with_a_missing_interpreter(self):
        script = self.folder / "script"
        script.write_text("#!/no/such/shell\n")
        script.chmod(0o755)
        self.assert_fails(self.run_job("-n", 2, script), 126, "the interpreter of")

    def test_nonsense_on_the_channel_ends_the_job(self):
        script = 'set -- $WEFT_TICKET; echo nonsense for the launcher >&"${11%%:*}"; sleep 600'
        self.assert_fails(self.run_job("-n", 1, "bash", "-c", script), 1, "rank 0: a control message")
