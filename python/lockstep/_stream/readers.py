"""Reads the rows at some positions of a source's order, and holds about one window of them."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lockstep import _native
from lockstep._arguments import INT64_MAX
from lockstep._stream.mixed_source import MixedRows, MixedSource
from lockstep._stream.sources import BlockSource, Rows, Source


class Stretch(NamedTuple):
    """The positions [start, end) of one epoch's order. For a source in a mix, an epoch is a round:
    one reading of all its rows."""

    epoch: int
    start: int
    end: int


@dataclass(frozen=True)
class Settings:
    seed: int | None  # None if nothing is shuffled.
    window: int
    open_sources: int = 1  # How many sources the worker reads side by side.


class Reader(Protocol):
    def next_rows(self, count: int) -> Rows: ...


def reader_of(
    source: Source, shards: int, settings: Settings, stretches: Iterable[Stretch]
) -> Reader:
    """The order is that of the source's first so many shards. The stretches must ascend."""
    if isinstance(source, MixedSource):
        return MixReader(source, settings, stretches)
    assert isinstance(source, BlockSource)
    return BlockReader(source, shards, settings, stretches)


class BlockReader:
    """Loads one window of rows after another, and hands out each in its shuffled order."""

    def __init__(
        self, source: BlockSource, shards: int, settings: Settings, stretches: Iterable[Stretch]
    ) -> None:
        self._source = source.for_worker(settings.window, settings.open_sources)
        self._chunks = self._read_epochs(shards, settings, stretches)
        self._chunk: Rows = []
        self._used = 0

    def _read_epochs(
        self, shards: int, settings: Settings, stretches: Iterable[Stretch]
    ) -> Iterator[Rows]:
        blocks = self._source.block_rows_of_first(shards)
        for epoch, of_epoch in itertools.groupby(stretches, lambda stretch: stretch.epoch):
            order = _native.StreamOrder(blocks, settings.window, settings.seed, epoch)
            yield from self._read(order, of_epoch)

    def _read(self, order: _native.StreamOrder, stretches: Iterable[Stretch]) -> Iterator[Rows]:
        source = self._source
        held: Rows = None
        window_end = 0
        for _, start, end in stretches:
            while start < end:
                if start >= window_end:
                    held, (window_start, window_end) = None, order.window_at(start)
                    blocks = order.blocks_in(window_start, window_end)
                    held = source.join([source.read(*each) for each in blocks])
                    at_once = source.rows_shuffled_at_once(held)
                stop = min(end, window_end, start + at_once)
                chunk = source.take(held, order.places_of(start, stop))
                if stop == window_end:
                    held = None
                yield chunk
                del chunk
                start = stop

    def next_rows(self, count: int) -> Rows:
        parts = []
        while count > 0:
            if self._used == len(self._chunk):
                self._chunk = None  # So that two windows are not held at once.
                self._chunk, self._used = next(self._chunks), 0
            parts.append(self._chunk[self._used : self._used + count])
            self._used += len(parts[-1])
            count -= len(parts[-1])
        return parts[0] if len(parts) == 1 else self._source.join(parts)


class MixReader:
    """Has a reader for each source, with a part of the window, and takes rows from them in turn."""

    def __init__(self, mix: MixedSource, settings: Settings, stretches: Iterable[Stretch]) -> None:
        self._order = order = mix.order()
        self._stretches, for_sources = itertools.tee(stretches)
        self._position = self._end = 0
        given = (
            (epoch, order.given_before(start), order.given_before(end))
            for epoch, start, end in for_sources
        )
        self._readers: dict[int, Reader] = {}
        copies = itertools.tee(given, len(mix.used))
        for (index, source), own_copy in zip(mix.used.items(), copies, strict=True):
            own_settings = Settings(
                None if settings.seed is None else order.seed_of(index, settings.seed),
                order.window_of(index, settings.window)
                if source.window_costs_memory
                else INT64_MAX,
                settings.open_sources * len(mix.used),
            )
            rounds = _rounds_of(order, index, own_copy)
            self._readers[index] = reader_of(source, len(source), own_settings, rounds)

    def next_rows(self, count: int) -> MixedRows:
        turns: list[int] = []
        while len(turns) < count:
            if self._position == self._end:
                _, self._position, self._end = next(self._stretches)
            stop = min(self._end, self._position + count - len(turns))
            turns += self._order.sources_in(self._position, stop)
            self._position = stop
        parts = {index: self._readers[index].next_rows(n) for index, n in Counter(turns).items()}
        return MixedRows(turns, parts)


def _rounds_of(
    order: _native.MixOrder, source: int, given: Iterable[tuple[int, list[int], list[int]]]
) -> Iterator[Stretch]:
    """Turns stretches of a mix into those of one source. For each stretch, `given` has its epoch
    and the rows that every source has given before its start and before its end."""
    for epoch, before_start, before_end in given:
        start, end = before_start[source], before_end[source]
        while start < end:
            stretch = Stretch(*order.round_part(source, epoch, start, end))
            yield stretch
            start += stretch.end - stretch.start
