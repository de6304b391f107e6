"""What the recorders share: a line of a table in ../loaders, from the rows that were seen."""

import itertools
import json
from typing import Any

Scenario = dict[str, Any]
Batches = list[list[int]]


def size_runs(batches: Batches) -> list[list[int]]:
    sizes = itertools.groupby(len(batch) for batch in batches)
    return [[size, len(list(run))] for size, run in sizes]


def row_counts(scenario: Scenario, ranks: list[Batches]) -> dict[str, int]:
    reads = [row for batches in ranks for batch in batches for row in batch]
    distinct = len(set(reads))
    return {"unread": sum(scenario["rows"]) - distinct, "repeated": len(reads) - distinct}


def shard_rows(rows: list[int]) -> list[range]:
    """The numbers of each shard's rows, which count through all the shards."""
    ends = itertools.accumulate(rows)
    return [range(end - size, end) for size, end in zip(rows, ends, strict=True)]


def print_line(scenario: Scenario, **fields: Any) -> None:
    print(json.dumps({"scenario": scenario, **fields}, separators=(",", ":")), flush=True)
