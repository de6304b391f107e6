"""Reports each optimizer step, with the weights that it leaves."""

import math
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch
from torch.optim import optimizer as optimizers

from .. import frames, halting
from ..channel import in_rank, note, orders, send
from ..patching import Function, after_import, around
from . import activations, fingerprints, layouts, model_calls, passes, waits, weights


@dataclass
class Seen:
    sets: list[weights.WeightSet]
    parameters: int = 0
    backwards: int = 0  # The job's backward passes by this optimizer's latest step.


@dataclass
class State:
    first: Any = None  # The first optimizer to step, for as long as it lives.
    batches: int = 0  # The job's batches by the latest step.
    open: dict[str, Any] | None = None  # What is known of the step that is being taken.
    in_engine: bool = False


on_step: list[Function] = []
_FILE = optimizers.__file__
state = State()
_seen: "weakref.WeakKeyDictionary[Any, Seen]" = weakref.WeakKeyDictionary()
_made: "weakref.WeakSet[Any]" = weakref.WeakSet()


def _is_nested() -> bool:
    """Whether one optimizer's step is running inside another's, as under ZeRO."""
    codes = (frame.f_code for frame in frames.stack())
    steps = sum(each.co_name == "wrapper" and each.co_filename == _FILE for each in codes)
    return state.in_engine or steps > 1


def _state_tensors() -> Iterator[torch.Tensor]:
    for optimizer in _made:
        # ZeroRedundancyOptimizer has a copy of its inner optimizer's state once it has been loaded.
        for entry in () if hasattr(optimizer, "optim") else optimizer.state.values():
            yield from fingerprints.tensors_in(entry)


def _begin(owner: Any, parameters: list[torch.Tensor], groups: list[dict[str, Any]]) -> None:
    rates = [float(group["lr"]) for group in groups if group.get("lr") is not None]
    seen = _seen.setdefault(owner, Seen([]))
    # get_state_dict takes such a step, only to make the optimizer's state.
    if seen.backwards == model_calls.state.backwards and rates and not any(rates):
        return
    seen.backwards = model_calls.state.backwards
    trained = sum(each.requires_grad for each in parameters)
    if seen.parameters != trained:
        seen.sets, seen.parameters = weights.sets_of(parameters), trained
    if state.first is None or state.first() is None:
        state.first = weakref.ref(owner)
    # A second optimizer that steps on the same batch makes no other step of the job.
    counts = owner is state.first() or passes.state.batches > state.batches
    state.open = {"counts": counts, "before": weights.changes(seen.sets)}
    weights.see_gradients(seen.sets)
    state.open["rates"] = list(filter(math.isfinite, dict.fromkeys(rates)))
    if orders.keeps_history and counts:
        sums = [(each.number, each.checksum()) for each in seen.sets]
        send("snapshot", sums=sums, optimizers=fingerprints.checksum(_state_tensors()))
    if counts and orders.is_killed:
        halting.halt_at_limit()


def _end(owner: Any) -> None:
    if state.open is None:
        return
    fields, state.open, sets = state.open, None, _seen[owner].sets
    if inputs := model_calls.end_step():
        fields.update(partners=activations.partners, inputs=inputs[0], batch=inputs[1])
    if orders.strike:
        own = (fingerprints.own_part(each) for one in sets for each in one.parameters)
        fields["not_finite"] = not all(each.isfinite().all() for each in own)
    passes.state.steps += fields["counts"]
    state.batches = passes.state.batches
    fields.update(batches=state.batches, fetched=passes.state.deliveries, issued=waits.issued[0])
    if now := passes.state.training:
        fields["nears_end_of_pass"] = now.has_length and (now.epoch, now.used) <= (2, 2)
    send("step", after=weights.sums(sets), **fields, **frames.site())
    weights.end_step()
    for hook in on_step if fields["counts"] else ():
        hook()
    if fields["counts"] and not orders.is_killed:
        halting.halt_at_limit()


def _before_step(optimizer: Any, *_: Any) -> None:
    if in_rank() and not _is_nested():
        groups = optimizer.param_groups
        _begin(optimizer, [each for group in groups for each in group["params"]], groups)


def _after_step(optimizer: Any, *_: Any) -> None:
    if in_rank() and not _is_nested():
        _end(optimizer)


def _deepspeed(module: ModuleType) -> None:
    """The engine steps its optimizer once for each partition, on copies of the weights."""

    @around(module.DeepSpeedEngine, "_take_model_step")
    def step(original: Function, engine: Any, *args: Any, **keywords: Any) -> None:
        if engine not in _seen:
            layouts.see_deepspeed(engine)
        _begin(engine, list(engine.module.parameters()), engine.optimizer.param_groups)
        state.in_engine = True
        try:
            original(engine, *args, **keywords)
        finally:
            state.in_engine = False
        _end(engine)


def install() -> None:
    optimizers.register_optimizer_step_pre_hook(_before_step)
    optimizers.register_optimizer_step_post_hook(_after_step)
    after_import("deepspeed.runtime.engine", _deepspeed)

    @around(optimizers.Optimizer, "__init__")
    def make(original: Function, optimizer: Any, /, *args: Any, **keywords: Any) -> None:
        original(optimizer, *args, **keywords)
        _made.add(optimizer)
        note("optimizer")
