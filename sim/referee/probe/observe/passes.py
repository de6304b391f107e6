"""Logs each pass over a loader: the batches that it delivers, and those that reach a model.

A batch that is fetched ahead, peeked at or skipped is delivered and never used. When a model is
called on a batch's own tensors, that batch is used. When it is called on something derived, the
batch is taken to be the oldest unused one that the script still holds.
"""

import os
import threading
import weakref
from dataclasses import dataclass, field
from typing import Any

import torch

from .. import frames
from ..channel import encode, in_rank, orders
from ..patching import Function, around
from ..stand_in import spawn
from . import fingerprints, groups, trimming

MOST_PENDING = 4096


@dataclass(eq=False)
class Batch:
    number: int
    tensors: list["weakref.ref[torch.Tensor]"]

    def held(self) -> list[torch.Tensor]:
        return [tensor for each in self.tensors if (tensor := each()) is not None]


def _origins(tensors: list[torch.Tensor]) -> set[int]:
    """The ids of the tensors, and of those that they are views of."""
    return {id(each) for each in tensors} | {id(each._base) for each in tensors}


class Log:
    """A file of JSON lines. It is not buffered, since the rank may be killed at any moment."""

    def __init__(self, name: str) -> None:
        path = os.path.join(orders.folder, name)
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def __del__(self) -> None:
        os.close(self.descriptor)

    def write(self, **fields: Any) -> None:
        os.write(self.descriptor, encode(fields) + b"\n")


class Pass:
    def __init__(self, facts: dict[str, Any]) -> None:
        state.look_for_trimming()
        self.log = Log(f"pass-{orders.rank}-{spawn.rounds()}-{state.passes}.jsonl")
        self.log.write(**facts, **frames.site(), step=state.steps)
        state.passes += 1
        self.total: int | None = facts.get("total")
        self.locals: trimming.Locals | None = trimming.Locals()
        self.pending: list[Batch] = []
        self.delivered = self.used = self.epoch = 0
        self.latest: Batch | None = None
        self.wants_use = self.trains = self.ended = self.has_met = False

    def deliver(self, batch: Any, record: dict[str, Any]) -> None:
        self.log.write(**record)
        self.pending = [
            each for each in self.pending[-MOST_PENDING:] if each.held() or not each.tensors
        ]
        self.pending.append(
            Batch(self.delivered, list(map(weakref.ref, fingerprints.tensors_in(batch))))
        )
        self.delivered += 1
        self.wants_use = True
        state.make_current(self)

    def end(self) -> None:
        if not self.ended:
            self.ended = True
            self.log.write(ended=True)

    def use(self, batch: Batch, is_exact: bool) -> None:
        self.log.write(used=batch.number, step=state.steps, exact=is_exact)
        self.pending.remove(batch)
        self.latest, self.wants_use = batch, False
        self.used += 1
        state.used_last, state.has_new_batch = self, True

    def use_inputs(self, inputs: set[int]) -> bool:
        """Returns whether any input belongs to a batch of this pass."""
        for batch in self.pending:
            if any(id(each) in inputs for each in batch.held()):
                self.use(batch, is_exact=True)
                return True
        return self.latest is not None and any(id(each) in inputs for each in self.latest.held())

    def use_oldest_held(self) -> None:
        after = self.latest.number if self.latest else -1
        waiting = [each for each in self.pending if each.number > after]
        if waiting:
            self.use(next((each for each in waiting if each.held()), waiting[-1]), is_exact=False)


@dataclass
class State:
    steps: int = 0
    passes: int = 0
    epochs: int = 0
    current: list[Pass] = field(default_factory=list)  # Those that delivered lately, newest last.
    with_gradients: list[Pass] = field(default_factory=list)
    used_last: Pass | None = None
    training: Pass | None = None
    model_is_training: bool = True
    has_new_batch: bool = False  # Since the latest optimizer step.
    inputs: tuple[int, int] | None = None

    def make_current(self, now: Pass) -> None:
        if not self.current or self.current[-1] is not now:
            others = [
                each
                for each in self.current
                if each is not now and (each.pending or not each.ended)
            ]
            self.current = [*others[-3:], now]
            # A model that was run on a peeked batch, or on a pass that is over, learns nothing.
            self.with_gradients = [
                each for each in self.with_gradients if not each.ended and now.delivered > 1
            ]

    def look_for_trimming(self) -> None:
        last = self.used_last
        if last and last.locals and last.total and last.locals.gained_size(last.total):
            last.log.write(trimmed=True)
            last.locals = None


class _Thread(threading.local):
    depth = 0  # Of calls to modules.
    fetching = 0


state = State()
thread = _Thread()


def in_forward() -> bool:
    return thread.depth > 0


def position() -> dict[str, int]:
    """Where the rank is in its training."""
    now = state.training
    return {"epoch": now.epoch, "batch": now.used} if now else {}


def _use(inputs: list[torch.Tensor]) -> None:
    known = _origins(inputs)
    exact = [each for each in state.current if each.use_inputs(known)]
    if not exact and state.current and state.current[-1].wants_use:
        state.current[-1].use_oldest_held()
    if torch.is_grad_enabled():
        fed = exact or state.current[-1:]
        state.with_gradients += [each for each in fed if each not in state.with_gradients]


def _learn() -> None:
    """The passes whose batches led to these gradients are training passes."""
    for each in state.with_gradients:
        if each.used and not each.trains:
            state.epochs += 1
            each.trains, each.locals, each.epoch = True, None, state.epochs
            each.log.write(trains=True)
        if each.trains:
            state.training = each
    state.with_gradients = []


def end_step(counts: bool) -> tuple[int, int] | None:
    """Returns hashes of the step's first model input and of its batch, if partners need them."""
    if state.current and not state.current[-1].used:
        with torch.enable_grad():
            _use([])
    _learn()
    state.steps += counts
    state.has_new_batch = False
    for each in state.current:
        each.wants_use |= each.ended
    inputs, state.inputs = state.inputs, None
    return inputs


def see_collective(kind: str) -> None:
    last = state.training
    if last is not None and last.ended and not last.has_met:
        last.has_met = True
        last.log.write(epoch_end="barrier" if "barrier" in kind else "allreduce")


def install() -> None:
    @around(torch.nn.Module, "_call_impl")
    def call(original: Function, module: Any, /, *args: Any, **keywords: Any) -> Any:
        if (
            thread.depth
            or thread.fetching
            or next(module.parameters(), None) is None
            or not in_rank()
        ):
            return original(module, *args, **keywords)
        inputs = fingerprints.tensors_in(args) + fingerprints.tensors_in(keywords)
        if torch._C._current_graph_task_id() == -1:
            _use(inputs)
            state.model_is_training = module.training
        if (
            groups.tensor_parallel
            and state.inputs is None
            and state.used_last
            and state.used_last.latest
        ):
            batch = state.used_last.latest.held()
            state.inputs = fingerprints.of_tensors(inputs), fingerprints.of_tensors(batch)
        thread.depth += 1
        try:
            return original(module, *args, **keywords)
        finally:
            thread.depth -= 1

    @around(torch.autograd, "backward")
    def backward(original: Function, /, *args: Any, **keywords: Any) -> Any:
        if in_rank() and not thread.depth:
            if not state.with_gradients:  # No module was called, so the model is a function.
                _use([])
            if state.model_is_training:
                _learn()
        return original(*args, **keywords)
