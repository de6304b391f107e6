"""The source behind a Mix. Core decides whose turn each row is, and this puts the rows together."""

import itertools
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from lockstep import _native
from lockstep._stream.collation import batch_of, require_same_fields
from lockstep._stream.sources import BlockSource, Rows, Source


@dataclass
class MixedRows:
    turns: list[int]  # For each row, the index of the source that gave it.
    parts: dict[int, Rows]  # The rows of each of those sources.
    samples: list[Any] | None = None  # Kept, since a map-style dataset does work to make them.

    def in_turn(self, items: Mapping[int, Iterable[Any]]) -> list[Any]:
        """Merges an item for each row of each part into the order of the mix."""
        rest = {index: iter(each) for index, each in items.items()}
        return [next(rest[index]) for index in self.turns]


class MixedSource(Source):
    """To the plan and the state, a mix is one shard that has the rows of an epoch."""

    def __init__(self, sources: list[Source], weights: list[float], rows: int | None) -> None:
        self._sources, self._weights, self._rows = sources, weights, rows
        self._sizes = [sum(each.block_rows) for each in sources]
        self._shares = self.order().shares
        self.block_rows, self.block_ends = [sum(self._shares)], [1]
        self.used = {index: each for index, each in enumerate(sources) if self._shares[index]}
        self.has_plain_values = all(each.has_plain_values for each in self.used.values())
        # This is decided once, so that a column has one dtype whichever sources a batch draws on.
        layouts = [each.layout() for each in self.used.values()]
        self._has_one_layout = all(each is not None and each == layouts[0] for each in layouts)
        if unused := [n for n, weight in enumerate(weights) if weight and n not in self.used]:
            warnings.warn(
                f"the Mix never reads the sources at {unused}: each one's share is less than one "
                f"of an epoch's {self.block_rows[0]} rows. Raise `rows`, or their weights",
                stacklevel=5,
            )

    def order(self) -> _native.MixOrder:
        """Made anew each time, which is cheap and leaves only numbers to pickle."""
        return _native.MixOrder(self._sizes, self._weights, self._rows)

    def names(self, shards: int) -> list[str]:
        sources = [(each.names(len(each)), each.block_rows) for each in self._sources]
        return [repr((sources, self._shares))][:shards]

    def summary(self) -> str:
        return f"a mix that takes {self._shares} rows from sources of {self._sizes} rows"

    def why_state_differs(self, shards: int) -> str:
        return (
            f"this loader has {self.summary()}. A Mix resumes only with the same sources, weights "
            "and rows, and a Packed source only with the same tokenizer and length"
        )

    def usual_window(self) -> int:
        return min(each.usual_window() for each in self.used.values())

    def check_empty_shards(self) -> None:
        for source in self.used.values():
            source.check_empty_shards()

    def samples(self, rows: MixedRows) -> list[Any]:
        if rows.samples is None:
            rows.samples = rows.in_turn(
                {index: self.used[index].samples(part) for index, part in rows.parts.items()}
            )
        return rows.samples

    def collated(self, rows: MixedRows) -> Any:
        first = self.used[rows.turns[0]]
        if self._has_one_layout and isinstance(first, BlockSource):
            ends = itertools.accumulate(map(len, rows.parts.values()))
            places = {
                index: range(end - len(part), end)
                for (index, part), end in zip(rows.parts.items(), ends, strict=True)
            }
            joined = first.join(list(rows.parts.values()))
            return first.collated(first.take(joined, rows.in_turn(places)))
        samples = self.samples(rows)
        require_same_fields(samples, lambda row: f"source {rows.turns[row]} of the Mix")
        return batch_of(samples) if self.has_plain_values else None
