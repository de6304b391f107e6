"""Reports how a rank ends, and whether an error is the job's or comes from rehearsing it."""

import errno
import os
import re
import traceback
from collections.abc import Iterator
from typing import NoReturn

from .. import frames
from ..channel import LONGEST_TEXT, orders, send, wait_to_be_killed
from ..stand_in import sandbox

_NEEDS_GPU = re.compile(
    r"not compiled with CUDA|no (NVIDIA driver|CUDA GPUs|supported gpu)|CUDA (is|was) not"
    r"|requires? (a )?(CUDA|GPU)|(only|must be) (supported |work |used )?(on|with|a) (CUDA|GPU)"
    r"|accelerator device|supported devices|dummy base class|'torch\._C' has no attribute '_cuda"
    r"|from the '(CUDA|CPU)' backend|not implemented for '(Half|BFloat16|Float8)"
    r"|Gloo (backend )?does not support|ReduceOp\.\w+ with Gloo|GPU.*is not available",
    re.IGNORECASE,
)
_NEEDS_NETWORK = re.compile(
    r"Network is unreachable|name resolution|Name or service not known|OfflineModeIsEnabled"
    r"|LocalEntryNotFoundError|offline mode|Connection refused"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PEER_LEFT = re.compile(r"Connection (closed|reset) by peer|Broken pipe|Read error")
_SLOW_PEER = re.compile(r"Timed out waiting|[Ww]ait timeout|failed to pass monitoredBarrier")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _sandbox_limit(error: BaseException, text: str) -> str:
    system_errors = [each for each in _chain(error) if isinstance(each, OSError)]
    is_confined = any(map(sandbox.was_confined, system_errors))
    if os.strerror(errno.EROFS) in text or is_confined:
        return "The script writes outside the sandbox's layer. Name that folder with --scratch."
    is_own_rename = any(
        each.errno == errno.EXDEV and sandbox.crosses_real_disks(each) for each in system_errors
    )
    refusals = (errno.EOVERFLOW, errno.ENOSPC, errno.EXDEV)
    if any(os.strerror(number) in text for number in refusals) and not is_own_rename:
        return "The sandbox's layer cannot take that change. Have the script write in {out}."
    if any(each.errno == errno.ESRCH for each in system_errors) or "NoSuchProcess" in text:
        return "The script signals a process that is not its own, and the sandbox hides those."
    return ""


def _limit(error: BaseException) -> str:
    """What to try, if the error would not happen in the real job."""
    text = " ".join(f"{type(each).__name__}: {each}" for each in _chain(error))
    if sandbox.is_on() and (limit := _sandbox_limit(error, text)):
        return limit
    if isinstance(error, ImportError):
        return (
            "This interpreter lacks something that the script imports. Name another with --python."
        )
    if isinstance(error, MemoryError) or "can't allocate memory" in text:
        return "The job needs more memory than this machine has. Give it a smaller model or batch."
    if _NEEDS_GPU.search(text):
        return "That has no stand-in on CPU. Give the script a flag that goes without it."
    if _NEEDS_NETWORK.search(text) and os.environ.get("HF_HUB_OFFLINE"):
        return (
            "The sandbox has no network. Download what the script needs first, or give --network."
        )
    if _SLOW_PEER.search(text):
        return "The script's own time-out ran out. Ranks are slower here, so make the job smaller."
    if frames.PROBE in traceback.extract_tb(error.__traceback__)[-1].filename and isinstance(
        error, AttributeError | KeyError | IndexError
    ):
        return "The error arose in lockstep's probe, which may not know this release of a library."
    return ""


def report_error(error: BaseException) -> None:
    if isinstance(error, SystemExit) and error.__context__:  # Hydra, for one, exits on an error.
        error = error.__context__
    summary = traceback.TracebackException.from_exception(error)
    shown = [
        each
        for each in summary.stack
        if not each.filename.startswith((frames.PROBE, "<frozen runpy"))
    ]
    summary.stack[:] = shown
    users = [each for each in shown if frames.is_users(each.filename)]
    send(
        "error",
        file=users[-1].filename if users else "",
        line=(users[-1].lineno or 0) if users else 0,
        summary=_COLOUR.sub("", "".join(summary.format_exception_only())).strip()[:1000],
        traceback=_COLOUR.sub("", "".join(summary.format()))[-LONGEST_TEXT:],
        limit=_limit(error),
        peer_left=isinstance(error, RuntimeError) and bool(_PEER_LEFT.search(str(error))),
    )


def require_world_size(ranks: int, setting: str) -> None:
    if ranks != orders.world_size:
        other_world_size(ranks, setting)


def other_world_size(ranks: int, setting: str) -> NoReturn:
    send("other_world_size", ranks=ranks, setting=setting, **frames.site())
    wait_to_be_killed()
