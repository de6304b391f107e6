"""Files of columns, which pyarrow reads: Parquet and Arrow."""

import contextlib
import os
from abc import abstractmethod
from collections.abc import Generator, Iterator
from typing import Any

import numpy
import pyarrow
import pyarrow.parquet
import torch
from pyarrow import types

from lockstep._files.arrow import record_batches
from lockstep._stream.files import Files, Shard
from lockstep._stream.sources import Rows, ShardError

SHUFFLED_AT_ONCE_BYTES = 8 << 20


class Tables(Files):
    has_plain_values = True

    def __init__(self, shards: list[Shard], columns: list[str] | None) -> None:
        self._schemas: dict[str, Any] = {}  # Of the files that were counted, and have rows.
        super().__init__(shards, columns)
        self._partition_types = {
            name: pyarrow.array([each.partition.get(name) for each in shards]).type
            for name in shards[0].partition
        }
        counted, self._schemas = self._schemas, {}
        self._first = next(
            (each for each in shards if any(each.known_blocks or ()) or each.file.path in counted),
            shards[0],
        )
        with self._first.named():
            self._schema = counted.get(self._first.file.path) or self.schema_of(self._first)
        for shard in (each for each in shards if each.file.path in counted):
            self.require_columns(shard, counted[shard.file.path])

    @abstractmethod
    def schema_of(self, shard: Shard) -> Any: ...

    def require_columns(self, shard: Shard, schema: Any) -> None:
        """A column that only some shards have would be read as nulls from the others."""
        if missing := set(self.columns or ()) - {*schema.names, *shard.partition}:
            raise ShardError(f"{shard.file.name} has no column {', '.join(sorted(missing))}")
        mine, first = (
            pyarrow.struct(field for field in each if field.name in (self.columns or each.names))
            for each in (schema, self._schema)
        )
        if odd := _unshared_fields(mine, first):
            raise ShardError(
                f"{shard.file.name} and {self._first.file.name} have different columns: only one "
                f"of them has {', '.join(sorted(odd))}. Give `columns` to read those that all have"
            )

    def table_of(self, shard: Shard, batch: Any) -> Rows:
        table = pyarrow.Table.from_batches([batch])
        for name, value in shard.partition.items():
            if name not in table.column_names:
                scalar = pyarrow.scalar(value, self._partition_types[name])
                table = table.append_column(name, pyarrow.repeat(scalar, len(batch)))
        return table.select(self.columns) if self.columns else table

    def size_of(self, rows: Rows) -> int:
        return int(rows.nbytes)

    def join(self, parts: list[Rows]) -> Rows:
        return pyarrow.concat_tables(parts, promote_options="permissive")

    def rows_shuffled_at_once(self, rows: Rows) -> int:
        return max(SHUFFLED_AT_ONCE_BYTES * len(rows) // max(self.size_of(rows), 1), 1)

    def take(self, rows: Rows, places: list[int]) -> Rows:
        if self.size_of(rows) <= SHUFFLED_AT_ONCE_BYTES:
            return rows.take(places)
        # Table.take would first join all the pieces, in a copy that cannot pass 2 GiB.
        order = numpy.argsort(places)
        ascending, picked, start = numpy.asarray(places)[order], [], 0
        for piece in rows.to_batches():
            first, end = ascending.searchsorted([start, start + len(piece)])
            if first < end:
                picked.append(piece.take(ascending[first:end] - start))
            start += len(piece)
        return pyarrow.Table.from_batches(picked).take(numpy.argsort(order))

    def samples(self, rows: Rows) -> list[Any]:
        samples: list[Any] = rows.to_pylist()
        return samples

    def layout(self) -> Any:
        every = self._partition_types | {field.name: field.type for field in self._schema}
        return {name: every.get(name) for name in self.columns or every}

    def collated(self, rows: Rows) -> Any:
        return {name: _tensor_of(rows[name].combine_chunks()) for name in rows.column_names}


class Parquet(Tables):
    """A block is a row group, or the whole file if only a manifest has counted its rows."""

    format = "Parquet"

    @contextlib.contextmanager
    def opened(self, shard: Shard) -> Iterator[tuple[Any, list[int]]]:
        """Gives pyarrow's ParquetFile, and the rows of each of its row groups."""
        with shard.file.open() as file:
            # With a buffer, pyarrow holds a page of each column and not all of the row group.
            table = pyarrow.parquet.ParquetFile(
                file, metadata=_footer_of(file), buffer_size=self.buffer_bytes, pre_buffer=False
            )
            yield table, [table.metadata.row_group(n).num_rows for n in range(table.num_row_groups)]

    def schema_of(self, shard: Shard) -> Any:
        with self.opened(shard) as (table, _):
            return table.schema_arrow

    def count(self, shard: Shard) -> list[int]:
        self.scan(shard).count()  # This refuses what `lockstep count` refuses, in the same words.
        with self.opened(shard) as (table, groups):
            if any(groups):
                self._schemas[shard.file.path] = table.schema_arrow
            return groups

    def pieces(self, shard: Shard, counted: list[int], block: int) -> Generator[Rows, None, None]:
        with self.opened(shard) as (table, groups):
            if counted not in (groups, [sum(groups)]):
                raise ShardError(
                    f"{shard.file.name} has {sum(groups)} rows in {len(groups)} row groups, "
                    f"and {sum(counted)} were counted in {len(counted)}"
                )
            schema = table.schema_arrow
            self.require_columns(shard, schema)
            columns = self.columns and [name for name in self.columns if name in schema.names]
            for group in [block] if counted == groups else range(len(groups)):
                for batch in table.iter_batches(self.piece_rows, [group], columns or None, False):
                    yield self.table_of(shard, batch)


class Arrow(Tables):
    """A file is one block."""

    format = "Arrow"

    def schema_of(self, shard: Shard) -> Any:
        return next((batch.schema for batch in record_batches(shard.file)), pyarrow.schema([]))

    def count(self, shard: Shard) -> list[int]:
        if rows := sum(map(len, record_batches(shard.file))):
            self._schemas[shard.file.path] = self.schema_of(shard)
        return [rows]

    def pieces(self, shard: Shard, counted: list[int], block: int) -> Generator[Rows, None, None]:
        for batch in record_batches(shard.file):
            self.require_columns(shard, batch.schema)
            yield self.table_of(shard, batch)


def _unshared_fields(one: Any, other: Any, path: str = "") -> set[str]:
    """The fields, at any depth, that only one of two types has."""
    if hasattr(one, "value_type") and hasattr(other, "value_type"):
        return _unshared_fields(one.value_type, other.value_type, path)
    if one == other or not (types.is_struct(one) and types.is_struct(other)):
        return set()
    mine, theirs = ({field.name: field.type for field in each} for each in (one, other))
    inner = (
        _unshared_fields(mine[name], theirs[name], f"{path}{name}.")
        for name in mine
        if name in theirs
    )
    return {path + name for name in mine.keys() ^ theirs.keys()}.union(*inner)


def _footer_of(file: Any) -> Any:
    """Left to itself, pyarrow reads the last 64 KiB for this, and we open a file for each block."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 8, 0))
    tail = file.read()  # The footer's length, and the mark of Parquet.
    length = int.from_bytes(tail[:4], "little") if tail.endswith(b"PAR1") else 0
    file.seek(max(size - length - 8, 0))
    return pyarrow.parquet.read_metadata(pyarrow.BufferReader(file.read()))


def _tensor_of(column: Any) -> Any:
    """Numbers, and lists of them that are all as long, make a tensor. Other columns are lists."""
    values, shape = column, [len(column)]
    while not values.null_count:
        if (
            types.is_integer(values.type)
            or types.is_floating(values.type)
            or types.is_boolean(values.type)
        ):
            return torch.tensor(values.to_numpy(zero_copy_only=False)).view(shape)
        if not hasattr(values, "value_lengths") or types.is_map(values.type):
            break
        lengths = values.value_lengths().unique()
        if len(lengths) != 1:
            break
        values = values.flatten()
        shape.append(lengths[0].as_py())
    return column.to_pylist()
