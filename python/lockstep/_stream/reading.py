"""What a worker does: it reads its stretches of the epoch's order, a window at a time."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from torch.utils.data import IterableDataset, default_collate, get_worker_info

from lockstep import _native
from lockstep._stream.progress import Progress
from lockstep._stream.sources import Rows, Source


class Reader:
    def __init__(
        self,
        source: Source,
        order: _native.StreamOrder,
        window: int,
        stretches: list[tuple[int, int]],
    ) -> None:
        self._source, self._order = copy.copy(source), order
        self._source.piece_rows = min(max(window // 8, 16), 1024)
        self._chunks = self._read(stretches)
        self._chunk: Rows = []
        self._used = 0

    def _read(self, stretches: list[tuple[int, int]]) -> Iterator[Rows]:
        source, order = self._source, self._order
        held: Rows = None
        window = (0, 0)
        for start, end in stretches:
            while start < end:
                if start >= window[1]:
                    held, window = None, order.window_at(start)
                    held = source.join([source.read(*each) for each in order.blocks_in(*window)])
                    at_once = source.most_picked(held)
                stop = min(end, window[1], start + at_once)
                chunk = source.take(held, order.places_of(start, stop))
                if stop == window[1]:
                    held = None
                yield chunk
                del chunk
                start = stop

    def next_rows(self, count: int) -> Rows:
        parts = []
        while count > 0:
            if self._used == len(self._chunk):
                self._chunk = None  # So that two windows are not held at once.
                self._chunk, self._used = next(self._chunks), 0
            parts.append(self._chunk[self._used : self._used + count])
            self._used += len(parts[-1])
            count -= len(parts[-1])
        return parts[0] if len(parts) == 1 else self._source.join(parts)


class Collated(dict[str, Any]):
    """A batch that needs no collate_fn. One that is no dict stands under the key WHOLE."""


WHOLE = "the whole batch"


@dataclass
class Batches(IterableDataset[Any]):
    """The rest of one rank's pass. Each item is a whole batch, as samples or else collated."""

    source: Source
    progress: Progress
    rank: int
    window: int
    seed: int | None
    transform: Callable[[Any], Any] | None
    collate_fn: Callable[[list[Any]], Any] | None

    yields_batches = True  # For the probe of `lockstep run`.

    def __iter__(self) -> Iterator[Any]:
        source, progress, plan = self.source, self.progress, self.progress.plan()
        blocks = source.blocks_of(progress.shards)
        order = _native.StreamOrder(blocks, self.window, self.seed, progress.epoch)
        process = get_worker_info()
        first, stride = (process.id, process.num_workers) if process else (0, 1)
        readers: dict[int, Reader] = {}
        # A DataLoader asks its processes in turn from 0, so a resume shifts their workers.
        for step in range(progress.taken + first, progress.batches_of(self.rank), stride):
            worker = step % progress.stages[-1][0].num_workers
            if worker not in readers:
                readers[worker] = Reader(
                    source, order, self.window, plan.stretches(self.rank, worker, progress.taken)
                )
            yield self._item(readers[worker].next_rows(plan.batch_size(step, self.rank)))

    def _item(self, rows: Rows) -> Any:
        is_plain = self.transform is None and self.collate_fn is None
        if is_plain and (batch := self.source.collated(rows)) is not None:
            return Collated(batch if isinstance(batch, dict) else {WHOLE: batch})
        samples = self.source.samples(rows)
        return samples if self.transform is None else list(map(self.transform, samples))

    def collate(self, item: Any) -> Any:
        if isinstance(item, Collated):
            return item[WHOLE] if WHOLE in item else dict(item)
        return (self.collate_fn or default_collate)(item)
