"""Runs the scenes of scenes.c with --report or --trace, and reads what they leave."""

import json
import re
from pathlib import Path
from typing import Any

from harness import LauncherTest, tool

SCENES = tool("report_scenes")
# Nothing takes time here but what a scene declares, and the network.
SIMULATED = ("--net", "ib-edr", "--compute", "off")


def line(label: str) -> str:
    lines = Path(__file__).with_name("scenes.c").read_text().splitlines()
    return next(f"scenes.c:{number}" for number, text in enumerate(lines, start=1) if f"@{label} " in text)


def records(numbers: list[int], length: int) -> list[tuple[int, ...]]:
    return [tuple(numbers[at : at + length]) for at in range(0, len(numbers), length)]


class Recording:
    """The data in a page."""

    def __init__(self, page: Path) -> None:
        data = re.search(r'<script id="data"[^>]*>(.*?)</script>', page.read_text(encoding="utf-8"), re.DOTALL)
        assert data
        self.run, *self.ranks = map(json.loads, data[1].split("\n"))

    def site(self, label: str) -> Any:
        return next(site for site in self.run["sites"] if site["place"] == line(label))

    def unreturned(self, rank: int) -> list[str]:
        return [self.run["sites"][call["site"]]["place"] for call in self.ranks[rank]["open"]]

    def traffic(self, purpose: int) -> dict[tuple[int, int], tuple[int, int]]:
        """Messages and bytes, by sender and receiver."""
        cells = records(self.run["traffic"]["cells"], 5)
        return {(cell[0], cell[1]): (cell[3], cell[4]) for cell in cells if cell[2] == purpose}

    def path(self, longer_than: float) -> list[tuple[int, float]]:
        """The ranks and lengths of the critical path's steps."""
        steps = [(rank, ticks * self.run["tick"]) for rank, _, ticks in records(self.run["path"]["steps"], 3)]
        return [step for step in steps if step[1] > longer_than]


class ReportTest(LauncherTest):
    @property
    def page(self) -> Path:
        return self.folder / "run.html"

    def record(self, ranks: int, *arguments: object, status: int = 0) -> Recording:
        """Leaves the job's output in `out` and `err`."""
        given, self.out, self.err = self.run_job("-n", ranks, "--report", self.page.name, *arguments)
        self.assertEqual(given, status, self.err)
        return self.read()

    def read(self) -> Recording:
        return Recording(self.page)
