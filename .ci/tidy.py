"""Runs clang-tidy on sources in parallel, and skips each that has passed before with the same content."""

from __future__ import annotations

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"
FLAGS_OF_GCC_ALONE = ("-Wa,", "-Werror", "-fno-keep-inline-dllexport")


def output_of(*command: str) -> str:
    return subprocess.run(command, input="", capture_output=True, encoding="latin-1", check=True).stdout


@functools.cache
def flags_to_imitate(compiler: str) -> list[str]:
    """Gives Clang the target and the C++ library of a GCC, which it may not find alone for a cross compiler."""
    search = subprocess.run([compiler, "-xc++", "-E", "-v", "-"], input="", capture_output=True, text=True, check=True)
    folders = [line.strip() for line in search.stderr.splitlines() if line.startswith(" /") and "/c++" in line]
    target = output_of(compiler, "-dumpmachine").strip()
    return [f"--target={target}", "-nostdinc++", *(f"-isystem{folder}" for folder in folders)]


@dataclass
class Unit:
    source: Path
    compiler: str
    flags: list[str]

    def fingerprint(self) -> str:
        """Covers the linter, its settings and all that the source includes, but not where the checkout lies."""
        parts = [
            output_of(CLANG_TIDY, "--version").split("Host CPU")[0],
            output_of(CLANG_TIDY, "--dump-config", str(self.source), "--"),
            Path(__file__).read_text(encoding="utf-8"),
            *self.flags,
            # Comments and macro definitions are linted too, so they are kept.
            output_of(self.compiler, *self.flags, "-E", "-C", "-dD", str(self.source)),
        ]
        return hashlib.sha256("\0".join(parts).replace(str(Path.cwd()), "").encode()).hexdigest()

    def lint(self, cache: Path) -> bool:
        passed_before = cache / self.fingerprint()
        if passed_before.exists():
            return True
        flags = [flag for flag in self.flags if not flag.startswith(FLAGS_OF_GCC_ALONE)]
        imitation = flags_to_imitate(self.compiler) if self.source.suffix == ".cpp" else []
        command = [CLANG_TIDY, "--quiet", str(self.source), "--", *flags, *imitation]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, sep="", end="", flush=True)
            return False
        passed_before.touch()
        return True


def units_of(build: Path) -> dict[Path, Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        compiler, *arguments = shlex.split(entry["command"])
        source = Path(entry["file"])
        units[source] = Unit(source, compiler, arguments[: arguments.index("-o")])
    return units


def user_program(source: Path, build: Path) -> Unit:
    """A source that no build here compiles: a test does so with the wrappers, or it is for another configuration."""
    compiler, standard = ("gcc", "-std=gnu17") if source.suffix == ".c" else ("g++", "-std=c++20")
    return Unit(source, compiler, [standard, f"-I{Path.cwd()}", f"-I{build.resolve() / 'include'}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--build", type=Path, action="append", required=True, help="the first to have a source is used")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    known = {source: unit for build in reversed(options.build) for source, unit in units_of(build).items()}
    sources = [source.resolve() for source in options.sources]
    units = [known.get(source) or user_program(source, options.build[0]) for source in sources]
    try:
        with ThreadPoolExecutor(int(os.environ["CMAKE_BUILD_PARALLEL_LEVEL"])) as pool:
            results = list(pool.map(functools.partial(Unit.lint, cache=options.cache), units))
    except subprocess.CalledProcessError as error:
        print(error.stderr, file=sys.stderr)
        return 1
    print(f"clang-tidy: {results.count(True)} of {len(results)} sources are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
