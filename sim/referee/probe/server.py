"""A fork server: it imports the libraries once, and forks a rank for each line of orders."""

import gc
import json
import os
import select
import sys
import traceback

from . import frames, preload
from .channel import LONGEST_TEXT, orders, send

ORDERS_FD = 4
OLDEST_TORCH = (2, 8)
NEWEST_TORCH = (2, 13)


def _prepare(script: str, is_module: bool) -> None:
    file = script
    sys.path[0] = os.getcwd() if is_module else os.path.dirname(os.path.realpath(script))
    if is_module:
        found = preload.find_file(f"{script}.__main__") or preload.find_file(script)
        file = found or ""
        package = preload.find_file(script.partition(".")[0]) or file
        if package:
            frames.own_folders.append(package.removesuffix("__init__.py"))
    try:
        import torch
    except ImportError as error:
        send(
            "refused",
            why=f"{sys.executable} cannot import PyTorch ({error}). Name another with --python",
        )
        return
    if is_module and not file:
        send("refused", why=f"{sys.executable} has no module named {script}")
        return
    release = tuple(int(part) for part in torch.__version__.split(".")[:2])
    known = "releases {}.{} to {}.{}".format(*OLDEST_TORCH, *NEWEST_TORCH)
    try:
        if release < OLDEST_TORCH or release[0] > NEWEST_TORCH[0]:
            raise ImportError("the probe was not written for this release")
        # An optimizer imports this on its first step, which takes longer than a small job.
        import torch._dynamo

        from . import rank

        rank.install()
    except Exception:
        send(
            "unsupported",
            torch=torch.__version__,
            known=known,
            why=traceback.format_exc()[-LONGEST_TEXT:],
        )
        return
    may_spawn = preload.preload(file)
    gc.freeze()  # Collecting would copy the pages that the ranks share.
    send("ready", torch=torch.__version__, is_newer=release > NEWEST_TORCH, may_spawn=may_spawn)


def serve(script: str, is_module: bool) -> None:
    _prepare(script, is_module)
    children = 0
    while True:
        if select.select([ORDERS_FD], [], [], 0.02 if children else None)[0]:
            message = os.read(ORDERS_FD, 1 << 20)
            if not message:
                return
            vars(orders).update(json.loads(message))
            children += 1
            if os.fork() == 0:
                from . import rank

                os.close(ORDERS_FD)
                rank.run(script, is_module)
        while children and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            children -= 1
            send("reaped", child=ended[0], status=os.waitstatus_to_exitcode(ended[1]))
