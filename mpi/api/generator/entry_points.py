"""Writes the C entry points: check and convert each argument, call the operation, catch what it throws."""

from forms import INFO, Function, expand
from inspections import Hooks, inspection, makes_handle, makes_request
from table import Argument, Chapter

# The handles that can carry an error handler.
ERROR_OWNERS = ("MPI_Comm", "MPI_Session", "MPI_Win")
ENTRIES = {"anytime": "AnyTimeEntry", "tool": "AnyTimeEntry", "lockless": "LocklessEntry"}
DRIVERS = {"blocking": "run_collective", "nonblocking": "start_collective", "persistent": "prepare_collective"}


def is_check_only(argument: Argument) -> bool:
    """Whether the operation never sees it. A check with no C parameters of its own compares other arguments."""
    return argument is INFO or bool(argument.context and not argument.parameters)


def value_of(argument: Argument) -> str:
    return f"{argument.name}_" if argument.kind.check else ", ".join(argument.parameters) or "process"


def conversions(function: Function) -> list[str]:
    """In the order of the parameters, except that a check comes after those whose results it needs.

    A new handle is cleared first, so that it is null whichever check fails.
    """
    by_name = {argument.name: argument for argument in function.arguments}
    lines: dict[str, str] = {}

    def convert(argument: Argument) -> None:
        if argument.name in lines or not argument.kind.check:
            return
        for needed in argument.context:
            convert(by_name[needed])
        given = [f'arg::Named{{{name}, "{name}"}}' for name in argument.parameters]
        given += [value_of(by_name[needed]) for needed in argument.context]
        call = f"arg::{argument.kind.check}({', '.join(['process', *given])})"
        lines[argument.name] = f"{call};" if is_check_only(argument) else f"auto&& {argument.name}_ = {call};"

    for argument in sorted(function.arguments, key=lambda argument: argument.kind.check != "cleared"):
        convert(argument)
    return list(lines.values())


def operation_call(function: Function) -> str:
    operation = "weft::" + function.row.options.get("calls", function.row.name.lower())
    arguments = [argument for argument in function.row.arguments if not is_check_only(argument)]
    passed = [value_of(argument) for argument in arguments if not argument.is_result]
    if function.mode == "plain":
        return f"{operation}({', '.join(passed)})"
    passed.remove("comm_")
    return f"{DRIVERS[function.mode]}({', '.join(['comm_', operation, *passed])})"


def error_owner(function: Function) -> str:
    for c_type, name, argument in function.parameters():
        if c_type.rstrip("*") in ERROR_OWNERS and not argument.is_result:
            return f", {name}"
    return next((f", {name}" for c_type, name, _ in function.parameters() if c_type == "MPI_Errhandler"), "")


def shortcut_body(function: Function) -> list[str]:
    names = ", ".join(name for _, name, _ in function.parameters())
    return [
        "  Process* const plain = plain_process();",
        f"  if (plain != nullptr && shortcut::{function.row.options['shortcut']}(*plain, {names})) return MPI_SUCCESS;",
        f"  return checked_{function.name}({names}, WEFT_RETURN_ADDRESS);",
    ]


def entry(options: dict[str, str], call: str) -> str:
    if "turning" in options:
        return f"const TurningEntry entry({call});"
    kind = next((ENTRIES[option] for option in options if option in ENTRIES), None)
    return f"const {kind} entry;" if kind else f"const Entry entry({call});"


def is_inspected(function: Function, hooks: Hooks) -> bool:
    is_ordinary = function.row.options.keys().isdisjoint([*ENTRIES, "turning", "returns"])
    return is_ordinary and (function.row.name in hooks or makes_handle(function))


def inspected_form(function: Function, hooks: Hooks) -> list[str]:
    """The call under --check. It is a function of its own, so that the plain one is as it would be without it."""
    call = operation_call(function)
    if makes_request(function):
        call = f"inspection.distinct({call})"
    result = next((value_of(argument) for argument in function.arguments if argument.is_result), None)
    body = [
        *conversions(function),
        *inspection(function, hooks, {argument: value_of(argument) for argument in function.arguments}),
        f"arg::store(process, {result}, {call});" if result else f"{call};",
        *([f"inspection.made({result});"] if makes_handle(function) else []),
        "inspection.end();",
        "return MPI_SUCCESS;",
    ]
    prototype = function.prototype("inspected_").replace("(", "(Process& process, ", 1)
    return [f"static WEFT_COLD {prototype} {{", *(f"  {line}" for line in body), "}"]


def entry_point(function: Function, hooks: Hooks) -> str:
    options = function.row.options
    call = operation_call(function)
    result = next((argument for argument in function.arguments if argument.is_result), None)
    handler = "handle_tool_error" if "tool" in options else "handle_error"
    has_shortcut = "shortcut" in options
    this_call = f'{{"{function.name}", {"site" if has_shortcut else "WEFT_RETURN_ADDRESS"}}}'
    on_error = f"{options.get('errors', handler)}({this_call}{error_owner(function)})"
    if "returns" in options:
        finish, caught = [f"return {call};"], [f"{on_error};", "return {};"]
    else:
        stored = f"arg::store(process, {value_of(result)}, {call})" if result else call
        finish, caught = [f"{stored};", "return MPI_SUCCESS;"], [f"return {on_error};"]
    inspected = is_inspected(function, hooks)
    names = ", ".join(name for _, name, _ in function.parameters())
    body = [
        entry(options, this_call),
        "[[maybe_unused]] Process& process = entry.process;",
        *([f"if (entry.is_checked) return inspected_{function.name}(process, {names});"] if inspected else []),
        *conversions(function),
        *finish,
    ]
    exported = f'extern "C" WEFT_EXPORT {function.prototype("P")}'
    checked = f"static WEFT_NOINLINE {function.prototype('checked_').removesuffix(')')}, const void* site)"
    return "\n".join(
        [
            *(inspected_form(function, hooks) if inspected else []),
            f"{checked if has_shortcut else exported} {{",
            "  try {",
            *(f"    {line}" for line in body),
            "  } catch (...) {",
            *(f"    {line}" for line in caught),
            "  }",
            "}",
            *([f"{exported} {{", *shortcut_body(function), "}"] if has_shortcut else []),
            f"WEFT_OVERRIDABLE({function.name}, P{function.name})",
        ]
    )


def entry_points(chapter: Chapter, hooks: Hooks) -> str:
    expanded = [function for row in chapter.rows for function in expand(row)]
    checks = ["mpi/check/hooks.hpp"] if any(is_inspected(function, hooks) for function in expanded) else []
    includes = "".join(f'#include "{header}"\n' for header in ["mpi/api/entry.hpp", *checks, *chapter.includes])
    functions = "\n\n".join(entry_point(function, hooks) for function in expanded)
    return f"// Generated from mpi/api/table/{chapter.name}.txt.\n{includes}\nusing namespace weft;\n\n{functions}\n"
