"""What the tests of jobs on several hosts share."""

import re

from harness import MPIEXEC, LauncherTest, decode, tool

SCENES = tool("cluster_scenes")
WEFT = tool("weft")


class ClusterTest(LauncherTest):
    def neighbours_in(self, lines):
        """For each rank of the scene `where`, in order, how many ranks share its memory."""
        rows = sorted([int(word) for word in line.split()[:2]] for line in lines)
        self.assertEqual([rank for rank, _ in rows], list(range(len(rows))))
        return [neighbours for _, neighbours in rows]

    def invite(self, *arguments, **keywords):
        """Returns the mpiexec that invites, and its ticket."""
        host = self.start(MPIEXEC, *arguments, **keywords)
        return host, re.search(r"--join (\S+) PROGRAM", decode(self.read_until(host.stderr, b"\n")))[1]

    def assert_suite_passes(self, *command):
        """The command runs one of the GoogleTest programs that all ranks run together."""
        status, out, err = self.finish(self.start(*command))
        self.assertEqual(status, 0, out[-2000:] + err)
        self.assertRegex(out, r"PASSED  \] [1-9]")
