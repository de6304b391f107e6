"""Sees every collective at PyTorch's dispatcher, those that DDP issues from C++ too."""

import functools
import sys
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist

from .. import frames
from ..channel import in_rank, note
from ..patching import Function
from . import groups, meanings, passes, waits, weights

# Each operator of c10d, with its name in torch.distributed and the argument whose size must agree.
OPERATORS = {
    "allreduce_": ("all_reduce", 0),
    "allreduce_coalesced_": ("all_reduce", 0),
    "reduce_": ("reduce", 0),
    "reduce_scatter_": ("reduce_scatter", 1),
    "_reduce_scatter_base_": ("reduce_scatter", 1),
    "reduce_scatter_tensor_coalesced_": ("reduce_scatter", 1),
    "broadcast_": ("broadcast", 0),
    "allgather_": ("all_gather", 0),
    "_allgather_base_": ("all_gather", 0),
    "allgather_coalesced_": ("all_gather", 0),
    "allgather_into_tensor_coalesced_": ("all_gather", 0),
    "gather_": ("gather", 1),
    "scatter_": ("scatter", 0),
    "alltoall_": ("all_to_all", None),
    "alltoall_base_": ("all_to_all", None),
    "barrier": ("barrier", None),
    "monitored_barrier_": ("monitored_barrier", None),
    "send": ("send", 0),
    "recv_": ("recv", 0),
    "recv_any_source_": ("recv", 0),
}
REDUCTIONS = ("all_reduce", "reduce", "reduce_scatter")
MOVES_ACTIVATIONS = ("send", "recv", "all_to_all")

_PLUMBING = ("/distributed_c10d.py", "/c10d_logger.py", "/torch/_ops.py", "/contextlib.py")
_WRAPPERS = {
    "/torch/nn/parallel/": "DDP",
    "/torch/distributed/utils.py": "DDP",
    "/ddp_comm_hooks/": "DDP",
    "/algorithms/join.py": "Join",
    "/torch/distributed/fsdp/": "FSDP",
    "/torch/distributed/tensor/": "DTensor",
    "/_functional_collectives.py": "DTensor",
    "/torch/distributed/optim/": "ZeRO",
    "/stand_in/sync_batch_norm.py": "SyncBatchNorm",
}
_library: list[torch.library.Library] = []


@dataclass
class Origin:
    wrapper: str = ""
    function: str = ""  # The function of torch.distributed that was called, if any.
    in_model: bool = False
    reduce_op: Any = dist.ReduceOp.SUM  # Older releases hide it from the dispatcher's kernels.


@functools.cache
def _wrapper_of(file: str) -> str | None:
    """None for a file that only passes calls on."""
    for part, wrapper in _WRAPPERS.items():
        if part in file:
            return wrapper
    return None if file.startswith(frames.PROBE) or file.endswith(_PLUMBING) else ""


def _origin() -> Origin:
    origin = Origin()
    for frame in frames.stack():
        code = frame.f_code
        wrapper = _wrapper_of(code.co_filename)
        if wrapper is None:
            if code.co_filename.endswith(_PLUMBING[0]):
                origin.function = code.co_name
                if "op" in code.co_varnames[: code.co_argcount]:
                    origin.reduce_op = frame.f_locals["op"]
            continue
        # Only DDP's reducer issues a collective straight from the autograd engine.
        origin.wrapper = "DDP" if code.co_name == "_engine_run_backward" else wrapper
        origin.in_model = code.co_name in ("forward", "backward") or passes.in_forward()
        break
    return origin


def _flat(value: Any) -> list[torch.Tensor]:
    return (
        [value] if isinstance(value, torch.Tensor) else [t for part in value for t in _flat(part)]
    )


