"""Knows the errors that come of what the rehearsal lacks, and would not happen in the real job."""

import errno
import os
import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass

from .. import confinement, frames
from ..channel import orders
from ..observe import groups
from . import precision, sandbox


@dataclass
class Limit:
    advice: str = ""
    fidelity: str = ""  # A way of running the job again that may get past the error.


_NEEDS_GPU = re.compile(
    r"not compiled with CUDA|no (NVIDIA driver|CUDA GPUs|supported gpu)|CUDA (is|was) not"
    r"|requires? (a )?(CUDA|GPU)|(only|must be) (supported |work |used )?(on|with|a) (CUDA|GPU)"
    r"|accelerator device|supported devices|dummy base class|'torch\._C' has no attribute '_cuda"
    r"|from the '(CUDA|CPU)' backend|not implemented for '(Half|BFloat16|Float8)"
    r"|GPU.*is not available",
    re.IGNORECASE,
)
_NAMES_HARDWARE = re.compile(
    r"\b(CUDA|GPUs?|CPUs?|NCCL|NVML|triton|flash.?att\w+|bitsandbytes|xformers|Ampere)\b",
    re.IGNORECASE,
)
_GLOO_LACKS = re.compile(
    r"Gloo.*(does not|doesn't) (support|implement)|with Gloo|Invalid scalar type|Unhandled ReduceOp"
    r"|ProcessGroupGloo::|No backend (type associated|for the parent)|unsupported.*gloo",
    re.IGNORECASE,
)
_NEEDS_COMPILER = re.compile(r"\b(ninja|nvcc|CUDA_HOME|CppCompileError|InvalidCxxCompiler)\b", re.I)
_NEEDS_NETWORK = re.compile(
    r"Network is unreachable|name resolution|Name or service not known|OfflineModeIsEnabled"
    r"|LocalEntryNotFoundError|offline mode|Connection refused|couldn't connect to"
)
_MIXES_TYPES = re.compile(r"(BFloat16|Half|bfloat16|float16)\b")
_SLOW_PEER = re.compile(r"Timed out waiting|[Ww]ait timeout|failed to pass monitoredBarrier")
_PASSES_ON = re.compile(r"\b(original|func|redispatch|function|exec)\(|^raise ")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def text_of(error: BaseException) -> str:
    return " ".join(f"{type(each).__name__}: {each}" for each in _chain(error))


def _of_sandbox(error: BaseException, text: str) -> str:
    system_errors = [each for each in _chain(error) if isinstance(each, OSError)]
    if not sandbox.has_layer():
        is_refused = any(map(confinement.was_confined, system_errors)) or (
            not system_errors and re.search("Permission denied|cannot be opened", text)
        )
        if is_refused or os.strerror(errno.EXDEV) in text:
            return (
                "This system forbids namespaces, so the script can write only in {out}. Give it "
                "{out} as its folder for checkpoints and logs."
            )
    elif os.strerror(errno.EROFS) in text or any(map(confinement.was_confined, system_errors)):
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


def _advice(error: BaseException, text: str) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    if sandbox.is_on() and (advice := _of_sandbox(error, text)):
        return advice
    if "CannotShrink" in text:
        return "Give the script a small config of its own, or run it with --full-model."
    if isinstance(error, ImportError):
        return "This interpreter lacks something that the job imports. Name another with --python."
    if isinstance(error, MemoryError) or "can't allocate memory" in text:
        return "The job needs more memory than this machine has. Give it a smaller model or batch."
    if _NEEDS_COMPILER.search(text):
        return "That needs a compiler. Give the script a flag that goes without it."
    if _GLOO_LACKS.search(text) and groups.of(None).backend != "gloo":
        return "gloo, which stands in for NCCL here, lacks that operation."
    is_librarys = frames.is_installed(last.filename) and not orders.strike
    if _NEEDS_GPU.search(text) or (is_librarys and _NAMES_HARDWARE.search(str(error))):
        return "That has no stand-in on CPU. Give the script a flag that goes without it."
    if _NEEDS_NETWORK.search(text) and os.environ.get("HF_HUB_OFFLINE"):
        return "The sandbox has no network. Download what the job needs first, or give --network."
    if _SLOW_PEER.search(text):
        return "The script's own time-out ran out. Ranks are slower here, so make the job smaller."
    if last.filename.startswith(frames.PROBE) and not _PASSES_ON.search(last.line or ""):
        return "The error arose in lockstep's probe, which may not know this release of a library."
    return ""


def limit_behind(error: BaseException) -> Limit:
    """What to try. It is empty for an error of the job's own."""
    text = text_of(error)
    if precision.was_asked_for() and _MIXES_TYPES.search(text):
        return Limit("Half precision works otherwise on CPU. Try the job in float32.", "autocast")
    return Limit(_advice(error, text))
