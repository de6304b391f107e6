"""Says who issued a collective: which wrapper or library, and which line of the user's."""

import functools
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch.distributed as dist

from .. import frames, source

_C10D = "/distributed_c10d.py"
_PLUMBING = (
    *(_C10D, "/c10d_logger.py", "/torch/_ops.py", "/contextlib.py", "/torch/overrides.py"),
    *("/deepspeed/comm/", "/deepspeed/utils/nvtx.py", "/typing_extensions.py", "/warnings.py"),
)
_WRAPPERS = {
    "/torch/nn/parallel/": "DDP",
    "/torch/distributed/utils.py": "DDP",
    "/ddp_comm_hooks/": "DDP",
    "/algorithms/join.py": "Join",
    "/torch/distributed/fsdp/": "FSDP",
    "/torch/distributed/tensor/": "DTensor",
    "/_functional_collectives.py": "DTensor",
    "/torch/distributed/optim/": "ZeRO",
    "/deepspeed/runtime/pipe/": "",
    "/deepspeed/runtime/": "DeepSpeed",
    "/stand_in/sync_batch_norm.py": "SyncBatchNorm",
}
# The parts of libraries that issue collectives where the user's line does not suggest it.
_PARTS = {
    "/callbacks/progress/": "Lightning's progress bar",
    "/callbacks/model_checkpoint.py": "Lightning's ModelCheckpoint",
    "/callbacks/early_stopping.py": "Lightning's EarlyStopping",
    "/logger_connector/": "Lightning's logging",
    "/torchmetrics/": "a metric of torchmetrics",
    "/transformers/generation/": "generate()",
    "/torch/distributed/checkpoint/": "torch.distributed.checkpoint",
    "/accelerate/data_loader.py": "accelerate's loader",
    "/lockstep/_stop_together.py": "stop_together",
}
_LIBRARY_NAMES = {"lightning": "Lightning", "pytorch_lightning": "Lightning", "trl": "TRL"}
_DISPATCHES = ("run", "train", "fit", "call", "forward", "wrapper", "wrapped_fn", "advance")


@dataclass
class Callers:
    wrapper: str = ""
    function: str = ""  # The function of torch.distributed that was called, if any.
    reduce_op: Any = dist.ReduceOp.SUM  # Older releases hide it from the dispatcher's kernels.
    names_device: bool = False
    direct: FrameType | None = None  # The frame that called torch.distributed.
    libraries: list[FrameType] = field(default_factory=list)  # Those below the user's code.
    users: list[FrameType] = field(default_factory=list)


@functools.cache
def _wrapper_of(file: str) -> str | None:
    """None for a file that only passes calls on."""
    if any(part in file for part in _PLUMBING):
        return None
    for part, wrapper in _WRAPPERS.items():
        if part in file:
            return wrapper
    return None if file.startswith(frames.PROBE) else ""


def look() -> Callers:
    callers = Callers()
    for frame in frames.stack():
        code = frame.f_code
        file = code.co_filename
        if frames.is_users(file):
            callers.users.append(frame)
        elif callers.direct and not callers.users:
            callers.libraries.append(frame)
        if callers.direct:
            continue
        wrapper = _wrapper_of(file)
        if wrapper is not None:
            # Only DDP's reducer issues a collective straight from the autograd engine.
            callers.wrapper = "DDP" if code.co_name == "_engine_run_backward" else wrapper
            callers.direct = frame
            callers.libraries += [] if callers.users else [frame]
        elif file.endswith(_C10D):
            callers.function = code.co_name
            if "op" in code.co_varnames[: code.co_argcount]:
                callers.reduce_op = frame.f_locals["op"]
            if code.co_name.endswith("_object_list"):
                callers.names_device = frame.f_locals.get("device") is not None
    return callers


@functools.cache
def _part_of(file: str) -> str:
    return next((words for part, words in _PARTS.items() if part in file), "")


@functools.cache
def _library_of(file: str) -> str:
    package = file.rpartition("-packages/")[2].partition("/")[0]
    return "" if package == "torch" else _LIBRARY_NAMES.get(package, package)


def library_caller(callers: Callers) -> str:
    """The outermost part of a library that has a name for its users, or else nothing."""
    outermost_first = [frame.f_code for frame in reversed(callers.libraries)]
    for code in outermost_first:
        if part := _part_of(code.co_filename):
            return part
    for code in outermost_first:
        is_public = code.co_name[0] not in "_<" and code.co_name not in _DISPATCHES
        if is_public and (library := _library_of(code.co_filename)):
            return f"{library}'s {code.co_name}"
    return ""


def rank_guard(callers: Callers) -> str:
    """The innermost test of the rank that led here."""
    for frame in callers.users:
        for guard in source.guards_of(frame.f_code.co_filename, frame.f_lineno or 0):
            if guard.tests_rank:
                return guard.text
    return ""
