"""Shards in files, on any file system that fsspec knows: Parquet, WebDataset tar and JSON Lines."""

import bisect
import contextlib
import itertools
import json
import os
import posixpath
import tarfile
from abc import abstractmethod
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import fsspec
import torch

from lockstep._stream.sources import Rows, ShardError, Source

ROWS_IN_A_PIECE = 1024


@contextlib.contextmanager
def _naming(url: str) -> Iterator[None]:
    try:
        yield
    except ShardError:
        raise
    except Exception as error:
        raise ShardError(f"{url} cannot be read: {type(error).__name__}: {error}") from error


class Files(Source):
    """Reads each block from its start, and goes on from there if the next read follows the last."""

    def __init__(self, urls: list[str], rows: list[int] | None) -> None:
        self.urls, self.names = urls, [posixpath.basename(url) for url in urls]
        with ThreadPoolExecutor() as pool:
            counts = [[each] for each in rows] if rows else list(pool.map(self._counted, urls))
        self.block_rows = list(itertools.chain.from_iterable(counts))
        self.block_ends = list(itertools.accumulate(map(len, counts)))
        self._open: Generator[Rows, None, None] | None = None
        self._block, self._position = -1, 0
        self._ahead: Rows = []

    @abstractmethod
    def count(self, url: str) -> list[int]:
        """The rows of each block of a file."""

    @abstractmethod
    def pieces(self, url: str, counted: list[int], block: int) -> Generator[Rows, None, None]:
        """The rows of one of the file's blocks, a few at a time."""

    def _counted(self, url: str) -> list[int]:
        with _naming(url):
            return self.count(url)

    def read(self, block: int, start: int, stop: int) -> Rows:
        shard = bisect.bisect_right(self.block_ends, block)
        url, first = self.urls[shard], self.block_ends[shard - 1] if shard else 0
        with _naming(url):
            if self._open is None or block != self._block or start < self._position:
                counted = self.block_rows[first : self.block_ends[shard]]
                self._open = self.pieces(url, counted, block - first)
                self._block, self._position, self._ahead = block, 0, []
            parts = []
            while self._position < stop:
                piece = self._ahead if len(self._ahead) else next(self._open, None)
                if piece is None:
                    raise ShardError(f"{url} has fewer rows than were counted")
                used = min(len(piece), stop - self._position)
                if self._position + used > start:
                    parts.append(piece[max(start - self._position, 0) : used])
                self._position, self._ahead = self._position + used, piece[used:]
            if stop == self.block_rows[block] and (len(self._ahead) or any(map(len, self._open))):
                raise ShardError(f"{url} has more rows than were counted")
        return self.join(parts)


class Sequential(Files):
    """A file that has no index, and so is one block."""

    @abstractmethod
    def rows_in(self, file: Any) -> Iterator[Any]: ...

    def count(self, url: str) -> list[int]:
        return [sum(map(len, self.pieces(url, [], 0)))]

    def pieces(self, url: str, counted: list[int], block: int) -> Generator[Rows, None, None]:
        with fsspec.open(url, compression="infer") as file:
            rows = self.rows_in(file)
            while piece := list(itertools.islice(rows, 16)):
                yield piece


class JsonLines(Sequential):
    def rows_in(self, file: Any) -> Iterator[Any]:
        return (json.loads(line) for line in file if not line.isspace())


class Tar(Sequential):
    """A sample is the adjacent files whose names agree up to the first dot, as in WebDataset."""

    def rows_in(self, file: Any) -> Iterator[Any]:
        sample: dict[str, Any] = {}
        with tarfile.open(fileobj=file, mode="r:*") as archive:
            for member in archive:
                folder, name = posixpath.split(member.name)
                stem, _, extension = name.partition(".")
                is_note = member.name.startswith("__") and member.name.split("/")[0].endswith("__")
                if not (stem and extension) or is_note or not member.isreg():
                    continue
                key = posixpath.join(folder, stem)
                if sample and sample["__key__"] != key:
                    yield sample
                    sample = {}
                sample["__key__"] = key
                sample[extension.lower()] = _bytes_of(archive, member)
            # A file that was cut between two members lacks the zeros that end an archive.
            archive.fileobj.seek(archive.offset)
            if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("the archive is cut short")
        if sample:
            yield sample


def _bytes_of(archive: Any, member: tarfile.TarInfo) -> Any:
    if member.issparse():
        return archive.extractfile(member).read()
    # The archive stands at the member's data, and a direct read is much quicker than extractfile.
    archive.fileobj.seek(member.offset_data)
    data = archive.fileobj.read(member.size)
    if len(data) < member.size:
        raise tarfile.ReadError("the archive is cut short")
    return data


class Parquet(Files):
    """A block is a row group, or the whole file if only a manifest has counted its rows."""

    def __init__(self, urls: list[str], rows: list[int] | None, columns: list[str] | None) -> None:
        self._columns = columns
        super().__init__(urls, rows)

    @staticmethod
    @contextlib.contextmanager
    def _opened(url: str) -> Iterator[tuple[Any, list[int]]]:
        import pyarrow.parquet

        system, path = fsspec.core.url_to_fs(url)
        with system.open(path, cache_type="none") as file:
            table = pyarrow.parquet.ParquetFile(file, metadata=_footer_of(file))
            yield table, [table.metadata.row_group(n).num_rows for n in range(table.num_row_groups)]

    def count(self, url: str) -> list[int]:
        with self._opened(url) as (_, groups):
            return groups

    def pieces(self, url: str, counted: list[int], block: int) -> Generator[Rows, None, None]:
        import pyarrow

        with self._opened(url) as (table, groups):
            if counted not in (groups, [sum(groups)]):
                raise ShardError(
                    f"{url} has {sum(groups)} rows in {len(groups)} row groups, "
                    f"and {sum(counted)} were counted in {len(counted)}"
                )
            if missing := set(self._columns or ()) - set(table.schema_arrow.names):
                raise ShardError(f"{url} has no column {', '.join(sorted(missing))}")
            for group in [block] if counted == groups else range(len(groups)):
                for batch in table.iter_batches(ROWS_IN_A_PIECE, [group], self._columns, False):
                    yield pyarrow.Table.from_batches([batch])

    def join(self, parts: list[Rows]) -> Rows:
        import pyarrow

        return pyarrow.concat_tables(parts, promote_options="permissive")

    def take(self, rows: Rows, places: list[int]) -> Rows:
        return rows.take(places)

    def samples(self, rows: Rows) -> list[Any]:
        samples: list[Any] = rows.to_pylist()
        return samples

    def collated(self, rows: Rows) -> Any:
        return {name: _tensor_of(rows[name].combine_chunks()) for name in rows.column_names}


def _footer_of(file: Any) -> Any:
    """Left to itself, pyarrow reads the last 64 KiB for this, and we open a file for each block."""
    import pyarrow.parquet

    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 8, 0))
    tail = file.read()  # The footer's length, and the mark of Parquet.
    length = int.from_bytes(tail[:4], "little") if tail.endswith(b"PAR1") else 0
    file.seek(max(size - length - 8, 0))
    return pyarrow.parquet.read_metadata(pyarrow.BufferReader(file.read()))


def _tensor_of(column: Any) -> Any:
    """Numbers, and lists of them that are all as long, make a tensor. Other columns are lists."""
    from pyarrow import types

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
