"""Days pass, one batch sooner on one rank than on the others.

Only the user's code and Lightning's own time limits see that. Time-outs in libraries do not.
"""

import datetime
import functools
import sys
import time
from collections import Counter
from typing import Any

from .. import frames, source
from ..channel import in_rank
from ..observe import model_calls, passes
from ..patching import Function, replace_class
from . import could_strike, is_due, strike

JUMP = datetime.timedelta(days=10)
_CLOCKS = ("time", "monotonic", "perf_counter")
_TIME_LIMITS = ("/callbacks/timer.py", "/callbacks/model_checkpoint.py")

_reports: Counter[tuple[str, int]] = Counter()
_has_jumped = [False]
_Datetime = datetime.datetime


def _has_jumped_for_caller() -> bool:
    frame = sys._getframe(2)
    file = frame.f_code.co_filename
    if not (frames.is_users(file) or file.endswith(_TIME_LIMITS)):
        return False
    place = file, frame.f_lineno
    if passes.state.batches and _reports[place] < 2 and in_rank():
        _reports[place] += 1
        places = ((each.f_code.co_filename, each.f_lineno or 0) for each in frames.users_frames())
        is_callback = frames.is_inside("-packages/")
        if is_callback or any(source.loop_around(*each) for each in places):
            could_strike("clock", f"{file}:{frame.f_lineno}", passes.state.batches)
    return _has_jumped[0]


def _read(real: Function, jump: float) -> Any:
    return real() + jump if _has_jumped_for_caller() else real()


def _now(real: Function, *zone: Any, **keywords: Any) -> Any:
    return real(*zone, **keywords) + (JUMP if _has_jumped_for_caller() else datetime.timedelta())


def _on_batch() -> None:
    if is_due("clock", reaches_all=True):
        _has_jumped[0] = True
        strike()


def begin() -> None:
    """Called in the rank, so that libraries which are already imported keep the real clocks."""
    model_calls.on_batch.append(_on_batch)
    seconds = int(JUMP.total_seconds())
    for name in _CLOCKS:
        for suffix, jump in (("", seconds), ("_ns", seconds * 10**9)):
            real = getattr(time, name + suffix)
            clock = functools.update_wrapper(functools.partial(_read, real, jump), real)
            setattr(time, name + suffix, clock)
    readings = {
        name: staticmethod(functools.partial(_now, getattr(_Datetime, name)))
        for name in ("now", "utcnow", "today")
    }
    replace_class(datetime, "datetime", _Datetime, **readings)
