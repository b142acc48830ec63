"""Writes the public headers, the entry points and the export lists from the API tables."""

import argparse
import re
from pathlib import Path

import shmem
from entry_points import entry_points
from forms import Function, expand
from inspections import read_hooks
from table import Section, read_chapters, read_constants

API = Path(__file__).resolve().parent.parent
SHMEM = API.parent / "shmem"


def declarations(section: Section) -> str:
    if section.form == "enum":
        members = ",\n".join(f"  {constant.name} = {constant.value}" for constant in section.constants)
        return f"typedef enum {section.type} {{\n{members}\n}} {section.type};"
    lines = [f"typedef struct MPI_ABI_{section.type[4:]}* {section.type};"] if section.form == "handle" else []
    for constant in section.constants:
        value = f"({section.type}){constant.value}" if section.type else constant.value
        lines.append(f"#define {constant.name} {value if value[0] not in '(-' else f'({value})'}")
    return "\n".join(lines)


def header(sections: list[Section], functions: list[Function]) -> str:
    prototypes = "\n\n".join("\n".join(f"{f.prototype(prefix)};" for f in functions) for prefix in ("", "P"))
    template = (API / "mpi.h.in").read_text(encoding="utf-8")
    template = template.replace("@LEGACY@\n", (API / "legacy.h.in").read_text(encoding="utf-8"))
    return template.replace("@CONSTANTS@", "\n\n".join(map(declarations, sections))).replace("@FUNCTIONS@", prototypes)


def name_table(sections: list[Section], form: str) -> str:
    constants = (constant for section in sections if section.form == form for constant in section.constants)
    return "".join(f'{{{constant.value}, "{constant.name}", "{constant.text}"}},\n' for constant in constants)


def windows_exports(functions: list[Function], openshmem: shmem.Table) -> str:
    extensions = re.findall(r"^int (MPIX_\w+)", (API / "mpi-ext.h.in").read_text(encoding="utf-8"), re.MULTILINE)
    standard = "".join(f"  P{function.name}\n  {function.name} = P{function.name}\n" for function in functions)
    standard += "".join(f"  p{each.name}\n  {each.name} = p{each.name}\n" for each in shmem.functions_of(openshmem))
    return "EXPORTS\n" + standard + "".join(f"  {name}\n" for name in extensions)


def write_if_changed(path: Path, content: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("header", type=Path)
    parser.add_argument("folder", type=Path, help="for everything else")
    args = parser.parse_args()
    sections = read_constants(API / "constants.txt")
    chapters = read_chapters(sorted((API / "table").glob("*.txt")))
    functions = sorted((f for chapter in chapters for row in chapter.rows for f in expand(row)), key=lambda f: f.name)
    openshmem = shmem.read_table(SHMEM / "table.txt")
    for prefix in ("", "p"):
        name = f"{prefix}shmem.h"
        write_if_changed(args.header.with_name(name), shmem.header(SHMEM / f"{name}.in", openshmem, prefix))
    write_if_changed(args.folder / "openshmem.cpp", shmem.entry_points(openshmem))
    write_if_changed(args.header, header(sections, functions))
    write_if_changed(args.folder / "handle_names.inc", name_table(sections, "handle"))
    write_if_changed(args.folder / "error_names.inc", name_table(sections, "error"))
    write_if_changed(args.folder / "exports.def", windows_exports(functions, openshmem))
    write_if_changed(args.folder / "exports.map", "{ global: MPI_*; PMPI_*; MPIX_*; shmem_*; pshmem_*; local: *; };\n")
    hooks = read_hooks(API.parent / "check" / "hooks.txt", chapters)
    for chapter in chapters:
        write_if_changed(args.folder / f"{chapter.name}.cpp", entry_points(chapter, hooks))


if __name__ == "__main__":
    main()
