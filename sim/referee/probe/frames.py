"""Tells the user's own code from libraries, and finds it on the stack."""

import functools
import glob
import json
import os
import sys
import sysconfig
import urllib.parse
from collections.abc import Iterator
from itertools import islice
from types import FrameType
from typing import Any

PROBE = os.path.dirname(__file__) + os.sep
STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep

# These keep nothing from import time that differs between ranks, but for what the stand-ins mend.
KNOWN_LIBRARIES = {
    *("torch", "torchdata", "torchmetrics", "torchvision", "timm", "webdataset", "deepspeed"),
    *("accelerate", "datasets", "diffusers", "peft", "transformers", "trl"),
    *("lightning", "pytorch_lightning", "numpy", "pandas", "pyarrow", "scipy", "sklearn"),
}

_own: list[str] = []  # The script, and the package that it starts, even if they are installed.


def set_script(file: str, package_folder: str = "") -> None:
    _own[:] = filter(None, (file, package_folder))
    is_users.cache_clear()


@functools.cache
def _editable_projects() -> list[str]:
    found = []
    for folder in filter(is_installed, (f"{each}/" for each in sys.path)):
        for path in glob.glob(f"{glob.escape(folder)}*.dist-info/direct_url.json"):
            with open(path, "rb") as file:
                origin = json.load(file)
            if origin.get("dir_info", {}).get("editable"):
                found.append(urllib.parse.unquote(origin["url"].removeprefix("file://")) + os.sep)
    return found


def is_installed(file: str) -> bool:
    return "/site-packages/" in file or "/dist-packages/" in file


def _top_package(file: str) -> str:
    package, folder = "", os.path.dirname(file)
    while folder != package and os.path.exists(f"{folder}/__init__.py"):
        package, folder = folder, os.path.dirname(folder)
    return package


@functools.cache
def is_users(file: str) -> bool:
    if file.startswith(("<", PROBE)):
        return False
    if file.startswith(tuple(_own)):
        return True
    if file.startswith(STANDARD_LIBRARY) or is_installed(file):
        return False
    script = _own[0] if _own else ""
    folder, name = os.path.split(_top_package(file))
    if name in KNOWN_LIBRARIES and folder != os.path.dirname(script):
        return False
    return not any(
        file.startswith(project) and not script.startswith(project)
        for project in _editable_projects()
    )


def stack() -> Iterator[FrameType]:
    """The calling frames, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def call_site(frame: FrameType) -> tuple[str, Any]:
    """Tells two calls on one line apart. From Python 3.11, `f_lasti` moves as code warms up."""
    code = frame.f_code
    if not hasattr(code, "co_positions"):
        return code.co_filename, frame.f_lasti
    return code.co_filename, next(islice(code.co_positions(), frame.f_lasti // 2, None))


def users_frames() -> list[FrameType]:
    return [frame for frame in stack() if is_users(frame.f_code.co_filename)]


def caller() -> FrameType:
    """The innermost frame outside the probe."""
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(PROBE):
        frame = frame.f_back
    return frame


def called_by_user() -> bool:
    return is_users(caller().f_code.co_filename)


def is_inside(path_part: str) -> bool:
    return any(path_part in frame.f_code.co_filename for frame in stack())


def place_of(frame: FrameType) -> dict[str, Any]:
    return {"file": frame.f_code.co_filename, "line": frame.f_lineno or 0}


def site() -> dict[str, Any]:
    """The innermost line of the user's own code. Without any, as in a thread, of a library's."""
    for frame in stack():
        if is_users(frame.f_code.co_filename):
            return place_of(frame)
    outer = [frame for frame in stack() if is_installed(frame.f_code.co_filename)]
    return place_of(outer[-1]) if outer else {"file": "", "line": 0}
