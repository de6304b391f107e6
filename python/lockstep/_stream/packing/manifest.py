"""The JSON file in which Packed keeps its counts of tokens.

They stand under the key `tokens`, so the file may also be one that `lockstep count` wrote.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from lockstep._files.listing import DataFile, absolute, is_url
from lockstep._stream.row_manifest import counts_by_manifest, require_none_missing

VERSION = 1


class ShardTokens(NamedTuple):
    """What was counted in one shard. Each list has a number for each block."""

    documents: list[int]
    tokens: list[int]
    checksums: list[int] | None = None  # None if the counts come from a footer.
    first_checksum: int | None = None  # Of the first few documents, if they were tokenized.


class TokenManifest:
    """The counts of one column. Other columns and other data may share the file."""

    def __init__(self, path: str | os.PathLike[str], column: str) -> None:
        if is_url(os.fspath(path)):
            raise ValueError("the manifest of a Packed must be a local path, and not a URL")
        self.path, self._column = Path(path), column
        self._folder = os.path.dirname(os.path.abspath(path))
        self._read()

    def _read(self) -> None:
        try:
            self._content = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            self._content = {}
        except (OSError, ValueError) as error:
            raise self._refusal(f"cannot be read as JSON ({error})") from error
        content = self._content
        if not isinstance(content, dict) or (content and not {"tokens", "files"} & content.keys()):
            raise self._refusal("was written neither by Packed nor by `lockstep count`")
        section = content.setdefault("tokens", {"version": VERSION, "columns": {}})
        version = section.get("version") if isinstance(section, dict) else None
        if version != VERSION:
            raise self._refusal(f"has version {version!r}, but this release reads {VERSION}")
        try:
            self._entries: dict[str, Any] = section["columns"].setdefault(self._column, {})
            self._counts = {key: _counts_in(entry) for key, entry in self._entries.items()}
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise self._refusal(f"is damaged ({error})") from error

    def _refusal(self, fault: str) -> ValueError:
        return ValueError(f"the manifest {self.path} {fault}. Name a new file to count again")

    def _key_of(self, file: DataFile) -> str:
        """The path from the manifest's folder, so that the two may move together."""
        return file.name if file.is_remote else os.path.relpath(file.path, self._folder)

    def counts_of(self, files: list[DataFile]) -> list[ShardTokens | None]:
        return [self._counts.get(self._key_of(file)) for file in files]

    def require_listed_files(self, files: list[DataFile], words: list[str]) -> None:
        """Raises if the words would have found a file that is listed here and is missing."""
        if "files" in self._content:
            counts_by_manifest(self.path, files, words)  # A new shard may have no count there.
        require_none_missing(
            self.path,
            listed={absolute(key, self._folder) for key in self._counts},
            found={absolute(file.name) for file in files},
            words=list(map(absolute, words)),
        )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """One process counts while the others wait. Each then sees what those before it added."""
        lock = FileLock(f"{self.path}.lock")
        with self._writing():
            lock.acquire()
        try:
            self._read()
            yield
        finally:
            lock.release()

    def add(self, file: DataFile, counts: ShardTokens) -> None:
        self._counts[self._key_of(file)] = counts
        self._entries[self._key_of(file)] = counts._asdict()

    def save(self) -> None:
        """Call this while it is locked. A reader sees the old file or the new, and never a part."""
        draft = Path(f"{self.path}.draft")
        with self._writing():
            # A listing of the data's folder knows a manifest by its first bytes, without spaces.
            draft.write_text(json.dumps(self._content, separators=(",", ":")) + "\n")
            draft.replace(self.path)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ValueError(f"the manifest {self.path} cannot be written: {error}") from error


def _counts_in(entry: Any) -> ShardTokens:
    counts = ShardTokens(**entry)
    for numbers in (counts.documents, counts.tokens, counts.checksums or counts.tokens):
        if len(numbers) != len(counts.documents) or not all(
            type(each) is int and each >= 0 for each in numbers
        ):
            raise ValueError(f"{numbers!r:.60} is not a count for each block")
    return counts
