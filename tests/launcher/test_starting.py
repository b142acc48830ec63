"""What a rank is started with, and what is refused before any starts."""

import shutil

from harness import MPIEXEC, PROBE, WINDOWS, LauncherTest, tool


class Starting(LauncherTest):
    def test_ranks_learn_their_place(self):
        steps = [PROBE, "join", "job", "finalize"]
        self.assertEqual(
            self.lines_of("--device", "tcp", "-n", 2, *steps, ":", "/n" if WINDOWS else "-np", 1, *steps),
            ["rank 0 of 3 app 0 tcp", "rank 1 of 3 app 0 tcp", "rank 2 of 3 app 1 tcp"],
        )

    def test_the_device_comes_from_the_option_before_the_setting(self):
        for options, device in [([], "tcp"), (["--device", "shm"], "shm"), (["-x", "WEFT_DEVICE=shm"], "shm")]:
            lines = self.lines_of(*options, "-n", 1, PROBE, "join", "job", "finalize", env={"WEFT_DEVICE": "tcp"})
            self.assertEqual(lines, [f"rank 0 of 1 app 0 {device}"])

    def test_ranks_share_values_and_memory(self):
        lines = self.lines_of("-n", 7, PROBE, "join", "neighbour", "finalize")
        self.assertEqual(lines, [f"{rank} sees {(rank + 1) % 7} and {(rank + 1) % 7}" for rank in range(7)])

    def test_each_job_has_one_secret_of_its_own(self):
        first, second = (set(self.lines_of("-n", 2, PROBE, "join", "secret", "finalize")) for _ in range(2))
        self.assertEqual((len(first), len(second), len(first | second)), (1, 1, 2))

    def test_a_program_alone_is_a_job_of_one(self):
        result = self.finish(self.start(PROBE, "join", "job", "neighbour", "abort=9"))
        self.assertEqual(result, (9, "rank 0 of 1 app 0 shm\n0 sees 0 and 0\n", "weft: out of cheese\n"))

    def test_a_program_that_a_rank_starts_is_a_job_of_its_own(self):
        lines = self.lines_of("-n", 2, PROBE, "join", "run=join,job", "finalize", env={"PMI_SIZE": "4"})
        self.assertEqual(lines, ["rank 0 of 1 app 0 shm"] * 2)

    def test_a_foreign_launcher_is_named(self):
        for variable, name in [
            ("PMI_SIZE", "PMI"),
            ("OMPI_COMM_WORLD_SIZE", "Open MPI"),
            ("SLURM_STEP_NUM_TASKS", "srun"),
        ]:
            status, out, err = self.finish(self.start(PROBE, "join", "job", env={variable: "4"}))
            self.assertEqual((status, out), (1, ""))
            self.assertRegex(err, f"{name}.*{variable}=4")
        self.assertEqual(self.finish(self.start(PROBE, "join", env={"PMI_SIZE": "1", "SLURM_NTASKS": "4"}))[0], 0)

    def test_arguments_arrive_exactly(self):
        words = [
            "echo",
            "",
            "a b",
            '"',
            'x\\"y',
            "end \\",
            "\\\\",
            "*",
            "%PATH%",
            "$HOME",
            "é日本",
            "\t\n",
            "-n",
            "a:b",
        ]
        self.assertEqual(self.run_job("-n", 1, PROBE, *words), (0, "".join(word + "\0" for word in words), ""))

    def test_variables(self):
        steps = [PROBE, "variable=A", "variable=B", "variable=WEFT_SIZE", "variable=MPI4PY_MPIABI"]
        lines = self.lines_of("-l", "-genv", "A", "all", "-env", "A", "é 1", *steps, ":", *steps, env={"B": "ours"})
        expected = [f"[{rank}] {value}" for rank, a in enumerate(["é 1", "all"]) for value in [a, "ours", 2, "mpiabi"]]
        self.assertEqual(lines, sorted(expected))

    def test_folders_and_the_search_for_the_program(self):
        (self.folder / "My Tôols").mkdir()
        shutil.copy(PROBE, self.folder / "My Tôols" / f"mine{MPIEXEC.suffix}")
        self.assertEqual(self.lines_of("-n", 1, "-wdir", "My Tôols", "./mine", "folder"), ["My Tôols"])
        self.assertEqual(self.lines_of("-n", 1, "-wdir", "My Tôols", "My Tôols/mine", "folder"), ["My Tôols"])
        self.assertEqual(self.lines_of("-n", 1, "-path", "My Tôols", "mine", "folder"), [self.folder.name])

    def test_config_file(self):
        (self.folder / "jöb").write_text(f'# two parts\n-n 2 "{PROBE}" "say=a b"\n"{PROBE}" say=c', encoding="utf-8")
        self.assertEqual(self.lines_of("-configfile", "jöb"), ["a b", "a b", "c"])

    def test_ranks_are_bound_only_on_request(self):
        free = self.finish(self.start(PROBE, "processors"))[1].strip()
        steps = ["-n", 2, PROBE, "join", "processors", "finalize"]
        self.assertEqual(self.lines_of(*steps), [free] * 2)
        self.assertEqual(self.lines_of("--bind-to", "hwthread", *steps), ["1"] * 2)

    def test_a_simulated_run_is_summed_up_on_request(self):
        steps = ["--net", "cs2", "-n", 1, PROBE, "join", "job", "finalize"]
        self.assertEqual(self.lines_of(*steps), ["rank 0 of 1 app 0 sim"])
        self.assertRegex(self.run_job("--summary", *steps)[2], r"\Aweft: .*cs2")

    def test_a_bad_request_gets_one_line_and_starts_nothing(self):
        (self.folder / "notes").write_text("not a program")
        for arguments, status, pattern in [
            (["no-such-prögram"], 127, "'no-such-prögram'"),
            (["./notes"], 126, "not an executable"),
            (["-wdir", "nowhere", PROBE], 1, "'nowhere'"),
            (["--devise", "tcp", PROBE], 2, "did you mean '--device'"),
            (["--net", "ib-edx", PROBE], 1, "ib-edr"),
            (["-x", "WEFT_DEVICE=x", PROBE], 2, "WEFT_DEVICE"),
        ]:
            with self.subTest(arguments):
                result = self.run_job(PROBE, "say=started", ":", *arguments)
                self.assert_fails(result, status, pattern)
                self.assertEqual(result[1], "")

    def test_help_and_version(self):
        self.assertIn("--tag-output", self.run_job("--help")[1])
        self.assertRegex(self.finish(self.start(tool("mpirun"), "--version"))[1], r"\AWeft MPI \d")
