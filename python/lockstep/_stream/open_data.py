"""Turns the `data` of an ExactLoader into a Source."""

import os
from collections.abc import Sequence
from typing import Any

from lockstep._files.listing import DataFile, expand_words, list_files
from lockstep._stream.files import Files, Shard
from lockstep._stream.own_data import MapStyleSource, OwnShards
from lockstep._stream.partitions import partitions_of
from lockstep._stream.records import Csv, JsonLines, Tar
from lockstep._stream.row_manifest import rows_by_manifest
from lockstep._stream.sources import Manifest, Recipe, ShardError, Source


def source_of(data: Any, columns: Sequence[str] | None, manifest: Manifest) -> Source:
    if isinstance(data, Recipe):
        return data.open(columns, manifest)
    if (words := paths_in(data)) is not None:
        return _files(words, columns, manifest)
    if columns is not None or manifest is not None:
        raise ValueError("columns and manifest are for data in files")
    if hasattr(data, "rows") and hasattr(data, "read"):
        return OwnShards(data)
    if hasattr(data, "__len__") and hasattr(data, "__getitem__"):
        if isinstance(data, list | tuple) and isinstance(data[0], Recipe):
            raise ValueError("to read several sources together, give Mix(sources, weights=...)")
        return MapStyleSource(data)
    raise ValueError("data must be paths, a map-style dataset, or an object with `rows` and `read`")


def paths_in(data: Any) -> list[str] | None:
    """The paths, folders, globs and URLs that the data is, or None if it is something else."""
    entries = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(entries, list | tuple) and all(
        isinstance(each, str | os.PathLike) for each in entries
    ):
        return expand_words([os.fspath(each) for each in entries])
    return None


def files_named(words: list[str]) -> list[DataFile]:
    if not words:
        raise ValueError("data names no file")
    try:
        return list_files(words)
    except ValueError as error:
        raise ShardError(str(error)) from error.__cause__


def reader_class_of(shards: list[Shard]) -> type[Files]:
    """The class that reads the first shard's format."""
    with shards[0].named():
        format = shards[0].file.scan().format
        if format in ("Parquet", "Arrow"):
            from lockstep._stream.tables import Arrow, Parquet

            return Parquet if format == "Parquet" else Arrow
        return next(kind for kind in (Tar, JsonLines, Csv) if kind.format == format)


def _files(words: list[str], columns: Sequence[str] | None, manifest: Manifest) -> Files:
    files = files_named(words)
    rows = (
        [file.rows for file in files]
        if manifest is None
        else rows_by_manifest(manifest, files, words)
    )
    shards = list(map(Shard, files, rows, partitions_of(files, words)))
    kind = reader_class_of(shards)
    if columns is not None and kind is Tar:
        raise ValueError("a tar file has no columns: pick its fields in a `transform`")
    names = [columns] if isinstance(columns, str) else columns
    source = kind(shards, None if names is None else list(names))
    if manifest is not None:
        source.check_empty_shards()
    return source
