"""Says what a reduction adds up, as far as the user's source tells, so that the referee can see
ranks whose reductions fit in shape and mix unrelated values."""

import ast
import functools
import itertools
import linecache
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FrameType

import torch

from .. import frames
from . import fingerprints

LONGEST_KEY = 64
MOST_KEYS = 32
MOST_HELPERS = 2
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Call:
    text: str  # With the statements that last assigned its arguments.
    keys: tuple[str, ...] = ()  # The variables that say which entry the enclosing loop is at.


@functools.cache
def _module(file: str) -> ast.AST:
    try:
        return ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return ast.Module([], [])


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _enclosing(node: ast.AST, line: int, column: int | None) -> Iterator[ast.AST]:
    """The nodes around a position, outermost first. Python 3.10 gives no column."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.expr):
            yield from _enclosing(child, line, column)
            continue
        first, last = (
            (child.lineno, child.col_offset),
            (child.end_lineno or 0, child.end_col_offset),
        )
        if first[0] <= line <= last[0] and (column is None or first <= (line, column) <= last):
            yield child
            yield from _enclosing(child, line, column)


def _earlier_statements(path: list[ast.AST]) -> Iterator[ast.AST]:
    """The statements that have run on the way down a path of nodes, without other branches."""
    for outer, inner in itertools.pairwise(path):
        for _, block in ast.iter_fields(outer):
            if isinstance(block, list) and inner in block:
                yield from block[: block.index(inner)]


def _loop_keys(loop: ast.AST) -> tuple[str, ...]:
    headers = getattr(loop, "generators", [loop])
    target, source = getattr(headers[-1], "target", None), getattr(headers[-1], "iter", None)
    if target is None:
        return ()
    keys = _names(target) if isinstance(target, ast.Tuple) else set()
    for node in ast.walk(loop):
        if isinstance(node, ast.Subscript):
            keys |= _names(node.slice) & _names(target)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            ("getattr", ".get", ".log")
        ):
            keys |= _names(node) & _names(target)
    if isinstance(source, ast.Call) and ast.unparse(source.func).endswith(".values"):
        keys |= _names(source.func)
    return tuple(sorted(keys))


@functools.cache
def _call_at(code: CodeType, instruction: int, line: int) -> Call:
    column = None
    if hasattr(code, "co_positions"):
        _, end_line, _, end = list(code.co_positions())[instruction // 2]
        line, column = end_line or line, end
    module = _module(code.co_filename)
    nodes = list(_enclosing(module, line, column))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if not calls:
        return Call(f"{code.co_filename}:{line}")
    call = calls[-1]
    scope = next((node for node in reversed(nodes) if isinstance(node, _FUNCTIONS)), module)
    nodes = nodes[nodes.index(scope) :] if scope in nodes else nodes
    assigned = {
        name: ast.unparse(statement.value)
        for statement in _earlier_statements([scope, *nodes])
        if isinstance(statement, ast.Assign) and call.args
        for name in _names(statement.targets[0]) & _names(call.args[0])
    }
    loops = [node for node in nodes if isinstance(node, (ast.For, ast.While, *_COMPREHENSIONS))]
    return Call(
        f"{ast.unparse(call)}{sorted(assigned.items())}", _loop_keys(loops[-1]) if loops else ()
    )


def _is_helper(frame: FrameType) -> bool:
    """Whether a function reduces what it is given, so that its caller says what that is."""
    code = frame.f_code
    arguments = [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]
    values = (torch.Tensor, int, float, dict, list)
    return any(isinstance(each, values) for each in arguments[:2]) and not any(
        isinstance(each, torch.nn.Module | torch.utils.data.DataLoader) for each in arguments
    )


def _keys_in(frame: FrameType, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        value = frame.f_locals.get(name)
        for key in value if isinstance(value, Mapping) else [value]:
            if isinstance(key, str) and len(key) <= LONGEST_KEY:
                yield key


def of_reduction() -> tuple[int, list[str]]:
    """A hash of the calls that lead to the current reduction, and the keys of their loops."""
    users = frames.users_frames()[: MOST_HELPERS + 1]
    texts = [frame.f_code.co_name for frame in users[:1]]
    keys: list[str] = []
    for frame in users:
        call = _call_at(frame.f_code, frame.f_lasti, frame.f_lineno or 0)
        texts.append(call.text)
        keys += _keys_in(frame, call.keys)
        if frame.f_code.co_argcount == 0 or not _is_helper(frame):
            break
    for frame in frames.stack():
        # Lightning reduces an epoch's metrics in a loop of its own, in the order first logged.
        if frame.f_code.co_name == "_get_cache" and "result_metric" in frame.f_code.co_varnames:
            keys.append(str(frame.f_locals["result_metric"].meta.name)[:LONGEST_KEY])
    return fingerprints.digest_of(texts), keys[:MOST_KEYS]
