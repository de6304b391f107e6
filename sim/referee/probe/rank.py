"""Runs the script as one rank, in a process that was forked with the libraries already imported."""

import atexit
import importlib
import os
import pkgutil
import runpy
import sys
import threading
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NoReturn

from . import frames, inject, observe, reference, stand_in
from .channel import in_rank, orders, send, wait_to_be_killed
from .observe import errors, model_calls, unreached, weights
from .patching import Function, around
from .stand_in import spawn


def _parts(*packages: ModuleType) -> Iterator[ModuleType]:
    for package in packages:
        for module in pkgutil.iter_modules(package.__path__):
            yield importlib.import_module(f"{package.__name__}.{module.name}")


def _call_each(name: str, *packages: ModuleType) -> None:
    """A part may have `install`, for the fork server, and `begin`, for each rank."""
    for part in _parts(*packages):
        if hasattr(part, name):
            getattr(part, name)()


def _finish() -> None:
    weights.finish()
    unreached.report()
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:
            stream.flush()
    send("end", forwards=model_calls.state.forwards, **frames.site())


def install_stand_ins() -> None:
    _call_each("install", stand_in)


def install() -> None:
    # Observers lie around the stand-ins, and so see each call as the job makes it.
    _call_each("install", stand_in, observe, inject)
    reference.install()
    spawn.on_end.append(_finish)

    @around(os, "_exit")
    def exit_at_once(original: Function, status: int) -> Any:
        if status == 0 and in_rank():
            _finish()
        return original(status)


def _run_script() -> None:
    sys.argv = [orders.script, *orders.args]
    try:
        if orders.is_module:
            runpy.run_module(orders.script, run_name="__main__", alter_sys=True)
        else:
            # runpy.run_path would put the full path in sys.argv, and drop the module at its end.
            main = sys.modules["__main__"] = ModuleType("__main__")
            main.__file__ = os.path.abspath(orders.script)
            with open(main.__file__, "rb") as file:
                code = compile(file.read(), main.__file__, "exec", dont_inherit=True)
            exec(code, vars(main))
    except SystemExit as error:
        if error.code not in (0, None) or not in_rank():
            raise
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def _print_traceback(error: BaseException) -> None:
    """As Python would have, without the frames that started the script."""
    start = error.__traceback__
    while start and start.tb_next and start.tb_frame.f_code.co_filename == __file__:
        start = start.tb_next
    traceback.print_exception(type(error), error, start)


def run() -> NoReturn:
    for name in orders.unset:
        os.environ.pop(name, None)
    os.environ.update(orders.environment)
    os.chdir(os.environ["PWD"])  # Into the layer of this run.
    spawn.become(orders.rank, adopted=False)
    try:
        _call_each("begin", stand_in, observe, inject)
        _run_script()
    except BaseException as error:
        if not in_rank():  # The script forked, and this is its child.
            os._exit(
                error.code if isinstance(error, SystemExit) and isinstance(error.code, int) else 1
            )
        if not isinstance(error, SystemExit):
            _print_traceback(error)
        sys.stdout.flush()
        errors.report_error(error)
        wait_to_be_killed()
    if not in_rank():
        os._exit(0)
    _finish()
    wait_to_be_killed()
