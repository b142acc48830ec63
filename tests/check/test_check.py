"""What --check says of the mistakes in wrong.c, and that it says nothing of right.c."""

import re
import unittest
from pathlib import Path

from harness import WINDOWS, LauncherTest, tool

WRONG = tool("check_wrong")
RIGHT = tool("check_right")
SANITIZED = tool("check_sanitized")
SOURCE = Path(__file__).with_name("wrong.c").read_text().splitlines()
DEVICES: list[list[str]] = [[], ["--device", "tcp"], ["--net", "ib-edr"], ["--net", "atm", "--sim-host", "fiber"]]

# For each scene, a part of the headline and then the rows of its report. A label stands for its line.
REPORTS = {
    "type_before_receive": [
        "differ in type",
        "rank 0 MPI_Isend sends 3 MPI_INT at @early_send",
        "rank 1 MPI_Recv expects 3 MPI_FLOAT at @late_receive",
    ],
    "type_after_receive": [
        "differ in type",
        "rank 0 MPI_Send sends 100000 MPI_INT at @late_send",
        "rank 1 MPI_Irecv expects 100000 MPI_FLOAT at @early_receive",
    ],
    "order_of_members": [
        "differ in type",
        "rank 0 MPI_Start sends 2 of {1 MPI_INT, 1 MPI_FLOAT} at @pairs_send",
        "rank 1 MPI_Mrecv expects 2 of {1 MPI_FLOAT, 1 MPI_INT} at @pairs_receive",
    ],
    "too_long": [
        "longer than its receive buffer",
        "rank 0 MPI_Send sends 4 MPI_INT at @long_send",
        "rank 1 MPI_Recv has room for 2 MPI_INT at @short_receive",
    ],
    "not_ready": [
        "ready send came before",
        "rank 0 MPI_Rsend sends 1 MPI_INT at @ready_send",
        "rank 1 MPI_Probe finds it with no receive at @probe",
    ],
    "kinds": ["different collective calls", "rank 0 MPI_Bcast at @bcast", "rank 1 MPI_Reduce at @reduce"],
    "skipped": ["different collective calls", "rank 0 MPI_Bcast at @lone_bcast", "rank 1 MPI_Finalize at @finalize"],
    "roots": ["different roots", "rank 0 MPI_Bcast has root 0 at @roots", "rank 1 MPI_Bcast has root 1 at @roots"],
    "operations": [
        "ask for different things",
        "rank 0 MPI_Iallreduce has MPI_SUM at @operations",
        "rank 1 MPI_Iallreduce has MPI_MAX at @operations",
    ],
    "amounts": [
        "differ in type or amount",
        "rank 1 MPI_Gather gives 1 MPI_INT at @amounts",
        "rank 0 MPI_Gather expects 2 MPI_INT at @amounts",
    ],
    "collective_types": [
        "differ in type or amount",
        "rank 0 MPI_Alltoall gives 1 MPI_INT at @alltoall",
        "rank 1 MPI_Alltoall expects 1 MPI_FLOAT at @alltoall",
    ],
    "changed_send": [
        "buffer was changed",
        "rank 0 MPI_Isend reads 100000 MPI_INT at @changed_send",
        "rank 0 MPI_Wait finds it changed at @wait",
    ],
    "changed_receive": [
        "buffer was changed",
        "rank 1 MPI_Irecv writes 2 MPI_INT at @changed_receive",
        "rank 1 MPI_Wait finds it changed at @wait",
    ],
    "overlap": [
        "overlaps one that is still in use",
        "rank 0 MPI_Irecv writes 4 MPI_INT at @first_room",
        "rank 0 MPI_Irecv writes 4 MPI_INT at @second_room",
    ],
    "receive_over_send": [
        "overlaps one that is still in use",
        "rank 0 MPI_Isend reads 1 MPI_INT at @overwritten",
        "rank 0 MPI_Recv writes 1 MPI_INT at @overwriter",
    ],
    "one_room": [
        "overlaps one that is still in use",
        "rank 0 MPI_Irecv writes 1 MPI_INT at @one_room",
        "rank 0 MPI_Irecv writes 1 MPI_INT at @same_room",
    ],
    "gathered_twice": ["same memory twice", "rank 0 MPI_Gatherv writes 2 blocks at @gatherv"],
    "overlap_in_call": [
        "two buffers of a call overlap",
        "rank 0 MPI_Sendrecv reads 2 MPI_INT at @sendrecv",
        "rank 0 MPI_Sendrecv writes 2 MPI_INT at @sendrecv",
    ],
    "lost_request": ["never completed", "rank 0 MPI_Isend at @lost, and 1 more from there"],
    "unreceived": ["never received", "rank 0 MPI_Bsend sends 1 MPI_INT to rank 1 with tag 7 at @unreceived"],
    "two_puts": [
        "window of rank 0 conflict",
        "rank 0 MPI_Put writes bytes 8 to 11 at @puts",
        "rank 1 MPI_Put writes bytes 8 to 11 at @puts",
    ],
    "put_and_get": [
        "window of rank 1 conflict",
        "rank 0 MPI_Put writes bytes 0 to 7 at @put",
        "rank 0 MPI_Get reads bytes 4 to 7 at @get",
    ],
    "put_and_accumulate": [
        "window of rank 1 conflict",
        "rank 0 MPI_Put writes bytes 0 to 3 at @started_put",
        "rank 1 MPI_Accumulate updates bytes 0 to 3 at @accumulate",
    ],
    "changed_origin": [
        "buffer was changed",
        "rank 0 MPI_Put reads 1 MPI_INT at @changed_put",
        "rank 0 MPI_Win_fence finds it changed at @closing_fence",
    ],
    "one_sided_types": ["differ in type", "rank 0 MPI_Put moves 1 MPI_FLOAT into 1 MPI_INT at @float_put"],
    "broken_promise": [
        "had ruled that out",
        "rank 1 MPI_Win_fence has MPI_MODE_NOPUT at @promise",
        "rank 0 MPI_Put writes bytes 0 to 3 at @unwanted_put",
    ],
}
# One for each way in which a finding travels between ranks.
TRAVELLING = ["type_after_receive", "amounts", "unreceived", "two_puts"]


