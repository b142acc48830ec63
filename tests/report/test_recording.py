"""What --report and --trace record, against what each scene is known to do."""

import json
import unittest
from pathlib import Path
from typing import Any

from harness import WINDOWS, tool
from recorded import SCENES, SIMULATED, ReportTest, line, records

HOSTS = [(*SIMULATED, "--sim-host", host) for host in ("process", "fiber")]
WAYS = [(), ("--device", "tcp"), *HOSTS]
POINT_TO_POINT, COLLECTIVE, ONE_SIDED = range(3)
PARTS = ("computing", "communicating", "waiting")


class Contents(ReportTest):
    def test_calls_and_messages_are_counted_on_every_device(self) -> None:
        for way in WAYS:
            with self.subTest(way):
                recording = self.record(3, *way, SCENES, "ring", 50)
                self.assertEqual((self.out, self.err), ("", ""))
                self.assertEqual(recording.traffic(POINT_TO_POINT), {(r, (r + 1) % 3): (50, 5000) for r in range(3)})
                site = recording.site("ring")
                self.assertEqual((site["call"], site["calls"], site["bytes"]), ("MPI_Sendrecv", 150, 15000))
                for rank in recording.ranks:
                    self.assertTrue(rank["finished"])
                    self.assertGreaterEqual(min(rank[part] for part in PARTS), 0)
                    flights = [send[1] for send in records(rank["sends"], 5) if send[4] == 7]
                    self.assertEqual(len(flights), 50)
                    self.assertGreaterEqual(min(flights), 0)

    def test_recording_changes_no_simulated_time_and_agrees_with_the_summary(self) -> None:
        summary, log = self.folder / "summary", self.folder / "log"
        for net in (("ib-edr", "-ppn", 2), ("cs2",), ("atm",)):
            with self.subTest(net):
                job = ("--net", *net, "--compute", "off", "--summary-file", "summary", "--event-log", "log")
                plain = self.lines_of("-n", 4, *job, SCENES, "medley"), log.read_text()
                recordings = []
                for host in ("process", "fiber"):
                    recordings.append(self.record(4, *job, "--sim-host", host, SCENES, "medley"))
                    self.assertEqual((sorted(self.out.splitlines()), log.read_text()), plain)
                figures = {name: float(value) for name, value in map(str.split, summary.read_text().splitlines())}
                process, fiber = ([[rank[part] for part in PARTS] for rank in each.ranks] for each in recordings)
                self.assertEqual(process, fiber)
                self.assertAlmostEqual(recordings[0].run["duration"], figures["seconds"], places=11)
                for part, times in zip(PARTS, zip(*fiber)):
                    self.assertAlmostEqual(sum(times) / sum(map(sum, fiber)), figures[part], places=3)
                for rank in recordings[0].ranks:
                    self.assertNotIn(-1, [send[1] for send in records(rank["sends"], 5)])

    def test_the_critical_path_follows_a_send_a_late_receive_and_a_probe(self) -> None:
        recording = self.record(4, *SIMULATED, SCENES, "relay")
        steps = [(rank, round(seconds * 1000)) for rank, seconds in recording.path(longer_than=5e-4)]
        self.assertEqual(steps, [(0, 1), (1, 2), (2, 3), (3, 4)])
        shares = recording.run["path"]["shares"]
        self.assertAlmostEqual(sum(sum(share.values()) for share in shares), recording.run["duration"])
        self.assertAlmostEqual(shares[recording.run["sites"].index(recording.site("late_receive"))]["computing"], 2e-3)

    def test_a_real_straggler_is_waited_for_and_is_on_the_critical_path(self) -> None:
        for way in WAYS[:2]:
            with self.subTest(way):
                recording = self.record(3, *way, SCENES, "straggler")
                self.assertIn(1, [rank for rank, _ in recording.path(longer_than=0.3)])
                self.assertGreater(recording.ranks[1]["computing"], 0.3)
                barrier = recording.site("late_barrier")
                self.assertGreater(barrier["waited"], barrier["inside"] / 2)

    def test_a_polling_loop_is_one_wait(self) -> None:
        recording = self.record(2, *SIMULATED, SCENES, "polling")
        self.assertGreater(recording.site("test")["calls"], 100)
        self.assertLess(len(records(recording.ranks[0]["spans"], 7)), 10)
        self.assertAlmostEqual(recording.site("test")["waited"], 1e-3, delta=1e-5)
        self.assertEqual([rank for rank, _ in recording.path(longer_than=5e-4)], [1])

    def test_a_call_inside_another_has_its_own_time(self) -> None:
        recording = self.record(2, *SIMULATED, SCENES, "nested")
        self.assertEqual((recording.site("outer")["calls"], recording.site("outer")["inside"]), (2, 0))
        self.assertAlmostEqual(recording.site("inner")["waited"], 1e-3, delta=1e-5)

    def test_one_sided_traffic_goes_the_way_of_its_data(self) -> None:
        for way in WAYS[:3]:
            with self.subTest(way):
                recording = self.record(2, *way, SCENES, "one_sided")
                self.assertEqual(recording.traffic(ONE_SIDED), {(0, 1): (3, 3000), (1, 0): (3, 30)})

    def test_openshmem_calls_have_their_lines(self) -> None:
        site = self.record(2, SCENES, "openshmem").site("putmem")
        self.assertEqual((site["call"], site["calls"], site["bytes"]), ("shmem_putmem", 1, 500))

    def test_totals_stay_exact_beyond_the_limit_on_events(self) -> None:
        whole = self.record(2, *SIMULATED, SCENES, "ring", 5000)
        limited = self.record(2, *SIMULATED, "--max-events", 300, SCENES, "ring", 5000)
        self.assertRegex(self.err, r"\Aweft: the limit of 300 events was reached after .*--max-events.*\n\Z")
        self.assertEqual(limited.site("ring"), whole.site("ring"))
        self.assertEqual(limited.run["traffic"], whole.run["traffic"])
        self.assertLess(limited.run["sketchedFrom"], whole.run["duration"] / 50)
        for rank in limited.ranks:
            spans = records(rank["spans"], 7)
            self.assertLess(len(spans), 2200)
            self.assertEqual(sum(span[5] for span in spans), 5003)
            self.assertAlmostEqual(sum(span[0] + span[1] for span in spans) * limited.run["tick"], rank["end"], 8)

    def test_a_program_need_not_call_mpi(self) -> None:
        recording = self.record(2, tool("weft"), "nets")
        self.assertEqual([rank["started"] for rank in recording.ranks], [False, False])


