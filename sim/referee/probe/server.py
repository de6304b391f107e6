"""A fork server: it imports the libraries once, and forks a rank for each line of orders."""

import gc
import importlib
import json
import linecache
import os
import re
import select
import sys
import traceback
from typing import Any

from . import confinement, frames, preload, source
from .channel import LONGEST_TEXT, orders, send
from .stand_in import sandbox

ORDERS_FD = 4
OLDEST_TORCH = (2, 8)
NEWEST_TORCH = (2, 13)


def _install() -> dict[str, Any]:
    """Returns the server's answer to every script."""
    try:
        import torch
    except ImportError as error:
        why = f"{sys.executable} cannot import PyTorch ({error}). Name another with --python"
        return {"refused": why}
    release = tuple(int(part) for part in torch.__version__.split(".")[:2])
    answer = {"torch": torch.__version__, "is_newer": release > NEWEST_TORCH}
    try:
        if release < OLDEST_TORCH or release[0] > NEWEST_TORCH[0]:
            raise ImportError("the probe was not written for this release")
        # An optimizer imports this on its first step, which takes longer than a small job.
        import torch._dynamo

        from . import rank

        rank.install()
    except Exception:
        answer["known"] = "releases {}.{} to {}.{}".format(*OLDEST_TORCH, *NEWEST_TORCH)
        answer["unsupported"] = traceback.format_exc()[-LONGEST_TEXT:]
    return answer


def find_script(script: str, is_module: bool) -> str:
    """Returns its file, which is from now on the user's code, as is the package that it starts."""
    file, package = os.path.abspath(script), ""
    if is_module:
        file = preload.find_file(f"{script}.__main__") or preload.find_file(script) or ""
        package = script
    elif os.path.basename(os.path.dirname(file)) == "bin":  # A tool's command, as pip writes it.
        entry = re.search(r"^from (\w+)\S* import", "".join(linecache.getlines(file)), re.MULTILINE)
        package = entry[1] if entry else ""
    package = package.partition(".")[0]
    is_own = package and package not in frames.KNOWN_LIBRARIES
    top = preload.find_file(package) if is_own else None
    frames.set_script(file, (top or "").removesuffix("__init__.py"))
    return file


def _prepare(script: str, is_module: bool, folder: str) -> dict[str, Any]:
    os.chdir(folder)
    sys.path[0] = folder if is_module else os.path.dirname(os.path.realpath(script))
    importlib.invalidate_caches()
    linecache.clearcache()
    source.tree.cache_clear()
    if not (file := find_script(script, is_module)):
        return {"refused": f"{sys.executable} has no module named {script}"}
    if not os.path.exists(file):
        return {"missing": f"The launcher is given {script}, and there is no such file."}
    may_spawn, needs_new_server = preload.preload(file)
    gc.freeze()  # Collecting would copy the pages that the ranks share.
    return {"may_spawn": may_spawn, "needs_new_server": needs_new_server}


def serve() -> None:
    if not sandbox.has_layer():
        confinement.confine()
    answer = _install()
    children = 0
    while True:
        if select.select([ORDERS_FD], [], [], 0.02 if children else None)[0]:
            message = os.read(ORDERS_FD, 1 << 22)
            if not message:
                return
            order = json.loads(message)
            if "prepare" in order:
                is_able = not answer.keys() & {"refused", "unsupported"}
                send("ready", **answer, **(_prepare(**order["prepare"]) if is_able else {}))
                continue
            children += 1
            if os.fork() == 0:
                from . import rank

                os.close(ORDERS_FD)
                vars(orders).update(order)
                rank.run()
        while children and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            children -= 1
            send("reaped", child=ended[0], status=os.waitstatus_to_exitcode(ended[1]))
