"""Packed, which makes rows of one length from documents of any length."""

from collections.abc import Callable, Sequence
from typing import Any

from lockstep._arguments import whole_number
from lockstep._stream.sources import Manifest, Recipe, Source


class Packed(Recipe):
    """Data for an ExactLoader or a Mix: each block's documents end to end, cut into rows.

    `column` has each document's tokens, or what `tokenize` turns into tokens. A row has `length`
    of them as `input_ids`, with `position_ids` that restart with each document, and `labels` that
    are -100 for padding and for each document's first token. Only a block's last row is padded.

    The tokens are counted here: from Parquet's footers if those suffice, and otherwise by reading
    all the data. `manifest` names a JSON file that keeps the counts, so that this happens once.
    """

    def __init__(
        self,
        data: Any,
        *,
        column: str,
        length: int,
        tokenize: Callable[[Any], Any] | None = None,
        pad: int = 0,
        manifest: Manifest = None,
    ) -> None:
        # These need numpy, which the rest of lockstep.torch does not.
        from lockstep._stream.packing.counting import counted_documents
        from lockstep._stream.packing.rows import PackedSource

        length, pad = whole_number("length", length, 1, 2**31), whole_number("pad", pad, -(2**63))
        if not isinstance(column, str):
            raise ValueError(f"column must be the name of one column, not {column!r}")
        if tokenize is not None and not callable(tokenize):
            raise ValueError(f"tokenize must be a function of one document, not {tokenize!r:.100}")
        if isinstance(data, Recipe):
            raise ValueError("Packed takes documents: pack each source first, and then mix them")
        documents, counts = counted_documents(data, column, tokenize, manifest)
        self._source = PackedSource(documents, counts, length, pad)

    @property
    def tokens(self) -> int:
        """The tokens of all the documents, without padding."""
        return sum(self._source.block_tokens)

    def __len__(self) -> int:
        """The number of rows."""
        return sum(self._source.block_rows)

    def open(self, columns: Sequence[str] | None, manifest: Manifest) -> Source:
        if columns is not None or manifest is not None:
            raise ValueError("give the column and the manifest to Packed, and not to the loader")
        return self._source
