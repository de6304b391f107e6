"""Reads the documents of a block as tokens."""

import copy
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from lockstep._stream.files import Files
from lockstep._stream.sources import BlockSource, Rows, ShardError

Integers = NDArray[numpy.integer[Any]]
Tokenize = Callable[[Any], Any] | None


class Piece(NamedTuple):
    """Some whole documents."""

    tokens: Integers  # Of all of them, end to end.
    lengths: Integers  # Of each.

    def added_to(self, checksum: int) -> int:
        """The checksum of a block's tokens so far. It is the same however the block is cut."""
        return zlib.crc32(self.tokens.astype("<i8").tobytes(), checksum)


@dataclass(frozen=True)
class Documents:
    source: BlockSource
    column: str
    tokenize: Tokenize

    def name_of(self, block: int) -> str:
        """The name of the shard that has this block."""
        shard = self.source.shard_of(block)
        source = self.source
        return source.shards[shard].file.name if isinstance(source, Files) else f"shard {shard}"

    def pieces(self, block: int, at_once: int, buffer_bytes: int = 1 << 20) -> Iterator[Piece]:
        """A block from its start, with `at_once` documents or fewer in each piece."""
        source = copy.copy(self.source)
        source.piece_rows, source.buffer_bytes = at_once, buffer_bytes
        documents = source.block_rows[block]
        for start in range(0, documents, at_once):
            rows = source.read(block, start, min(start + at_once, documents))
            try:
                pieces = self._pieces_of(rows)
            except ShardError:
                raise
            except Exception as error:
                cause = str(error) if type(error) is ValueError else repr(error)
                raise ShardError(f"{self.name_of(block)} cannot be packed: {cause}") from error
            yield from pieces

    def _pieces_of(self, rows: Rows) -> list[Piece]:
        if self.tokenize is None and self.source.format in ("Parquet", "Arrow"):
            from lockstep._stream.packing.columns import piece_of

            return [piece_of(self.column, chunk) for chunk in rows[self.column].chunks]
        documents = [self._tokens_of(sample) for sample in self.source.samples(rows)]
        return [Piece(numpy.concatenate(documents), numpy.array(list(map(len, documents))))]

    def _tokens_of(self, sample: Any) -> Integers:
        if not isinstance(sample, Mapping) or self.column not in sample:
            raise ValueError(f"a row has no column {self.column}")
        document = sample[self.column]
        if document is None:
            document = []
        elif self.tokenize is not None:
            document = _ids_in(self.tokenize(document))
        elif isinstance(document, str | bytes):
            raise ValueError(f"the column {self.column} holds text, so give `tokenize`")
        tokens = numpy.asarray(document)
        if tokens.dtype == object and tokens.ndim == 1:
            tokens = numpy.asarray([token for token in document if token is not None])
        if tokens.ndim != 1 or (tokens.size and tokens.dtype.kind not in "iu"):
            origin = f"the column {self.column} holds" if self.tokenize is None else "tokenize gave"
            raise ValueError(f"{origin} {document!r:.60}, which is not a list of whole numbers")
        return tokens.astype(numpy.int64, copy=False)


def _ids_in(encoded: Any) -> Any:
    """A tokenizer of `transformers` gives a mapping, and one of `tokenizers` an object."""
    if isinstance(encoded, Mapping):
        return encoded.get("input_ids", encoded)
    return getattr(encoded, "ids", encoded)
