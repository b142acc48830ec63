"""Reads the API table. docs/architecture.md describes its format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

KIND = re.compile(r"kind (\w+): (.+?)(?: -> ([\w<>]+)(?:\((.*)\))?)?")
ROW = re.compile(r"(\w+)(?: \[(.*)\])?:(.*)")
ARGUMENT = re.compile(r"(=)?(?:([\w,]+):)?(\w+)(?:\(([\w,]*)\))?")


@dataclass(frozen=True)
class Kind:
    """One or more neighbouring C parameters that make one C++ argument."""

    types: tuple[str, ...]  # "small|large" where the large-count form differs
    check: str | None  # the function in weft::arg that checks and converts them
    context: tuple[str, ...]  # the other arguments that the check needs


@dataclass(frozen=True)
class Argument:
    name: str
    parameters: tuple[str, ...]
    kind: Kind
    context: tuple[str, ...]
    is_result: bool  # takes what the operation returns


@dataclass(frozen=True)
class Row:
    name: str
    options: dict[str, str]
    arguments: tuple[Argument, ...]


@dataclass
class Chapter:
    name: str
    includes: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Constant:
    name: str
    value: str
    text: str


@dataclass
class Section:
    form: str
    type: str
    constants: list[Constant] = field(default_factory=list)


def logical_lines(path: Path) -> Iterator[str]:
    """Without comments, and with indented lines joined to the one above."""
    text = re.sub(r"#.*", "", path.read_text(encoding="utf-8"))
    for line in re.sub(r"\n +", " ", text).splitlines():
        if line.strip():
            yield " ".join(line.split())


def names(text: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",")) if text else ()


def parse_argument(word: str, kinds: dict[str, Kind]) -> Argument:
    match = ARGUMENT.fullmatch(word)
    if not match or match[3] not in kinds:
        raise ValueError(f"'{word}' names no kind")
    kind = kinds[match[3]]
    parameters = names(match[2] or match[3]) if kind.types else ()
    if len(parameters) != len(kind.types):
        raise ValueError(f"'{word}' needs {len(kind.types)} names")
    context = kind.context if match[4] is None else names(match[4])
    return Argument(parameters[0] if parameters else match[3], parameters, kind, context, bool(match[1]))


def parse_row(line: str, kinds: dict[str, Kind]) -> Row:
    match = ROW.fullmatch(line)
    if not match:
        raise ValueError("not a row")
    options = {key: value for key, _, value in (option.partition("=") for option in names(match[2]))}
    return Row(match[1], options, tuple(parse_argument(word, kinds) for word in match[3].split()))


def read_chapters(paths: list[Path]) -> list[Chapter]:
    """A kind that one file declares serves them all."""
    kinds: dict[str, Kind] = {}
    for path in paths:
        for match in filter(None, map(KIND.fullmatch, logical_lines(path))):
            if match[1] in kinds:
                raise SystemExit(f"{path}: the kind {match[1]} is declared twice")
            kinds[match[1]] = Kind(() if match[2] == "none" else names(match[2]), match[3], names(match[4]))
    chapters = [Chapter(path.stem) for path in paths]
    for path, chapter in zip(paths, chapters):
        for line in logical_lines(path):
            if line.startswith("include "):
                chapter.includes.append(line.split()[1])
            elif not KIND.fullmatch(line):
                try:
                    chapter.rows.append(parse_row(line, kinds))
                except ValueError as error:
                    raise SystemExit(f"{path}: {error}: {line}") from None
    return chapters


def read_constants(path: Path) -> list[Section]:
    sections: list[Section] = []
    for line in logical_lines(path):
        if line.startswith("["):
            form, _, type_name = line.strip("[]").partition(" ")
            sections.append(Section(form, type_name))
        else:
            name, value, *text = line.split()
            sections[-1].constants.append(Constant(name, value, " ".join(text)))
    return sections
