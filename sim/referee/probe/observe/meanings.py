"""Says what a reduction adds up, as far as the user's source tells, so that the referee can see
ranks whose reductions fit in shape and mix unrelated values."""

import ast
import enum
import functools
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FrameType

import torch

from .. import frames, source
from . import fingerprints

LONGEST_KEY = 64
MOST_KEYS = 32
MOST_HELPERS = 2
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Call:
    text: str  # With the statements that last assigned its arguments.
    keys: tuple[str, ...] = ()  # The variables that say which entry the enclosing loop is at.
    tables: tuple[str, ...] = ()  # What that loop goes through, or looks its keys up in.


def _loop_keys(loop: ast.AST) -> tuple[str, ...]:
    headers = getattr(loop, "generators", [loop])
    target, origin = getattr(headers[-1], "target", None), getattr(headers[-1], "iter", None)
    if target is None:
        return ()
    keys = source.names_in(target) if isinstance(target, ast.Tuple) else set()
    for node in ast.walk(loop):
        if isinstance(node, ast.Subscript):
            keys |= source.names_in(node.slice) & source.names_in(target)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            ("getattr", ".get", ".log")
        ):
            keys |= source.names_in(node) & source.names_in(target)
    if isinstance(origin, ast.Call) and ast.unparse(origin.func).endswith(".values"):
        keys |= source.names_in(origin.func)
    return tuple(sorted(keys))


def _loop_tables(loop: ast.AST) -> tuple[str, ...]:
    origin = getattr(getattr(loop, "generators", [loop])[-1], "iter", None)
    if isinstance(origin, ast.Call) and isinstance(origin.func, ast.Attribute):
        origin = origin.func.value  # As in `counts.items()`.
    tables = [origin, *(each.value for each in ast.walk(loop) if isinstance(each, ast.Subscript))]
    return tuple({ast.unparse(each) for each in tables if each is not None})


@functools.cache
def _call_at(code: CodeType, instruction: int, line: int) -> Call:
    column = None
    if hasattr(code, "co_positions"):
        _, end_line, _, end = list(code.co_positions())[instruction // 2]
        line, column = end_line or line, end
    module = source.tree(code.co_filename)
    nodes = list(source.enclosing(module, line, column))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if not calls:
        return Call(f"{code.co_filename}:{line}")
    call = calls[-1]
    scope = next((node for node in reversed(nodes) if isinstance(node, source.FUNCTIONS)), module)
    nodes = nodes[nodes.index(scope) :] if scope in nodes else nodes
    assigned = {
        name: ast.unparse(statement.value)
        for statement in source.earlier_statements([scope, *nodes])
        if isinstance(statement, ast.Assign) and call.args
        for name in source.names_in(statement.targets[0]) & source.names_in(call.args[0])
    }
    loops = [node for node in nodes if isinstance(node, (*source.LOOPS, *_COMPREHENSIONS))]
    text = f"{ast.unparse(call)}{sorted(assigned.items())}"
    return Call(text, _loop_keys(loops[-1]), _loop_tables(loops[-1])) if loops else Call(text)


def _is_helper(frame: FrameType) -> bool:
    """Whether a function reduces what it is given, so that its caller says what that is."""
    code = frame.f_code
    arguments = [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]
    values = (torch.Tensor, int, float, dict, list)
    return any(isinstance(each, values) for each in arguments[:2]) and not any(
        isinstance(each, torch.nn.Module | torch.utils.data.DataLoader) for each in arguments
    )


def _value_of(frame: FrameType, dotted_name: str) -> object:
    first, *attributes = dotted_name.split(".")
    value = frame.f_locals.get(first, frame.f_globals.get(first))
    for name in attributes:
        value = getattr(value, "__dict__", {}).get(name)
    return value


def _keys_in(frame: FrameType, call: Call) -> Iterator[str]:
    """Any text is a key. A number is one only if it names an entry, and is no mere counter."""
    tables = [_value_of(frame, name) for name in call.tables] if call.keys else []
    tables = [each for each in tables if isinstance(each, Mapping | set)]
    for name in call.keys:
        value = frame.f_locals.get(name)
        for key in value if isinstance(value, Mapping) else [value]:
            if isinstance(key, str):
                yield repr(key[:LONGEST_KEY])
            elif _is_plain(key) and any(key in table for table in tables):  # type: ignore[operator]
                yield repr(key)[:LONGEST_KEY]


def _is_plain(key: object) -> bool:
    """Whether a key is written alike in every process."""
    if isinstance(key, tuple):
        return all(isinstance(part, str) or _is_plain(part) for part in key)
    return isinstance(key, numbers.Real | enum.Enum | bytes)


def of_reduction(users: list[FrameType]) -> tuple[int, list[str]]:
    """A hash of the calls that lead to the current reduction, and the keys of their loops."""
    users = users[: MOST_HELPERS + 1]
    texts = [frame.f_code.co_name for frame in users[:1]]
    keys: list[str] = []
    for frame in users:
        call = _call_at(frame.f_code, frame.f_lasti, frame.f_lineno or 0)
        texts.append(call.text)
        keys += _keys_in(frame, call)
        if frame.f_code.co_argcount == 0 or not _is_helper(frame):
            break
    for frame in frames.stack():
        # Lightning reduces an epoch's metrics in a loop of its own, in the order first logged.
        if frame.f_code.co_name == "_get_cache" and "result_metric" in frame.f_code.co_varnames:
            keys.append(repr(frame.f_locals["result_metric"].meta.name[:LONGEST_KEY]))
    return fingerprints.digest_of(texts), keys[:MOST_KEYS]
