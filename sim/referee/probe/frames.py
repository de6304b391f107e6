"""Tells the user's own code from installed libraries, and finds it on the stack."""

import functools
import os
import sys
import sysconfig
from collections.abc import Iterator
from types import FrameType
from typing import Any

PROBE = os.path.dirname(__file__) + os.sep
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep

own_folders: list[str] = []  # The user's code even if it is installed, as under `-m`.


@functools.cache
def is_users(file: str) -> bool:
    if file.startswith(("<", PROBE)):
        return False
    if file.startswith(tuple(own_folders)):
        return True
    return not (
        file.startswith(_STANDARD_LIBRARY) or "/site-packages/" in file or "/dist-packages/" in file
    )


def stack() -> Iterator[FrameType]:
    """The calling frames, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def users_frames() -> list[FrameType]:
    return [frame for frame in stack() if is_users(frame.f_code.co_filename)]


def caller_file() -> str:
    """The file of the innermost frame outside the probe."""
    files = (frame.f_code.co_filename for frame in stack())
    return next((file for file in files if not file.startswith(PROBE)), "<probe>")


def called_by_user() -> bool:
    return is_users(caller_file())


def site() -> dict[str, Any]:
    """The innermost line of the user's own code."""
    for frame in stack():
        if is_users(frame.f_code.co_filename):
            return {"file": frame.f_code.co_filename, "line": frame.f_lineno or 0}
    return {"file": "", "line": 0}
