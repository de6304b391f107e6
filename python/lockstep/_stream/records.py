"""Files that have no index, and so are one block each: tar, JSON Lines and CSV."""

import json
from collections.abc import Generator
from typing import Any

from lockstep._stream.collation import batch_of, require_same_fields
from lockstep._stream.files import Files, Shard
from lockstep._stream.sources import Rows, ShardError


class Records(Files):
    """The C++ that counts a file also cuts it into rows."""

    def count(self, shard: Shard) -> list[int]:
        return [self.scan(shard).count()[0]]

    def pieces(self, shard: Shard, counted: list[int], block: int) -> Generator[Rows, None, None]:
        yield from iter(self.scan(shard).next_rows, [])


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
