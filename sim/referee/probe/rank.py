"""Runs the script as one rank, in a process that was forked with the libraries already imported."""

import atexit
import os
import runpy
import sys
import threading
import traceback
from typing import Any, NoReturn

from . import frames
from .channel import in_rank, orders, send, wait_to_be_killed
from .observe import (
    collectives,
    endings,
    files,
    groups,
    loaders,
    loop_facts,
    passes,
    rows,
    waits,
    weights,
)
from .patching import Function, around
from .stand_in import accelerate, deepspeed, gpu, lightning, sandbox, spawn, sync_batch_norm


def _finish() -> None:
    weights.finish()
    passes.state.look_for_trimming()
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:
            stream.flush()
    send("end", **frames.site())


def install() -> None:
    for part in (
        sandbox,
        files,
        gpu,
        sync_batch_norm,
        lightning,
        accelerate,
        deepspeed,
        waits,
        groups,
        collectives,
        rows,
        passes,
        loaders,
        weights,
        loop_facts,
    ):
        part.install()
    spawn.install(_finish)

    @around(os, "_exit")
    def exit_at_once(original: Function, status: int) -> Any:
        if status == 0 and in_rank():
            _finish()
        return original(status)


def run(script: str, is_module: bool) -> NoReturn:
    os.environ.update(orders.environment)
    os.chdir(os.environ["PWD"])  # Into the layer of this run.
    spawn.become(orders.rank, adopted=False)
    sandbox.confine()
    spawn.seed(orders.rank)
    lightning.note_rank()
    sys.argv = [script, *orders.args]
    try:
        try:
            if is_module:
                runpy.run_module(script, run_name="__main__", alter_sys=True)
            else:
                runpy.run_path(os.path.abspath(script), run_name="__main__")
        except SystemExit as error:
            if error.code not in (0, None) or not in_rank():
                raise
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
    except BaseException as error:
        if not in_rank():  # The script forked, and this is its child.
            os._exit(
                error.code if isinstance(error, SystemExit) and isinstance(error.code, int) else 1
            )
        if not isinstance(error, SystemExit):
            traceback.print_exc()
        sys.stdout.flush()
        endings.report_error(error)
        wait_to_be_killed()
    if not in_rank():
        os._exit(0)
    _finish()
    wait_to_be_killed()
