"""Checks what ExactLoader and stop_together do across ranks. Start it on 2 ranks, with a folder."""

import sys
import time
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from accelerate import Accelerator
from torch.utils.data import IterableDataset
from torchdata.stateful_dataloader import StatefulDataLoader

from lockstep.torch import ExactLoader, ShardError, stop_together

accelerator = Accelerator(cpu=True)
RANK, OWN = dist.get_rank(), Path(sys.argv[1], f"node{dist.get_rank()}")


def write(shards):
    OWN.mkdir(exist_ok=True)
    for shard in range(shards):
        (OWN / f"{shard}.jsonl").write_text("1\n" * 10)


def every_rank_names_a_difference():
    with pytest.raises(ValueError, match="rank 0 has seed=42, and rank 1 has seed=43"):
        next(iter(ExactLoader(range(800), 8, seed=42 + RANK)))
    write(3 + RANK)
    time.sleep(0.5 * RANK)
    with pytest.raises(ShardError, match="30 rows in 3 shards.*40 rows in 4 shards"):
        next(iter(ExactLoader(OWN, 5)))
    with pytest.raises(ShardError, match="3.jsonl: No such file"):
        next(iter(ExactLoader(f"{OWN}/{{0..3}}.jsonl", 5)))


def one_rank_may_make_a_loader_or_peek_alone():
    write(4)
    if RANK == 0:
        assert len(list(ExactLoader(range(8), 2))) == 2
    loader = ExactLoader(OWN, 5)
    if RANK == 1:
        next(iter(loader))
    dist.barrier()
    assert len(list(loader)) == 4
    assert len(list(ExactLoader(range(4 + RANK), 1, rank=0, world_size=1))) == 4 + RANK


def accelerate_ends_its_schedule_with_the_job_and_gathers_each_row_once():
    loader, model = ExactLoader(range(37), 4), torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), 1.0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=2 * len(loader))
    model, optimizer, loader, schedule = accelerator.prepare(model, optimizer, loader, schedule)
    rates, rows = [], []
    for batch in (batch for _ in range(2) for batch in loader):
        optimizer.step()
        schedule.step()
        rates += schedule.get_last_lr()
        rows += accelerator.gather_for_metrics({"id": batch})["id"].tolist()
    assert rates == pytest.approx([1 - step / 10 for step in range(1, 11)])
    assert sorted(rows) == sorted([*range(37)] * 2)


class Uneven(IterableDataset):
    def __iter__(self):
        return iter(range(4 + 3 * RANK))


def a_state_from_after_a_pass_resumes_to_the_next():
    first, second, third = (stop_together(StatefulDataLoader(Uneven(), None)) for _ in range(3))
    assert list(first) == [0, 1, 2, 3]
    second.load_state_dict(first.state_dict())
    third.load_state_dict(second.state_dict())
    assert list(second) == list(third) == [0, 1, 2, 3]


every_rank_names_a_difference()
one_rank_may_make_a_loader_or_peek_alone()
accelerate_ends_its_schedule_with_the_job_and_gathers_each_row_once()
a_state_from_after_a_pass_resumes_to_the_next()
