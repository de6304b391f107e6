"""Tokens that Parquet or Arrow stores as lists of numbers. They never become Python objects."""

import re
from typing import Any

import numpy
from pyarrow import types

from lockstep._stream.packing.documents import Piece

# A footer counts an empty or a null document as one value. These writers count it as a null too,
# so the difference is the tokens. Some others, and pyarrow before 6, leave it out of the nulls.
_COUNTS_EMPTY_LISTS = re.compile(r"parquet-mr |parquet-cpp-arrow version ([6-9]|\d\d+)\.")


def _holds_tokens(kind: Any) -> bool:
    is_list = types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)
    return bool(is_list and types.is_integer(kind.value_type))


def piece_of(column: str, documents: Any) -> Piece:
    """A null is no token, whether it stands for a document or within one."""
    kind = documents.type
    # A writer that saw nothing but nulls or empty lists had no type to give them.
    if types.is_null(getattr(kind, "value_type", kind)) or documents.null_count == len(documents):
        return Piece(numpy.empty(0, numpy.int32), numpy.empty(0, numpy.int32))
    if not _holds_tokens(kind):
        raise ValueError(
            f"the column {column} holds {kind}, not lists of whole numbers. "
            "For text, give `tokenize`"
        )
    values, lengths = documents.flatten(), documents.value_lengths().fill_null(0).to_numpy()
    if values.null_count:
        is_token = values.is_valid().to_numpy(zero_copy_only=False)
        owners = numpy.repeat(numpy.arange(len(lengths)), lengths)
        values, lengths = values.drop_null(), numpy.bincount(owners[is_token])
    tokens = values.to_numpy()
    width = numpy.int32 if numpy.can_cast(tokens.dtype, numpy.int32) else numpy.int64
    return Piece(tokens.astype(width, copy=False), lengths)


def tokens_by_footer(column: str, file: Any) -> list[int] | None:
    """The tokens of each row group of a ParquetFile, or None if its footer cannot tell."""
    footer, schema = file.metadata, file.schema_arrow
    leaves = [
        leaf
        for leaf in range(footer.num_columns)
        if f"{footer.schema.column(leaf).path}.".startswith(f"{column}.")
    ]
    if len(leaves) != 1 or column not in schema.names:
        return None
    if not _holds_tokens(schema.field(column).type):
        return None
    if not _COUNTS_EMPTY_LISTS.match(footer.created_by or ""):
        return None
    tokens = []
    for group in range(footer.num_row_groups):
        chunk = footer.row_group(group).column(leaves[0])
        statistics = chunk.statistics
        if statistics is None or not statistics.has_null_count:
            return None
        tokens.append(chunk.num_values - statistics.null_count)
    return tokens
