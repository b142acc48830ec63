"""The page of --report in headless Chromium. Any error, dialog or refused request in it fails the test."""

import math
import re

from browser import SHIFT, Browser
from recorded import SCENES, SIMULATED, ReportTest, line

# Where the timeline's rows begin on its canvas, and how tall each of a few is.
LEFT, TOP, ROW = 52, 22, 44


class Page(ReportTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, ranks: int, *arguments: object, status: int = 0) -> Browser:
        self.record(ranks, *arguments, status=status)
        self.browser.open(self.page)
        return self.browser

    def x_at(self, share: float) -> float:
        return LEFT + share * (self.browser.value("timeline.clientWidth") - LEFT)

    def point(self, share: float, y: float) -> dict[str, float]:
        return self.browser.point("#timeline", self.x_at(share), y)

    def colour_at(self, share: float, rank: int) -> str:
        """The name of the colour near the foot of a row."""
        pixel = f"timeline.getContext('2d').getImageData({self.x_at(share)}, {TOP + ROW * rank + 34}, 1, 1).data"
        names = "['computing', 'communicating', 'waiting', 'empty']"
        return self.browser.value(f"{names}.find((name) => channels(name).join() === {pixel}.slice(0, 3).join())")

    def time_in_address(self) -> float:
        """The address follows the view after a moment."""
        times = re.match(r"#time=([^,]+),([^&]+)", self.browser.value("location.hash"))
        return float(times[2]) - float(times[1]) if times else math.inf

    def test_it_shows_a_run_and_needs_nothing_else(self) -> None:
        page = self.show(4, *SIMULATED, SCENES, "relay")
        requests = [sent["request"]["url"].split("?")[0] for sent in page.heard("Network.requestWillBeSent")]
        self.assertEqual(requests, [self.page.as_uri()])
        self.assertEqual(page.text("#status"), "Finished")
        self.assertRegex(page.text("#figures"), r"^10\.1 ms\s+simulated time\s+25%\s+computing")
        self.assertEqual([row[2] for row in page.rows("#split")], ["9.9%", "20%", "30%", "40%"])
        self.assertEqual([row[0] for row in page.rows("#calls")[:3]], ["MPI_Finalize", "MPI_Probe", "MPI_Send"])
        self.assertIn([f"computing before MPI_Recv {line('late_receive')}", "", "2.00 ms", "20%"], page.rows("#path"))
        self.assertIn("from node2", [row[0] for row in page.rows("#links")[:2]])
        self.assertEqual([self.colour_at(0.2, rank) for rank in range(3)], ["waiting", "computing", "waiting"])
        self.assertIn(f"before MPI_Recv at {line('late_receive')}", page.tip_at("#timeline", self.x_at(0.2), TOP + 66))
        self.assertRegex(page.tip_at("#matrix", 62 + 64 + 9, 36 + 128 + 9), r"From rank 2 to rank 1\n1\.00 MiB")

    def test_a_real_run_has_no_links(self) -> None:
        page = self.show(2, SCENES, "ring")
        self.assertIn("real time", page.text("#figures"))
        self.assertNotIn("Load on links", page.text("main"))

    def test_the_timeline_zooms_and_moves(self) -> None:
        page = self.show(4, *SIMULATED, SCENES, "relay")
        self.assertRegex(page.text("#shown"), r"^10\.1 ms · ranks 0–3")
        page.drag(self.point(0.05, 60), self.point(0.15, 60))
        self.assertRegex(page.text("#shown"), r"^1\.0. ms · ranks 0–3")
        across = (1e-3 - 0.05 * 10.1e-3) / 1.01e-3
        tips = {page.tip_at("#timeline", self.x_at(across) + x, TOP + ROW) for x in range(-12, 13, 4)}
        self.assertTrue(any(tip.startswith("8 B from rank 0 to rank 1\ntag 0") for tip in tips), tips)
        self.assertEqual(self.colour_at(0.3, 0), "computing")
        page.drag(self.point(0.6, 60), self.point(0.1, 60), SHIFT)
        self.assertEqual(self.colour_at(0.3, 0), "waiting")
        page.mouse("Wheel", self.point(0.5, 60), deltaX=0, deltaY=-200)
        self.wait_until(lambda: re.match(r"50. µs", page.text("#shown")))
        page.ask("Input.dispatchKeyEvent", type="keyDown", key="+")
        self.assertRegex(page.text("#shown"), r"^25. µs")
        self.wait_until(lambda: self.time_in_address() < 3e-4)
        page.open(self.page, page.value("location.hash"))
        self.assertRegex(page.text("#shown"), r"^25. µs")
        page.click("#zoom-all")
        self.assertRegex(page.text("#shown"), r"^10\.1 ms")

    def test_a_million_events_of_1024_ranks(self) -> None:
        page = self.show(1024, *SIMULATED, "--sim-host", "fiber", SCENES, "ring", 330)
        self.assertRegex(page.text("#shown"), r"ranks 0–1023 · 2 to a row · 3\d\d,\d\d\d messages: zoom in")
        self.assertEqual(page.rows("#calls")[0][6], f"{1024 * 330:,}")
        self.assertEqual([row[0] for row in page.rows("#split")][-2:], ["960–991", "992–1023"])
        self.assertLess(page.value("document.querySelectorAll('*').length"), 2000)
        page.drag(self.point(0.5, TOP + 100), self.point(0.51, TOP + 120))
        self.assertRegex(page.text("#shown"), r"ranks (199|200)–2(39|40) · \d+ messages$")
        self.assertIn("From ranks 0–15 to ranks 0–15", page.tip_at("#matrix", 64, 38))
        page.click("#matrix", 64, 38)
        self.assertRegex(page.tip_at("#matrix", 62 + 18, 38), "From rank 0 to rank 1\n32.2 KiB")

    def test_the_limit_on_events_is_stated(self) -> None:
        page = self.show(2, *SIMULATED, "--max-events", 100, SCENES, "ring", 20000)
        self.assertIn("The limit of 100 events was reached", page.text("#notes"))
        self.assertIn("up to the limit on events", page.text("#path"))

    def test_a_deadlock(self) -> None:
        status = self.run_job("-n", 4, "--report", self.page.name, *SIMULATED, SCENES, "deadlock")[0]
        page = self.browser
        page.open(self.page)
        self.assertEqual(page.text("#status"), f"Failed with status {status}")
        self.assertIn("deadlock", page.text("#words"))
        stuck = [["0", "MPI_Recv", line("stuck")], ["1–3", "MPI_Finalize", line("finalize")]]
        self.assertEqual([row[:3] for row in page.rows("#unreturned")], stuck)
        self.assertIn("never returned", page.tip_at("#timeline", self.x_at(0.99), TOP + 12))

    def test_a_job_without_mpi(self) -> None:
        page = self.show(2, "true")
        self.assertIn("No rank started MPI", page.text("main"))

    def test_names_stay_text(self) -> None:
        argument = "1 <b onmouseover=alert(1)>é</b><!--<script>"
        page = self.show(1, SCENES, "odd_names", argument, status=6)
        self.assertTrue(page.text("h1").endswith(argument))
        self.assertIn('</script><script>alert("\ufffd")</script><!--', page.text("#words"))
        self.assertIn("<img src=x onerror=alert(1)>&amp;.c:3", [row[1] for row in page.rows("#calls")])
        self.assertEqual(page.value("document.querySelectorAll('img, h1 *, script').length"), 2)
