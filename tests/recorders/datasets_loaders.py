"""Records a `datasets` stream under split_dataset_by_node, shuffled or not."""

import random
from collections.abc import Iterator
from typing import Any

import datasets
from datasets.distributed import split_dataset_by_node
from tables import Fields, Scenario, draw_loader, shard_rows
from torch_loaders import data_loader, record_loaders


def generate(shards: list[range]) -> Iterator[dict[str, int]]:
    for shard in shards:
        for row in shard:
            yield {"row": row}


def stream(rows: list[int]) -> Any:
    """A stream with one shard for each entry of `rows`."""
    shards = {"shards": shard_rows(rows)}
    return datasets.IterableDataset.from_generator(generate, gen_kwargs=shards)


def record(scenario: Scenario) -> Fields:
    dataset, world_size = stream(scenario["rows"]), scenario["world_size"]
    if scenario["variant"] == "shuffled":
        dataset = dataset.shuffle(seed=0, buffer_size=8)
    parts = [split_dataset_by_node(dataset, rank, world_size) for rank in range(world_size)]
    return record_loaders(scenario, [data_loader(part, scenario) for part in parts])


def draw(rng: random.Random, table: str) -> Scenario:
    if table == "hf-datasets":
        return draw_loader(rng, "hf-datasets", "split")
    # Shards of one size, so that their order changes no count.
    rows = [rng.randint(1, 6)] * rng.randint(1, 45)
    return draw_loader(rng, "hf-datasets", "shuffled") | {"rows": rows}
