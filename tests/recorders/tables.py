"""What the recorders share: the shapes in a table, and a loader's line from the rows seen."""

import itertools
import random
from typing import Any

Scenario = dict[str, Any]
Fields = dict[str, Any]  # What a line of a table holds beside its scenario.
Batches = list[list[int]]


def size_runs(sizes: list[int]) -> list[list[int]]:
    return [[size, len(list(run))] for size, run in itertools.groupby(sizes)]


def batch_runs(ranks: list[Batches]) -> list[list[list[int]]]:
    return [size_runs([len(batch) for batch in batches]) for batches in ranks]


def row_counts(scenario: Scenario, ranks: list[Batches]) -> dict[str, int]:
    reads = [row for batches in ranks for batch in batches for row in batch]
    distinct = len(set(reads))
    return {"unread": sum(scenario["rows"]) - distinct, "repeated": len(reads) - distinct}


def loader_fields(scenario: Scenario, ranks: list[Batches]) -> Fields:
    return {"batches": batch_runs(ranks), **row_counts(scenario, ranks)}


def shard_rows(rows: list[int]) -> list[range]:
    """The numbers of each shard's rows, which count through all the shards."""
    ends = itertools.accumulate(rows)
    return [range(end - size, end) for size, end in zip(rows, ends, strict=True)]


def draw_loader(rng: random.Random, strategy: str, variant: str) -> Scenario:
    """The keys that every loader has. Empty shards and ranks with no row are common."""
    largest = rng.choice([1, 3, 12, 40])
    return {
        "strategy": strategy,
        "variant": variant,
        "rows": [rng.randint(0, largest) for _ in range(rng.randint(1, 12))],
        "world_size": rng.randint(1, 4),
        "num_workers": rng.choice([0, 0, 1, 2, 3]),
        "batch_size": rng.randint(1, 5),
        "drop_last": rng.random() < 0.3,
    }
