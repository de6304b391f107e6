"""Mix, which makes one source of rows from several, by weight."""

from collections.abc import Iterable, Sequence
from typing import Any, SupportsFloat

from lockstep import _native
from lockstep._arguments import whole_number
from lockstep._stream.mixed_source import MixedSource
from lockstep._stream.open_data import paths_in, source_of
from lockstep._stream.sources import Manifest, Recipe, Source


class Mix(Recipe):
    """Data for an ExactLoader that draws on several sources by weight.

    Each source is anything that ExactLoader takes. An epoch has `rows` rows, by default as many as
    the sources have together, and each source gives its share of them to within one row. A source
    gives all its rows before it repeats any, across epochs too, and is then shuffled anew.

    The loader's `columns` and `manifest` apply to the sources that are given as paths.
    """

    def __init__(
        self, sources: Sequence[Any], *, weights: Iterable[SupportsFloat], rows: int | None = None
    ) -> None:
        if not isinstance(sources, list | tuple):
            raise ValueError(f"sources must be a list, not {sources!r:.100}")
        self.sources, self.weights = list(sources), _numbers_in(weights)
        self.rows = None if rows is None else whole_number("rows", rows, 1)
        _native.MixOrder([1] * len(sources), self.weights, self.rows)  # It refuses bad weights.

    def open(self, columns: Sequence[str] | None, manifest: Manifest) -> Source:
        if (columns is not None or manifest is not None) and not _has_paths(self):
            raise ValueError("columns and manifest are for a Mix's sources that are given as paths")
        opened = [
            source_of(each, columns, manifest) if _has_paths(each) else source_of(each, None, None)
            for each in self.sources
        ]
        return MixedSource(opened, self.weights, self.rows)


def _has_paths(data: Any) -> bool:
    if isinstance(data, Mix):
        return any(map(_has_paths, data.sources))
    return paths_in(data) is not None


def _numbers_in(weights: Any) -> list[float]:
    is_list = isinstance(weights, Iterable) and not isinstance(weights, dict | set)
    listed: list[Any] = list(weights) if is_list else [None]
    if not all(isinstance(each, SupportsFloat) for each in listed):
        raise ValueError(f"weights must be a list of numbers, not {weights!r:.100}")
    return [float(each) for each in listed]
