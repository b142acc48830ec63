"""An install that has been moved still serves CMake's find_package and pkg-config.

Usage: package_test.py CMAKE BUILD_FOLDER
"""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CMAKE, BUILD = sys.argv[1:]
HERE = Path(__file__).resolve().parent


def run(*command, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


class MovedInstall(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        run(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "My Tools")

    def assert_hello_runs(self):
        lines = run(self.prefix / "bin/mpiexec", "-n", "2", self.folder / "hello").splitlines()
        self.assertEqual([" of 2" in line for line in lines], [True, True])

    def test_cmake(self):
        run(CMAKE, "-S", HERE / "consumer", "-B", self.folder, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(CMAKE, "--build", self.folder)
        self.assert_hello_runs()

    def test_pkg_config(self):
        flags = run("pkg-config", "--cflags", "--libs", "weft-mpi", PKG_CONFIG_PATH=self.prefix / "lib/pkgconfig")
        run("cc", HERE.parents[1] / "examples/hello.c", "-o", self.folder / "hello", *shlex.split(flags))
        self.assert_hello_runs()


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
