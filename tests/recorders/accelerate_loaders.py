"""Records the loaders that accelerate prepares with dispatch_batches=False.

Ranks share nothing, so they run one after another.
"""

import random
from typing import Any

from accelerate.data_loader import prepare_data_loader
from datasets_loaders import stream
from tables import Fields, Scenario, draw_loader
from torch.utils.data import Dataset
from torch_loaders import Indexed, Unsharded, data_loader, record_loaders


def dataset(scenario: Scenario) -> Dataset[Any]:
    if scenario["variant"] == "shard":
        sharded: Dataset[Any] = stream(scenario["rows"])
        return sharded
    rows = sum(scenario["rows"])
    return Unsharded(rows) if scenario["variant"] == "iterable" else Indexed(rows)


def prepare(scenario: Scenario, rank: int) -> Any:
    return prepare_data_loader(
        data_loader(dataset(scenario), scenario),
        num_processes=scenario["world_size"],
        process_index=rank,
        dispatch_batches=False,
        even_batches=scenario["variant"] != "uneven",
        split_batches=scenario["variant"] == "split-batches",
    )


def record(scenario: Scenario) -> Fields:
    try:
        loaders = [prepare(scenario, rank) for rank in range(scenario["world_size"])]
    except ValueError as error:
        if "round multiple" not in str(error):
            raise
        return {"error": "batch size is not a multiple of the world size"}
    return record_loaders(scenario, loaders)


def draw(rng: random.Random, table: str) -> Scenario:
    if table == "accelerate":
        variant = rng.choice(["even", "uneven", "split-batches", "iterable"])
        return draw_loader(rng, "accelerate", variant)
    scenario = draw_loader(rng, "accelerate", "shard")
    if table == "accelerate-shard-few":
        scenario["world_size"] = rng.randint(2, 4)
        del scenario["rows"][rng.randint(1, scenario["world_size"]) :]
    return scenario
