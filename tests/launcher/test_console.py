"""A job's standard streams behave as one program's do."""

import random
import subprocess
from collections import Counter

from harness import MPIEXEC, PIPE, PROBE, LauncherTest, needs_proc


class Console(LauncherTest):
    def test_lines_never_mix(self):
        counts = Counter(self.lines_of("-n", 4, PROBE, "lines=500", "long-lines=9000000"))
        shapes = {(line[0], len(line), len(set(line))): count for line, count in counts.items()}
        expected = {(letter, length, 1): n for letter in "abcd" for length, n in [(60, 500), (9000000, 4)]}
        self.assertEqual(shapes, expected)

    def test_a_prompt_shows_without_a_flush(self):
        job = self.start(MPIEXEC, "-n", 2, PROBE, "join", "0@prompt=name? ", "0@read", "finalize", stdin=PIPE)
        self.assertEqual(self.read_until(job.stdout, b"? "), b"name? ")
        job.stdin.write(b"Ada\n")
        self.assertEqual(self.finish(job), (0, "Ada\n", ""))

    def test_an_open_line_cannot_block_the_rank_that_it_waits_for(self):
        steps = ["join", "0@out=working", "fence", "1@long-lines=9000000", "fence", "0@say=done", "finalize"]
        lines = self.lines_of("-n", 2, PROBE, *steps)
        self.assertEqual(
            [(line[:7], len(line)) for line in lines], [("bbbbbbb", 9000000)] * 4 + [("done", 4), ("working", 7)]
        )

    def test_input_reaches_rank_0_intact(self):
        data = random.Random(1).randbytes(20_000_000).translate(None, b"\r\x1a")  # Windows reads text
        job = self.start(MPIEXEC, "-n", 3, PROBE, "copy", stdin=PIPE)
        self.assertTrue(job.communicate(data) == (data, b""))

    def test_other_ranks_get_end_of_file(self):
        job = self.start(MPIEXEC, "-n", 2, PROBE, "1@read", stdin=PIPE)
        self.assertEqual(self.read_until(job.stdout, b"\n").strip(), b"end of file")

    def test_streams_stay_apart_and_can_be_labelled(self):
        steps = ["-n", 2, PROBE, "1@say=out", "0@err=err"]
        self.assertEqual(self.run_job(*steps), (0, "out\n", "err\n"))
        self.assertEqual(self.run_job("-l", *steps), (0, "[1] out\n", "[0] err\n"))
        self.assertEqual(self.run_job("--tag-output", *steps), (0, "[1,1]<stdout>:out\n", "[1,0]<stderr>:err\n"))

    def test_joined_streams_keep_their_order(self):
        with open(self.folder / "log", "wb") as log:
            self.run_job(
                "-n", 1, PROBE, "join", "say=1", "err=2", "out=3", "abort=1", stdout=log, stderr=subprocess.STDOUT
            )
        self.assertEqual((self.folder / "log").read_text(), "1\n2\n3\nweft: out of cheese\n")

    def test_a_reader_that_leaves_ends_the_job(self):
        job = self.start(MPIEXEC, "-n", 2, PROBE, "lines=2000000000")
        self.read_until(job.stdout, b"\n")
        job.stdout.close()
        self.assertEqual((job.wait(), job.stderr.read()), (141, b""))

    @needs_proc
    def test_a_slow_reader_holds_up_the_writer_but_not_the_news_of_a_crash(self):
        steps = ["0@long-lines=9000000", "0@touch=all-written", "1@sleep=1000", "1@crash"]
        job = self.start(MPIEXEC, "-n", 2, PROBE, *steps)
        self.assertIn(b"rank 1", self.read_until(job.stderr, b"weft: rank 1"))
        self.wait_until(lambda: self.live_processes() == [job.pid])
        self.assertFalse((self.folder / "all-written").exists())
        self.assertEqual(set(self.finish(job)[1]), {"a"})

    def test_a_timeout_does_not_wait_for_a_reader(self):
        job = self.start(MPIEXEC, "--timeout", 1, "-n", 1, PROBE, "long-lines=9000000")
        self.assertEqual(job.wait(), 124)
