"""Runs weft sweep as a user would."""

import csv
import xml.etree.ElementTree as ET

from harness import LauncherTest, tool

WORK = tool("sweep_work")
SVG = "{http://www.w3.org/2000/svg}"


class Sweep(LauncherTest):
    def sweep(self, *arguments: object) -> tuple[int, str, str]:
        return self.finish(self.start(tool("weft"), "sweep", "--compute", "off", *arguments))

    def rows(self, name: str = "sweep.csv") -> list[dict[str, str]]:
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def plot(self, name: str = "sweep.svg") -> ET.Element:
        return ET.parse(self.folder / name).getroot()

    def test_table_csv_and_plot_show_the_scaling(self) -> None:
        slow = "ideal,latency=1s"
        status, out, err = self.sweep("--net", f"ideal,{slow}", "-n", "4, 1,2,2", "--", WORK, 8)
        self.assertEqual((status, err), (0, "weft: wrote sweep.csv and sweep.svg\n"))
        table = [line.split() for line in out.splitlines()]
        self.assertEqual(len(table), 7)
        self.assertEqual(table[3], ["ideal", "4", "2", "s", "4.00", "100%", "100%", "0%", "0%"])

        rows = self.rows()
        self.assertEqual([(r["network"], r["ranks"]) for r in rows], [(n, r) for n in ("ideal", slow) for r in "124"])
        self.assertEqual([round(float(row["seconds"]), 6) for row in rows[:4]], [8, 4, 2, 8])
        last = rows[-1]
        self.assertGreaterEqual(float(last["seconds"]), 3)
        self.assertAlmostEqual(float(last["speedup"]), 8 / float(last["seconds"]), 5)
        self.assertAlmostEqual(float(last["efficiency"]), 2 / float(last["seconds"]), 5)
        self.assertGreater(float(last["waiting"]), 0.3)

        times, speedups = self.plot().findall(f"{SVG}g")
        for panel, falls in ((times, True), (speedups, False)):
            heights = [float(dot.attrib["cy"]) for dot in panel.findall(f"{SVG}circle")]
            self.assertEqual(len(heights), 6)
            self.assertEqual(heights[:3], sorted(heights[:3], reverse=not falls))
            self.assertAlmostEqual(heights[1] - heights[0], heights[2] - heights[1], delta=0.2)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["sweep.csv", "sweep.svg"])

    def test_a_run_that_takes_no_time_is_not_the_base(self) -> None:
        status, _, _ = self.sweep("--net", "cs2", "-n", "1,2", "--csv", "a b.csv", "--svg", "c.svg", "--", WORK, 0)
        self.assertEqual((status, [row["speedup"] for row in self.rows("a b.csv")]), (0, ["", "1.000000"]))
        self.assertEqual(len(list(self.plot("c.svg").iter(f"{SVG}circle"))), 3)

    def test_a_lone_rank_that_takes_nanoseconds_is_not_the_base(self) -> None:
        status, _, _ = self.sweep("--net", "cs2", "-n", "1,2", "--", WORK, 2e-9)
        self.assertGreater(float(self.rows()[0]["seconds"]), 0)
        self.assertEqual((status, [row["speedup"] for row in self.rows()]), (0, ["", "1.000000"]))

    def test_a_failed_run_is_shown_and_the_others_go_on(self) -> None:
        status, out, err = self.sweep("--net", "ideal", "-n", "1,2,4", "--", WORK, 8, 2)
        self.assertEqual((status, out.splitlines()[2].split()), (1, ["ideal", "2", "failed"]))
        self.assertIn("-n 2 on ideal ended with status 3\nworking on 2", err)
        self.assertIn("1 of 3 runs failed", err)
        self.assertEqual([row["speedup"] for row in self.rows()], ["1.000000", "", "4.000000"])

    def test_options_reach_mpiexec_and_output_can_be_shown(self) -> None:
        arguments = ("--net", "ideal,latency=1s", "-n", 2, "--ppn", 2, "--show-output", "--", WORK, 8)
        self.assertIn("working on 2\n", self.sweep(*arguments)[1])
        self.assertAlmostEqual(float(self.rows()[0]["seconds"]), 4)

    def test_users_text_stays_text(self) -> None:
        name = "@a&b é.toml"
        (self.folder / name).write_text('version = 1\nlatency = "1 us"\nbandwidth = "1 GB/s"\n')
        status, _, err = self.sweep("--net", name, "-n", 1, "--", WORK, 1, '</title>"$(x)\x01', "--net")
        self.assertEqual(status, 0, err)
        self.assertEqual(self.rows()[0]["network"], f"'{name}")
        self.assertTrue(self.plot().findtext(f"{SVG}title", "").endswith(' 1 </title>"$(x)? --net'))
        self.assertIn(name, [label.text for label in self.plot().iter(f"{SVG}text")])

    def test_bad_input_is_refused_before_any_run(self) -> None:
        for arguments, cause in (
            (("--net", "ideal,cs3", "-n", 1, "--", WORK), "cs3"),
            (("--net", "ideal,latency=5", "-n", 1, "--", WORK), "no unit"),
            (("--net", "ideal", "-n", "1,0", "--", WORK), "not '0'"),
            (("--net", "ideal", "-n", "2.5", "--", WORK), "not '2.5'"),
            (("--net", "ideal", "-n", 1, "--csv", "a", "--svg", "./a", "--", WORK), "both name the file 'a'"),
            (("--net", "ideal", "-n", 1), "program is required"),
            (("--net", "ideal", "-n", 1, "--svg", "no/folder.svg", "--", WORK), "cannot write 'no/folder.svg'"),
        ):
            status, out, err = self.sweep(*arguments)
            self.assertTrue(status != 0 and out == "" and cause in err, (arguments, err))
