"""The model and the batches that every recorded loop runs on."""

import random
from collections.abc import Iterator
from typing import Any

import torch
import torch.distributed as dist
from ranks import NeverEnds
from tables import Scenario, size_runs
from torch import Tensor, nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard
from torch.utils.data import DataLoader, IterableDataset

FEATURES = 6


class Net(nn.Module):
    """Two blocks and a head. Under FSDP each block is a unit."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        norm = [nn.BatchNorm1d(12)] if scenario.get("batch_norm") else []
        self.first = nn.Sequential(nn.Linear(FEATURES, 12), *norm, nn.Tanh())
        self.second = nn.Sequential(nn.Linear(12, 18), nn.Tanh())
        self.head = nn.Linear(18, FEATURES)

    def forward(self, rows: Tensor) -> Tensor:
        output: Tensor = self.head(self.second(self.first(rows)))
        return output


def shard(net: Net, scenario: Scenario, mesh: DeviceMesh) -> None:
    """FSDP2. Its default reshards the blocks and not the root, so true is not passed on."""
    reshard = None if scenario.get("reshard_after_forward", True) else False
    for unit in (net.first, net.second, net):
        fully_shard(unit, mesh=mesh, reshard_after_forward=reshard)


def rank_batches(scenario: Scenario) -> list[Tensor]:
    runs = scenario["batches"][dist.get_rank()]
    return [torch.randn(size, FEATURES) for size, count in runs for _ in range(count)]


class Stream(IterableDataset[dict[str, Tensor]]):
    """This rank's batches, the same in every pass."""

    def __init__(self, scenario: Scenario) -> None:
        self.batches = rank_batches(scenario)
        # Far more passes than a job takes if it counts them, or makes a step in each.
        self.passes_left = scenario.get("epochs", 1) + 4 * scenario.get("max_steps", 0) + 10

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        self.passes_left -= 1
        if self.passes_left < 0:
            raise NeverEnds
        return ({"rows": rows, "labels": rows} for rows in self.batches)


class DeclaredStream(Stream):
    """A stream whose length need not be the truth."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        declared = scenario["declared_steps"]
        self.length: int = declared[dist.get_rank()] if isinstance(declared, list) else declared

    def __len__(self) -> int:
        return self.length


def rank_loader(scenario: Scenario) -> DataLoader[Any]:
    stream = DeclaredStream(scenario) if "declared_steps" in scenario else Stream(scenario)
    return DataLoader(stream, batch_size=None)


def draw_job(rng: random.Random) -> Scenario:
    """The keys that every loop has. Ranks get nearly the same number of batches, or the same."""
    world_size, steps, spread = rng.choice([2, 2, 3]), rng.randint(1, 9), rng.choice([0, 1, 2])
    batches = []
    for _ in range(world_size):
        sizes = [4] * max(steps + rng.randint(-spread, spread), 0)
        if sizes:
            sizes[-1] = rng.choice([1, 2, 3, 4, 4, 4])
        batches.append(size_runs(sizes))
    return {
        "strategy": "explicit",
        "batch_size": 4,
        "world_size": world_size,
        "batch_norm": rng.random() < 0.2,
        "batches": batches,
    }
