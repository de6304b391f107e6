"""Imports, once for all ranks, the heavy libraries that a script begins by importing."""

import ast
import contextlib
import importlib.machinery
import os
from collections.abc import Iterator

from . import frames

# These keep nothing from import time that differs between ranks, but for what lightning.py mends.
LIBRARIES = {
    "accelerate",
    "datasets",
    "deepspeed",
    "diffusers",
    "lightning",
    "numpy",
    "pandas",
    "peft",
    "pyarrow",
    "pytorch_lightning",
    "scipy",
    "sklearn",
    "timm",
    "torch",
    "torchdata",
    "torchmetrics",
    "torchvision",
    "transformers",
    "trl",
    "webdataset",
}
MOST_FILES = 200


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


def preload(file: str) -> bool:
    """Returns whether the script may start its own ranks."""
    read: dict[str, str] = {}
    may_import = True
    for statement in _statements(os.path.abspath(file), read):
        text = ast.unparse(statement)
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
            # A library that is imported after such a change must see it.
            may_import &= is_definition or not ("environ" in text or "sys.path" in text)
        elif may_import and text.split()[1].partition(".")[0].rstrip(",") in LIBRARIES:
            with contextlib.suppress(Exception):  # The ranks will report it.
                exec(text, {})
    return any(
        word in text
        for text in read.values()
        for word in ("spawn(", "start_processes(", "Process(")
    )
