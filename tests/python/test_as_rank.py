"""A loader that finds out its rank for itself gets the right answer."""

import io
import os
import subprocess
import sys
import tarfile

import pytest
import torch
import torch.distributed as dist
import transformers
import webdataset
from accelerate.data_loader import prepare_data_loader
from accelerate.state import PartialState
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset

import lockstep


class AsksItsRank(IterableDataset):
    def __iter__(self):
        assert dist.is_initialized()
        assert os.environ["RANK"] == str(dist.get_rank())
        assert os.environ["WORLD_SIZE"] == str(dist.get_world_size())
        return iter(range(dist.get_rank(), 7, dist.get_world_size()))


@pytest.mark.parametrize("start", [None, "fork", "spawn"])
def test_workers_know_their_rank_and_nothing_is_left_behind(start):
    def make(*_):
        return DataLoader(
            AsksItsRank(), num_workers=int(bool(start)), multiprocessing_context=start
        )

    environment = dict(os.environ)
    assert lockstep.check_loader(make, 2).steps == [4, 3]
    assert (dict(os.environ), dist.is_initialized()) == (environment, False)


@pytest.mark.parametrize("workers", [0, 1])
def test_webdataset_splits_by_node(tmp_path, workers):
    urls = [str(tmp_path / f"{shard}.tar") for shard in range(4)]
    for url, rows in zip(urls, [30, 10, 10, 10], strict=True):
        with tarfile.open(url, "w") as tar:
            for row in range(rows):
                tar.addfile(tarfile.TarInfo(f"{row}.txt"), io.BytesIO())

    def make(*_):
        shards = webdataset.WebDataset(urls, nodesplitter=webdataset.split_by_node, shardshuffle=0)
        return DataLoader(shards, 5, num_workers=workers)

    result = lockstep.check_loader(make, 2)
    assert (result.verdict, result.steps) == ("unsafe", [8, 4])


def test_a_barrier_passes_and_any_other_collective_is_unknown():
    def make(collective):
        collective()
        return DataLoader(range(8), 2, sampler=DistributedSampler(range(8)))

    assert lockstep.check_loader(lambda *_: make(dist.barrier), 2)
    result = lockstep.check_loader(lambda *_: make(lambda: dist.all_reduce(torch.ones(1))), 2)
    assert result.verdict == "unknown"
    assert "torch.distributed" in str(result)


def test_a_loader_that_accelerate_split_is_judged():
    def make(rank, world_size):
        loader = DataLoader(range(40), 5)
        return prepare_data_loader(loader, num_processes=world_size, process_index=rank)

    result = lockstep.check_loader(make, 2, row_ids=lambda batch: batch)
    assert (result.verdict, result.steps, result.repeated) == ("safe", [4, 4], 0)
    assert not PartialState._shared_state


@pytest.mark.parametrize("use_cpu", [False, True])
def test_the_trainers_loader_is_not_blamed_for_one_process(tmp_path, use_cpu):
    class Model(torch.nn.Linear):
        def forward(self, x):
            return x

    def make(*_):
        arguments = transformers.TrainingArguments(tmp_path, use_cpu=use_cpu, report_to=[])
        rows = [{"x": row} for row in range(64)]
        return transformers.Trainer(
            Model(1, 1), arguments, train_dataset=rows
        ).get_train_dataloader()

    result = lockstep.check_loader(make, 2, row_ids=lambda batch: batch["x"])
    assert result.findings == []
    assert result.verdict == "unknown" or result.steps == [4, 4]


def test_the_shared_hash_order_is_listed_as_not_checked():
    result = lockstep.check_loader(lambda *_: [[1]], 1)
    assert "one hash order" in result.not_checked[0]
    assert "Not checked" in str(result)


def test_a_loader_that_imports_torch_for_itself_knows_its_rank():
    code = """
import lockstep
def make(*_):
    import torch.distributed as dist
    return [[1]] * (1 + dist.get_rank())
print(lockstep.check_loader(make, 2).steps)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[1, 2]\n"