class Failures(ReportTest):
    def check(self, way: tuple[str, ...], scene: str, words: str, label: str) -> None:
        status, _, err = self.run_job("-n", 2, "--report", self.page.name, *way, SCENES, scene)
        recording = self.read()
        self.assertNotEqual(status, 0)
        self.assertEqual(recording.run["status"] % 256, status % 256)
        self.assertIn(words, err)
        self.assertEqual("".join(f"weft: {said}\n" for said in recording.run["words"]), err[err.index("weft: ") :])
        self.assertEqual(recording.unreturned(0), [line(label)])
        self.assertEqual(recording.site("ring")["calls"], 6)

    def test_a_lost_rank_leaves_its_events(self) -> None:
        scenes = {"crash": "rank 1", "abort": "MPI_Abort"} | ({} if WINDOWS else {"kill": "SIGKILL"})
        for way in [(), *HOSTS]:
            for scene, words in scenes.items():
                with self.subTest(scene, way=way):
                    self.check(way, scene, words, "left_alone")

    def test_a_job_that_times_out(self) -> None:
        self.check(("--timeout", "3"), "spin", "--timeout", "left_alone")

    def test_a_deadlock(self) -> None:
        for way in WAYS:
            with self.subTest(way):
                self.check(way, "deadlock", "deadlock", "stuck")
                self.assertEqual(self.read().unreturned(1), [line("finalize")])


