"""Runs every piece of Python that advice can print, against the real library."""

import json
import re
import subprocess
from collections import defaultdict
from itertools import islice

import accelerate
import lightning
import pytest
import torch
import torch.distributed as dist
import transformers
import webdataset
from torch.distributed.algorithms.join import Join
from torch.utils import data

from lockstep.torch import ExactBatchSampler, ExactLoader, stop_together


def instructions():
    command = ["lockstep", "strategies", "--format=json"]
    listed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    values = defaultdict(lambda: 2, DropLast=True, stage="train")
    for owner in [{**listed, "name": "any"}, *listed["strategies"], *listed["trainers"]]:
        for words in owner["advice"]:
            if snippets := re.findall("`(.+?)`", words.format_map(values)):
                yield pytest.param(owner["name"], snippets, id=snippets[-1])


@pytest.fixture(scope="module")
def one_rank():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
        yield
        dist.destroy_process_group()


@pytest.mark.parametrize(("owner", "snippets"), list(instructions()))
def test_a_snippet_runs(owner, snippets, one_rank, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with webdataset.TarWriter("shard.tar") as shard:
        for row in range(8):
            shard.write({"__key__": str(row), "txt": str(row)})
    stream = webdataset.WebDataset(["shard.tar"], shardshuffle=False)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))
    names = {
        **vars(data),
        **vars(webdataset),
        **vars(accelerate),
        "DataLoader": data.DataLoader,
        "ExactBatchSampler": ExactBatchSampler,
        "ExactLoader": ExactLoader,
        "Join": Join,
        "Trainer": lightning.Trainer,
        "TrainingArguments": lambda **keys: transformers.TrainingArguments(use_cpu=True, **keys),
        "accelerator": accelerate.Accelerator(cpu=True),
        "dataset": stream if owner == "webdataset" else list(range(8)),
        "ddp_model": model,
        "files": ["shard.tar"],
        "islice": islice,
        "loader": data.DataLoader(range(8)),
        "model": model,
        "pattern": "new-%d.tar",
        "rank": 0,
        "rows": range(8),
        "stop_together": stop_together,
        "urls": ["shard.tar"],
        "world_size": 1,
    }
    *statements, last = snippets
    exec("\n".join(statements), names)
    if last.startswith("with "):
        exec(f"{last} made = model(loader.dataset[0] + torch.ones(1))", names | {"torch": torch})
        return
    made = eval(last.replace("...", "dataset"), names)
    assert made is not None
    if hasattr(made, "__iter__"):
        assert len(list(islice(made, 2))) == 2


@pytest.mark.parametrize("num_workers", [0, 2])
def test_the_advised_stride_reads_every_row_once(num_workers):
    (snippets,) = (case.values[1] for case in instructions() if case.values[0] == "torch-iterable")

    class Strided(data.IterableDataset):
        def __init__(self, rank):
            self.names = {"rank": rank, "world_size": 3, "rows": range(20), "islice": islice}

        def __iter__(self):
            names = {**self.names, "get_worker_info": data.get_worker_info}
            exec("\n".join(snippets[:-1]), names)
            return eval(snippets[-1], names)

    loaders = [data.DataLoader(Strided(rank), None, num_workers=num_workers) for rank in range(3)]
    assert sorted(row for loader in loaders for row in loader) == list(range(20))
