"""Shards in files, which are read block by block and held to the rows that were counted."""

import itertools
import posixpath
from abc import abstractmethod
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import Any

from lockstep import _native
from lockstep._files.listing import DataFile, absolute
from lockstep._stream.sources import USUAL_WINDOW, BlockSource, Rows, ShardError

WINDOW_BYTES = 256 << 20
SAMPLED_ROWS = 16


def window_for(row_bytes: int) -> int:
    """The default window. One that memory limits is a power of two, so that it seldom changes."""
    rows = max(WINDOW_BYTES // row_bytes, 1)
    return USUAL_WINDOW if rows >= USUAL_WINDOW else 1 << (rows.bit_length() - 1)


@dataclass(frozen=True)
class Shard:
    file: DataFile
    rows: int | None  # If a manifest or an index gives them.
    partition: dict[str, Any]  # The columns that the names of its folders give.
    blocks: list[int] | None = None  # The rows of each block, if a manifest gives those.

    @property
    def known_blocks(self) -> list[int] | None:
        """If only the rows of the whole file are known, it is one block."""
        return self.blocks if self.rows is None else [self.rows]

    def named(self) -> AbstractContextManager[None]:
        return self.file.naming_errors(ShardError, "cannot be read")


class Files(BlockSource):
    """Reads each block from its start, and goes on from there if the next read follows the last."""

    def __init__(self, shards: list[Shard], columns: list[str] | None) -> None:
        self.shards, self.columns = shards, columns
        with ThreadPoolExecutor() as pool:
            known = [each.known_blocks for each in shards]
            counted = pool.map(self._counted, (s for s in shards if s.known_blocks is None))
            counts = [next(counted) if blocks is None else blocks for blocks in known]
        self.block_rows = list(itertools.chain.from_iterable(counts))
        self.block_ends = list(itertools.accumulate(map(len, counts)))
        self._empty = [index for index, blocks in enumerate(counts) if not any(blocks)]
        self._open: Generator[Rows, None, None] | None = None
        self._block, self._position = -1, 0
        self._ahead: Rows = []

    @abstractmethod
    def count(self, shard: Shard) -> list[int]:
        """The rows of each block of a file."""

    @abstractmethod
    def pieces(self, shard: Shard, counted: list[int], block: int) -> Generator[Rows, None, None]:
        """The rows of one of the file's blocks, about `piece_rows` at a time."""

    @abstractmethod
    def size_of(self, rows: Rows) -> int:
        """The bytes that some rows take."""

    def scan(self, shard: Shard) -> _native.Shard:
        scanned = shard.file.scan()
        if scanned.format != self.format:
            raise ValueError(f"it is {scanned.format}, and the first shard is {self.format}")
        return scanned

    def names(self, shards: int) -> list[str]:
        """The paths below their common root, so that the data may move as a whole."""
        paths = [absolute(each.file.path) for each in self.shards[:shards]]
        root = posixpath.commonprefix(paths).rfind("/") + 1
        return [path[root:] for path in paths]

    def base_names(self, shards: int) -> list[str]:
        return [posixpath.basename(each.file.path) for each in self.shards[:shards]]

    def _counted(self, shard: Shard) -> list[int]:
        with shard.named():
            return self.count(shard)

    def check_empty_shards(self) -> None:
        for shard in (self.shards[index] for index in self._empty):
            if rows := sum(self._counted(shard)):
                raise ShardError(f"{shard.file.name} has {rows} rows, and was counted as empty")

    def usual_window(self) -> int:
        """Judges the size of a row by the first rows of three blocks."""
        filled = [block for block, rows in enumerate(self.block_rows) if rows]
        row_bytes = 1
        for block in {filled[0], filled[len(filled) // 2], filled[-1]} if filled else ():
            shard, pieces = self._pieces_of(block)
            with shard.named(), closing(pieces):
                sample: Rows = next(filter(len, pieces), [])[:SAMPLED_ROWS]
            if len(sample):
                row_bytes = max(row_bytes, self.size_of(sample) // len(sample))
        return window_for(row_bytes)

    def _pieces_of(self, block: int) -> tuple[Shard, Generator[Rows, None, None]]:
        index = self.shard_of(block)
        blocks = self.blocks_in_shard(index)
        counted = self.block_rows[blocks.start : blocks.stop]
        return self.shards[index], self.pieces(self.shards[index], counted, block - blocks.start)

    def read(self, block: int, start: int, stop: int) -> Rows:
        if self._open is None or block != self._block or start < self._position:
            self._shard, self._open = self._pieces_of(block)
            self._block, self._position, self._ahead = block, 0, []
        name, parts = self._shard.file.name, []
        with self._shard.named():
            while self._position < stop:
                piece = self._ahead if len(self._ahead) else next(self._open, None)
                if piece is None:
                    raise ShardError(f"{name} has fewer rows than were counted")
                used = min(len(piece), stop - self._position)
                if self._position + used > start:
                    parts.append(piece[max(start - self._position, 0) : used])
                self._position, self._ahead = self._position + used, piece[used:]
            if stop == self.block_rows[block] and (len(self._ahead) or any(map(len, self._open))):
                raise ShardError(f"{name} has more rows than were counted")
            return self.join(parts)
