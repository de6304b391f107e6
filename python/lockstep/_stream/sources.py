"""The data that an ExactLoader can read, as numbered blocks of rows."""

import copy
import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from lockstep._arguments import MOST

# Some rows, which can be counted and sliced: a list, or an Arrow table.
Rows = Any
Manifest = str | os.PathLike[str] | None

USUAL_WINDOW = 10_000
LEAST_BUFFER_BYTES, MOST_BUFFER_BYTES = 64 << 10, 4 << 20


class ShardError(RuntimeError):
    """A shard cannot be read, or does not hold the rows that were counted."""


class Source(ABC):
    """What the loader knows of its data: the rows that it has, and how they make a batch."""

    block_rows: list[int]
    block_ends: Sequence[int]  # For each shard, how many blocks it and the earlier shards have.
    has_plain_values = False  # Whether a sample holds only what JSON could, and no tensors.
    window_costs_memory = True

    def __len__(self) -> int:
        """The number of shards."""
        return len(self.block_ends)

    def blocks_of(self, shards: int) -> list[int]:
        """The rows of each block of the first so many shards."""
        return self.block_rows[: self.block_ends[shards - 1] if shards else 0]

    def names(self, shards: int) -> list[str]:
        """What a state knows the first so many shards by, beside their rows."""
        return [""] * shards

    def base_names(self, shards: int) -> list[str]:
        """The same, for a state of version 1."""
        return self.names(shards)

    def summary(self) -> str:
        """Describes the data in a message."""
        return f"{sum(self.block_rows)} rows in {len(self)} shards"

    def why_state_differs(self, shards: int) -> str:
        """Explains the refusal of a state that was saved for so many shards of other data."""
        return f"its {shards} shards are not the first of these {len(self)}, by path and by rows"

    def usual_window(self) -> int:
        return USUAL_WINDOW

    def check_empty_shards(self) -> None:  # noqa: B027
        """Raises if a shard that was counted as empty has rows, since no read would find them."""

    @abstractmethod
    def samples(self, rows: Rows) -> list[Any]: ...

    def collated(self, rows: Rows) -> Any | None:
        """The default batch, if there is a quicker way to it than through the samples."""
        return None

    def layout_of(self, rows: Rows) -> Any | None:
        """A mix can join the rows of sources that give equal answers, and collate them as one."""
        return None


class BlockSource(Source):
    """A source that reads its own blocks, as all but a mix do."""

    format: ClassVar[str] = ""  # That of its files, if its rows are those of files.
    piece_rows = 16  # How many rows to decode at once.
    buffer_bytes = MOST_BUFFER_BYTES  # How much of a file to fetch at once.

    def for_worker(self, window: int, open_sources: int) -> "BlockSource":
        """A copy that may keep a file open from one read to the next. The more sources a worker
        has open, the less each one reads ahead."""
        own = copy.copy(self)
        own.piece_rows = min(max(window // 8, 16 // open_sources, 1), 1024)
        own.buffer_bytes = max(MOST_BUFFER_BYTES // open_sources, LEAST_BUFFER_BYTES)
        return own

    @abstractmethod
    def read(self, block: int, start: int, stop: int) -> Rows: ...

    def most_picked(self, rows: Rows) -> int:
        """How many rows of a window to put in their shuffled order at once."""
        return 1024

    def join(self, parts: list[Rows]) -> Rows:
        return list(itertools.chain.from_iterable(parts))

    def take(self, rows: Rows, places: list[int]) -> Rows:
        return [rows[place] for place in places]

    def samples(self, rows: Rows) -> list[Any]:
        return list(rows)


class Recipe(ABC):
    """Data that is made from other data, as a Mix or a Packed is."""

    @abstractmethod
    def open(self, columns: Sequence[str] | None, manifest: Manifest) -> Source:
        """Makes the source for a loader that was given these columns and this manifest."""


class Indexed(BlockSource):
    """A map-style dataset. It is one block, of which only the rows that are wanted are read."""

    window_costs_memory = False

    def __init__(self, dataset: Any) -> None:
        self.dataset = dataset
        self.block_rows, self.block_ends = [len(dataset)], [1]

    def usual_window(self) -> int:
        return MOST

    def read(self, block: int, start: int, stop: int) -> Rows:
        return range(start, stop)

    def join(self, parts: list[Rows]) -> Rows:
        return parts[0] if len(parts) == 1 else super().join(parts)

    def samples(self, rows: Rows) -> list[Any]:
        if fetch_many := getattr(self.dataset, "__getitems__", None):
            return list(fetch_many(list(rows)))
        return [self.dataset[index] for index in rows]


class OwnShards(BlockSource):
    """The user's object, with `rows` and `read(shard, start, stop)`."""

    def __init__(self, shards: Any) -> None:
        self.shards, self.block_rows = shards, [int(rows) for rows in shards.rows]
        self.block_ends = range(1, len(self.block_rows) + 1)

    def read(self, block: int, start: int, stop: int) -> Rows:
        given: Iterable[Any] = self.shards.read(block, start, stop)
        rows = list(itertools.islice(given, stop - start + 1))
        if len(rows) != stop - start:
            more_or_fewer = "more" if len(rows) > stop - start else "fewer"
            raise ShardError(f"shard {block} gave {more_or_fewer} rows than [{start}, {stop})")
        return rows
