"""Lists the lines of the training code that call a collective, and those that this rank reached."""

import ast
import linecache
import re
import sys
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from .. import frames, source
from ..channel import orders, send

_DISTRIBUTED = (
    "all_reduce|all_gather\\w*|reduce_scatter\\w*|all_to_all\\w*|\\w*barrier|\\w+_object_list"
    "|gather_object|gather_for_metrics|wait_for_everyone|pad_across_processes|full_tensor"
)
_OWNERS = r"dist|distributed|accelerator|fabric|strategy|comm"
_COLLECTIVE = re.compile(
    rf"(^|\.)({_DISTRIBUTED})$|\b({_OWNERS})\.(broadcast|reduce|gather|scatter|i?send|i?recv)$"
)
# These are collectives only under some wrappers, so they count only behind the step or the rank.
_SAVES = re.compile(r"\.(save_state|save_model|save_checkpoint|evaluate)$|\bdcp\.(async_)?save$")

_HINT = re.compile(rf"{_DISTRIBUTED}|({_OWNERS})\.|sync_dist|save_|evaluate")
_monitoring: Any = getattr(sys, "monitoring", None)
_TOOL = 4  # sys.monitoring keeps the lower numbers for debuggers, coverage and profilers.

_lines: set[tuple[str, int]] = set()  # Those that this rank has reached.
_training_files: set[str] = set()


def see(users: list[FrameType]) -> None:
    """Takes the user's frames at a collective or a forward pass."""
    for frame in users:
        _lines.add((frame.f_code.co_filename, frame.f_lineno or 0))
        _training_files.add(frame.f_code.co_filename)


def _reach(code: CodeType, line: int) -> object:
    _lines.add((code.co_filename, line))
    return _monitoring.DISABLE  # Each line is reported once, and then costs nothing.


def _cover(code: CodeType) -> None:
    _monitoring.set_local_events(_TOOL, code, _monitoring.events.LINE)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            _cover(inner)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "exec" and isinstance(args[0], CodeType) and frames.is_users(args[0].co_filename):
        _cover(args[0])


def _is_wanted() -> bool:
    return not (orders.strike or orders.is_restarted or orders.reference_rows)


def begin() -> None:
    """Before Python 3.12, a line is known to be reached only if `see` has been given it."""
    if _monitoring and _is_wanted():
        _monitoring.use_tool_id(_TOOL, "lockstep")
        _monitoring.register_callback(_TOOL, _monitoring.events.LINE, _reach)
        sys.addaudithook(_audit)


def _own_calls(scope: ast.AST) -> Iterator[ast.Call]:
    """The calls of a function or a module, without those of the functions that it defines."""
    for child in ast.iter_child_nodes(scope):
        if not isinstance(child, (*source.FUNCTIONS, ast.ClassDef)):
            yield from [child] if isinstance(child, ast.Call) else []
            yield from _own_calls(child)


def _functions(files: set[str]) -> dict[str, tuple[str, ast.AST]]:
    return {
        node.name: (file, node)
        for file in sorted(files)
        for node in ast.walk(source.tree(file))
        if isinstance(node, ast.FunctionDef) and node.name not in ("forward", "__init__")
    }


def _collective_in(
    file: str, call: ast.Call, functions: dict[str, tuple[str, ast.AST]], depth: int = 3
) -> tuple[str, int, str] | None:
    """The file, line and name of a collective that a call leads to."""
    name = ast.unparse(call.func)
    owner, _, last = name.rpartition(".")
    if last in functions and owner in ("", "self", *_modules(functions)) and depth:
        file, function = functions[last]
        found = (_collective_in(file, each, functions, depth - 1) for each in _own_calls(function))
        return next(filter(None, found), None)
    is_synced = any(
        each.arg == "sync_dist" and ast.unparse(each.value) == "True" for each in call.keywords
    )
    is_one = _COLLECTIVE.search(name) or _SAVES.search(name) or is_synced
    return (file, call.lineno, name[-60:]) if is_one else None


def _modules(functions: dict[str, tuple[str, ast.AST]]) -> set[str]:
    return {file.rpartition("/")[2].removesuffix(".py") for file, _ in functions.values()}


def _scopes_reached(files: set[str]) -> Iterator[tuple[str, ast.AST]]:
    for file in sorted(files):
        yield file, source.tree(file)
        for node in ast.walk(source.tree(file)):
            if isinstance(node, ast.FunctionDef):
                body = range(node.body[0].lineno, (node.end_lineno or 0) + 1)
                yield from [(file, node)] * any((file, line) in _lines for line in body)


def _guarded_calls() -> Iterator[dict[str, Any]]:
    run = {file for file, _ in _lines}
    files = {each for each in run if _HINT.search("".join(linecache.getlines(each)))}
    functions = _functions(files)
    for file, scope in _scopes_reached(files | _training_files):
        for call in _own_calls(scope):
            found = _collective_in(file, call, functions)
            if not found or not (guards := source.guards_of(file, call.lineno)):
                continue
            telling = [each for each in guards if each.tests_rank or each.tests_step]
            in_loop = source.loop_around(file, call.lineno) is not None
            lines = range(call.lineno, (call.end_lineno or 0) + 1)
            if telling or (in_loop and not _SAVES.search(found[2])):
                yield {
                    "file": file,
                    "line": call.lineno,
                    "reached": any((file, line) in _lines for line in lines),
                    "guard": (telling or guards)[0].text[:200],
                    "tests_step_or_rank": bool(telling),
                    "collective": {"file": found[0], "line": found[1]},
                    "operation": found[2],
                }


def report() -> None:
    for call in _guarded_calls() if _is_wanted() else ():
        send("guarded_call", **call)
