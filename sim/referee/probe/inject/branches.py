"""Reports the user's lines that run around a rare event, so that the referee can name the first
one that only the struck rank ran."""

import contextlib
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from .. import frames
from ..channel import in_rank, orders, send
from ..observe import model_calls, passes
from . import has_struck

BATCHES_BEFORE, BATCHES_AFTER = 2, 2

_seen: set[tuple[str, int]] = set()
_is_paused = [False]


@contextlib.contextmanager
def paused() -> Iterator[None]:
    _is_paused[0] = True
    try:
        yield
    finally:
        _is_paused[0] = False


def _trace(frame: FrameType, event: str, _: Any) -> Any:
    if not frames.is_users(frame.f_code.co_filename):
        return None
    place = frame.f_code.co_filename, frame.f_lineno
    if event == "line" and place not in _seen and not _is_paused[0] and in_rank():
        _seen.add(place)
        # An event in a worker's process shows here only once its batch has arrived.
        is_worker = orders.strike["event"] == "unreadable-file" and orders.strike["in_worker"]
        is_near = is_worker and passes.state.batches >= orders.strike["batch"] - 1
        is_after = has_struck() or (is_near and orders.strike["rank"] == orders.rank)
        send("line", after_event=is_after, **frames.place_of(frame))
    return _trace


def _on_batch() -> None:
    ahead = orders.strike["batch"] - passes.state.batches
    if ahead < -BATCHES_AFTER:
        sys.settrace(None)
    elif ahead <= BATCHES_BEFORE and sys.gettrace() is None:
        sys.settrace(_trace)
        for frame in frames.users_frames():
            frame.f_trace = _trace


def begin() -> None:
    if orders.strike:
        model_calls.on_batch.insert(0, _on_batch)
