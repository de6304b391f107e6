"""Ends a pass on all ranks when the first runs out."""

import copy
import os
from collections.abc import Iterable, Iterator
from typing import Any

import torch
import torch.distributed as dist

from lockstep._data_loader import parts_of_loader
from lockstep._loader_state import has_state

_NOTHING = object()
_OWN_KEY = "stop_together"


def _device_for(group: Any) -> torch.device:
    """This rank's own GPU, even if the script has moved its model there without `set_device`."""
    if "gloo" in dist.get_backend(group) or not torch.cuda.is_available():
        return torch.device("cpu")
    bound: torch.device | None = getattr(group or dist.group.WORLD, "bound_device_id", None)
    if bound is not None:
        return bound
    index, count = torch.cuda.current_device(), torch.cuda.device_count()
    if index == 0:  # It is also the default.
        local = (
            int(os.getenv("LOCAL_RANK") or os.getenv("SLURM_LOCALID") or dist.get_rank()) % count
        )
        index = max(
            range(count), key=lambda each: (torch.cuda.memory_allocated(each), each == local)
        )
    return torch.device("cuda", index)


class _Together:
    def __init__(self, loader: Iterable[Any], group: Any) -> None:
        self.loader, self._group = loader, group

    @property
    def sampler(self) -> "_Together":
        """Lightning, and many a loop, call `loader.sampler.set_epoch`."""
        return self

    def set_epoch(self, epoch: int) -> None:
        has_own = hasattr(self.loader, "set_epoch")
        for part in [self.loader] if has_own else parts_of_loader(self.loader):
            if hasattr(part, "set_epoch"):
                part.set_epoch(epoch)

    def __iter__(self) -> Iterator[Any]:
        device = _device_for(self._group) if dist.is_initialized() else None
        batches = iter(self.loader)
        ahead = self._fetch(batches)
        work, all_have_one = self._ask(ahead is not _NOTHING, device)
        while True:
            if work is not None:
                work.wait()
            if not all_have_one:
                self._end_pass(ahead is _NOTHING)
                return
            batch, ahead = ahead, self._fetch(batches)
            work, all_have_one = self._ask(ahead is not _NOTHING, device)
            yield batch

    def _ask(self, has_batch: bool, device: torch.device | None) -> tuple[Any, torch.Tensor]:
        flag = torch.tensor(int(has_batch), device=device)
        if device is None:
            return None, flag
        return dist.all_reduce(flag, dist.ReduceOp.MIN, self._group, async_op=True), flag

    def _fetch(self, batches: Iterator[Any]) -> Any:
        return next(batches, _NOTHING)

    def _end_pass(self, has_run_out: bool) -> None:
        """A loader with no state has nothing to note."""


class _StatefulTogether(_Together):
    """Its state is the one that the loader had before the batch that was fetched ahead."""

    loader: Any
    _state: Any = None
    _was_cut = False  # The pass is over, though this rank's loader had more.

    def _fetch(self, batches: Iterator[Any]) -> Any:
        self._state, self._was_cut = copy.deepcopy(self.loader.state_dict()), False
        return super()._fetch(batches)

    def _end_pass(self, has_run_out: bool) -> None:
        self._was_cut = not has_run_out
        if has_run_out:
            self._state = None

    def state_dict(self) -> Any:
        state = self.loader.state_dict() if self._state is None else self._state
        own = {"version": 1, "was_cut": self._was_cut}
        if isinstance(state, dict):
            return {**state, _OWN_KEY: own}
        return {_OWN_KEY: own | {"loader": state}} if self._was_cut else state

    def load_state_dict(self, state: Any) -> None:
        own = {}
        if isinstance(state, dict) and _OWN_KEY in state:
            state = dict(state)
            own = state.pop(_OWN_KEY)
        state = own.get("loader", state)
        self.loader.load_state_dict(copy.deepcopy(state))
        self._state, self._was_cut = state, bool(own.get("was_cut"))
        if self._was_cut:
            # The loader is broken off as it was then, so that its next pass is the next epoch.
            next(iter(self.loader), None)


def stop_together(loader: Iterable[Any], group: Any = None) -> Iterable[Any]:
    """Wraps a loader that is already split by rank, and whose length cannot be known ahead.

    Each batch costs one small all-reduce on `group`, which overlaps the batch before. The rows that
    the other ranks had left go unread. Every rank must iterate it, even to peek.
    """
    return (_StatefulTogether if has_state(loader) else _Together)(loader, group)
