"""The two hosts of the simulator, compared with each other and with what each scene must print."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import EMULATOR, MPIEXEC, PIPE, WINDOWS, LauncherTest, decode, tool

HOSTS = ("process", "fiber")
SCENES = tool("hosts_scenes")
FILE_SCENES = tool("hosts_file_scenes")
EXAMPLES = sorted(source.stem for source in (Path(__file__).parents[2] / "examples").glob("*.c"))
Result = tuple[int, str, str]
only_posix = unittest.skipIf(WINDOWS, "fibers on Windows do not have this")


class HostTest(LauncherTest):
    def simulate(self, ranks: int, *arguments: object, net: str = "ib-edr", typed: bytes = b"") -> Result:
        job = self.start(MPIEXEC, "-n", ranks, "--net", net, "--compute", "off", *arguments, stdin=PIPE)
        out, err = job.communicate(typed)
        return job.returncode, decode(out), decode(err)

    def on_both(self, ranks: int, *arguments: object, typed: bytes = b"") -> tuple[int, list[str], list[str]]:
        """The status and the sorted, labelled lines, which must not depend on the host."""
        results = [self.simulate(ranks, "-l", "--sim-host", host, *arguments, typed=typed) for host in HOSTS]
        process, fiber = ((status, sorted(out.splitlines()), sorted(err.splitlines())) for status, out, err in results)
        self.assertEqual(fiber, process)
        return fiber


class Likeness(HostTest):
    def test_each_rank_has_its_own_state(self) -> None:
        status, out, _ = self.on_both(3, SCENES, "state", "xyz")
        self.assertEqual(status, 0)
        self.assertRegex("\n".join(out), r"\[2\] 9 1 \d+ \d+ b2 day 3 Cyz 2 0.33333333333333331")
        self.assertIn("[1] goodbye from 1", out)

    def test_options_are_parsed_across_waits(self) -> None:
        _, out, _ = self.on_both(3, SCENES, "options", "-ab", "file", "--long=5", "-n", "4")
        self.assertEqual(out, [f"[{rank}] a= b= l=5 n=4 options file end" for rank in range(3)])

    def test_lines_do_not_mix(self) -> None:
        _, out, err = self.on_both(4, SCENES, "output")
        lines = [f"rank {{0}} line {line}" for line in range(3)] + ["raw ", "unfinished"]
        self.assertEqual(
            list(filter(None, out)), [f"[{rank}] {text.format(rank)}" for rank in range(4) for text in lines]
        )
        self.assertEqual(err, [f"[{rank}] error {line}" for rank in range(4) for line in range(3)])

    def test_only_the_first_rank_reads_input(self) -> None:
        _, out, _ = self.on_both(2, SCENES, "input", typed=b"12\nwords\n")
        self.assertEqual(out, ["[0] 1 12 1 words", "[1] -1 -1 0 nothing"])

    def test_a_put_reaches_the_global_of_its_target(self) -> None:
        self.assertEqual(self.on_both(3, SCENES, "window"), (0, ["[0] 2", "[1] 0", "[2] 1"], []))

    def test_a_program_need_not_start_mpi(self) -> None:
        self.assertEqual(self.on_both(2, SCENES, "no_mpi"), (0, ["[0] 0", "[1] 1"], []))

    def test_endings(self) -> None:
        for way, message in {
            "status": "rank 2 exited with status 9",
            "early_exit": "rank 2 exited with status 5 without calling MPI_Finalize",
            "abort": "rank 2: MPI_Abort was called with error code 42",
            "deadlock": "deadlock: all 3 ranks are waiting",
            "crash": "rank 2 was ended by",
            "overflow": "rank 2 was ended by",
        }.items():
            if way == "overflow" and WINDOWS and EMULATOR:
                continue  # Wine ends such a process with status 0
            with self.subTest(way):
                results = [self.simulate(3, "--sim-host", host, SCENES, "ending", way) for host in HOSTS]
                self.assertEqual(results[0][0], results[1][0])
                for status, out, err in results:
                    self.assertNotEqual(status, 0)
                    self.assertIn("last words\n", out)
                    self.assertRegex(err, rf"(?m)^weft: .*{message}.*\n(  .*\n)*\Z")

    @only_posix
    def test_a_large_array_does_not_reach_another_stack(self) -> None:
        limited = ("sh", "-c", 'ulimit -s 8192 && exec "$@"', "sh", MPIEXEC)
        job = self.start(*limited, "-n", 3, "--net", "cs2", "--sim-host", "fiber", SCENES, "ending", "leap")
        self.assertIn("rank 2 was ended by signal 11", decode(job.communicate()[1]))

    @only_posix
    def test_a_crash_after_finalize_spares_the_others(self) -> None:
        status, out, err = self.on_both(2, SCENES, "ending", "late_crash")
        self.assertEqual((status, out), (139, ["[0] result", "[1] last words"]))
        self.assertRegex(err[-1], "rank 1 was ended by signal 11 .* after MPI_Finalize")

    @only_posix
    def test_cxx(self) -> None:
        status, out, _ = self.on_both(3, tool("hosts_cxx_scenes"), typed=b"word\n")
        self.assertEqual(status, 0)
        for line in ("[0] 2.25 word", "[1] 2.2 nothing", "[2] 2.25 nothing", "[1] thrown by 1", "[2] 90 minutes"):
            self.assertIn(line, out)
        self.assertEqual(sum(line.endswith("2 ends") for line in out), 2)

    @only_posix
    def test_an_uncaught_exception(self) -> None:
        status, _, err = self.simulate(2, "-l", "--sim-host", "fiber", tool("hosts_cxx_scenes"), "throw")
        self.assertEqual(status, 134)
        self.assertRegex(err, r"\[1\] .*nobody catches this\nweft: rank 1 was ended by signal 6")

    def test_every_example_has_the_same_event_log(self) -> None:
        for example in EXAMPLES:
            for net, options in (("cs2", ()), ("ib-edr", ("-ppn", 2, "--jitter", "2us"))):
                with self.subTest(example=example, net=net):
                    logs = []
                    for host in HOSTS:
                        arguments = (*options, "--sim-host", host, "--event-log", "log.csv", tool(example))
                        self.assertEqual(self.simulate(4, *arguments, net=net)[::2], (0, ""))
                        logs.append((self.folder / "log.csv").read_text())
                    self.assertRegex(logs[0], r"\Apicoseconds,event,rank,source,bytes\n\d+,arrival,")
                    self.assertTrue(logs[0].endswith(",end,3,,\n"))
                    self.assertTrue(logs[0] == logs[1], "the logs differ")


class Files(HostTest):
    def test_a_rank_that_waits_for_a_file_lets_the_others_run(self) -> None:
        for when in ("before", "during", "after"):
            for pause in ("sleep",) if WINDOWS else ("sleep", "yield"):
                with self.subTest(when=when, pause=pause):
                    self.assertEqual(self.on_both(2, FILE_SCENES, when, pause), (0, ["[0] found"], []))

    def test_a_rank_closes_only_its_own_output(self) -> None:
        for scene in ("fclose", "close"):
            self.assertEqual(self.on_both(3, FILE_SCENES, scene), (0, ["[0] line", "[0] number 0"], []))

    @only_posix
    def test_a_rank_assigns_only_its_own_stdout(self) -> None:
        self.assertEqual(self.on_both(3, FILE_SCENES, "assign"), (0, ["[0] line", "[0] number 0"], []))

    def test_fibers_stop_before_output_goes_astray(self) -> None:
        result = self.simulate(2, "--sim-host", "fiber", FILE_SCENES, "replace")
        self.assert_fails(result, 1, "rank 1 .* replace a standard stream, .* use --sim-host process")

    @only_posix
    def test_only_the_first_rank_finds_input_by_name(self) -> None:
        for path in ("/dev/stdin", "/dev/fd/0"):
            self.assertEqual(self.on_both(2, FILE_SCENES, "read", path, typed=b"x")[1], ["[0] 120", "[1] -1"])

    def test_fibers_stop_when_no_more_files_can_be_open(self) -> None:
        limited = () if WINDOWS else ("sh", "-c", 'ulimit -n 256 && exec "$@"', "sh")
        job = self.start(*limited, MPIEXEC, "-n", 64, "--net", "cs2", "--sim-host", "fiber", FILE_SCENES, "hoard")
        self.assertRegex(decode(job.communicate()[1]), "fopen beyond the limit on open files .* --sim-host process")
        self.assertEqual(job.returncode, 1)

    @only_posix
    def test_auto_takes_processes_for_a_stream_in_memory(self) -> None:
        _, out, err = self.simulate(9, "--summary", tool("hosts_with_fmemopen"))
        self.assertEqual(out.split(), ["2"] * 9)
        self.assertIn("ranks ran as processes, since the program uses fmemopen", err)


class Choice(HostTest):
    def test_many_ranks_of_a_safe_program_are_fibers(self) -> None:
        status, out, err = self.simulate(4096, "--summary", SCENES, "sum")
        self.assertEqual((status, out), (0, f"{sum(range(4096))}\n"))
        self.assertIn("weft: ranks ran as fibers\n", err)

    def test_auto_takes_processes_when_in_doubt(self) -> None:
        for program, printed, cause in (("with_chdir", "0", "uses _?chdir"), ("with_library", "1", "loads .*counter")):
            _, out, err = self.simulate(9, "--summary", tool(f"hosts_{program}"))
            self.assertEqual(out.split(), [printed] * 9)
            self.assertRegex(err, f"ranks ran as processes, since the program {cause}")

    def test_auto_takes_processes_for_windows_when_computing_counts(self) -> None:
        _, _, err = self.simulate(129, "--compute", "measured", "--summary", SCENES, "sum")
        self.assertIn("ranks ran as processes, since the program uses MPI_Win_create\n", err)

    def test_fibers_stop_at_an_unsafe_call(self) -> None:
        command = ("--sim-host", "fiber", tool("hosts_with_chdir"))
        self.assertEqual(self.simulate(2, *command), (0, "0\n0\n", ""))
        self.assert_fails(self.simulate(2, *command, ".."), 1, "rank 0 called _?chdir, .* use --sim-host process")

    def test_what_cannot_be_fibers_is_refused(self) -> None:
        for cause, command in {
            "loads .*counter": [tool("hosts_with_library")],
            "not itself linked": [MPIEXEC],
            "more than one program": [SCENES, "sum", ":", SCENES, "sum"],
        }.items():
            self.assert_fails(self.simulate(2, "--sim-host", "fiber", *command), 126, cause)

    @only_posix
    def test_a_damaged_executable_is_refused(self) -> None:
        whole = Path(SCENES).read_bytes()
        for content in (b"#!/bin/sh\n", whole[:100], whole[: len(whole) // 2]):
            damaged = self.folder / "damaged"
            damaged.write_bytes(content)
            damaged.chmod(0o755)
            self.assert_fails(self.simulate(2, "--sim-host", "fiber", damaged), 126, "not an ordinary executable")

    def test_too_many_ranks_are_refused_with_the_estimate(self) -> None:
        result = self.simulate(2**24, "--sim-host", "process", SCENES, "sum")
        self.assert_fails(result, 1, r"16777216 ranks need at least [\d.]+ [GT]iB of memory, but only")

    def test_bad_options(self) -> None:
        for option, value, status, cause in (
            ("--sim-host", "thread", 2, "takes auto.process.fiber"),
            ("--seed", "-1", 2, "takes a whole number"),
            ("--jitter", "5", 1, "--jitter: .*unit"),
            ("--event-log", "no/such/folder", 1, "cannot write the event log"),
            ("--summary-file", "no/such/folder", 1, "cannot write the summary"),
        ):
            self.assert_fails(self.simulate(2, option, value, SCENES, "sum"), status, cause)


class SimulatedTime(HostTest):
    def test_sleeps_clocks_and_declared_computing(self) -> None:
        for host in HOSTS:
            for net, expected in (("ib-edr", 3 * 3600), ("ib-edr,node.speed=4", 1.5 * 3600)):
                simulated, *clocks = self.simulate(2, "--sim-host", host, SCENES, "clocks", net=net)[1].split()
                self.assertEqual((simulated, len(clocks)), ("1", 3))
                for seconds in clocks:
                    self.assertAlmostEqual(float(seconds), expected, delta=1.1)

    def test_a_real_run_ignores_declared_computing(self) -> None:
        simulated, seconds, *_ = self.lines_of("-n", 1, SCENES, "clocks")[0].split()
        self.assertEqual(simulated, "0")
        self.assertLess(float(seconds), 7200)

    def test_declared_time_must_be_possible(self) -> None:
        for seconds, cause in (("-1", "negative"), ("1e30", "50 days")):
            status, _, err = self.simulate(1, SCENES, "declare", seconds)
            self.assertNotEqual(status, 0)
            self.assertRegex(err, f"MPIX_Declare_computing.*{cause}")

    def test_messages_arrive_in_the_order_of_waking(self) -> None:
        self.assertEqual(self.on_both(4, SCENES, "sleepers")[1], ["[0] 3 2 1 "])

    def test_the_summary_says_when_clocks_stay_real(self) -> None:
        _, _, err = self.simulate(2, "--summary", tool("hosts_threaded"))
        self.assertIn("weft: sleeps and all clocks but MPI_Wtime stayed in real time, as the program uses ", err)

    def test_the_summary_counts_declared_computing(self) -> None:
        _, _, err = self.simulate(2, "--summary", "--summary-file", "figures", SCENES, "declare", "2")
        self.assertRegex((self.folder / "figures").read_text(), r"\Aseconds 2.00000\d+\ncomputing 0.9999")
        self.assertRegex(err, r"simulated 2 s .*\nweft: computing 100%, .*\n.*\nweft: busiest link: .*, busy 0% of")

    def test_a_seed_chooses_among_legal_orders(self) -> None:
        results = [self.on_both(5, "--jitter", "20us", "--seed", seed, SCENES, "race") for seed in range(4)]
        self.assertEqual({status for status, _, _ in results}, {0})
        self.assertEqual(len({out[0] for _, out, _ in results}), 4)

    @only_posix
    def test_a_terminal_shows_progress_and_erases_it(self) -> None:
        ours, theirs = os.openpty()
        with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as far_end:
            job = self.start(MPIEXEC, "-n", 2, "--net", "cs2", SCENES, "input", stdin=subprocess.PIPE, stderr=far_end)
            status = self.read_until(terminal, b"so far\r")
            job.communicate(b"")
            rest = self.read_until(terminal, b" on cs2")
        self.assertRegex(status, rb"\Aweft: simulated [\d.]+ .?s so far\r")
        self.assertTrue(re.match(rb" {%d}\rweft: simulated" % (len(status) - 1), rest), rest)
