"""What this process was told by the referee, and how it reports back."""

import contextlib
import json
import os
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

LONGEST_TEXT = 8000
SESSION = os.path.dirname(os.path.dirname(__file__))

_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, ensure_ascii=False)


def encode(value: Any) -> bytes:
    """A lone surrogate, which Python makes of a name that is not UTF-8, becomes a question mark."""
    return _json.encode(value).encode(errors="replace")


@dataclass
class Orders:
    """The settings of one rank in one attempt. launch/orders.cpp writes them."""

    script: str = ""
    is_module: bool = False
    args: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    unset: list[str] = field(default_factory=list)  # Variables that only the fork server has.
    folder: str = ""  # For this attempt's logs.
    job_folder: str = ""  # For what all attempts must do alike.
    seed: int = 0

    rank: int = 0
    world_size: int = 1
    local_world_size: int = 1
    asked_world_size: int = 1  # That of the real job.
    asked_local_world_size: int = 1
    gpus: int = 0  # On a node of the real job, if that is known.

    is_killed: bool = False  # The rank halts before a step past its limit, not after the last one.
    is_restarted: bool = False  # This attempt is killed, or resumes one that was.
    keeps_history: bool = False
    fidelities: list[str] = field(default_factory=list)  # See `Fidelity` in script_job.hpp.
    whole_loaders: list[int] = field(default_factory=list)  # Their passes must not be shortened.
    least_steps: int = 0  # No stand-in may end the job before so many optimizer steps.
    drain_seconds: float = 0
    skip: dict[str, int] = field(default_factory=dict)  # A loader, and the batches to pass over.
    strike: dict[str, Any] = field(default_factory=dict)  # A rare event. See inject/.

    reference_rows: int = 0  # In a reference run, the most rows to read from each loader.
    indexed_loaders: list[int] = field(default_factory=list)  # Their indices are enough there.
    counts_shards: bool = False

    pid: int = 0  # Of the rank's own process, as opposed to its loader workers.
    # Every process shares this socket. It keeps messages whole, and in the order of their sending.
    socket: int = 3


orders = Orders()
_facts: set[str] = set()


def send(kind: str, /, **fields: Any) -> None:
    if orders.socket >= 0:
        os.write(orders.socket, encode({"is": kind, "pid": os.getpid(), **fields}))


def send_once(kind: str, /, **fields: Any) -> None:
    key = f"{kind}{fields}"
    if key not in _facts:
        _facts.add(key)
        send(kind, **fields)


def note(fact: str, value: Any = True) -> None:
    """Reports a setting of the job."""
    send_once("fact", name=fact, value=value)


def stand_in(what: str) -> None:
    """Reports that the rehearsal has replaced or ignored something of the job's."""
    send_once("stand_in", what=what)


def resized(what: str, *sizes: int) -> None:
    """Reports the sizes, real and new, of something that the rehearsal has made smaller."""
    send_once("resized", what=what, sizes=sizes)


class _Thread(threading.local):
    is_unseen = False


thread = _Thread()


@contextlib.contextmanager
def unseen() -> Iterator[None]:
    """What the probe does with files meanwhile is not reported as the job's doing."""
    before, thread.is_unseen = thread.is_unseen, True
    try:
        yield
    finally:
        thread.is_unseen = before


def in_rank() -> bool:
    return os.getpid() == orders.pid


def wait_to_be_killed() -> NoReturn:
    """A rank that left would close its sockets, and its peers would raise errors of their own."""
    while True:
        signal.pause()
