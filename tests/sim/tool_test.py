"""`weft nets` and `weft fit` as a user runs them, and fitted networks under the real MPI layer."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from statistics import mean

MPIEXEC = Path(os.environ["WEFT_TEST_MPIEXEC"])
EMULATOR = os.environ["WEFT_TEST_EMULATOR"].split()
SIZES = [2**power for power in range(19)]

Table = dict[int, float]


def run(program: str, *arguments: object, given: str = "") -> subprocess.CompletedProcess[str]:
    command = [*EMULATOR, str(MPIEXEC.with_stem(program)), *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, text=True, timeout=120, check=False)


def measure(network: Path, *options: object) -> tuple[Table, Table]:
    """Microseconds one way, and MB/s in a stream."""
    sizes = [word for size in SIZES for word in (size, 0, 0)]
    done = run(
        "mpiexec", "-n", 2, *options, "--net", network, "--compute", "off", MPIEXEC.with_stem("pingpong"), *sizes
    )
    rows = [line.split() for line in done.stdout.splitlines()]
    return {int(row[0]): float(row[1]) for row in rows}, {int(row[0]): float(row[2]) for row in rows}


def stepped(start: float, rate: float) -> Table:
    """Like a real latency table: steps where protocols change, and a slower rate beyond a cache."""
    return {
        size: start * (1 + 0.5 * (size > 128) + (size > 2048) + 3 * (size > 16384))
        + (size + size * (size > 2**17)) / rate
        for size in SIZES
    }


def streamed(gap: float, rate: float) -> Table:
    return {size: size / (gap + size / rate if size <= 16384 else size / rate + 0.02 * gap) for size in SIZES}


class Tool(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.fitted = self.folder / "réseau.toml"

    def save(self, heading: str, table: Table) -> Path:
        path = self.folder / f"table {len(list(self.folder.iterdir()))}.csv"
        path.write_text(f"bytes,{heading}\n" + "".join(f"{size},{figure}\n" for size, figure in table.items()))
        return path

    def fit(self, *arguments: object) -> None:
        done = run("weft", "fit", *arguments, "-o", self.fitted)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def assert_near(self, simulated: Table, table: Table) -> None:
        errors = [abs(simulated[size] / figure - 1) for size, figure in table.items()]
        self.assertLess(mean(errors), 0.03, errors)
        self.assertLess(max(errors), 0.12, errors)

    def test_latency_is_met_over_tcp_remote_dma_and_shared_memory(self) -> None:
        for table in stepped(25, 117), stepped(1.2, 12_000), stepped(0.2, 20_000):
            with self.subTest(start=table[1]):
                self.fit(self.save("microseconds", table))
                self.assert_near(measure(self.fitted)[0], table)

    def test_bandwidth_is_met(self) -> None:
        for table in streamed(0.2, 6000), streamed(4, 1100):
            with self.subTest(start=table[1]):
                self.fit(self.save("MB/s", table))
                self.assert_near(measure(self.fitted)[1], table)

    def test_both_tables_and_a_node_are_met_at_once(self) -> None:
        latency, bandwidth, node = stepped(1.2, 6000), streamed(0.2, 6000), stepped(0.3, 10_000)
        self.fit(self.save("us", latency), "--node", self.save("us", node), self.save("MB/s", bandwidth))
        for simulated, table in zip(measure(self.fitted), (latency, bandwidth)):
            self.assert_near(simulated, table)
        self.assert_near(measure(self.fitted, "-ppn", 2)[0], node)

    def test_a_pasted_table_is_fitted_to_standard_output(self) -> None:
        done = run("weft", "fit", "-", "--eager-limit", "8KiB", given="1 2.0\n1048576 300\n")
        self.assertIn('eager_limit = "8 KiB"', done.stdout)

    def test_a_table_is_never_overwritten(self) -> None:
        table = self.save("us", stepped(1, 1000))
        done = run("weft", "fit", table, "-o", table)
        self.assertEqual(done.returncode, 1)
        self.assertTrue(table.read_text().startswith("bytes,us"))

    def test_each_listed_network_prints_as_a_file_that_can_be_used(self) -> None:
        names = [line.split()[0] for line in run("weft", "nets").stdout.split("\n\n")[0].splitlines()[1:]]
        self.assertEqual(len(names), 14)
        for name in names:
            self.fitted.write_text(run("weft", "nets", name).stdout)
            self.assertIn(f'name = "{name}"', run("weft", "nets", self.fitted).stdout)

    def test_an_unknown_network_is_refused(self) -> None:
        done = run("weft", "nets", "ib_hdr")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("did you mean 'ib-hdr'?", done.stderr)


if __name__ == "__main__":
    unittest.main()
