"""What a worker does: it reads its stretches of the epoch's order, and makes batches of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from torch.utils.data import IterableDataset, default_collate, get_worker_info

from lockstep._stream.progress import Progress
from lockstep._stream.readers import Reader, Settings, Stretch, reader_of
from lockstep._stream.sources import Rows, Source


class Collated(dict[str, Any]):
    """A batch that needs no collate_fn. It is a dict so that `lockstep run` can see its rows."""


class CollatedValue(Collated):
    """The same for a batch that is not a dict. It is the only value."""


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
        progress, plan = self.progress, self.progress.plan()
        settings = Settings(self.seed, self.window)
        process = get_worker_info()
        first, stride = (process.id, process.num_workers) if process else (0, 1)
        readers: dict[int, Reader] = {}
        # A DataLoader asks its processes in turn from 0, so a resume shifts their workers.
        for step in range(progress.taken + first, progress.batches_of(self.rank), stride):
            worker = step % progress.shape.num_workers
            if worker not in readers:
                own = plan.stretches(self.rank, worker, progress.taken)
                stretches = [Stretch(progress.epoch, start, end) for start, end in own]
                readers[worker] = reader_of(self.source, progress.shards, settings, stretches)
            yield self._item(readers[worker].next_rows(plan.batch_size(step, self.rank)))

    def _item(self, rows: Rows) -> Any:
        is_plain = self.transform is None and self.collate_fn is None
        if is_plain and (batch := self.source.collated(rows)) is not None:
            return Collated(batch) if isinstance(batch, dict) else CollatedValue(batch=batch)
        samples = self.source.samples(rows)
        return samples if self.transform is None else list(map(self.transform, samples))

    def collate(self, item: Any) -> Any:
        if isinstance(item, Collated):
            return item["batch"] if isinstance(item, CollatedValue) else dict(item)
        return (self.collate_fn or default_collate)(item)
