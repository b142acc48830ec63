"""Reads mpi/check/hooks.txt, and writes what an entry point tells the checker."""

from __future__ import annotations

import re
from pathlib import Path

from forms import Function
from table import Argument, Chapter, logical_lines

Hooks = dict[str, list[str]]

# The handles that --check=all lists.
LISTED = ("MPI_Comm*", "MPI_Datatype*", "MPI_Group*", "MPI_Op*", "MPI_Win*")


def read_hooks(path: Path, chapters: list[Chapter]) -> Hooks:
    rows = {row.name for chapter in chapters for row in chapter.rows}
    hooks: Hooks = {}
    for line in logical_lines(path):
        names, _, calls = line.partition(":")
        for name in names.split():
            if name not in rows:
                raise SystemExit(f"{path}: {name} is no row of the table")
            hooks[name] = [call.strip() for call in calls.split(";")]
    return hooks


def result_type(function: Function) -> str | None:
    return next((c_type for c_type, _, argument in function.parameters() if argument.is_result), None)


def makes_request(function: Function) -> bool:
    return result_type(function) == "MPI_Request*"


def makes_handle(function: Function) -> bool:
    return makes_request(function) or result_type(function) in LISTED


def form_of(function: Function) -> str:
    if not makes_request(function):
        return "blocking"
    return "persistent" if function.name.removesuffix("_c").endswith("_init") else "nonblocking"


def inspection(function: Function, hooks: Hooks, values: dict[Argument, str]) -> list[str]:
    """The lines between the conversions and the operation."""
    by_parameter = {name: values[argument] for _, name, argument in function.parameters()}
    lines = [f"check::Inspection inspection(process, check::Form::{form_of(function)});"]
    for hook in hooks.get(function.row.name, []):
        name, _, arguments = hook.partition("(")
        converted = re.sub(r"\w+", lambda word: by_parameter.get(word[0], word[0]), arguments)
        lines.append(f"check::{name}(inspection, {converted};")
    return [*lines, "inspection.begin();"]