def with_lines(row: str) -> str:
    def line(label: re.Match[str]) -> str:
        return next(f"wrong.c:{number}" for number, text in enumerate(SOURCE, start=1) if f"{label[0]} */" in text)

    return re.sub(r"@\w+", line, row)


class Check(LauncherTest):
    def assert_report(self, err: str, headline: str, *rows: str) -> None:
        first, *given, fix = (" ".join(line.split()) for line in err.splitlines())
        self.assertRegex(first, f"^weft: check: .*{headline}")
        self.assertCountEqual(given, map(with_lines, rows))
        self.assertRegex(fix, r"^[A-Z][^.]*\.$")

    def assert_found(self, scene: str, *options: object) -> None:
        with self.subTest(scene=scene, options=options):
            status, _, err = self.run_job("--check", *options, WRONG, scene)
            self.assertNotEqual(status, 0)
            self.assert_report(err, *REPORTS[scene])

    def test_each_mistake_is_named_with_its_lines(self) -> None:
        for scene in REPORTS:
            self.assert_found(scene, "-n", 2)

    def test_mistakes_are_found_on_every_device_and_among_more_ranks(self) -> None:
        for device in DEVICES[1:]:
            # Processes are slow to start under Wine.
            for scene in TRAVELLING[:1] if WINDOWS else TRAVELLING:
                self.assert_found(scene, "-n", 5, *device)

    def test_correct_programs_pass_in_silence(self) -> None:
        for ranks, device in enumerate(DEVICES, start=2):
            with self.subTest(device=device):
                self.assertEqual(self.lines_of("--check", "-n", ranks, *device, RIGHT), ["done"])

    def test_unfreed_handles_are_listed_on_request_and_fail_nothing(self) -> None:
        self.assertEqual(self.lines_of("--check", "-n", 2, WRONG, "unfreed"), [])
        status, _, err = self.run_job("--check=all", "-n", 2, WRONG, "unfreed")
        self.assertEqual(status, 0)
        self.assert_report(err, "never freed", "rank 0 MPI_Comm_dup at @kept, and 1 more from there")

    def test_a_send_that_needs_buffering_becomes_a_deadlock(self) -> None:
        self.assertEqual(self.lines_of("-n", 2, WRONG, "needs_buffering"), [])
        for device in (DEVICES[0], DEVICES[-1]):
            status, _, err = self.run_job("--check", "-n", 2, *device, WRONG, "needs_buffering")
            self.assertNotEqual(status, 0)
            self.assertRegex(err, with_lines(r"MPI_Send.* at @first_send\n.* only while MPI buffers it"))

    def test_what_may_be_on_purpose_is_told_on_request_and_fails_nothing(self) -> None:
        for scene, row in [
            ("drain", "rank 0 MPI_Irecv writes 1 MPI_INT at @drain"),
            ("swapped_twice", "rank 0 MPI_Alltoallv writes 2 blocks at @alltoallv, and 1 more from there"),
        ]:
            self.assertEqual(self.lines_of("--check", "-n", 2, WRONG, scene), [])
            status, _, err = self.run_job("--check=all", "-n", 2, WRONG, scene)
            self.assertEqual(status, 0)
            self.assert_report(err, "may be a mistake", row)

    @unittest.skipUnless(Path(SANITIZED).exists(), "needs AddressSanitizer")
    def test_a_sanitized_program_is_told_of_a_buffer_that_is_too_short(self) -> None:
        status, _, err = self.run_job("--check", "-n", 2, SANITIZED, "overrun")
        self.assertNotEqual(status, 0)
        self.assert_report(err, "reaches past its variable", "rank 1 MPI_Recv writes 3 MPI_INT at @overrun")

    def test_the_variable_turns_it_on_as_the_option_does(self) -> None:
        self.assertEqual(self.lines_of("-n", 2, WRONG, "type_before_receive"), [])
        _, _, err = self.run_job("-n", 2, WRONG, "type_before_receive", env={"WEFT_CHECK": "on"})
        self.assert_report(err, *REPORTS["type_before_receive"])

    def test_an_unknown_choice_is_refused(self) -> None:
        self.assert_fails(self.run_job("--check=more", WRONG), 2, "off.on.all")


if __name__ == "__main__":
    unittest.main()