class Trace(ReportTest):
    def trace(self, *arguments: object) -> Any:
        self.run_job("-n", 4, "--trace", "run.json", *arguments)
        return json.loads((self.folder / "run.json").read_text(encoding="utf-8"))

    def test_it_keeps_the_formats_rules(self) -> None:
        for way in ((), SIMULATED):
            with self.subTest(way):
                events = self.trace(*way, SCENES, "medley")["traceEvents"]
                threads = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
                self.assertEqual(list(threads.values()), [f"rank {rank}" for rank in range(4)])
                slices = [event for event in events if event["ph"] != "M"]
                for event in slices:
                    self.assertEqual((event["ph"], event["pid"]), ("X", 1))
                    self.assertGreaterEqual(min(event["ts"], event["dur"]), 0)
                for thread in threads:
                    calls = [event for event in slices if event["tid"] == thread and event["cat"] == "call"]
                    self.assertEqual(calls[-1]["name"], "MPI_Finalize")
                    self.assertEqual(calls[-1]["args"]["at"], line("finalize"))
                    for earlier, later in zip(calls, calls[1:]):
                        self.assertLessEqual(round(earlier["ts"] + earlier["dur"], 3), later["ts"])
                sent, matched = (
                    {event["bind_id"]: event for event in slices if event.get(end)} for end in ("flow_out", "flow_in")
                )
                self.assertEqual(sent.keys(), matched.keys())
                self.assertEqual(sum(event["args"]["tag"] == 2 for event in sent.values()), 4 * 5)
                for flow, send in sent.items():
                    self.assertLessEqual(send["ts"], matched[flow]["ts"])
                    self.assertEqual(threads[matched[flow]["tid"]], f"rank {send['args']['to']}")

    def test_it_tells_of_a_failure_and_keeps_names_as_text(self) -> None:
        self.run_job("-n", 1, "--trace", "run.json", SCENES, "odd_names", '1 "é\\ \x01')
        trace = json.loads((self.folder / "run.json").read_text(encoding="utf-8"))
        self.assertTrue(trace["otherData"]["command"].endswith('odd_names 1 "é\\ \x01'))
        self.assertIn('</script><script>alert("\ufffd")', trace["otherData"]["mpiexec"][0])
        stuck = [event for event in self.trace(*SIMULATED, SCENES, "deadlock")["traceEvents"] if event["ph"] == "X"]
        places = [event["args"]["at"] for event in stuck if event["args"].get("never_returned")]
        self.assertEqual(places, [line("stuck"), *[line("finalize")] * 3])


class Refusals(ReportTest):
    def test_a_file_that_cannot_be_written_stops_the_job_before_it_starts(self) -> None:
        (self.folder / "folder").mkdir()
        for option in ("report", "trace"):
            for path in ("missing/file", "folder"):
                result = self.run_job("-n", 2, f"--{option}", path, SCENES, "medley")
                self.assert_fails(result, 1, f"cannot write the {option} to '{path}'")
                self.assertEqual(result[1], "")

    def test_a_job_that_is_refused_leaves_files_alone(self) -> None:
        self.page.write_text("earlier")
        self.assert_fails(self.run_job("--report", "run.html", "--trace", "./run.html", SCENES), 2, "a file each")
        self.assert_fails(self.run_job("--report", "new.html", "--trace", "missing/file", SCENES), 1, "cannot write")
        self.assertEqual([(file.name, file.read_text()) for file in self.folder.iterdir()], [("run.html", "earlier")])

    def test_a_program_taken_for_the_file_is_not_overwritten(self) -> None:
        program = self.folder / "solver"
        program.write_text("#!/bin/sh")
        for option in ("--report", "--trace"):
            self.assert_fails(self.run_job(option, "solver", SCENES, "ring"), 2, "would overwrite 'solver'")
            self.assertEqual(program.read_text(), "#!/bin/sh")
            for _ in range(2):
                self.lines_of("-n", 1, option, option.strip("-"), SCENES, "ring")

    def test_misused_options(self) -> None:
        self.assert_fails(self.run_job("--report", "-n", 2, SCENES), 2, "needs a file's name")
        self.assert_fails(self.run_job("--max-events", 5, SCENES), 2, "needs --report or --trace")

    @unittest.skipUnless(Path("/dev/full").exists() and not WINDOWS, "needs a full disk")
    def test_a_full_disk_fails_the_run(self) -> None:
        self.assert_fails(self.run_job("-n", 2, "--report", "/dev/full", SCENES, "ring"), 1, "No space left")
