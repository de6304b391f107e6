"""The data that an ExactLoader can read, as numbered blocks of rows."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from lockstep._arguments import MOST

# Some rows, which can be counted and sliced: a list, or an Arrow table.
Rows = Any

USUAL_WINDOW = 10_000


class ShardError(RuntimeError):
    """A shard cannot be read, or does not hold the rows that were counted."""


class Source(ABC):
    """Each worker has a copy of its own, which may keep a file open from one read to the next."""

    block_rows: list[int]
    block_ends: Sequence[int]  # For each shard, how many blocks it and the earlier shards have.
    piece_rows = 16  # How many rows to decode at once.

    @abstractmethod
    def read(self, block: int, start: int, stop: int) -> Rows: ...

    def __len__(self) -> int:
        """The number of shards."""
        return len(self.block_ends)

    def names(self, shards: int) -> list[str]:
        """What a state knows the first so many shards by, beside their rows."""
        return [""] * shards

    def base_names(self, shards: int) -> list[str]:
        """The same, for a state of version 1."""
        return self.names(shards)

    def usual_window(self) -> int:
        return USUAL_WINDOW

    def check_empty_shards(self) -> None:  # noqa: B027
        """Raises if a shard that was counted as empty has rows, since no read would find them."""

    def most_picked(self, rows: Rows) -> int:
        """How many of these rows to take at once. A map-style dataset is never held whole."""
        return 1 << 16

    def blocks_of(self, shards: int) -> list[int]:
        """The rows of each block of the first so many shards."""
        return self.block_rows[: self.block_ends[shards - 1] if shards else 0]

    def join(self, parts: list[Rows]) -> Rows:
        return list(itertools.chain.from_iterable(parts))

    def take(self, rows: Rows, places: list[int]) -> Rows:
        return [rows[place] for place in places]

    def samples(self, rows: Rows) -> list[Any]:
        return list(rows)

    def collated(self, rows: Rows) -> Any | None:
        """The default batch, if there is a quicker way to it than through the samples."""
        return None


class Indexed(Source):
    """A map-style dataset. It is one block, of which only the rows that are wanted are read."""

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


class OwnShards(Source):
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
