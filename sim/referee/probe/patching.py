"""Tools for putting the probe between a script and its libraries."""

import functools
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

Function = Callable[..., Any]


def around(owner: Any, name: str, *aliases: Any) -> Callable[[Function], Function]:
    """Replaces `owner.name` with the decorated function, which gets the original as its first
    argument. `aliases` are modules that have imported the same name."""

    def install(replacement: Function) -> Function:
        original = getattr(owner, name)

        @functools.wraps(original)
        def patched(*args: Any, **keywords: Any) -> Any:
            return replacement(original, *args, **keywords)

        for holder in (owner, *aliases):
            setattr(holder, name, patched)
        return replacement

    return install


def edit_arguments(owner: Any, name: str, *aliases: Any) -> Callable[[Function], Function]:
    """The decorated function may change a call's arguments, which it gets as a dict by name."""

    def install(edit: Function) -> Function:
        signature = inspect.signature(getattr(owner, name))

        @around(owner, name, *aliases)
        def call(original: Function, /, *args: Any, **keywords: Any) -> Any:
            bound = signature.bind(*args, **keywords)
            edit(bound.arguments)
            return original(*bound.args, **bound.kwargs)

        return edit

    return install


class _ImportHooks(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self.waiting: dict[str, Callable[[ModuleType], None]] = {}
        self.finding = False

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        if self.finding or name not in self.waiting:
            return None
        self.finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.finding = False
        if spec is not None and spec.loader is not None:

            @around(spec.loader, "exec_module")
            def load(original: Function, module: ModuleType) -> None:
                original(module)
                self.waiting[name](module)

        return spec


_hooks = _ImportHooks()
sys.meta_path.insert(0, _hooks)


def after_import(name: str, patch: Callable[[ModuleType], None]) -> None:
    """Calls `patch` with the module now if it is imported, and else if it ever is."""
    if name in sys.modules:
        patch(sys.modules[name])
    else:
        _hooks.waiting[name] = patch
