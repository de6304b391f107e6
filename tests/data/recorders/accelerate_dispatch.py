"""Records accelerate's dispatching loader on real processes that talk over gloo.

    python accelerate_dispatch.py > ../loaders/accelerate-dispatch.jsonl

Recorded with accelerate 1.13.0. `rank_rows` has each rank's rows, sorted.
"""

import os
import random
import socket
import warnings
from collections.abc import Iterator

import torch.distributed as dist
import torch.multiprocessing as mp
from accelerate import Accelerator
from tables import Batches, Scenario, print_line, row_counts, shard_rows, size_runs
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

SCENARIOS_PER_LAUNCH = 40


class Stream(IterableDataset[int]):
    """Worker w of K reads shards w, w + K, ..., as a stream from `datasets` does; or all."""

    def __init__(self, rows: list[int], sharded: bool) -> None:
        self.shards = shard_rows(rows)
        self.sharded = sharded

    def __iter__(self) -> Iterator[int]:
        worker = get_worker_info()
        splits = worker is not None and self.sharded
        for shard in self.shards[worker.id :: worker.num_workers] if splits else self.shards:
            yield from shard


def scenarios(world_size: int) -> Iterator[Scenario]:
    draw = random.Random(world_size)
    for _ in range(SCENARIOS_PER_LAUNCH):
        largest = draw.choice([1, 3, 12, 40])
        yield {
            "strategy": "accelerate",
            "variant": draw.choice(["dispatch", "dispatch", "dispatch", "dispatch-unsharded"]),
            "rows": [draw.randint(0, largest) for _ in range(draw.randint(1, 6))],
            "world_size": world_size,
            "num_workers": draw.choice([0, 0, 2, 3]),
            "batch_size": draw.randint(1, 5),
            "drop_last": draw.random() < 0.3,
        }


def read(accelerator: Accelerator, scenario: Scenario) -> Batches | None:
    """This rank's batches, or None if the loader raises."""
    loader = DataLoader(
        Stream(scenario["rows"], sharded=scenario["variant"] == "dispatch"),
        batch_size=scenario["batch_size"],
        drop_last=scenario["drop_last"],
        num_workers=scenario["num_workers"],
        multiprocessing_context="fork" if scenario["num_workers"] else None,
    )
    try:
        return [batch.tolist() for batch in accelerator.prepare(loader)]
    except (TypeError, ValueError):
        return None


def run_rank(rank: int, world_size: int, port: int) -> None:
    warnings.simplefilter("ignore")
    os.environ.update(
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT=str(port),
        GLOO_SOCKET_IFNAME="lo",
        OMP_NUM_THREADS="1",
        RANK=str(rank),
        LOCAL_RANK=str(rank),
        WORLD_SIZE=str(world_size),
        LOCAL_WORLD_SIZE=str(world_size),
    )
    dist.init_process_group("gloo")
    accelerator = Accelerator(cpu=True)
    assert accelerator.num_processes == world_size
    for scenario in scenarios(world_size):
        ranks: list[Batches] = [[]] * world_size
        dist.all_gather_object(ranks, read(accelerator, scenario))
        if rank != 0:
            continue
        if None in ranks:
            print_line(scenario, error="there is no batch to dispatch")
            continue
        print_line(
            scenario,
            batches=[size_runs(batches) for batches in ranks],
            **row_counts(scenario, ranks),
            rank_rows=[sorted(row for batch in batches for row in batch) for batches in ranks],
        )
    dist.destroy_process_group()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


if __name__ == "__main__":
    for size in (1, 2, 3, 4):
        mp.start_processes(run_rank, (size, free_port()), size, daemon=False, start_method="fork")
