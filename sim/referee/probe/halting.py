"""Halts a rank at the number of optimizer steps that the referee allows, which may change."""

import functools
import os
import time

from .channel import orders, send
from .observe import passes, unreached

NO_LIMIT = -1
DRAIN = -2  # In place of a limit: the rank is to read what its loaders have left.


@functools.cache
def _limit_file() -> int:
    return os.open(os.path.join(orders.folder, "limit"), os.O_RDONLY)


def _limit() -> int:
    return int(os.pread(_limit_file(), 32, 0))


def halt_at_limit() -> None:
    """Returns at once if the rank may take another step, and else if the limit is ever raised."""
    limit = _limit()
    if limit == NO_LIMIT or passes.state.steps < limit:
        return
    if not passes.state.has_halted:
        passes.state.has_halted = True
        unreached.report()
    send("halt")
    while (limit := _limit()) <= passes.state.steps:
        if limit == DRAIN and passes.drain():
            send("drained")
        time.sleep(0.005)
    send("goes_on")
