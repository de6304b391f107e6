"""Turns the `data` of an ExactLoader into a Source."""

import os
import posixpath
from collections.abc import Sequence
from typing import Any

import fsspec

from lockstep._request import answer
from lockstep._stream.files import JsonLines, Parquet, Tar
from lockstep._stream.sources import Indexed, OwnShards, ShardError, Source

FORMATS: dict[str, type[Source]] = {
    ".parquet": Parquet,
    ".pq": Parquet,
    ".tar": Tar,
    ".tgz": Tar,
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
    ".json": JsonLines,
}


def _format_of(url: str) -> type[Source] | None:
    stem, suffix = posixpath.splitext(url.lower())
    return FORMATS.get(posixpath.splitext(stem)[1] if suffix in (".gz", ".bz2", ".xz") else suffix)


def _files_at(entry: str) -> list[str]:
    system, path = fsspec.core.url_to_fs(entry)
    if system.isfile(path):
        return [system.unstrip_protocol(path)]
    if system.isdir(path):
        # Beside the shards of a folder lie markers, hidden files and notes in JSON.
        found = [
            file
            for file in system.find(path)
            if _format_of(file) and not file.endswith(".json") and "/." not in file[len(path) :]
        ]
    else:
        found = system.glob(path)
    if not found:
        raise ShardError(f"there is no shard at {entry}")
    return [system.unstrip_protocol(file) for file in sorted(found)]


def _manifest_rows(manifest: str | os.PathLike[str], urls: list[str]) -> list[int]:
    """A manifest may have been made in another folder, so a path need only end as the shard's."""
    listed: dict[str, list[tuple[list[str], int]]] = {}
    for file in answer("count", None, {"manifest": manifest}).files:
        listed.setdefault(posixpath.basename(file.path), []).append(
            (file.path.split("/"), file.rows)
        )
    rows = []
    for url in urls:
        parts = url.split("/")
        alike = [
            (len(os.path.commonprefix([parts[::-1], other[::-1]])), count)
            for other, count in listed.get(parts[-1], [])
        ]
        best = {count for likeness, count in alike if likeness == max(alike)[0]}
        if len(best) != 1:
            raise ShardError(f"{manifest} has {'several counts' if best else 'no count'} for {url}")
        rows.append(best.pop())
    return rows


def source_of(
    data: Any, columns: Sequence[str] | None, manifest: str | os.PathLike[str] | None
) -> Source:
    entries = [data] if isinstance(data, str | os.PathLike) else data
    is_paths = isinstance(entries, list | tuple) and all(
        isinstance(each, str | os.PathLike) for each in entries
    )
    if not is_paths:
        if columns is not None or manifest is not None:
            raise ValueError("columns and manifest are for data in files")
        if hasattr(data, "rows") and hasattr(data, "read"):
            return OwnShards(data)
        if hasattr(data, "__len__") and hasattr(data, "__getitem__"):
            return Indexed(data)
        raise ValueError(
            "data must be paths, a map-style dataset, or an object with `rows` and `read`"
        )
    urls = [url for entry in entries for url in _files_at(os.fspath(entry))]
    if not urls:
        raise ValueError("data names no file")
    kind = _format_of(urls[0])
    for url in urls:
        if kind is None or _format_of(url) is not kind:
            raise ShardError(f"the shards must be all Parquet, all tar or all JSON Lines: {url}")
    rows = None if manifest is None else _manifest_rows(manifest, urls)
    if kind is Parquet:
        return Parquet(urls, rows, None if columns is None else list(columns))
    if columns is not None:
        raise ValueError("columns are for Parquet files")
    return Tar(urls, rows) if kind is Tar else JsonLines(urls, rows)
