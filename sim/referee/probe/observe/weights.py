"""Reports each optimizer step, with hashes of the weights that it leaves."""

import weakref
from collections import Counter
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.parallel import DistributedDataParallel
from torch.optim import optimizer as optimizers
from torch.utils.weak import WeakIdKeyDictionary

from .. import frames
from ..channel import halt, in_rank, note, orders, send
from ..patching import Function, around
from . import fingerprints, groups, passes

UNSYNCED = -1  # In place of a group, for a parameter whose gradient no group is known to reduce.
NOT_COMPARED = -2
_SHARD_MARKS = ("_local_tensor", "_fsdp_flattened", "_is_flat_param")


@dataclass
class Seen:
    name: int  # The same on every rank that has such an optimizer.
    began: int
    steps: int = 0
    latest: int = 0
    reduced: int = 0  # Elements that the script itself has all-reduced since the latest step.


_group_of: Any = WeakIdKeyDictionary()
_seen: "weakref.WeakKeyDictionary[Any, Seen]" = weakref.WeakKeyDictionary()
_alike: Counter[int] = Counter()
_first: list[Any] = []  # The first optimizer to step, for as long as it lives.
_perhaps_averaged: dict[int, Any] = {}  # Kept alive until that has been looked into.
_early_reductions: dict[tuple[int, int], int] = {}


def _parameters(optimizer: Any) -> list[torch.Tensor]:
    return [each for group in optimizer.param_groups for each in group["params"]]


def _place(tensor: torch.Tensor) -> tuple[int, int]:
    is_plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_sparse
    return (tensor.data_ptr(), tensor.numel()) if is_plain else (0, -1)


def see_collective(kind: str, group: int, tensors: list[torch.Tensor]) -> bool:
    """Notes a collective of the script's own. Returns whether it reduces a gradient."""
    places = {_place(each) for each in tensors} - {(0, -1)}
    if kind == "all_reduce" and not _seen:
        _early_reductions.update(dict.fromkeys(places, group))
    reduces_gradient = False
    for optimizer, seen in list(_seen.items()):
        for parameter in _parameters(optimizer):
            if (
                kind == "all_reduce"
                and parameter.grad is not None
                and _place(parameter.grad) in places
            ):
                _group_of.setdefault(parameter, group)
                note("replicas", group)
                reduces_gradient = True
            elif kind in ("all_reduce", "broadcast") and _place(parameter) in places:
                note("shares_weights", seen.name)
        if kind in ("all_reduce", "all_gather", "broadcast") and not reduces_gradient:
            seen.reduced += sum(count for _, count in places)
            _perhaps_averaged[id(optimizer)] = optimizer
    return reduces_gradient


def _is_nested() -> bool:
    """Whether one optimizer's step is running inside another's, as under ZeRO."""
    file = optimizers.__file__
    return (
        sum(
            each.f_code.co_name == "wrapper" and each.f_code.co_filename == file
            for each in frames.stack()
        )
        > 1
    )


def _see_averaging(optimizer: Any, seen: Seen) -> None:
    """Weights that changed between steps, after a collective large enough, were averaged."""
    parameters = _parameters(optimizer)
    is_enough = seen.reduced >= sum(each.numel() for each in parameters if each.requires_grad)
    if is_enough and seen.steps > 0 and _hashes(parameters)[1] != seen.latest:
        note("shares_weights", seen.name)
    seen.reduced = 0
    _perhaps_averaged.pop(id(optimizer), None)


def _hashes(parameters: list[torch.Tensor]) -> tuple[dict[int, int], int]:
    """A hash for each group that replicates some of the parameters, and one of them all."""
    by_group: dict[int, list[torch.Tensor]] = {}
    for each in parameters:
        group = _group_of.get(each)
        if group is None:
            is_sharded = any(hasattr(each, mark) for mark in _SHARD_MARKS)
            # An optimizer may also fit a rank's own tensors, such as an attack on its batch.
            is_of_model = isinstance(each, torch.nn.Parameter) and each.requires_grad
            group = UNSYNCED if is_of_model and not is_sharded else NOT_COMPARED
        by_group.setdefault(group, []).append(each)
    parts = {id(each): fingerprints.tensor_bytes(each) for each in parameters}
    hashes = {
        group: fingerprints.digest(b"".join(parts[id(each)] for each in members))
        for group, members in by_group.items()
    }
    return hashes, fingerprints.digest(b"".join(parts.values()))


def _counts(optimizer: Any) -> bool:
    """Whether this is a step of the job. A second optimizer on the same batch makes no other."""
    return optimizer is _first[0]() or passes.state.has_new_batch


def _before_step(optimizer: Any, *_: Any) -> None:
    if not in_rank() or _is_nested():
        return
    if optimizer not in _seen:
        parameters = _parameters(optimizer)
        shapes = fingerprints.digest_of([tuple(each.shape) for each in parameters])
        _alike[shapes] += 1
        _seen[optimizer] = Seen(
            fingerprints.digest_of(shapes, _alike[shapes]), _hashes(parameters)[1]
        )
        for each in parameters:
            if each.grad is not None and _place(each.grad) in _early_reductions:
                note("replicas", _group_of.setdefault(each, _early_reductions[_place(each.grad)]))
        _early_reductions.clear()
    if not _first or _first[0]() is None:
        _first[:] = [weakref.ref(optimizer)]
    _see_averaging(optimizer, _seen[optimizer])
    if _counts(optimizer) and passes.state.steps == orders.kill_after:
        halt()


def _after_step(optimizer: Any, *_: Any) -> None:
    if not in_rank() or _is_nested():
        return
    seen = _seen[optimizer]
    counts = _counts(optimizer)
    hashes, seen.latest = _hashes(_parameters(optimizer))
    hashes.pop(NOT_COMPARED, None)
    seen.steps += 1
    fields = {"began": seen.began} if seen.steps == 1 else {}
    inputs = passes.end_step(counts)
    if groups.tensor_parallel and inputs:
        fields |= {"partners": groups.tensor_parallel[0], "inputs": inputs[0], "batch": inputs[1]}
    send(
        "step",
        optimizer=seen.name,
        counts=counts,
        weights=seen.latest,
        replicated=list(hashes.items()),
        **frames.site(),
        **fields,
    )
    if passes.state.steps == orders.max_steps:
        halt()


def finish() -> None:
    for optimizer, seen in list(_seen.items()):
        _see_averaging(optimizer, seen)


def install() -> None:
    optimizers.register_optimizer_step_pre_hook(_before_step)
    optimizers.register_optimizer_step_post_hook(_after_step)

    @around(torch, "save")
    def save(original: Function, /, *args: Any, **keywords: Any) -> Any:
        result = original(*args, **keywords)
        send("saved")
        return result

    @around(torch, "load")
    def load(original: Function, /, *args: Any, **keywords: Any) -> Any:
        result = original(*args, **keywords)
        note("loads")
        return result

    @around(DistributedDataParallel, "__init__")
    def wrap(original: Function, self: Any, *args: Any, **keywords: Any) -> None:
        groups.kept_alive.append(self)
        original(self, *args, **keywords)
        group = groups.number_of(self.process_group)
        note("replicas", group)
        for name, parameter in self.module.named_parameters():
            _group_of[parameter] = NOT_COMPARED if name in self.parameters_to_ignore else group
