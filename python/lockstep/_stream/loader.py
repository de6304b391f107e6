"""A loader of sharded data that keeps ranks in step, loses no row, and resumes on any shape."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from torch.utils.data import DataLoader

from lockstep._arguments import MOST, whole
from lockstep._place import place_in_job
from lockstep._stream.finding import source_of
from lockstep._stream.lightning import renew_length
from lockstep._stream.progress import Progress, Shape
from lockstep._stream.reading import Batches
from lockstep._stream.sources import Indexed

STATE_VERSION = 1
USUAL_WINDOW = 10_000


class ExactLoader:
    """Every rank gets as many batches, no row is padded, and a pass resumes on any cluster.

    `data` is paths, a glob or an fsspec URL of Parquet, WebDataset tar or JSON Lines; or a
    map-style dataset; or an object with `rows`, a count for each shard, and `read(shard,
    start, stop)`.

    Blocks are read in a shuffled order, and rows are shuffled within windows of `shuffle_window`.
    `transform` gets each row, and `collate_fn` each batch of rows. `rank` and `world_size` default
    to those of the process group when a pass begins.
    """

    _start: Progress
    _handed: int  # Batches, since the pass was started or resumed.
    _has_ended: bool
    _was_loaded: bool
    _is_empty: bool  # The epoch that is due has no rows left.

    def __init__(
        self,
        data: Any,
        batch_size: int,
        *,
        num_workers: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        shuffle_window: int | None = None,
        min_batch_size: int = 1,
        grad_accum: int = 1,
        columns: Sequence[str] | None = None,
        transform: Callable[[Any], Any] | None = None,
        collate_fn: Callable[[list[Any]], Any] | None = None,
        manifest: str | os.PathLike[str] | None = None,
    ) -> None:
        self._batch_size = whole("batch_size", batch_size, 1, 2**31)
        self._num_workers = whole("num_workers", num_workers, 0, 1024)
        self._min_batch_size = whole("min_batch_size", min_batch_size, 0, self._batch_size)
        self._grad_accum = whole("grad_accum", grad_accum, 1, 2**31)
        self._given_place = rank, world_size
        if rank is not None and world_size is not None:
            place_in_job(rank, world_size)
        self._seed = whole("seed", seed, -MOST - 1, 2**64 - 1) % 2**64 if shuffle else None
        self._transform, self._collate_fn = transform, collate_fn
        self._source = source_of(data, columns, manifest)
        usual = MOST if isinstance(self._source, Indexed) else USUAL_WINDOW
        self._window = (
            usual if shuffle_window is None else whole("shuffle_window", shuffle_window, 1)
        )
        self._fingerprints: dict[int, str] = {}
        self._begin(self._whole_pass(0))

    @property
    def epoch(self) -> int:
        """The epoch of the next pass."""
        return self._start.epoch + self._has_ended

    @property
    def sampler(self) -> "ExactLoader":
        """Lightning, and many a loop, call `loader.sampler.set_epoch`."""
        return self

    def set_epoch(self, epoch: int) -> None:
        """Picks the order of the rows. Naming the epoch that was just resumed keeps its place."""
        if whole("epoch", epoch) == self._start.epoch and (self._was_loaded or not self._has_ended):
            self._is_empty |= self._has_ended
            self._has_ended = False
        else:
            self._begin(self._whole_pass(epoch))

    def __len__(self) -> int:
        """The batches of the whole pass: those before a resume, and those that are left."""
        start = self._next_start()
        before = sum(taken for _, taken in start.stages)
        return (
            before
            if self._is_empty and not self._has_ended
            else before + start.plan().steps - start.taken
        )

    def batches_left(self, until_epoch: int) -> int:
        """From the start of the next pass to that of a later epoch."""
        if until_epoch <= self.epoch:
            return 0
        later = self._whole_pass(0).on(self._shape()).plan().steps * (until_epoch - self.epoch - 1)
        return len(self) - sum(taken for _, taken in self._next_start().stages) + later

    def __iter__(self) -> Iterator[Any]:
        if self._has_ended:
            self._begin(self._whole_pass(self.epoch))
        # A pass that was broken off, as by a peek, begins again where it began before.
        self._handed, self._was_loaded = 0, False
        if not self._is_empty:
            start = self._start = self._next_start()
            rank, left = place_in_job(*self._given_place)[0], start.plan().steps - start.taken
            batches = Batches(
                self._source,
                start,
                rank,
                self._window,
                self._seed,
                self._transform,
                self._collate_fn,
            )
            loader = DataLoader(
                batches, None, num_workers=self._num_workers, collate_fn=batches.collate
            )
            for self._handed, batch in enumerate(loader, 1):
                # A trainer may stop at the last batch. If it is also the first, this may be a peek.
                self._has_ended = self._handed == left > 1
                yield batch
        self._has_ended = True

    def state_dict(self, steps_done: int | None = None) -> dict[str, Any]:
        """The same on every rank. A loop that fetches ahead gives the batches that it has trained
        on since this pass was started or resumed."""
        done = (
            self._handed if steps_done is None else whole("steps_done", steps_done, 0, self._handed)
        )
        now = self._start.after(done) if done else self._start
        return {
            "version": STATE_VERSION,
            **self._order(),
            "shards": now.shards,
            "fingerprint": self._fingerprint(now.shards),
            "epoch": now.epoch,
            "stages": [[*shape, taken] for shape, taken in now.stages if taken],
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Goes on from the first row that was not handed out, on any shape."""
        version = state.get("version") if isinstance(state, Mapping) else None
        if version != STATE_VERSION or "stages" not in state:
            raise ValueError(
                f"this is no state of an ExactLoader of version {STATE_VERSION}: "
                f"its version is {version!r}"
            )
        for name, mine in self._order().items():
            if state.get(name) != mine:
                raise ValueError(
                    f"the state was saved with {name}={state.get(name)!r}, "
                    f"but this loader has {name}={mine!r}, so other rows would count as done"
                )
        shards = whole("the state's shards", state.get("shards"))
        if shards > len(self._source.names) or state.get("fingerprint") != self._fingerprint(
            shards
        ):
            raise ValueError(
                f"the state was saved for other data: its {shards} shards "
                f"are not the first of these {len(self._source.names)}, by name and by rows"
            )
        start = Progress(
            whole("the state's epoch", state.get("epoch")),
            shards,
            self._rows_of(shards),
            _stages(state["stages"]),
        )
        left = start.plan().steps - start.taken if start.stages else 1
        if left < 0:
            raise ValueError("the state is damaged: it counts more batches than its pass has")
        self._begin(start if start.stages else self._whole_pass(start.epoch))
        self._has_ended, self._was_loaded = left == 0, True
        renew_length(self)

    def _begin(self, start: Progress) -> None:
        self._start, self._handed = start, 0
        self._has_ended = self._was_loaded = self._is_empty = False

    def _shape(self) -> Shape:
        world_size, workers = place_in_job(*self._given_place)[1], max(self._num_workers, 1)
        return Shape(world_size, workers, self._batch_size, self._min_batch_size, self._grad_accum)

    def _next_start(self) -> Progress:
        return (self._whole_pass(self.epoch) if self._has_ended else self._start).on(self._shape())

    def _whole_pass(self, epoch: int) -> Progress:
        shards = len(self._source.names)
        return Progress(epoch, shards, self._rows_of(shards))

    def _rows_of(self, shards: int) -> int:
        return sum(self._source.blocks_of(shards))

    def _fingerprint(self, shards: int) -> str:
        if shards not in self._fingerprints:
            text = repr((list(self._source.names[:shards]), self._source.blocks_of(shards)))
            self._fingerprints[shards] = hashlib.sha256(text.encode()).hexdigest()[:32]
        return self._fingerprints[shards]

    def _order(self) -> dict[str, int | None]:
        """What the order depends on, beside the data and the epoch."""
        is_shuffled = self._seed is not None
        return {"seed": self._seed, "shuffle_window": self._window if is_shuffled else None}


def _stages(listed: Any) -> tuple[tuple[Shape, int], ...]:
    try:
        return tuple((Shape(*map(int, stage[:5])), whole("a stage", stage[5])) for stage in listed)
    except (TypeError, IndexError) as error:
        raise ValueError(f"the state is damaged: its stages are {listed!r:.200}") from error
