"""The source behind a Packed. It cuts the tokens of each block into rows of one length."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy
import torch
from numpy.typing import NDArray

from lockstep._stream.files import window_for
from lockstep._stream.packing.documents import Documents, Integers, Piece
from lockstep._stream.packing.manifest import ShardTokens
from lockstep._stream.sources import BlockSource, ShardError

IGNORED = -100  # The label that PyTorch's cross-entropy leaves out.
MOST_BYTES_PER_TOKEN = 9  # As a row is held: eight for the token, and one for its flag.
MOST_TOKENS_AT_ONCE = 1 << 18


class Row(NamedTuple):
    """A row as a window holds it. Its positions and labels are made when it goes into a batch."""

    tokens: Integers
    begins: NDArray[numpy.bool_]  # For each token, whether a document or the padding begins there.
    padding: int = 0


class PackedSource(BlockSource):
    """It has the shards and blocks of its documents, but each block has other rows."""

    def __init__(
        self, documents: Documents, counts: list[ShardTokens], length: int, pad: int
    ) -> None:
        self._documents, self._counts, self._length, self._pad = documents, counts, length, pad
        self.block_tokens = [tokens for shard in counts for tokens in shard.tokens]
        self._checksums: list[int | None] = []
        for shard in counts:
            self._checksums += shard.checksums or [None] * len(shard.tokens)
        self.block_rows = [-(-tokens // length) for tokens in self.block_tokens]
        self.block_ends = documents.source.block_ends
        self._open: Iterator[Row] | None = None
        self._block, self._position = -1, 0

    def names(self, shards: int) -> list[str]:
        return [
            f"{name} {self._length} {counts.tokens} {counts.checksums}"
            for name, counts in zip(
                self._documents.source.names(shards), self._counts, strict=False
            )
        ]

    def summary(self) -> str:
        return f"{sum(self.block_tokens)} tokens, packed by {self._length} into {super().summary()}"

    def why_state_differs(self, shards: int) -> str:
        return (
            f"this loader has {self.summary()}. A Packed resumes only with the same tokenizer and "
            f"length, and with the state's {shards} shards as its first"
        )

    def usual_window(self) -> int:
        return window_for(MOST_BYTES_PER_TOKEN * self._length)

    def check_empty_shards(self) -> None:
        self._documents.source.check_empty_shards()
        for block, tokens in enumerate(self.block_tokens):
            if tokens == 0:
                list(self._checked_pieces(block))

    def read(self, block: int, start: int, stop: int) -> list[Row]:
        if self._open is None or block != self._block or start < self._position:
            self._open, self._block, self._position = self._rows_of(block), block, 0
        rows = list(itertools.islice(self._open, start - self._position, stop - self._position))
        self._position = stop
        return rows

    def _rows_of(self, block: int) -> Iterator[Row]:
        length = self._length
        tokens: Integers = numpy.empty(0, numpy.int32)
        begins = numpy.empty(0, numpy.bool_)
        for piece in self._checked_pieces(block):
            tokens = numpy.concatenate([tokens, piece.tokens])
            begins = numpy.concatenate([begins, _begins_of(piece)])
            # A token is always kept back, so that the last row waits for the block's check.
            cut = max(len(tokens) - 1, 0) // length * length
            yield from map(Row, tokens[:cut].reshape(-1, length), begins[:cut].reshape(-1, length))
            tokens, begins = tokens[cut:], begins[cut:]
        padding = length - len(tokens)
        yield Row(
            numpy.concatenate([tokens, numpy.full(padding, self._pad)]),
            numpy.concatenate([begins, numpy.arange(padding) == 0]),
            padding,
        )

    def _checked_pieces(self, block: int) -> Iterator[Piece]:
        """Raises as soon as it is clear that the block has other tokens than were counted."""
        counted, counted_checksum = self.block_tokens[block], self._checksums[block]
        documents = self._documents.source.block_rows[block]
        wanted_tokens = min(self.piece_rows * self._length, MOST_TOKENS_AT_ONCE)
        # So many documents of the average length. Empty ones count as one token each.
        at_once = max(wanted_tokens * documents // max(counted, documents, 1), 1)
        total = checksum = 0
        for piece in self._documents.pieces(block, at_once, self.buffer_bytes):
            total += len(piece.tokens)
            if total > counted:
                raise self._changed(block, "more")
            if counted_checksum is not None:
                checksum = piece.added_to(checksum)
            yield piece
        if total < counted:
            raise self._changed(block, "fewer")
        if counted_checksum not in (None, checksum):
            raise self._changed(block, "other")

    def _changed(self, block: int, how: str) -> ShardError:
        cause = (
            "the data has changed"
            if self._documents.tokenize is None
            else "the tokenizer or the data has changed, or the tokenizer draws at random"
        )
        return ShardError(
            f"{self._documents.name_of(block)} has a block with {how} tokens than the "
            f"{self.block_tokens[block]} that were counted: {cause}"
        )

    def layout(self) -> Any:
        return Row

    def samples(self, rows: list[Row]) -> list[Any]:
        batch = self.collated(rows)
        return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]

    def collated(self, rows: list[Row]) -> dict[str, torch.Tensor]:
        if len(lengths := {len(row.tokens) for row in rows}) > 1:
            raise ValueError(
                f"the Mix has rows of {sorted(lengths)} tokens, which cannot make one batch. "
                "Give each Packed the same length, or give the loader a `collate_fn`"
            )
        input_ids = numpy.array([row.tokens for row in rows], numpy.int64)
        begins = numpy.array([row.begins for row in rows])
        begins[:, 0] = True  # The model cannot see the row before, so a cut document begins anew.
        starts = numpy.flatnonzero(begins)
        positions = numpy.arange(begins.size, dtype=numpy.int64)
        positions -= numpy.repeat(starts, numpy.diff(starts, append=begins.size))
        labels = input_ids.copy()
        labels.flat[starts] = IGNORED
        for index, row in enumerate(rows):
            if row.padding:
                labels[index, -row.padding :] = IGNORED
        return {
            "input_ids": torch.from_numpy(input_ids),
            "position_ids": torch.from_numpy(positions.reshape(begins.shape)),
            "labels": torch.from_numpy(labels),
        }


def _begins_of(piece: Piece) -> NDArray[numpy.bool_]:
    begins = numpy.zeros(len(piece.tokens), numpy.bool_)
    starts = numpy.cumsum(piece.lengths) - piece.lengths
    begins[starts[piece.lengths > 0]] = True
    return begins
