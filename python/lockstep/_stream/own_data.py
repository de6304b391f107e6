"""Data that the user's own object reads."""

import itertools
from collections.abc import Iterable
from typing import Any

from lockstep._arguments import INT64_MAX
from lockstep._stream.sources import BlockSource, Rows, ShardError


class MapStyleSource(BlockSource):
    """A map-style dataset. It is one block, of which only the rows that are wanted are read."""

    window_costs_memory = False

    def __init__(self, dataset: Any) -> None:
        self.dataset = dataset
        self.block_rows, self.block_ends = [len(dataset)], [1]

    def usual_window(self) -> int:
        return INT64_MAX

    def read(self, block: int, start: int, stop: int) -> Rows:
        return range(start, stop)

    def join(self, parts: list[Rows]) -> Rows:
        return parts[0] if len(parts) == 1 else super().join(parts)

    def samples(self, rows: Rows) -> list[Any]:
        if fetch_many := getattr(self.dataset, "__getitems__", None):
            return list(fetch_many(list(rows)))
        return [self.dataset[index] for index in rows]


class OwnShards(BlockSource):
    """The user's object, with `rows` and `read(shard, start, stop)`."""

    def __init__(self, shards: Any) -> None:
        self.shards, self.block_rows = shards, [int(rows) for rows in shards.rows]
        self.block_ends = range(1, len(self.block_rows) + 1)

    def read(self, block: int, start: int, stop: int) -> Rows:
        given: Iterable[Any] = self.shards.read(block, start, stop)
        rows = list(itertools.islice(given, stop - start + 1))
        if len(rows) != stop - start:
            more_or_fewer = "more" if len(rows) > stop - start else "fewer"
            raise ShardError(f"shard {block} gave {more_or_fewer} rows than [{start}, {stop})")
        return rows
