"""Refuses what NCCL and CUDA would refuse, in a job that asks for them, though gloo would not."""

from types import ModuleType
from typing import Any, NoReturn

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

from .. import frames
from ..channel import orders, send
from ..observe import collectives, groups
from ..patching import Function, after_import, around, edit_arguments
from . import devices

# For each of these operators, the argument that ProcessGroupNCCL requires to be contiguous.
_CONTIGUOUS = {"allreduce_": 0, "broadcast_": 0, "reduce_": 0, "allgather_": 1}
_CONTIGUOUS |= {"_allgather_base_": 1, "_reduce_scatter_base_": 1}
_FORMATS = (torch.contiguous_format, torch.channels_last, torch.channels_last_3d)

_refusals: dict[str, str] = {}  # The finding for each message that was raised.
_model_gpus: list[int] = []
_reported: set[tuple[int, str]] = set()


def _refuse(finding: str, message: str) -> NoReturn:
    _refusals[message] = finding
    raise RuntimeError(message)


def refusal_in(text: str) -> str:
    """The message survives where C++ has raised an error of its own in place of ours."""
    return next((finding for message, finding in _refusals.items() if message in text), "")


def _check_index(index: int) -> None:
    count = len(devices.visible_gpus()) or orders.gpus
    if count:
        is_past = index >= count
    else:  # A rank may have several GPUs, but its global rank names none on a later node.
        is_past = index == orders.rank >= orders.asked_local_world_size
        is_past &= orders.asked_world_size > orders.asked_local_world_size
    if is_past:
        has = count or orders.asked_local_world_size
        _refuse("wrong-device", f"There is no GPU {index} on a node that has {has}")


def _check_tensors(call: collectives.Call) -> None:
    file = call.callers.direct.f_code.co_filename if call.callers.direct else ""
    if any(each.is_sparse for each in call.tensors):
        _refuse("unsupported-call", "NCCL takes no sparse tensors")
    # A library may move or copy a tensor first, by tests that come out otherwise here.
    if not (frames.is_users(file) or file.endswith("/accelerate/utils/operations.py")):
        return
    is_on_cpu = any(devices.place_of(each) == devices.ON_CPU for each in call.tensors)
    if is_on_cpu and call.group.backend == "nccl":
        _refuse("wrong-device", "A tensor that never left the CPU is given to NCCL")
    if call.operator in _CONTIGUOUS and call.group.backend == "nccl":
        given = list(call.arguments.values())[_CONTIGUOUS[call.operator]]
        for each in given if isinstance(given, list) else [given]:
            if not any(each.is_contiguous(memory_format=one) for one in _FORMATS):
                _refuse("unsupported-call", "NCCL takes only contiguous tensors")


def _gpu_of(call: collectives.Call) -> int | None:
    if call.callers.wrapper == "DDP":
        return _model_gpus[-1] if _model_gpus else None
    if "object" in call.callers.function:
        is_known = not (devices.has_framework() or call.callers.names_device)
        return devices.state.current if is_known and call.group.backend == "nccl" else None
    places = (devices.place_of(each) for each in call.tensors)
    return next((each for each in places if each is not None and each >= 0), None)


def _check(call: collectives.Call) -> dict[str, Any]:
    if "nccl" not in call.group.backend:
        return {}
    if call.group.backend == "nccl":
        if call.kind == "monitored_barrier":
            _refuse("unsupported-call", "Only gloo has monitored_barrier")
        name = getattr(call.callers.reduce_op, "op", call.callers.reduce_op).name
        if name in ("BAND", "BOR", "BXOR"):
            _refuse("unsupported-call", f"NCCL has no ReduceOp.{name}")
        _check_tensors(call)
    if (index := _gpu_of(call)) is not None and index >= 0:
        visible = devices.visible_gpus()
        gpu = visible[index].strip() if index < len(visible) else str(index)
        if (call.group.number, gpu) not in _reported:
            _reported.add((call.group.number, gpu))
            send("uses_gpu", group=call.group.number, gpu=gpu, **frames.site())
    if "tag" in call.arguments and call.group.backend == "nccl":
        call.arguments["tag"] = 0  # NCCL pairs sends and receives by their order alone.
    return {}


def _checkpoints(module: ModuleType) -> None:
    @edit_arguments(module, "async_save")
    def save(arguments: dict[str, Any]) -> None:
        if dist.is_initialized() and groups.of(arguments.get("process_group")).backend == "nccl":
            _refuse("unsupported-call", 'async_save needs a CPU backend: "cpu:gloo,cuda:nccl"')


def install() -> None:
    collectives.before_call.append(_check)
    devices.on_gpu_use.append(_check_index)
    after_import("torch.distributed.checkpoint", _checkpoints)

    @around(DistributedDataParallel, "__init__")
    def wrap(original: Function, self: Any, module: Any, *args: Any, **keywords: Any) -> None:
        places = {devices.place_of(each) for each in module.parameters()}
        _model_gpus[:] = [each for each in places if each is not None and len(places) == 1]
        is_users = frames.called_by_user() and dist.is_initialized() and len(args) < 6
        is_on_cpu = places == {None} and not (devices.has_framework() or devices.was_moved(module))
        if is_users and is_on_cpu and groups.of(keywords.get("process_group")).backend == "nccl":
            _refuse("wrong-device", "A model that never left the CPU is given to DDP on NCCL")
        original(self, module, *args, **keywords)
