"""Records accelerate's dispatching loader on real processes that talk over gloo.

`rank_rows` has each rank's rows, sorted.
"""

import random
from collections.abc import Iterator

import torch.distributed as dist
from accelerate import Accelerator
from ranks import run_ranks
from tables import Batches, Fields, Scenario, draw_loader, loader_fields, shard_rows
from torch.utils.data import IterableDataset, get_worker_info
from torch_loaders import data_loader, read

# No scenario is meant to hang, so a rank may wait long for another's workers to start.
TIMEOUT_SECONDS = 30


class Stream(IterableDataset[int]):
    """Worker w of K reads shards w, w + K, ..., as a stream from `datasets` does; or all."""

    def __init__(self, rows: list[int], sharded: bool) -> None:
        self.shards = shard_rows(rows)
        self.sharded = sharded

    def __iter__(self) -> Iterator[int]:
        info = get_worker_info()
        worker, workers = (info.id, info.num_workers) if info and self.sharded else (0, 1)
        for shard in self.shards[worker::workers]:
            yield from shard


def read_rank(scenario: Scenario) -> Batches | None:
    """This rank's batches, or None if the loader raises."""
    accelerator = Accelerator(cpu=True)
    assert accelerator.num_processes == scenario["world_size"]
    dataset = Stream(scenario["rows"], sharded=scenario["variant"] == "dispatch")
    try:
        return read(accelerator.prepare(data_loader(dataset, scenario)))
    except (TypeError, ValueError):
        return None
    finally:
        dist.barrier()


def record(scenario: Scenario) -> Fields:
    ranks = run_ranks(read_rank, scenario, TIMEOUT_SECONDS)
    for rank in ranks:
        if rank.ending != "exit 0":
            return {"error": rank.ending}
    seen = [rank.result for rank in ranks]
    if None in seen:
        return {"error": "there is no batch to dispatch"}
    rank_rows = [sorted(row for batch in batches for row in batch) for batches in seen]
    return loader_fields(scenario, seen) | {"rank_rows": rank_rows}


def draw(rng: random.Random, table: str) -> Scenario:
    return draw_loader(rng, "accelerate", rng.choice(["dispatch"] * 3 + ["dispatch-unsharded"]))
