"""Finds each shard's rows in a manifest, and notices a shard that the manifest has and we lack."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from lockstep import _native
from lockstep._files.listing import DataFile, split_pattern
from lockstep._request import answer
from lockstep._stream.sources import ShardError


def rows_by_manifest(
    manifest: str | os.PathLike[str], files: list[DataFile], words: Sequence[str]
) -> list[int]:
    """`words` are the paths and globs by which the files were found."""
    rows = []
    for file, counts in zip(files, counts_by_manifest(manifest, files, words), strict=True):
        if len(counts) != 1:
            raise ShardError(
                f"{manifest} has {'several counts' if counts else 'no count'} for {file.name}"
            )
        rows.append(counts.pop())
    return rows


def counts_by_manifest(
    manifest: str | os.PathLike[str], files: list[DataFile], words: Sequence[str]
) -> list[set[int]]:
    """Each file's counts of rows. Raises if the manifest lists a file that is missing.

    A manifest may have been made in another folder, so a path need only end as the file's does.
    """
    listed = [
        (re.sub(r"(://.*?)(\?|::).*", r"\1", entry.path).split("/"), entry.rows)
        for entry in answer("count", None, {"manifest": manifest}).files
    ]
    by_ending: dict[tuple[str, ...], list[tuple[list[str], int]]] = defaultdict(list)
    for parts, count in listed:
        for depth in range(1, len(parts) + 1):
            by_ending[tuple(parts[-depth:])].append((parts, count))

    counts = []
    moves = set()  # Pairs of a folder in the manifest, and the folder where its files are now.
    for file in files:
        parts = file.path.split("/")
        endings = (tuple(parts[start:]) for start in range(len(parts)))
        ending = next((each for each in endings if each in by_ending), ())
        entries = by_ending.get(ending, [])
        counts.append({count for _, count in entries})
        if len({tuple(there) for there, _ in entries}) == 1:
            moves.add((tuple(entries[0][0][: -len(ending)]), tuple(parts[: -len(ending)])))

    expected = {
        "/".join((*here, *parts[len(there) :]))
        for there, here in moves
        for parts, _ in listed
        if tuple(parts[: len(there)]) == there
    }
    require_none_missing(manifest, expected, {file.path for file in files}, words)
    return counts


def require_none_missing(
    manifest: str | os.PathLike[str], listed: set[str], found: set[str], words: Sequence[str]
) -> None:
    """Raises if a listed path was not found, though the words would have found it."""
    if listed - found and (missing := sorted(_selected(words, listed | found) - found)):
        more = f", and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise ShardError(f"{manifest} lists {DataFile(missing[0]).name}{more}, which is missing")


def _selected(words: Sequence[str], paths: set[str]) -> set[str]:
    """The paths that the words would find, if all of these were there."""
    store, selected = _PathsOnly(paths), set()
    for word in words:
        folder, pattern, _ = split_pattern(word)
        try:
            selected.update(_native.list_files([pattern], folder, store))
        except ValueError:  # The word names no data, as `_SUCCESS` does.
            continue
    return selected


class _PathsOnly:
    """A store that has these paths, and no content."""

    def __init__(self, paths: set[str]) -> None:
        self._paths = paths
        self._children: dict[str, dict[str, bool]] = defaultdict(dict)
        for path in paths:
            is_folder = False
            while path:
                path, _, name = path.rpartition("/")
                self._children[path][name], is_folder = is_folder, True

    def kind(self, path: str) -> str:
        return "file" if path in self._paths else "folder" if path in self._children else "missing"

    def children(self, folder: str) -> list[tuple[str, bool]]:
        return [each for each in self._children.get(folder.rstrip("/"), {}).items() if each[0]]

    def open(self, path: str) -> None:
        return None
