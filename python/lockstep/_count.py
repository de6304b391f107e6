"""The verb `count`. What the program cannot read, URLs and Arrow files, is counted here."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lockstep._files.arrow import record_batches
from lockstep._files.listing import DataFile, is_url, list_files
from lockstep._keywords import Paths
from lockstep._request import answer, to_json
from lockstep._result import Result

File = str | os.PathLike[str]


def count(
    *data: Paths,
    out: File | None = None,
    verify: File | None = None,
    state: File | None = None,
    csv_separator: str | None = None,
    csv_header: bool | None = None,
) -> Result:
    """Counts the rows of files, and prints as a manifest. Each argument is one entry of `data`.

    It also takes fsspec URLs, and folders that `save_to_disk` wrote. `out` is a file for the
    manifest. With `verify`, the result says whether that manifest still matches its files.
    """
    keys: dict[str, Any] = {"csv_separator": csv_separator, "csv_header": csv_header}
    if out is not None and verify is not None:
        raise ValueError("give out or verify, not both")
    entries = [_words(entry) for entry in data]
    keys_with_data = keys | {"data": entries or None}
    if verify is not None and not entries:
        listed = [file.path for file in answer("count", None, {"manifest": verify}).files]
        if any(map(_needs_python, listed)):
            entries = [_existing(listed)]

    if not any(_needs_python(word) for words in entries for word in words):
        result = answer("count", None, keys_with_data, verify=verify, state=state)
    elif state is not None:
        raise ValueError("state is for local files that are not Arrow")
    else:
        result = _count_here(entries, keys, verify)
    if out is not None:
        _write(result, Path(out))
    return result


def _words(entry: Paths) -> list[str]:
    paths = [entry] if isinstance(entry, str | os.PathLike) else entry
    return [os.fspath(path) for path in paths]


def _needs_python(word: str) -> bool:
    is_saved = any(Path(word, name).is_file() for name in ("state.json", "dataset_dict.json"))
    has_arrow = is_saved and any(Path(word).glob("**/*.arrow"))
    return is_url(word) or word.endswith(".arrow") or has_arrow


def _existing(paths: list[str]) -> list[str]:
    """The paths that still have a file. If none has, the first is kept, for the error it gives."""

    def exists(path: str) -> bool:
        try:
            return bool(list_files([path]))
        except ValueError:
            return False

    with ThreadPoolExecutor() as pool:
        found = list(pool.map(exists, paths))
    return [path for path, is_found in zip(paths, found, strict=True) if is_found] or paths[:1]


def _count_here(entries: list[list[str]], keys: dict[str, Any], verify: File | None) -> Result:
    reading = to_json({name: value for name, value in keys.items() if value is not None})

    def counted(file: DataFile) -> dict[str, Any]:
        rows, begins_empty = file.rows, False
        with file.naming_errors(ValueError, "cannot be counted"):
            if rows is None and (shard := file.scan(reading)).format != "Arrow":
                rows, begins_empty = shard.count()
            elif rows is None:
                rows = sum(map(len, record_batches(file)))
        return {"path": file.name, "rows": rows, "begins_empty": int(begins_empty)}

    with ThreadPoolExecutor() as pool:
        files = [
            file | {"entry": entry}
            for entry, words in enumerate(entries)
            for file in pool.map(counted, list_files(words))
        ]
    with TemporaryDirectory() as folder:
        manifest = Path(folder, "counted.json")
        manifest.write_text(json.dumps({"schema": 1, "files": files}))
        return answer("count", None, {"manifest": manifest}, verify=verify)


def _write(result: Result, out: Path) -> None:
    if out.exists() and any(Path(file.path).resolve() == out.resolve() for file in result.files):
        raise ValueError(f"{out} is one of the files that were counted, so it is left as it was")
    text = (
        json.dumps(result.to_dict(), separators=(",", ":"))
        if out.suffix == ".json"
        else str(result)
    )
    draft = out.with_name(f".lockstep-{os.getpid()}")
    draft.write_text(text + "\n", encoding="utf-8")
    draft.replace(out)
