"""Makes shmem.h, pshmem.h and OpenSHMEM's entry points from their table, whose head explains its form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROW = re.compile(r"(\S+) (\S+)\((.*?)\)\s*(?:\[([^;\]]*);?(.*?)\])?\s*= (.*)")
ACTIVE_SET = "ActiveSet{PE_start, logPE_stride, PE_size, pSync}"


@dataclass
class Type:
    c_type: str
    datatype: str
    covered_by: str = ""


@dataclass
class Row:
    result: str
    name: str
    parameters: list[str]
    members: list[str]
    flags: list[str]
    call: str


@dataclass
class Function:
    result: str
    name: str
    parameters: list[str]
    body: str

    def prototype(self, prefix: str) -> str:
        return f"{self.result} {prefix}{self.name}({', '.join(self.parameters) or 'void'})"


@dataclass
class Table:
    types: dict[str, Type] = field(default_factory=dict)
    sets: dict[str, list[str]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def members(self, words: str) -> list[str]:
        return list(dict.fromkeys(member for word in words.split() for member in self.sets.get(word, [word])))


def spelled_out(line: str) -> Iterator[str]:
    choice = re.search(r"\{(\w+(?:,\w+)+)\}", line)
    for word in choice[1].split(",") if choice else [""]:
        chosen = line.replace(choice[0], word) if choice else line
        yield chosen.replace("WORD", word).replace("CAPITALS", word.upper()).replace("ACTIVE_SET", ACTIVE_SET)


def read_table(path: Path) -> Table:
    table = Table()
    for line in re.sub(r"\n +", " ", path.read_text(encoding="utf-8")).splitlines():
        if declared := re.fullmatch(r"type (\w+): (.*)", line):
            table.types[declared[1]] = Type(*declared[2].split(", "))
        elif declared := re.fullmatch(r"set (\w+): (.*)", line):
            table.sets[declared[1]] = table.members(declared[2])
        elif line and not line.startswith("#"):
            for text in spelled_out(line):
                row = ROW.fullmatch(text)
                if row is None:
                    raise SystemExit(f"{path}: cannot read the row '{line}'")
                result, name, parameters, sets, flags, call = row.groups("")
                listed = parameters.split(", ") if parameters else []
                table.rows.append(Row(result, name, listed, table.members(sets), flags.split(), call))
    return table


def instance(table: Table, row: Row, member: str, has_context: bool) -> Function:
    if member in table.types:
        kind = table.types[member]
        name = f"{member}_{row.name.replace('#', '')}"
        words = {"T": kind.c_type, "SIZE": f"sizeof({kind.c_type})", "TYPE": kind.datatype}
    else:
        name = row.name.replace("#", member)
        words = {"T": "void", "SIZE": str(int(member) // 8) if member.isdigit() else "1"}
    name = f"shmem_{'ctx_' if has_context else ''}{name}"
    words["call"] = f'Call{{"{name}", {"ctx" if has_context else "SHMEM_CTX_DEFAULT"}}}'

    def fill(text: str) -> str:
        return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), text)

    parameters = ["shmem_ctx_t ctx"] * has_context + [fill(parameter) for parameter in row.parameters]
    result = fill(row.result)
    return Function(result, name, parameters, f"return static_cast<{result}>(weft::shmem::{fill(row.call)});")


def functions_of(table: Table) -> list[Function]:
    return [
        instance(table, row, member, has_context)
        for row in table.rows
        for member in row.members or [""]
        for has_context in [False, True][: 1 + ("ctx" in row.flags)]
    ]


def generic_macro(table: Table, row: Row) -> str:
    name = row.name.replace("#", "")
    types = [member for member in row.members if member in table.types]
    distinct = [member for member in types if table.types[member].covered_by not in types]
    arguments = [parameter.split()[-1] for parameter in row.parameters]
    subject = next(parameter.split()[-1] for parameter in row.parameters if "T*" in parameter)

    def form(macro: str, prefix: str, names: list[str]) -> str:
        cases = ", ".join(f"{table.types[member].c_type}: {prefix}{member}_{name}" for member in distinct)
        return f"#define {macro}({', '.join(names)}) _Generic(*({subject}), {cases})({', '.join(names)})\n"

    if "ctx" not in row.flags:
        return form(f"shmem_{name}", "shmem_", arguments)
    # The number of arguments says whether the first is a context.
    without, within = f"WEFT_SHMEM_{name}", f"WEFT_SHMEM_ctx_{name}"
    padding = "0, " * (7 - len(arguments))
    return (
        form(without, "shmem_", arguments)
        + form(within, "shmem_ctx_", ["ctx", *arguments])
        + f"#define shmem_{name}(...) WEFT_SHMEM_NINTH(__VA_ARGS__, {padding}{within}, {without}, 0)(__VA_ARGS__)\n"
    )


def header(template: Path, table: Table, prefix: str) -> str:
    prototypes = "\n".join(f"{function.prototype(prefix)};" for function in functions_of(table))
    generics = "".join(generic_macro(table, row) for row in table.rows if "generic" in row.flags)
    return template.read_text(encoding="utf-8").replace("@FUNCTIONS@", prototypes).replace("@GENERICS@\n", generics)


def entry_points(table: Table) -> str:
    def definition(function: Function) -> str:
        # The hints and work arrays among the parameters are of no use to this library.
        parameters = [text if text == "..." else f"[[maybe_unused]] {text}" for text in function.parameters]
        head = Function(function.result, function.name, parameters, "").prototype("p")
        return (
            f'extern "C" WEFT_EXPORT {head} {{ {function.body} }}\n'
            f"WEFT_OVERRIDABLE({function.name}, p{function.name})\n"
        )

    start = '#include <pshmem.h>\n\n#include "mpi/shmem/calls.hpp"\n\nusing namespace weft::shmem;\n\n'
    return start + "".join(map(definition, functions_of(table)))
