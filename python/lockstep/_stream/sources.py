"""The data that an ExactLoader can read, as numbered blocks of rows."""

import bisect
import copy
import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

# Some rows, which can be counted and sliced: a list, or an Arrow table.
Rows = Any
Manifest = str | os.PathLike[str] | None

USUAL_WINDOW = 10_000
# A worker decodes a piece at a time. It holds one beside its window, so a piece is much smaller.
PIECES_IN_A_WINDOW = 8
LEAST_PIECE_ROWS, MOST_PIECE_ROWS = 16, 1024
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

    def shard_of(self, block: int) -> int:
        return bisect.bisect_right(self.block_ends, block)

    def blocks_in_shard(self, shard: int) -> range:
        return range(self.block_ends[shard - 1] if shard else 0, self.block_ends[shard])

    def block_rows_of_first(self, shards: int) -> list[int]:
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

    def layout(self) -> Any | None:
        """A mix can join the rows of sources with equal layouts, and collate them as one."""
        return None


class BlockSource(Source):
    """A source that reads its own blocks, as all but a mix do."""

    format: ClassVar[str] = ""  # That of its files, if its rows are those of files.
    piece_rows = LEAST_PIECE_ROWS  # How many rows to decode at once.
    buffer_bytes = MOST_BUFFER_BYTES  # How much of a file to fetch at once.

    def for_worker(self, window: int, open_sources: int) -> "BlockSource":
        """A copy that may keep a file open from one read to the next. The more sources a worker
        has open, the less each one reads ahead."""
        own = copy.copy(self)
        least_rows = max(LEAST_PIECE_ROWS // open_sources, 1)
        own.piece_rows = min(max(window // PIECES_IN_A_WINDOW, least_rows), MOST_PIECE_ROWS)
        own.buffer_bytes = max(MOST_BUFFER_BYTES // open_sources, LEAST_BUFFER_BYTES)
        return own

    @abstractmethod
    def read(self, block: int, start: int, stop: int) -> Rows: ...

    def rows_shuffled_at_once(self, rows: Rows) -> int:
        """How many rows of a window to put in their shuffled order at once."""
        return MOST_PIECE_ROWS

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
