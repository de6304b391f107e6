"""Reads the user's source, to say under which conditions and in which loops a line stands."""

import ast
import functools
import itertools
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
LOOPS = (ast.For, ast.While)

# These words only choose the wording and the order of a report. They decide no verdict.
_RANK = re.compile(
    r"rank(?!\w* [!=]= -1)|is_(\w+_)?(main|master|primary|chief|leader|zero)|(main|master)_process"
    r"|process_index|procid",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?<== )'[^']*'")  # Text that a setting is compared with.
_STEP = re.compile(r"%|step|iter|epoch|batch_?i|update", re.IGNORECASE)


@dataclass(frozen=True)
class Guard:
    text: str
    tests_rank: bool
    tests_step: bool


@functools.cache
def tree(file: str) -> ast.AST:
    try:
        return ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return ast.Module([], [])


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def enclosing(node: ast.AST, line: int, column: int | None = None) -> Iterator[ast.AST]:
    """The nodes around a position, outermost first."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.expr):
            yield from enclosing(child, line, column)
            continue
        first, last = (
            (child.lineno, child.col_offset),
            (child.end_lineno or 0, child.end_col_offset),
        )
        if first[0] <= line <= last[0] and (column is None or first <= (line, column) <= last):
            yield child
            yield from enclosing(child, line, column)


def earlier_statements(path: list[ast.AST]) -> Iterator[ast.AST]:
    """The statements that have run on the way down a path of nodes, without other branches."""
    for outer, inner in itertools.pairwise(path):
        for _, block in ast.iter_fields(outer):
            if isinstance(block, list) and inner in block:
                yield from block[: block.index(inner)]


def path_to(file: str, line: int) -> list[ast.AST]:
    """The function or module that holds a line, and then the statements around it."""
    nodes = [each for each in enclosing(tree(file), line) if isinstance(each, ast.stmt)]
    path: list[ast.AST] = [tree(file), *nodes]
    return path[max(n for n, each in enumerate(path) if n == 0 or isinstance(each, FUNCTIONS)) :]


@functools.cache
def _flags(file: str) -> dict[str, str]:
    """The tests that variables are set to, as in `chief = rank == 0`."""
    return {
        name: ast.unparse(node.value)
        for node in ast.walk(tree(file))
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Compare | ast.BoolOp)
        for name in names_in(node.targets[0])
    }


def _guard(file: str, test: ast.expr, holds: bool) -> Guard:
    text = ast.unparse(test)
    made_of = [_flags(file).get(name, "") for name in names_in(test)]
    code = _WORDS.sub("", " ".join([text, *made_of]))
    tests_rank, tests_step = (each.search(code) is not None for each in (_RANK, _STEP))
    return Guard(text if holds else f"not ({text})", tests_rank, tests_step)


@functools.cache
def guards_of(file: str, line: int) -> tuple[Guard, ...]:
    """The conditions that must hold for a line of a function to run, innermost first."""
    path, found = path_to(file, line), []
    for outer, inner in itertools.pairwise(path):
        if isinstance(outer, ast.If):
            found.append(_guard(file, outer.test, inner in outer.body))
    for statement in earlier_statements(path):
        if isinstance(statement, ast.If) and isinstance(
            statement.body[-1], ast.Return | ast.Continue
        ):
            found.insert(0, _guard(file, statement.test, holds=False))
    for decorator in getattr(path[0], "decorator_list", ()):
        if _RANK.search(ast.unparse(decorator)):
            found.insert(0, _guard(file, decorator, holds=True))
    return tuple(reversed(found))


@functools.cache
def loop_around(file: str, line: int) -> ast.For | ast.While | None:
    return next((each for each in reversed(path_to(file, line)) if isinstance(each, LOOPS)), None)


@functools.cache
def waits_in_a_loop(file: str, line: int) -> bool:
    """Whether a line is the test of a `while`, or part of a loop that sleeps."""
    loop = loop_around(file, line)
    if loop is None:
        return False
    calls = [ast.unparse(each.func) for each in ast.walk(loop) if isinstance(each, ast.Call)]
    is_test = isinstance(loop, ast.While) and line <= (loop.test.end_lineno or 0)
    return is_test or any(name.endswith("sleep") for name in calls)
