"""Reports the paths that the job changes."""

import functools
import os
import sys
from types import ModuleType
from typing import Any

import torch

from ..channel import orders, send
from ..patching import after_import, edit_arguments

# Audit events that change a path: which arguments are paths, and whether all below them goes too.
_CHANGES = {
    "os.mkdir": ((0,), False),
    "os.remove": ((0,), False),
    "os.rmdir": ((0,), False),
    "os.truncate": ((0,), False),
    "os.chmod": ((0,), False),
    "os.utime": ((0,), False),
    "os.link": ((0, 1), False),
    "os.symlink": ((1,), False),
    "os.rename": ((0, 1), True),
    "shutil.rmtree": ((0,), True),
}


@functools.cache
def _report(path: str, whole_tree: bool) -> None:
    if "__pycache__" not in path and not path.startswith(orders.folder):
        send("changes", path=path, whole_tree=whole_tree)


def _changes(path: Any, whole_tree: bool = False) -> None:
    if orders.pid and isinstance(path, str | bytes | os.PathLike):
        _report(os.path.abspath(os.fsdecode(path)), whole_tree)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "open":
        if args[2] & (os.O_WRONLY | os.O_RDWR):
            _changes(args[0])
    elif event in _CHANGES:
        paths, whole_tree = _CHANGES[event]
        for index in paths:
            _changes(args[index], whole_tree)


def _safetensors(module: ModuleType) -> None:
    edit_arguments(module, "save_file")(lambda arguments: _changes(arguments["filename"]))


def install() -> None:
    sys.addaudithook(_audit)
    # These open their files in C++ and Rust, where no audit event is raised.
    edit_arguments(torch, "save")(lambda arguments: _changes(arguments["f"]))
    after_import("safetensors.torch", _safetensors)
