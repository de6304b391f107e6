"""Turns paths, folders, globs and URLs into files."""

import contextlib
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lockstep import _native
from lockstep._request import answer

# Each lists the shards of its folder with their rows: WebDataset's and MosaicML's.
INDEXES = ("sizes.json", "index.json")
_PASSWORD = re.compile(r"(?<=://)([^/:@]*):[^/@]*@")


@dataclass(frozen=True)
class DataFile:
    path: str
    ending: str = ""  # What follows the path in a URL: a query, or further links of a chain.
    rows: int | None = None  # If an index gives them.

    @property
    def is_remote(self) -> bool:
        return is_url(self.path)

    @property
    def name(self) -> str:
        """For messages and manifests, so it has no password and no signature."""
        is_signed = self.ending.startswith("?") and "." in posixpath.basename(self.path)
        return _PASSWORD.sub(r"\1@", self.path + ("" if is_signed else self.ending))

    def open(self) -> Any:
        if not self.is_remote:
            return open(self.path, "rb", buffering=0)
        from lockstep._files.remote import RemoteFile

        return RemoteFile(self.path + self.ending)

    def scan(self, keys: str = "{}") -> _native.Shard:
        """`keys` is JSON that says how to read CSV."""
        return _native.Shard(self.path, self.open() if self.is_remote else None, keys)

    @contextlib.contextmanager
    def naming_errors(self, kind: type[Exception], failure: str) -> Iterator[None]:
        """Turns any error into one of that kind which names this file."""
        try:
            yield
        except Exception as error:
            if kind is not ValueError and isinstance(error, kind):
                raise
            cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
            text = (
                cause if cause.startswith(f"{self.path}: ") else f"{self.name} {failure}: {cause}"
            )
            if self.name == self.path + self.ending:
                raise kind(text) from error
            raise kind(_PASSWORD.sub(r"\1@", re.sub(r"\?\S+", "", text))) from None


def is_url(word: str) -> bool:
    return "://" in word


def absolute(path: str, folder: str = "") -> str:
    """A URL stays as it is. A relative path is taken from the folder."""
    return path if is_url(path) else os.path.abspath(os.path.join(folder, path))


def split_pattern(word: str) -> tuple[str, str, str]:
    """The folder before any pattern, the rest of the path, and what follows it in a URL."""
    start, path, ending = "", word, ""
    if found := re.fullmatch(r"(.*?://)(.*?)(::\w+(?:://.*)?)?", word):
        start, path, ending = found[1], found[2], found[3] or ""
        if start.endswith(("http://", "https://")) and "?" in path:
            path, mark, query = path.partition("?")
            ending = mark + query + ending
    path = path.rstrip("/")
    folder, slash, _ = re.split(r"[*?[{,]", path)[0].rpartition("/")
    return start + (folder or slash), path[len(folder + slash) :], ending


def expand_words(words: Sequence[str]) -> list[str]:
    """Splits lists of URLs, and makes paths of those that name local files."""
    parts = [
        part
        for word in words
        for part in (re.split(r",(?=[\w:]+://)", word) if is_url(word) else [word])
    ]
    return [os.path.expanduser(re.sub(r"^(file|local)://", "", part)) for part in parts]


def list_files(words: Sequence[str]) -> list[DataFile]:
    """The files of one entry of `data`, in order. Raises a ValueError that gives the cause."""
    words = expand_words(words)
    if not any(map(is_url, words)):
        return [DataFile(path) for path in _native.list_files(words, "", None)]
    return [
        file for word in words for file in (_files_at(word) if is_url(word) else list_files([word]))
    ]


def _files_at(url: str) -> list[DataFile]:
    from lockstep._files.remote import RemoteStore

    folder, pattern, ending = split_pattern(url)
    named = DataFile(posixpath.join(folder, pattern), ending)
    with named.naming_errors(ValueError, "cannot be listed"):
        store = RemoteStore(folder, pattern, ending)
        if pattern in INDEXES:
            return _indexed_files(named)
        if store.kind(named.path) == "folder":
            names = dict(store.children(named.path))
            for index in (name for name in INDEXES if name in names):
                # JSON Lines may have such a name too.
                with contextlib.suppress(ValueError):
                    return _indexed_files(replace(named, path=posixpath.join(named.path, index)))
        return [DataFile(path, ending) for path in _native.list_files([pattern], folder, store)]


def _indexed_files(index: DataFile) -> list[DataFile]:
    with TemporaryDirectory() as folder, index.open() as remote:
        copy = Path(folder, posixpath.basename(index.path))
        copy.write_bytes(remote.read())
        listed = answer("count", None, {"manifest": copy}).files
    beside = posixpath.dirname(index.path)
    return [DataFile(posixpath.join(beside, each.path), index.ending, each.rows) for each in listed]
