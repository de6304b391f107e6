"""Tools for putting the probe between a script and its libraries."""

import dis
import functools
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import frames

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


def edit_arguments(
    owner: Any, name: str, *aliases: Any, only_if: Callable[[Any], bool] | None = None
) -> Callable[[Function], Function]:
    """The decorated function may change a call's arguments, which it gets as a dict by name.
    Naming them is slow, so with `only_if` that is done only if it holds for one of them."""

    def install(edit: Function) -> Function:
        signature = inspect.signature(getattr(owner, name))

        @around(owner, name, *aliases)
        def call(original: Function, /, *args: Any, **keywords: Any) -> Any:
            if only_if and not any(map(only_if, (*args, *keywords.values()))):
                return original(*args, **keywords)
            try:
                bound = signature.bind(*args, **keywords)
            except TypeError:  # The function itself says best what is wrong with the call.
                return original(*args, **keywords)
            edit(bound.arguments)
            return original(*bound.args, **bound.kwargs)

        return edit

    return install


def replace_class(module: ModuleType, name: str, make: Function, **members: Any) -> None:
    """For a class that cannot be patched. Where the user's code names it, it gets a subclass that
    calls `make` for its instances, and has `members`. Everyone else still gets the real class."""
    real = vars(module).pop(name)

    def call(kind: type, *args: Any, **keywords: Any) -> Any:
        return make(*args, **keywords) if kind is own else type.__call__(kind, *args, **keywords)

    def is_instance(kind: type, value: Any) -> bool:
        return isinstance(value, real) if kind is own else kind in type(value).__mro__

    meta = type("StandIn", (type(real),), {"__call__": call, "__instancecheck__": is_instance})
    can_be_subclassed = real.__flags__ & 1 << 10
    members["__module__"] = module.__name__
    own = meta(name, (real,) if can_be_subclassed else (), members)
    usual = vars(module).get("__getattr__")

    def find(wanted: str) -> Any:
        if wanted == name:
            # A function written in C, such as pickle's, has no frame of its own.
            code = (frame := frames.caller()).f_code
            is_named = not dis.opname[code.co_code[frame.f_lasti]].startswith(("CALL", "PRECALL"))
            return own if is_named and frames.is_users(code.co_filename) else real
        if usual is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {wanted!r}")
        return usual(wanted)

    vars(module)["__getattr__"] = find


class _ImportHooks(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self.waiting: dict[str, list[Callable[[ModuleType], object]]] = {}
        self.finding = False
        # A patch that is asked for during an import must wait until its module is whole.
        self.follows_every_import = False
        self.loading: set[str] = set()

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        if self.finding or not (name in self.waiting or self.follows_every_import):
            return None
        self.finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.finding = False
        # Other loaders, such as that of built-in modules, are shared.
        is_source = spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader)
        if spec is None or spec.loader is None or not (is_source or name in self.waiting):
            return spec

        @around(spec.loader, "exec_module")
        def load(original: Function, module: ModuleType) -> None:
            self.loading.add(name)
            try:
                original(module)
            finally:
                self.loading.discard(name)
            for patch in self.waiting.get(name, ()):
                patch(module)

        return spec


_hooks = _ImportHooks()
sys.meta_path.insert(0, _hooks)


def after_import(name: str, patch: Callable[[ModuleType], object]) -> None:
    """Calls `patch` with the module now if it is imported, and else if it ever is."""
    if name in sys.modules and name not in _hooks.loading:
        patch(sys.modules[name])
    else:
        _hooks.waiting.setdefault(name, []).append(patch)


def install_after_torch(install: Callable[[], None]) -> None:
    """For a process that may never import torch, or does so from a library that is half loaded."""

    def once_imported(_: ModuleType) -> None:
        _hooks.follows_every_import = False
        install()

    _hooks.follows_every_import = True
    after_import("torch", once_imported)
