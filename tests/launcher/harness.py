"""Runs mpiexec and the probe (see probe.cpp) as a user would. CTest says where they are."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
import unittest
import uuid
from pathlib import Path

MPIEXEC = Path(os.environ["TEST_MPIEXEC"])
EMULATOR = os.environ.get("TEST_EMULATOR", "").split()
WINDOWS = MPIEXEC.suffix == ".exe"
PATIENCE = 60
PIPE = subprocess.PIPE
# Wine's debugger would add its report to the output of a rank that crashes.
ENVIRONMENT = os.environ | {"LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": "winedbg.exe=d"}


def tool(name):
    return str(MPIEXEC.with_name(name + MPIEXEC.suffix))


PROBE = tool("launcher_probe")
needs_proc = unittest.skipUnless(Path("/proc/self").exists(), "finds processes through /proc")


def decode(output):
    return output.decode(errors="replace").replace("\r\n", "\n")


class LauncherTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.mark = uuid.uuid4().hex

    def start(self, *command, env=None, **streams):
        """Starts a program with no controlling terminal, and kills it if the test runs out of patience."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": PIPE, "stderr": PIPE, "bufsize": 0} | streams
        process = subprocess.Popen(
            [*EMULATOR, *map(str, command)],
            env=ENVIRONMENT | {"TEST_MARK": self.mark} | (env or {}),
            cwd=self.folder,
            start_new_session=True,
            **streams,
        )
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.addCleanup(watchdog.cancel)
        return process

    def finish(self, process):
        out, err = process.communicate(timeout=PATIENCE)
        return process.returncode, decode(out or b""), decode(err or b"")

    def run_job(self, *arguments, **keywords):
        return self.finish(self.start(MPIEXEC, *arguments, **keywords))

    def lines_of(self, *arguments, **keywords):
        """The sorted output of a job that must succeed in silence."""
        status, out, err = self.run_job(*arguments, **keywords)
        self.assertEqual((status, err), (0, ""))
        return sorted(out.splitlines())

    def assert_fails(self, result, status, pattern):
        """The job gave that status, and one line that matches."""
        self.assertRegex(result[2], rf"\Aweft: .*{pattern}.*\n\Z")
        self.assertEqual(result[0], status)

    def read_until(self, stream, ending):
        seen = b""
        while not seen.endswith(ending):
            letter = stream.read(1)
            self.assertTrue(letter, f"the output ended with {seen!r}")
            seen += letter
        return seen

    def start_ready(self, ranks, *command, **keywords):
        """Starts a job and waits for each rank's `ready` step. Returns the launcher and the ranks' process ids."""
        launcher = self.start(MPIEXEC, "-n", ranks, *command, **keywords)
        return launcher, [int(self.read_until(launcher.stdout, b"\n").split()[1]) for _ in range(ranks)]

    def live_processes(self):
        """The ids of the ranks that this test started, and of their descendants."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in (entry / "environ").read_bytes():
                    found.append(int(entry.name))
        return found

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_all_gone(self):
        self.wait_until(lambda: not self.live_processes())
