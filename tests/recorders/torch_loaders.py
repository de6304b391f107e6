"""Records DistributedSampler and a hand-written IterableDataset.

Ranks share nothing, so they run one after another.
"""

import random
from collections.abc import Iterator
from typing import Any

from tables import Batches, Fields, Scenario, draw_loader, loader_fields
from torch.utils.data import (
    DataLoader,
    Dataset,
    DistributedSampler,
    IterableDataset,
    get_worker_info,
)


class Indexed(Dataset[int]):
    def __init__(self, rows: int) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, index: int) -> int:
        return index


class Unsharded(IterableDataset[int]):
    def __init__(self, rows: int) -> None:
        self.rows = rows

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.rows))


class Strided(IterableDataset[int]):
    """Worker w of rank r takes every (W * K)-th row, from row r * K + w."""

    def __init__(self, rows: int, rank: int, world_size: int) -> None:
        self.rows, self.rank, self.world_size = rows, rank, world_size

    def __iter__(self) -> Iterator[int]:
        info = get_worker_info()
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        return iter(range(self.rank * workers + worker, self.rows, self.world_size * workers))


def data_loader(dataset: Dataset[Any], scenario: Scenario, **options: Any) -> DataLoader[Any]:
    """Streams get real worker processes. They change no batch of an indexed dataset."""
    workers = scenario["num_workers"] if isinstance(dataset, IterableDataset) else 0
    settings = {
        "batch_size": scenario["batch_size"],
        "drop_last": scenario["drop_last"],
        "num_workers": workers,
        "multiprocessing_context": "fork" if workers else None,
    }
    return DataLoader(dataset, **(settings | options))


def read(loader: DataLoader[Any]) -> Batches:
    """One pass. A `datasets` stream has its row numbers in a column."""
    return [(batch["row"] if isinstance(batch, dict) else batch).tolist() for batch in loader]


def record_loaders(scenario: Scenario, loaders: list[DataLoader[Any]]) -> Fields:
    """The fields of a line, from each rank's loader."""
    fields = loader_fields(scenario, [read(loader) for loader in loaders])
    if not isinstance(loaders[0].dataset, IterableDataset):
        fields["declared_steps"] = [len(loader) for loader in loaders]
    return fields


def rank_loader(scenario: Scenario, rank: int) -> DataLoader[Any]:
    rows, world_size, variant = sum(scenario["rows"]), scenario["world_size"], scenario["variant"]
    if variant == "stride":
        return data_loader(Strided(rows, rank, world_size), scenario)
    if variant == "unsharded":
        return data_loader(Unsharded(rows), scenario)
    dataset = Indexed(rows)
    sampler: DistributedSampler[int] = DistributedSampler(
        dataset, world_size, rank, shuffle=False, drop_last=variant == "truncate"
    )
    return data_loader(dataset, scenario, sampler=sampler)


def record(scenario: Scenario) -> Fields:
    ranks = range(scenario["world_size"])
    return record_loaders(scenario, [rank_loader(scenario, rank) for rank in ranks])


def draw(rng: random.Random, table: str) -> Scenario:
    variants = ["pad", "truncate"] if table == "torch-sampler" else ["stride", "unsharded"]
    return draw_loader(rng, table, rng.choice(variants))
