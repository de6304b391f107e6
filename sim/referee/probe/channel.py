"""What this process was told by the referee, and how it reports back."""

import json
import os
import signal
from dataclasses import dataclass, field
from typing import Any, NoReturn

# Every process shares this socket. It keeps messages whole, and in the order of their sending.
REFEREE_FD = 3
LONGEST_TEXT = 8000

_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, ensure_ascii=False)


def encode(value: Any) -> bytes:
    """A lone surrogate, which Python makes of a name that is not UTF-8, becomes a question mark."""
    return _json.encode(value).encode(errors="replace")


@dataclass
class Orders:
    """The settings of one start of the script."""

    rank: int = 0
    world_size: int = 1
    local_world_size: int = 1
    seed: int = 0
    folder: str = ""
    args: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    kill_after: int = -1  # The rank halts as it reaches the optimizer step after this one.
    max_steps: int = -1
    reference_rows: int = 0  # In a reference run, the most rows to read from each loader.
    counts_shards: bool = False
    pid: int = 0  # Of the rank's own process, as opposed to its loader workers.


orders = Orders()
_facts: set[str] = set()


def send(kind: str, /, **fields: Any) -> None:
    os.write(REFEREE_FD, encode({"is": kind, "pid": os.getpid(), **fields}))


def note(fact: str, value: Any = True) -> None:
    """Reports something about the job, once."""
    key = f"{fact}{value}"
    if key not in _facts:
        _facts.add(key)
        send("fact", name=fact, value=value)


def in_rank() -> bool:
    return os.getpid() == orders.pid


def wait_to_be_killed() -> NoReturn:
    """A rank that left would close its sockets, and its peers would raise errors of their own."""
    while True:
        signal.pause()


def halt() -> NoReturn:
    send("halt")
    wait_to_be_killed()
