"""Carries out, by other calls, what NCCL accepts and gloo does not."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed import distributed_c10d as c10d

from ..channel import orders
from ..observe import collectives, groups, waits
from ..patching import Function, around, edit_arguments

_batch_numbers = itertools.count(1)
_batch: list[int] = []  # While sends and receives are issued together, a number for them all.


def _is_for_gpus(group: Any) -> bool:
    is_member = dist.is_initialized() and not c10d._rank_not_in_group(group)
    return is_member and groups.of(group).backend != "gloo"


def _see(call: collectives.Call) -> dict[str, Any]:
    """NCCL counts only the elements of these, whatever their shapes."""
    if call.operator in ("_allgather_base_", "_reduce_scatter_base_"):
        for name, tensor in list(call.arguments.items())[:2]:
            if call.group.backend != "gloo" and tensor.is_contiguous():
                call.arguments[name] = tensor.detach().view(-1)
    return {"batch_of_transfers": _batch[0]} if _batch else {}


def _finished(work: Any, async_op: bool) -> Any:
    work.wait()
    return work if async_op else None


def _padded(tensor: torch.Tensor, size: int) -> torch.Tensor:
    return torch.cat([tensor.detach().flatten(), tensor.new_zeros(size - tensor.numel())])


def _unpad(targets: list[torch.Tensor], parts: Any) -> None:
    for target, part in zip(targets, parts, strict=True):
        target.detach().copy_(part[: target.numel()].view(target.shape))


def _is_uneven(tensors: Any, group: Any) -> bool:
    is_list = isinstance(tensors, list)
    return is_list and len({each.numel() for each in tensors}) > 1 and _is_for_gpus(group)


def _all_gather(
    original: Function, tensor_list: Any, tensor: Any, group: Any = None, async_op: bool = False
) -> Any:
    if not _is_uneven(tensor_list, group):
        return original(tensor_list, tensor, group, async_op)
    size = max(each.numel() for each in tensor_list)
    parts = [tensor.new_empty(size) for _ in tensor_list]
    work = _finished(original(parts, _padded(tensor, size), group, True), async_op)
    _unpad(tensor_list, parts)
    return work


def _reduce_scatter(
    original: Function,
    output: Any,
    input_list: Any,
    op: Any = dist.ReduceOp.SUM,
    group: Any = None,
    async_op: bool = False,
) -> Any:
    if not _is_uneven(input_list, group):
        return original(output, input_list, op, group, async_op)
    size = max(each.numel() for each in input_list)
    part, parts = output.new_empty(size), [_padded(each, size) for each in input_list]
    work = _finished(original(part, parts, op, group, True), async_op)
    _unpad([output], [part])
    return work


def _all_to_all(
    original: Function,
    output_tensor_list: Any,
    input_tensor_list: Any,
    group: Any = None,
    async_op: bool = False,
) -> Any:
    lists = output_tensor_list, input_tensor_list
    if not _is_for_gpus(group):
        return original(*lists, group, async_op)
    sizes = [[each.numel() for each in tensors] for tensors in lists]
    sent = torch.cat([each.detach().flatten() for each in input_tensor_list])
    received = sent.new_empty(sum(sizes[0]))
    work = _finished(
        c10d.all_to_all_single(received, sent, sizes[0], sizes[1], group, True), async_op
    )
    _unpad(output_tensor_list, torch.split(received, sizes[0]))
    return work


def _has_factor(value: Any) -> bool:
    return type(value) is dist.ReduceOp and value.op == dist.ReduceOp.PREMUL_SUM  # type: ignore[attr-defined]


def _premultiply(arguments: dict[str, Any]) -> None:
    if _is_for_gpus(arguments.get("group")):
        factor, arguments["op"] = arguments["op"].__getstate__()[1], dist.ReduceOp.SUM
        if "tensor" in arguments:
            arguments["tensor"].detach().mul_(factor)
        elif "input" in arguments:
            arguments["input"] = arguments["input"].detach() * factor
        else:
            arguments["input_list"] = [each.detach() * factor for each in arguments["input_list"]]


@contextlib.contextmanager
def _as_one_batch() -> Iterator[None]:
    _batch.append(next(_batch_numbers))
    try:
        yield
    finally:
        _batch.pop()


@contextlib.contextmanager
def _coalescing(
    original: Function, group: Any = None, device: Any = None, async_ops: bool = False
) -> Iterator[Any]:
    if not _is_for_gpus(group):
        with original(group, device, async_ops) as manager:
            yield manager
        return
    with _as_one_batch(), waits.collecting() as works, original(group, None, True) as manager:
        yield manager
    manager.works[:] = works
    if not async_ops:
        manager.wait()


def _split_group(
    original: Function, parent_pg: Any = None, split_ranks: Any = None, *args: Any, **keywords: Any
) -> Any:
    if not _is_for_gpus(parent_pg):
        return original(parent_pg, split_ranks, *args, **keywords)
    parent = groups.of(parent_pg)
    for places in split_ranks:
        if orders.rank in (ranks := [parent.members[each] for each in places]):
            return dist.new_group(ranks, backend=parent.backend, use_local_synchronization=True)
    return None


def install() -> None:
    collectives.before_call.append(_see)
    for name, replacement in (
        ("all_gather", _all_gather),
        ("reduce_scatter", _reduce_scatter),
        ("all_to_all", _all_to_all),
        ("_coalescing_manager", _coalescing),
        ("split_group", _split_group),
    ):
        around(c10d, name, dist)(replacement)
    reductions = {"all_reduce", "reduce", "reduce_scatter"}
    for name in reductions | {"reduce_scatter_tensor", "reduce_scatter_single"} & vars(c10d).keys():
        edit_arguments(c10d, name, dist, only_if=_has_factor)(_premultiply)

    @around(c10d, "batch_isend_irecv", dist)
    def batch(original: Function, p2p_op_list: Any) -> Any:
        with _as_one_batch():
            return original(p2p_op_list)
