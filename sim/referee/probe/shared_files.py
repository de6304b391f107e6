"""JSON files that the probe's processes share. Any of them may be killed at any moment, so a file
is always replaced whole, and never rewritten in place."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from typing import Any

from .channel import encode


def write_whole(path: str, value: Any) -> None:
    with open(staged := f"{path}.{os.getpid()}.part", "wb") as file:
        file.write(encode(value))
    os.rename(staged, path)


def read_if_there(path: str) -> Any:
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        return json.load(file)


@contextlib.contextmanager
def editing(path: str, initial: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Gives the file's content, and saves it afterwards. Other editors wait meanwhile."""
    with open(f"{path}.lock", "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        content = read_if_there(path) or initial
        yield content
        write_whole(path, content)
