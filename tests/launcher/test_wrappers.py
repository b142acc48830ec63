"""mpicc and mpicxx, from a copy of the tree in an awkward place."""

import os
import shutil
import unittest

from harness import MPIEXEC, WINDOWS, LauncherTest, tool

HELLO = """
#include <mpi.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("%d\\n", rank);
  return MPI_Finalize();
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Hello C)
find_package(MPI REQUIRED)
add_executable(hello hello.c)
target_link_libraries(hello MPI::MPI_C)
"""


class Wrappers(LauncherTest):
    def setUp(self):
        super().setUp()
        (self.folder / "hello.c").write_text(HELLO)

    def copy_tree(self, name):
        source, tree = MPIEXEC.parent.parent, self.folder / name
        for pattern in ["bin/mpi*", "include/*.h", "lib/*mpi_abi*"]:
            for file in source.glob(pattern):
                (tree / file.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copy(file, tree / file.parent.name)
        return tree / "bin"

    def succeed(self, *command, **keywords):
        status, out, err = self.finish(self.start(*command, **keywords))
        self.assertEqual((status, err), (0, ""), out)
        return out

    def test_a_moved_tree_builds_programs_that_run(self):
        programs = self.copy_tree("My Tôols, v2")
        for wrapper in ["mpicc", "mpicxx"]:
            self.succeed(programs / wrapper, "-O3", "hello.c", "-o", wrapper)
            self.assertEqual(sorted(self.succeed(programs / "mpiexec", "-n", 2, f"./{wrapper}").split()), ["0", "1"])

    def test_compiling_and_linking_apart(self):
        self.succeed(tool("mpicc"), "-Werror", "-c", "hello.c", "-o", "hello.o")
        self.succeed(tool("mpicc"), "hello.o", "-o", "hello")
        self.assertEqual(self.lines_of("-n", 1, "./hello"), ["0"])

    @unittest.skipIf(WINDOWS, "there, FindMPI does not ask the wrappers first")
    def test_cmake_finds_it(self):
        programs = self.copy_tree("My Tôols")
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.succeed(os.environ["TEST_CMAKE"], "-S.", "-Bb", env={"PATH": f"{programs}:{os.environ['PATH']}"})
        self.succeed(os.environ["TEST_CMAKE"], "--build", "b")
        self.assertEqual(self.succeed(self.folder / "b/hello"), "0\n")

    def test_another_compiler(self):
        self.assertRegex(
            self.succeed(tool("mpicxx"), "-show", env={"WEFT_CXX": "ccache clang++"}), r"\Accache clang\+\+ -I"
        )
        result = self.finish(self.start(tool("mpicc"), "hello.c", env={"WEFT_CC": "no-such-cc"}))
        self.assert_fails(result, 127, "no-such-cc.*WEFT_CC")

    def test_an_unknown_query_fails(self):
        self.assert_fails(self.finish(self.start(tool("mpicc"), "-showme:nonsense")), 1, "unknown query")

    @unittest.skipIf(WINDOWS, "the compiler is a shell script")
    def test_a_compiler_for_another_processor_is_named(self):
        compiler = self.folder / "cross cc"
        compiler.write_text('#!/bin/sh\n[ "$1" = -dumpmachine ] && echo m68k-linux-gnu\n')
        compiler.chmod(0o755)
        result = self.finish(self.start(tool("mpicc"), "hello.c", env={"WEFT_CC": str(compiler)}))
        self.assert_fails(result, 1, "builds programs for m68k-linux-gnu, but this Weft MPI is for")