def _shape(
    tensors: list[torch.Tensor], members: list[int], origin: Origin, arguments: dict[str, Any]
) -> str:
    """What every rank must agree on, in words."""
    parts = []
    if tensors:
        types = "+".join(sorted({str(each.dtype).removeprefix("torch.") for each in tensors}))
        parts.append(f"{sum(each.numel() for each in tensors)} {types}")
    if "reduce_op" in arguments:
        parts.append(getattr(origin.reduce_op, "op", origin.reduce_op).name)
    if "root_rank" in arguments:
        parts.append(f"root {members[arguments['root_rank']]}")
    return ", ".join(parts)


def _report(kind: str, sized: int | None, arguments: dict[str, Any]) -> tuple[int, bool]:
    """Returns the operation's number, and whether the rank is taken to wait for it at once."""
    group = groups.number_of(dist.ProcessGroup.unbox(arguments["process_group"]))
    members = groups.members_of(group)
    origin = _origin()
    in_backward = torch._C._current_graph_task_id() != -1
    tensors = [] if sized is None else _flat(list(arguments.values())[sized])
    of_gradients = kind in REDUCTIONS and in_backward and origin.wrapper in ("DDP", "FSDP")
    operation = origin.function if origin.function[:1] not in "_" else kind
    if of_gradients:
        operation = f"{kind} of gradients"
        note("replicas", group)
    fields: dict[str, Any] = {
        "operation": f"{operation} ({origin.wrapper})" if origin.wrapper else operation,
        "shape": _shape(tensors, members, origin, arguments),
        **passes.position(),
    }
    if "tag" in arguments:
        peer = arguments.get("dst", arguments.get("src"))
        fields.update(peer=-1 if peer is None else members[peer], tag=arguments["tag"])
    if origin.wrapper in ("", "ZeRO"):
        of_gradients = weights.see_collective(kind, group, tensors)
    if kind in REDUCTIONS:
        if origin.wrapper == "":
            fields["meaning"], fields["keys"] = meanings.of_reduction()
            fields["zeros"] = not any(each.is_sparse or each.any() for each in tensors)
        elif of_gradients:
            fields["meaning"] = 0
    in_model = (origin.in_model or in_backward) and origin.wrapper == "" and not of_gradients
    if kind in MOVES_ACTIVATIONS or in_model or origin.wrapper == "DTensor":
        note("model_parallel")
    if origin.wrapper == "":
        passes.see_collective(kind)
    if isinstance(error := sys.exc_info()[1], Exception) and not isinstance(error, StopIteration):
        fields["handling"] = type(error).__name__

    # C++ waits where Python cannot see it. The referee checks that such a rank is really idle.
    is_async = arguments.get("async_op", True) and origin.function not in ("", "monitored_barrier")
    at_once = in_backward or not is_async
    return waits.issue(group, kind, waits=at_once, **fields), at_once


def _kernel(name: str) -> Function:
    operator = getattr(torch.ops.c10d, name).default
    names = [argument.name for argument in operator._schema.arguments]
    kind, sized = OPERATORS[name]
    below = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)

    def kernel(keys: Any, *args: Any, **keywords: Any) -> Any:
        if not in_rank():
            return operator.redispatch(keys & below, *args, **keywords)
        number, at_once = _report(kind, sized, dict(zip(names, args, strict=False)) | keywords)
        result = operator.redispatch(keys & below, *args, **keywords)
        work = result[-1] if isinstance(result, tuple) else result
        if work is not None and not at_once:
            waits.remember(work, number)
        return result

    return kernel


def install() -> None:
    library = torch.library.Library("c10d", "IMPL")  # type: ignore[no-untyped-call]
    _library.append(library)
    # A collective that passed unseen could make a broken job look safe.
    present = {
        name[6:] for name in torch._C._dispatch_get_all_op_names() if name.startswith("c10d::")
    }
    if unknown := present - OPERATORS.keys() - {"check_for_nan"}:
        raise NotImplementedError(f"unknown collectives: {sorted(unknown)}")
    for name in OPERATORS:
        library.impl(name, _kernel(name), "BackendSelect", with_keyset=True)  # type: ignore[no-untyped-call]
