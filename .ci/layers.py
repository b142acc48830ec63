"""Checks that includes point down the layers, and that only platform/ knows which operating system it is on."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A layer may include itself and those of a lower level.
LEVELS = {"platform": 0, "bootstrap": 1, "sim": 2, "devices": 3, "mpi": 4, "tools": 4, "examples": 5, "tests": 6}

PROJECT_INCLUDE = re.compile(r'#\s*include "(\w+|\.\.)/')
SYSTEM_TEST = re.compile(r"#\s*(if|elif).*(_WIN32|_WIN64|__MINGW|__CYGWIN__|__linux__|__unix__|__APPLE__)")
SYSTEM_INCLUDE = re.compile(
    r'#\s*include [<"](platform/(posix|win32)/|(sys|linux|netinet|arpa)/'
    r"|(windows|winsock2|io|process|unistd|fcntl|pthread|sched|poll|spawn|dlfcn|termios)\.h)"
)


def faults(layer: str, line: str) -> Iterator[str]:
    include = PROJECT_INCLUDE.match(line)
    if include and include[1] == "..":
        yield "include by the path from the top folder"
    elif include and include[1] != layer and LEVELS.get(include[1], -1) >= LEVELS[layer]:
        yield f"{layer}/ may not include {include[1]}/"
    if layer not in ("platform", "tests") and (SYSTEM_TEST.match(line) or SYSTEM_INCLUDE.match(line)):
        yield "only platform/ may depend on the operating system"


def check(path: Path) -> Iterator[str]:
    layer = path.parts[0]
    if layer not in LEVELS:
        yield f"{path}: its folder has no level in {Path(__file__).name}"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        for fault in faults(layer, line.strip()):
            yield f"{path}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(fault for name in sys.argv[1:] for fault in check(Path(name))) or None)
