"""Ends a pass on all ranks when the first runs out."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

import torch
import torch.distributed as dist

_NOTHING = object()


class _Together:
    def __init__(self, loader: Iterable[Any], group: Any) -> None:
        self.loader, self._group = loader, group

    @property
    def sampler(self) -> "_Together":
        """Lightning, and many a loop, call `loader.sampler.set_epoch`."""
        return self

    def set_epoch(self, epoch: int) -> None:
        parts = [
            getattr(self.loader, name, None) for name in ("batch_sampler", "sampler", "dataset")
        ]
        for part in [self.loader] if hasattr(self.loader, "set_epoch") else parts:
            if part is not None and hasattr(part, "set_epoch"):
                part.set_epoch(epoch)

    def __iter__(self) -> Iterator[Any]:
        batches = iter(self.loader)
        ahead = next(batches, _NOTHING)
        work, all_have_one = self._ask(ahead is not _NOTHING)
        while True:
            if work is not None:
                work.wait()
            if not all_have_one:
                return
            self._before_fetching_ahead()
            batch, ahead = ahead, next(batches, _NOTHING)
            work, all_have_one = self._ask(ahead is not _NOTHING)
            yield batch

    def _ask(self, has_batch: bool) -> tuple[Any, torch.Tensor]:
        if not dist.is_initialized():
            return None, torch.tensor(has_batch)
        on_gpu = "gloo" not in dist.get_backend(self._group) and torch.cuda.is_available()
        flag = torch.tensor(int(has_batch), device="cuda" if on_gpu else "cpu")
        return dist.all_reduce(flag, dist.ReduceOp.MIN, self._group, async_op=True), flag

    def _before_fetching_ahead(self) -> None:
        """A loader with no state has nothing to note."""


class _StatefulTogether(_Together):
    """Its state is the one that the loader had before the batch that was fetched ahead."""

    loader: Any
    _state: Any = None

    def _before_fetching_ahead(self) -> None:
        self._state = copy.deepcopy(self.loader.state_dict())

    def state_dict(self) -> Any:
        return self.loader.state_dict() if self._state is None else self._state

    def load_state_dict(self, state: Any) -> None:
        self._state = None
        self.loader.load_state_dict(state)


def stop_together(loader: Iterable[Any], group: Any = None) -> Iterable[Any]:
    """Wraps a loader that is already split by rank, and whose length cannot be known ahead.

    Each batch costs one small all-reduce on `group`, which overlaps the batch before. The rows that
    the other ranks had left go unread. Every rank must iterate it, even to peek.
    """
    has_state = hasattr(loader, "state_dict") and hasattr(loader, "load_state_dict")
    return (_StatefulTogether if has_state else _Together)(loader, group)
