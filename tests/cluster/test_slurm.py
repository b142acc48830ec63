"""Jobs under a real Slurm. They need the nodes of with-slurm.sh."""

import os
from pathlib import Path

from cluster import SCENES, ClusterTest
from harness import MPIEXEC, tool

SRUN = ("srun", "--quiet", "--mpi=pmi2", "--nodes=2")
SALLOC = ("salloc", "--quiet", "--nodes=2", "--ntasks-per-node=2")


def setUpModule():
    if not Path(os.environ["SLURM_CONF"]).read_text().startswith("ClusterName=rig\n"):
        raise RuntimeError("run these tests under with-slurm.sh")


class Slurm(ClusterTest):
    def neighbours_under(self, *command):
        status, out, err = self.finish(self.start(*command, SCENES))
        self.assertEqual(status, 0, err)
        return self.neighbours_in(out.splitlines())

    def test_srun_starts_one_job(self):
        self.assertEqual(self.neighbours_under(*SRUN, "--ntasks=2"), [1, 1])
        self.assertEqual(self.neighbours_under(*SRUN, "--ntasks-per-node=3", "--distribution=cyclic"), [3] * 6)

    def test_the_suites_pass_under_srun(self):
        cases = "--gtest_filter=Collective.*:Datatype*"
        self.assert_suite_passes(*SRUN, "--ntasks-per-node=2", tool("job_tests"), cases)

    def test_a_failure_under_srun_ends_the_job(self):
        for scene, words in (("abort", "MPI_Abort"), ("desert", "rank 3 exited without calling MPI_Finalize")):
            status, _, err = self.finish(self.start(*SRUN, "--ntasks=4", SCENES, scene))
            self.assertNotEqual(status, 0)
            self.assertIn(words, err)

    def test_srun_without_pmi_is_named(self):
        status, out, err = self.finish(self.start("srun", "--mpi=none", "--ntasks=2", SCENES))
        self.assertNotEqual(status, 0)
        self.assertEqual(out, "")
        self.assertIn("srun --mpi=pmi2", err)

    def test_mpiexec_uses_the_nodes_of_an_allocation(self):
        self.assertEqual(self.neighbours_under(*SALLOC, MPIEXEC), [2, 2, 2, 2])
        self.assertEqual(self.neighbours_under(*SALLOC, MPIEXEC, "-n", 3), [2, 2, 1])
        self.assertEqual(self.neighbours_under(*SALLOC, MPIEXEC, "-localonly", "-n", 3), [3, 3, 3])
        self.assertEqual(self.finish(self.start(*SALLOC, MPIEXEC, SCENES, "abort"))[0], 42)
