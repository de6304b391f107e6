"""Sees every collective at PyTorch's dispatcher, those that DDP issues from C++ too."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist

from ..channel import in_rank, orders, send_once
from ..patching import Function
from . import (
    activations,
    callers,
    groups,
    meanings,
    model_calls,
    padding,
    passes,
    unreached,
    waits,
    weights,
)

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
DATA_PARALLEL = ("DDP", "FSDP", "ZeRO", "DeepSpeed", "Join", "SyncBatchNorm")


@dataclass
class Call:
    operator: str
    kind: str
    arguments: dict[str, Any]
    tensors: list[torch.Tensor]  # Inputs and outputs alike.
    group: groups.Group
    callers: callers.Callers


# A stand-in may refuse a call or change its arguments. It returns more fields for the report.
before_call: list[Callable[[Call], dict[str, Any]]] = []
_library: list[torch.library.Library] = []


def _flat(value: Any) -> list[torch.Tensor]:
    if isinstance(value, list | tuple):
        return [tensor for part in value for tensor in _flat(part)]
    return [value] if isinstance(value, torch.Tensor) else []


def _shape(call: Call, sized: list[torch.Tensor]) -> str:
    """What every rank must agree on, in words."""
    parts, reduce_op = [], call.callers.reduce_op
    if sized:
        types = "+".join(sorted({str(each.dtype).removeprefix("torch.") for each in sized}))
        parts.append(f"{sum(each.numel() for each in sized)} {types}")
    if "reduce_op" in call.arguments:
        parts.append(getattr(reduce_op, "op", reduce_op).name)
    if "root_rank" in call.arguments:
        parts.append(f"root {call.group.members[call.arguments['root_rank']]}")
    return ", ".join(parts)


def _peers(call: Call) -> dict[str, Any]:
    arguments, members = call.arguments, call.group.members
    if "root_rank" in arguments:
        return {"root": members[arguments["root_rank"]]}
    if "tag" not in arguments:
        return {}
    peer = arguments.get("dst", arguments.get("src"))
    return {"peer": -1 if peer is None else members[peer], "tag": arguments["tag"]}


def _causes(call: Call, in_backward: bool) -> dict[str, Any]:
    """What helps a reader to see why this rank is here."""
    who = call.callers
    fields = {"guard": callers.rank_guard(who), **model_calls.position(who.users)}
    if in_backward:
        fields["forward"] = activations.forward_site()
    elif not (who.wrapper and model_calls.in_forward()):
        fields["via"] = callers.library_caller(who)
    if isinstance(error := sys.exc_info()[1], Exception) and not isinstance(error, StopIteration):
        fields["handling"] = type(error).__name__
    return fields


def _report(call: Call, sized: list[torch.Tensor], more: dict[str, Any]) -> tuple[int, bool]:
    """Returns the operation's number, and whether the rank is taken to wait for it at once."""
    kind, who = call.kind, call.callers
    in_backward = torch._C._current_graph_task_id() != -1
    of_gradients = kind in REDUCTIONS and in_backward and who.wrapper in ("DDP", "FSDP")
    operation = who.function if who.function[:1] not in "_" else kind
    fields = {"shape": _shape(call, sized), **_peers(call), **_causes(call, in_backward), **more}
    if of_gradients:
        operation, fields["meaning"] = f"{kind} of gradients", 0
        send_once("trains_together", ranks=call.group.members)
    elif kind in REDUCTIONS and not who.wrapper:
        fields["meaning"], fields["keys"] = meanings.of_reduction(who.users)
        fields["zeros"] = not any(each.is_sparse or each.any() for each in sized)
    if who.wrapper in ("", "ZeRO"):
        weights.see_collective(kind, call.group.members, sized)
    if who.wrapper not in DATA_PARALLEL:
        ranks = [orders.rank, fields["peer"]] if fields.get("peer", -1) >= 0 else call.group.members
        activations.see_collective(kind, who.wrapper, ranks, call.tensors, in_backward)
    if not who.wrapper:
        passes.see_collective(kind)
        padding.see_collective(kind, who.function, call.tensors)
    unreached.see(who.users)

    # C++ waits where Python cannot see it. The referee checks that such a rank is really idle.
    asks_async = call.arguments.get("async_op", True)
    at_once = in_backward or not asks_async or who.function in ("", "monitored_barrier")
    fields["operation"] = f"{operation} ({who.wrapper})" if who.wrapper else operation
    return waits.issue(call.group.number, kind, waits=at_once, **fields), at_once


def _kernel(name: str) -> Function:
    operator = getattr(torch.ops.c10d, name).default
    names = [argument.name for argument in operator._schema.arguments]
    kind, sized = OPERATORS[name]
    below = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)

    def kernel(keys: Any, *args: Any, **keywords: Any) -> Any:
        if not in_rank():
            return operator.redispatch(keys & below, *args, **keywords)
        arguments = dict(zip(names, args, strict=False)) | keywords
        group = groups.of(dist.ProcessGroup.unbox(arguments["process_group"]))
        call = Call(name, kind, arguments, _flat(args[:2]), group, callers.look())
        with torch._C.DisableTorchFunction():
            more = {key: value for hook in before_call for key, value in hook(call).items()}
            number, at_once = _report(call, [] if sized is None else _flat(args[sized]), more)
        result = operator.redispatch(keys & below, **arguments)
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
