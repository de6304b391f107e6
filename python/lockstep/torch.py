"""Loaders and a batch sampler that cannot leave ranks out of step. This module needs PyTorch."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from torch.utils.data import Sampler

from lockstep import _native
from lockstep._arguments import checked_seed, require_same_order, whole_number
from lockstep._callers import calling_framework
from lockstep._place import place_in_job
from lockstep._resumed_pass import CountingIterator, ResumedPass
from lockstep._stop_together import stop_together
from lockstep._stream.loader import ExactLoader
from lockstep._stream.mix import Mix
from lockstep._stream.packed import Packed
from lockstep._stream.sources import ShardError

__all__ = ["ExactBatchSampler", "ExactLoader", "Mix", "Packed", "ShardError", "stop_together"]

_STATE_VERSION = 1
_ROWS_AT_ONCE = 1024  # Enough to hide the cost of a call into C++.


class ExactBatchSampler(Sampler[list[int]]):
    """For `DataLoader(batch_sampler=...)`: every rank takes as many steps, and no row is padded.

    The last steps share the remaining rows evenly, in batches of at least `min_batch_size`. Rows
    are dropped only where no plan could read them all. Where the rows allow, the steps are a
    multiple of `grad_accum`. `rank` and `world_size` default to those of the process group.
    """

    def __init__(
        self,
        length: int,
        batch_size: int,
        *,
        rank: int | None = None,
        world_size: int | None = None,
        min_batch_size: int = 1,
        grad_accum: int = 1,
        shuffle: bool = True,
        seed: int = 0,
    ) -> None:
        self._rank, self._world_size = place_in_job(rank, world_size)
        self._length = whole_number("length", length)
        self._batch_size = whole_number("batch_size", batch_size, 1)
        self._min_batch_size = whole_number("min_batch_size", min_batch_size, 0, self._batch_size)
        self._grad_accum = whole_number("grad_accum", grad_accum, 1)
        self._shuffle = bool(shuffle)
        self._seed = checked_seed(seed)
        self._start(epoch=0, rows_done=0)
        self._plan(self._rows_done)  # The planner has limits of its own.

    @property
    def epoch(self) -> int:
        """After `load_state_dict`, the epoch to go on with."""
        return self._epoch

    def set_epoch(self, epoch: int) -> None:
        """Picks the order of the rows. Naming the epoch that was just resumed keeps its place."""
        epoch = whole_number("epoch", epoch)
        if epoch != self._epoch or self._resumed.was_trained_to_its_end:
            self._start(epoch, 0)
        self._resumed.see_set_epoch()

    def __len__(self) -> int:
        """The batches of this pass. After a resume, those that were left."""
        left = self._plan(self._rows_done).steps
        return left if self._resumed.see_len(left) else self._plan(0).steps

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            # A framework asks for `batch_size` or `sampler` as it sets out to rebuild the loader.
            _refuse(calling_framework())
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __iter__(self) -> Iterator[list[int]]:
        if framework := calling_framework():
            # Lightning buries an error from here under one of its own, so the first batch raises.
            return iter(lambda: _refuse(framework), None)
        # A resume shortens one pass. It is forgotten only when the next begins, so that
        # state_dict still works after the last batch.
        if self._resumed.is_over:
            self._start(self._epoch, 0)
        if self._rows_done == 0:
            return self._batches()
        return CountingIterator(self._batches(), self._plan(self._rows_done).steps, self._resumed)

    def _batches(self) -> Iterator[list[int]]:
        plan = self._plan(self._rows_done)
        steps, stride = plan.steps, max(1, _ROWS_AT_ONCE // self._batch_size)
        for step in range(0, steps, stride):
            yield from plan.batches(step, min(step + stride, steps))

    def state_dict(self, steps_done: int) -> dict[str, int]:
        """`steps_done` is the batches trained on since this pass was started or resumed.

        Only the loop knows that, since a DataLoader fetches ahead. All ranks give the same state.
        """
        plan = self._plan(self._rows_done)
        rows_done = plan.rows_done_after(whole_number("steps_done", steps_done, 0, plan.steps))
        place = {"epoch": self._epoch, "rows_done": rows_done}
        return {"version": _STATE_VERSION, **self._order(), **place}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Goes on from the first row that was not trained on, on any world size or batch size."""
        version = state.get("version") if isinstance(state, Mapping) else None
        if version != _STATE_VERSION:
            raise ValueError(
                f"the state has version {version!r}, but this release reads {_STATE_VERSION}"
            )
        require_same_order(state, self._order(), "sampler")
        epoch = whole_number("the state's epoch", state.get("epoch"))
        self._start(
            epoch, whole_number("the state's rows_done", state.get("rows_done"), 0, self._length)
        )

    def _order(self) -> dict[str, int]:
        """All that the order of the rows depends on, but for the epoch."""
        seed = self._seed if self._shuffle else 0
        return {"length": self._length, "shuffle": self._shuffle, "seed": seed}

    def _start(self, epoch: int, rows_done: int) -> None:
        self._epoch, self._rows_done = epoch, rows_done
        self._resumed = ResumedPass()

    def _plan(self, rows_done: int) -> _native.ExactPass:
        """Made anew each time, which is cheap and leaves only numbers to pickle."""
        return _native.ExactPass(
            self._length,
            rows_done,
            self._rank,
            self._world_size,
            self._batch_size,
            self._min_batch_size,
            self._grad_accum,
            self._shuffle,
            self._seed % 2**64,
            self._epoch,
        )


def _refuse(framework: str | None) -> None:
    if framework is not None:
        raise ValueError(
            f"ExactBatchSampler is for a plain DataLoader: under {framework} it would be split "
            "twice or resumed wrongly. "
            "Use lockstep.torch.ExactLoader(dataset, batch_size) as the loader"
        )
