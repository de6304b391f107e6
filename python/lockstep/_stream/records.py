"""Files that have no index, and so are one block each: tar, JSON Lines and CSV."""

import json
from collections.abc import Callable, Generator
from typing import Any

import torch

from lockstep import _native
from lockstep._stream.files import Files, Shard
from lockstep._stream.sources import Rows, ShardError


class Records(Files):
    """The C++ that counts a file also cuts it into rows."""

    def _scanned(self, shard: Shard) -> _native.Shard:
        scanned = shard.file.scan()
        if scanned.format != self.format:
            raise ValueError(f"it is {scanned.format}, and the first shard is {self.format}")
        return scanned

    def count(self, shard: Shard) -> list[int]:
        return [self._scanned(shard).count()[0]]

    def pieces(self, shard: Shard, counted: list[int], block: int) -> Generator[Rows, None, None]:
        yield from iter(self._scanned(shard).next_rows, [])


class Tar(Records):
    format = "tar"

    def size_of(self, rows: Rows) -> int:
        return sum(len(field) for row in rows for field in row.values())

    def collated(self, rows: Rows) -> Any:
        require_same_fields(rows, lambda index: f"the sample {rows[index]['__key__']}")
        return None


class Text(Records):
    """A row is held as it was read, beside its shard, and is parsed only when it is handed out."""

    has_plain_values = True

    def pieces(self, shard: Shard, counted: list[int], block: int) -> Generator[Rows, None, None]:
        for piece in super().pieces(shard, counted, block):
            yield [(shard, row) for row in piece]

    def size_of(self, rows: Rows) -> int:
        return sum(len(str(row)) for _, row in rows)

    def parsed(self, row: Any) -> Any:
        return row

    def samples(self, rows: Rows) -> list[Any]:
        samples = []
        for shard, row in rows:
            try:
                sample = self.parsed(row)
                if shard.partition and isinstance(sample, dict):
                    sample = shard.partition | sample
                samples.append(
                    {name: sample[name] for name in self.columns} if self.columns else sample
                )
            except (ValueError, KeyError, TypeError) as error:
                cause = "lacks the column" if isinstance(error, KeyError) else "cannot be read:"
                raise ShardError(f"{shard.file.name} has a row that {cause} {error}") from error
        return samples

    def collated(self, rows: Rows) -> Any:
        samples = self.samples(rows)
        require_same_fields(samples, lambda index: f"a row of {rows[index][0].file.name}")
        return batch_of(samples)


class JsonLines(Text):
    format = "JSON Lines"
    _decoder = json.JSONDecoder(strict=False)

    def parsed(self, row: Any) -> Any:
        return self._decoder.decode(row.decode())


class Csv(Text):
    format = "CSV"


def require_same_fields(samples: list[Any], name_of: Callable[[int], str]) -> None:
    for index, sample in enumerate(samples):
        if (
            isinstance(sample, dict)
            and isinstance(samples[0], dict)
            and sample.keys() != samples[0].keys()
        ):
            raise ShardError(
                f"{name_of(0)} has the fields {sorted(samples[0])}, but {name_of(index)} has "
                f"{sorted(sample)}. Give `columns` or a `transform` that makes the rows alike"
            )


def batch_of(values: list[Any]) -> Any:
    """As for Parquet, numbers and lists of them that are all as long make a tensor."""
    first = values[0]
    if all(isinstance(each, dict) and each.keys() == first.keys() for each in values):
        return {name: batch_of([each[name] for each in values]) for name in first}
    try:
        tensor = torch.tensor(values)
    except (TypeError, ValueError, RuntimeError, OverflowError):  # Text, nulls or ragged lists.
        return values
    if tensor.numel() == 0:  # torch takes the shape from the first list, and then reads no further.
        return tensor if all(each == first for each in values) else values
    return torch.tensor(values, dtype=torch.float64) if tensor.is_floating_point() else tensor
