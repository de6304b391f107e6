"""Counts files through fsspec and pyarrow, which are optional."""

import json
import posixpath
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lockstep._request import answer

try:
    import fsspec
    import pyarrow.ipc
    import pyarrow.parquet
except ImportError as error:
    raise ImportError(f"URLs and Arrow files need the extra `data`: {error}") from error

Counted = dict[str, Any]

# Each lists the shards of its folder with their rows: WebDataset's and MosaicML's.
INDEXES = ("sizes.json", "index.json")
SUFFIXES = {".parquet", ".pq", ".arrow", ".tar", ".tgz", ".jsonl", ".ndjson", ".csv", ".tsv"}


def existing(urls: list[str]) -> list[str]:
    """The URLs that still have a file. If none has, the first is kept, for the error it gives."""
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda url: fsspec.core.url_to_fs(url)[0].isfile(url), urls))
    return [url for url, is_found in zip(urls, found, strict=True) if is_found] or urls[:1]


def files_at(url: str, keys: dict[str, Any]) -> list[Counted]:
    """Counts a file, a folder or a glob. `keys` say how to read CSV."""
    system, root = fsspec.core.url_to_fs(url)
    root = root.rstrip("/")

    def named(path: str) -> str:
        if "://" in url:
            return str(system.unstrip_protocol(path))
        return path if url.startswith("/") else posixpath.relpath(path)

    def counted(path: str) -> Counted:
        try:
            return {"path": named(path)} | _rows(system, path, keys)
        except (OSError, ValueError, pyarrow.ArrowException) as error:
            raise ValueError(f"{named(path)} cannot be counted: {error}") from error

    paths = _paths(system, root)
    if not paths:
        raise ValueError(f"there is no data file at {url}")
    if len(paths) == 1 and posixpath.basename(paths[0]) in INDEXES:
        folder = posixpath.dirname(paths[0])
        listed = _on_a_copy(system, paths[0], "manifest", {})
        return [file | {"path": named(f"{folder}/{file['path']}")} for file in listed]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(counted, paths))


def _paths(system: Any, root: str) -> list[str]:
    if system.isfile(root):
        return [root]
    if not system.isdir(root):
        folder = root[: min(root.find(mark) % (len(root) + 1) for mark in "*?[")].rpartition("/")[0]
        return sorted(
            path
            for path in system.glob(root)
            if not _is_hidden(path[len(folder) :]) and system.isfile(path)
        )

    found = set(system.find(root))
    if f"{root}/dataset_dict.json" in found:
        splits = json.loads(system.cat(f"{root}/dataset_dict.json"))["splits"]
        raise ValueError(f"{root} holds the splits {', '.join(splits)}: name the folder of one")
    if f"{root}/state.json" in found and any(path.endswith(".arrow") for path in found):
        # Caches of `map` lie beside the data, and only this list tells them apart.
        saved = json.loads(system.cat(f"{root}/state.json"))["_data_files"]
        return [f"{root}/{file['filename']}" for file in saved]
    if any("/_delta_log/" in path for path in found):
        raise ValueError(f"{root} is a Delta Lake table, whose log decides which files count")
    indexes = [f"{root}/{name}" for name in INDEXES if f"{root}/{name}" in found]
    data = (path for path in found if SUFFIXES & set(Path(path.lower()).suffixes[-2:]))
    return indexes[:1] or sorted(path for path in data if not _is_hidden(path[len(root) :]))


def _is_hidden(path: str) -> bool:
    return "/." in path or "/_" in path


def _rows(system: Any, path: str, keys: dict[str, Any]) -> Counted:
    suffix = posixpath.splitext(path)[1].lower()
    if suffix in (".parquet", ".pq"):
        with system.open(path, cache_type="none") as file:
            footer = pyarrow.parquet.read_metadata(file)
        begins_empty = footer.num_row_groups > 0 and footer.row_group(0).num_rows == 0
        return {"rows": footer.num_rows, "begins_empty": int(begins_empty)}
    if suffix == ".arrow":
        is_local = "file" in system.protocol
        with pyarrow.memory_map(path) if is_local else system.open(path) as file:
            has_footer = file.read(6) == b"ARROW1"
            file.seek(8 if has_footer else 0)
            return {"rows": sum(batch.num_rows for batch in pyarrow.ipc.open_stream(file))}
    # The other formats have no footer, so each file is fetched, counted and deleted.
    (file,) = _on_a_copy(system, path, "data", keys)
    return {"rows": file["rows"], "begins_empty": file.get("begins_empty", 0)}


def _on_a_copy(system: Any, path: str, key: str, keys: dict[str, Any]) -> list[Counted]:
    with TemporaryDirectory() as folder:
        copy = Path(folder, posixpath.basename(path))
        system.get_file(path, str(copy))
        files: list[Counted] = answer("count", None, keys | {key: copy}).files
        return files
