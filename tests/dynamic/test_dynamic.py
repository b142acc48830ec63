"""Spawned jobs, and jobs of separate launchers that meet. The programs are in scenes.cpp."""

import shutil
import unittest
from pathlib import Path

from harness import MPIEXEC, PIPE, WINDOWS, LauncherTest, needs_proc, tool

SCENES = tool("dynamic_scenes")
ALONE = ()
TWO = (MPIEXEC, "-n", 2)


class Scenes(LauncherTest):
    def play(self, launcher, *scene):
        """The sorted output of a scene that must succeed in silence."""
        return self.lines_after(self.start(*launcher, SCENES, *scene))

    def lines_after(self, process):
        status, out, err = self.finish(process)
        self.assertEqual((status, err), (0, ""))
        return sorted(out.splitlines())

    def leaves(self, count):
        return [f"leaf in {self.folder.name}"] * count


class Spawn(Scenes):
    def test_children_get_their_arguments_and_can_spawn(self):
        children = ["child 0 app 0 <two words> <>", "child 1 app 0 <two words> <>", "child 2 app 1"]
        for launcher in (TWO, ALONE):
            self.assertEqual(self.play(launcher, "family"), children + self.leaves(1))

    def test_labels_name_the_spawned_job(self):
        self.assertIn("[1,2] child 2 app 1", self.play((*TWO, "-l"), "family"))

    def test_ranks_that_never_met_reach_each_other(self):
        for launcher in (TWO, ALONE):
            self.assertEqual(self.play(launcher, "cousins"), [])

    def test_small_sends_stay_eager_between_jobs_of_unlike_size(self):
        self.assertEqual(self.play(ALONE, "flood"), [])

    def test_a_sleeping_rank_is_woken_by_either_job(self):
        self.assertEqual(self.play(TWO, "sleepers"), [])

    def test_names_are_shared_with_spawned_jobs(self):
        for launcher in (TWO, ALONE):
            self.assertEqual(self.play(launcher, "by_name"), [])

    def test_wdir_path_and_host(self):
        (self.folder / "work").mkdir()
        (self.folder / "tools").mkdir()
        shutil.copy(SCENES, self.folder / "tools" / ("copy" + Path(SCENES).suffix))
        lines = self.play(TWO, "spawn", "copy", "wdir", "work", "path", "tools", "host", "localhost")
        self.assertEqual(lines, self.leaves(1) + ["leaf in work"] * 2)

    def test_a_refused_spawn_ends_nothing(self):
        # This one is found, and fails only after the first program of the same call has started.
        broken = self.folder / "broken.exe"
        broken.write_bytes(b"\0")
        broken.chmod(0o755)
        for launcher, words, reason in (
            (TWO, ["absent"], "cannot find the program 'absent'"),
            (ALONE, ["absent"], "cannot find the program 'absent'"),
            (TWO, ["./broken.exe"], "cannot run './broken.exe'"),
            (TWO, [SCENES, "wdir", "absent"], "no such folder"),
            (TWO, [SCENES, "host", "elsewhere.invalid"], "this machine only"),
        ):
            message, *rest = self.play(launcher, "spawn", *words)
            self.assertIn(reason, message)
            self.assertEqual(rest, self.leaves(1))

    def test_a_simulated_job_cannot_spawn(self):
        status, _, err = self.run_job("--net", "ideal", "-n", 2, SCENES, "family")
        self.assertRegex(err, "simulated network.*MPI_ERR_SPAWN")
        self.assertNotEqual(status, 0)


class Endings(Scenes):
    def test_a_failing_child_ends_its_parents(self):
        for launcher in (TWO, ALONE):
            for fate, status, words in (
                ("abort", 7, "spawned job 1: rank 1: MPI_Abort"),
                ("exit", 5, "spawned job 1: rank 1 exited with status 5"),
                ("crash", 5 if WINDOWS else 139, "spawned job 1: rank 1 was ended by"),
            ):
                result = self.finish(self.start(*launcher, SCENES, "fate", fate))
                self.assertIn(f"weft: {words}", result[2])
                self.assertEqual(result[0], status)

    def test_the_command_lasts_as_long_as_its_children(self):
        for launcher in (TWO, ALONE):
            self.assertEqual(self.play(launcher, "fate", "late"), ["late"] * 2)

    @needs_proc
    def test_nothing_outlives_a_killed_launcher_or_singleton(self):
        for launcher in (TWO, ALONE):
            process = self.start(*launcher, SCENES, "fate", "wait")
            self.read_until(process.stdout, b"\n")
            process.kill()
            self.assert_all_gone()


class SeparateLaunchers(Scenes):
    def start_told(self, line, *command):
        process = self.start(*command, stdin=PIPE)
        process.stdin.write(line)
        return process

    def test_clients_come_and_go(self):
        server = self.start(*TWO, SCENES, "server", 3, stdin=PIPE)
        port = self.read_until(server.stdout, b"\n")
        # The last one ends while the server's root makes no MPI call.
        for launcher in (TWO, (*TWO, "--device", "tcp"), ALONE):
            self.assertEqual(self.lines_after(self.start_told(port, *launcher, SCENES, "client")), [])
        self.assertEqual(self.lines_after(server), [])

    def test_the_death_of_a_connected_job_ends_the_other(self):
        server = self.start(*TWO, SCENES, "server", 1)
        client = self.start_told(self.read_until(server.stdout, b"\n"), *TWO, SCENES, "client", "wait")
        self.read_until(client.stdout, b"\n")
        client.kill()
        status, _, err = self.finish(server)
        self.assertIn("of a connected job ended without calling MPI_Finalize", err)
        self.assertNotEqual(status, 0)

    def test_join(self):
        first = self.start(SCENES, "join", "listen")
        second = self.start_told(self.read_until(first.stdout, b"\n"), MPIEXEC, "-n", 1, SCENES, "join", "dial")
        self.assertEqual(self.lines_after(second), [])
        self.assertEqual(self.lines_after(first), [])


if __name__ == "__main__":
    unittest.main()
