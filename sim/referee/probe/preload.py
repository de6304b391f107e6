"""Imports, once for all ranks, the heavy libraries that a script begins by importing."""

import ast
import contextlib
import importlib.machinery
import os
import sys
from collections.abc import Iterator

from . import frames

MOST_FILES = 200

_scripts: set[str] = set()
_preloaded: set[str] = set()


def find_file(module: str) -> str | None:
    """The source of a module, found without running any of it."""
    spec, folders = None, None
    for part in module.split("."):
        if spec is not None and folders is None:
            break
        spec = importlib.machinery.PathFinder.find_spec(part, folders)
        if spec is None:
            return None
        folders = spec.submodule_search_locations and list(spec.submodule_search_locations)
    return spec.origin if spec else None


def _statements(file: str, read: dict[str, str]) -> Iterator[ast.stmt]:
    """A file's top-level statements, with those of the user's modules where it imports them."""
    if file in read or len(read) >= MOST_FILES or not file.endswith(".py"):
        return
    try:
        with open(file, "rb") as source:
            module = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):  # The ranks will report it.
        return
    read[file] = ast.unparse(module)
    for statement in module.body:
        names = []
        if isinstance(statement, ast.Import):
            names = [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.level == 0:
            names = [statement.module or ""]
        files = [find_file(name) for name in names]
        for own in (each for each in files if each and frames.is_users(each)):
            yield from _statements(own, read)
        if not names or all(each and not frames.is_users(each) for each in files) or not any(files):
            yield statement


def _library_of(statement: ast.stmt) -> str:
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    name = ast.unparse(statement).split()[1].partition(".")[0].rstrip(",") if is_import else ""
    return name if name in frames.KNOWN_LIBRARIES else ""


def preload(file: str) -> tuple[bool, bool]:
    """Returns whether the script may start its own ranks, and whether it needs a new server,
    because it must not find a library imported that an earlier script has left so."""
    read: dict[str, str] = {}
    statements = list(_statements(os.path.abspath(file), read))
    may_import, must_be_new = True, {name for name in _preloaded if _is_shadowed(name)}
    for statement in statements:
        text, library = ast.unparse(statement), _library_of(statement)
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
            # A library that is imported after such a change must see it.
            may_import &= is_definition or not ("environ" in text or "sys.path" in text)
        elif library and may_import:
            with contextlib.suppress(Exception):  # The ranks will report it.
                exec(text, {})
        elif library in _preloaded:
            must_be_new.add(library)
    is_new_script = _scripts != {file} and bool(_scripts)
    _scripts.add(file)
    _preloaded.update(frames.KNOWN_LIBRARIES & sys.modules.keys() - {"torch", "numpy"})
    words = ("spawn(", "start_processes(", "Process(")
    may_spawn = any(word in text for text in read.values() for word in words)
    return may_spawn, is_new_script and bool(must_be_new)


def _is_shadowed(library: str) -> bool:
    found = find_file(library)
    return found is not None and found != sys.modules[library].__file__
