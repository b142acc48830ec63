"""Expands a row of the table into the C functions that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from table import Argument, Kind, Row

Mode = Literal["plain", "blocking", "nonblocking", "persistent"]

REQUEST = Argument("request", ("request",), Kind(("MPI_Request*",), "output", ()), (), True)
INFO = Argument("info", ("info",), Kind(("MPI_Info",), "hints", ()), (), False)


@dataclass(frozen=True)
class Function:
    name: str
    row: Row
    mode: Mode  # the last three are the forms of a collective
    is_large: bool
    arguments: tuple[Argument, ...]

    @property
    def returns(self) -> str:
        return self.row.options.get("returns", "int")

    def parameters(self) -> Iterator[tuple[str, str, Argument]]:
        """The C type and name of each parameter, and the argument that it is part of."""
        for argument in self.arguments:
            for both, name in zip(argument.kind.types, argument.parameters):
                yield both.split("|")[-1 if self.is_large else 0], name, argument

    def prototype(self, prefix: str = "") -> str:
        declared = []
        for c_type, name, _ in self.parameters():
            element, bracket, dimensions = c_type.partition("[")
            declared.append(f"{element} {name}{bracket}{dimensions}")
        if "variadic" in self.row.options:
            declared.append("...")
        return f"{self.returns} {prefix}{self.name}({', '.join(declared) or 'void'})"


def expand(row: Row) -> Iterator[Function]:
    forms: list[tuple[str, Mode, tuple[Argument, ...]]] = [(row.name, "plain", ())]
    if "collective" in row.options:
        forms = [(row.name, "blocking", ()), (f"I{row.name.lower()}", "nonblocking", (REQUEST,))]
        if row.options["collective"] != "once":
            forms.append((f"{row.name}_init", "persistent", (INFO, REQUEST)))
    has_large = any("|" in c_type for argument in row.arguments for c_type in argument.kind.types)
    for name, mode, more in forms:
        yield Function(f"MPI_{name}", row, mode, False, row.arguments + more)
        if has_large and "small" not in row.options:
            yield Function(f"MPI_{name}_c", row, mode, True, row.arguments + more)
