"""Logs each pass over a loader: the batches that it delivers, and those that reach a model.

A batch that is fetched ahead, peeked at or skipped is delivered and never used.
"""

import os
import threading
import time
import weakref
from array import array
from dataclasses import dataclass, field
from typing import Any

import torch

from .. import frames
from ..channel import encode, orders
from . import fingerprints

MOST_PENDING = 4096
MOST_CURRENT = 4


@dataclass(eq=False)
class Batch:
    number: int
    tensors: list["weakref.ref[torch.Tensor]"]

    def held(self) -> list[torch.Tensor]:
        return [tensor for each in self.tensors if (tensor := each()) is not None]


class Log:
    """A file of JSON lines. It is not buffered, since the rank may be killed at any moment."""

    def __init__(self, name: str) -> None:
        self.path = os.path.join(orders.folder, name)
        self.descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def __del__(self) -> None:
        os.close(self.descriptor)

    def write(self, **fields: Any) -> None:
        os.write(self.descriptor, encode(fields) + b"\n")

    def write_left_out(self, rows: "array[int]", batches: int) -> None:
        """The indices of batches that were never fetched. They may be millions."""
        with open(f"{self.path}.left-out", "wb") as file:
            rows.tofile(file)
        self.write(left_out=batches, rows=len(rows))


class Pass:
    def __init__(self, facts: dict[str, Any], iterator: Any = None) -> None:
        self.log = Log(f"pass-{orders.rank}-{state.spawns}-{state.passes}.jsonl")
        self.log.write(**facts, **frames.site(), step=state.steps)
        state.passes += 1
        self.loader: int = facts["loader"]
        self.iterator: Any = None if iterator is None else weakref.ref(iterator)
        self.has_length = not facts["stream"]
        self.pending: list[Batch] = []
        self.latest: Batch | None = None
        self.delivered = self.used = self.epoch = 0
        self.look_ahead: dict[str, int] = {}  # The batches that each library holds back.
        self.handed_at_use = -1
        self.trains = self.ended = self.has_met = False

    @property
    def handed(self) -> int:
        """The number of the last batch that the loop was given."""
        return self.delivered - 1 - (0 if self.ended else sum(self.look_ahead.values()))

    def deliver(self, batch: Any, record: dict[str, Any]) -> None:
        self.log.write(**record)
        self.pending = [
            each
            for each in self.pending[-MOST_PENDING:]
            if each.number >= self.handed or each.held()
        ]
        tensors = list(map(weakref.ref, fingerprints.tensors_in(batch)))
        self.pending.append(Batch(self.delivered, tensors))
        self.delivered += 1
        state.make_current(self)

    def end(self) -> None:
        if not self.ended:
            self.ended = True
            self.log.write(ended=True)
            if state.used_last is self and not any(self.look_ahead.values()):
                state.used_last = None

    def _use(self, batch: Batch) -> None:
        self.log.write(used=batch.number, step=state.steps, batch=state.batches + 1)
        self.pending.remove(batch)
        self.latest, self.handed_at_use = batch, self.handed
        self.used += 1
        state.used_last = self

    def use_own(self, inputs: set[int]) -> bool:
        """Uses each batch that has a tensor among the inputs. Returns whether any batch has."""
        found = [each for each in self.pending if any(id(t) in inputs for t in each.held())]
        for batch in found:
            self._use(batch)
        return bool(found or (self.latest and any(id(t) in inputs for t in self.latest.held())))

    def use_derived(self, follows_backward: bool) -> None:
        """The model was called on something made from a batch. That is the last one that was handed
        to the loop, unless the loop has fetched several and still holds an earlier one."""
        is_new = self.handed > self.handed_at_use
        after = self.latest.number if self.latest else -1
        waiting = [each for each in self.pending if after < each.number <= self.handed]
        held = [each for each in waiting if each.held()]
        is_done_with_latest = follows_backward or not (self.latest and self.latest.held())
        is_last_ahead = self.ended and len(waiting) == 1
        if waiting and (is_new or (held and (is_done_with_latest or is_last_ahead))):
            self._use((held or waiting[-1:])[0])


@dataclass
class State:
    steps: int = 0
    batches: int = 0  # Those that have reached a model, in all passes.
    passes: int = 0
    spawns: int = 0  # How often the script has started a set of ranks.
    epochs: int = 0
    current: list[Pass] = field(default_factory=list)  # Those that delivered lately, newest last.
    deliveries: int = 0
    with_gradients: list[Pass] = field(default_factory=list)
    used_last: Pass | None = None
    training: Pass | None = None
    has_halted: bool = False
    is_drained: bool = False

    def make_current(self, now: Pass) -> None:
        self.deliveries += 1
        if not self.current or self.current[-1] is not now:
            others = [
                each
                for each in self.current
                if each is not now and (each.pending or not each.ended)
            ]
            self.current = [*others, now][-MOST_CURRENT:]
            # A model that was run on a peeked batch, or on a pass that is over, learns nothing.
            self.with_gradients = [
                each for each in self.with_gradients if not each.ended and now.delivered > 1
            ]

    def learn(self) -> None:
        """The passes whose batches led to the present gradients are training passes."""
        for each in self.with_gradients:
            if each.used and not each.trains:
                self.epochs += 1
                each.trains, each.epoch = True, self.epochs
                each.log.write(trains=True)
            if each.trains:
                self.training = each
        self.with_gradients = []


class _Thread(threading.local):
    fetching = 0


state = State()
thread = _Thread()


def see_collective(kind: str) -> None:
    last = state.training
    if last is not None and last.ended and not last.has_met:
        last.has_met = True
        last.log.write(epoch_end="barrier" if "barrier" in kind else "allreduce")


def drain() -> bool:
    """Reads the rest of each training pass, as far as time allows. Returns false if it has."""
    if state.is_drained:
        return False
    state.is_drained = True
    deadline = time.monotonic() + orders.drain_seconds
    for each in [each for each in state.current if each.trains and each.iterator]:
        each.log.write(drained=True)
        iterator = each.iterator()
        try:
            while iterator is not None and not each.ended and time.monotonic() < deadline:
                next(iterator, None)
        except Exception:  # The pass is then logged as far as it went, like one that is too long.
            continue
    return True
