"""Records WebDataset on real tar files, with each shard dealt to one worker.

Ranks share nothing, so they run one after another.
"""

import os
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import webdataset as wds
from tables import Batches, Fields, Scenario, draw_loader, loader_fields, shard_rows
from torch import tensor
from torch_loaders import data_loader, read


@contextmanager
def tar_files(rows: list[int]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{index}.tar" for index in range(len(rows))]
        for path, shard in zip(paths, shard_rows(rows), strict=True):
            with wds.TarWriter(path) as tar:
                for row in shard:
                    tar.write({"__key__": str(row), "txt": ""})
        yield paths


def open_rows(paths: list[str], **options: Any) -> Any:
    dataset = wds.WebDataset(paths, shardshuffle=False, nodesplitter=wds.split_by_node, **options)
    return dataset.map(lambda sample: int(sample["__key__"]))


@contextmanager
def as_rank(scenario: Scenario, rank: int) -> Iterator[None]:
    """With no process group, the library takes its rank from the environment."""
    with mock.patch.dict(os.environ, RANK=str(rank), WORLD_SIZE=str(scenario["world_size"])):
        yield


def read_rank(scenario: Scenario, paths: list[str], rank: int) -> Batches:
    with as_rank(scenario, rank):
        dataset = open_rows(paths, workersplitter=wds.split_by_worker)
        if scenario["variant"] == "batched":
            dataset = dataset.batched(
                scenario["batch_size"], collation_fn=tensor, partial=not scenario["drop_last"]
            ).with_epoch(scenario["epoch_batches"])
            return read(data_loader(dataset, scenario, batch_size=None, drop_last=False))
        if scenario["variant"] == "with-epoch":
            dataset = dataset.with_epoch(scenario["epoch_rows"])
        return read(data_loader(dataset, scenario))


def record(scenario: Scenario) -> Fields:
    with tar_files(scenario["rows"]) as paths:
        try:
            ranks = [read_rank(scenario, paths, rank) for rank in range(scenario["world_size"])]
        except ValueError as error:
            if "No samples found" not in str(error):
                raise
            return {"error": "a worker has no rows"}
    return loader_fields(scenario, ranks)


def draw(rng: random.Random, table: str) -> Scenario:
    variant = rng.choice(["split", "with-epoch"]) if table == "webdataset" else "batched"
    scenario = draw_loader(rng, "webdataset", variant)
    # Most draws give every worker a row, or they would only record the error.
    if rng.random() < 0.85:
        workers = scenario["world_size"] * max(scenario["num_workers"], 1)
        largest = rng.choice([2, 4, 12])
        scenario["rows"] = [rng.randint(1, largest) for _ in range(workers + rng.randint(0, 3))]
    if variant == "with-epoch":
        scenario["epoch_rows"] = rng.randint(1, 20)
    if variant == "batched":
        scenario["epoch_batches"] = rng.randint(1, 8)
    return scenario
