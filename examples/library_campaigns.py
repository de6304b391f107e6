"""Fuzz campaigns on the samplers and streams of common libraries: library_campaigns.py [NAME...]

Small data makes ordinary padding and dropping look large, so rows are judged only beyond those.
"""

import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from torch.utils.data import DataLoader

import lockstep

FOLDER = TemporaryDirectory()


def sampled(name: str, **options: Any) -> Callable[[Any], Any]:
    module, _, kind = name.rpartition(".")

    def make_loader(job: Any) -> Any:
        rows: Any = list(range(job.rows))
        make = getattr(import_module(module), kind)
        sampler = make(dataset=rows, num_replicas=job.world_size, rank=job.rank, **options)
        return DataLoader(rows, job.batch_size, sampler=sampler)

    return make_loader


def length_grouped(job: Any) -> Any:
    name = "transformers.trainer_pt_utils.DistributedLengthGroupedSampler"
    return sampled(name, batch_size=job.batch_size, lengths=[1] * job.rows)(job)


def stateful(job: Any) -> Any:
    module = import_module("torchdata.stateful_dataloader")
    rows = list(range(job.rows))
    sampler = module.sampler.StatefulDistributedSampler(rows, job.world_size, job.rank)
    return module.StatefulDataLoader(rows, job.batch_size, sampler=sampler)


def accelerate_batches(job: Any) -> Any:
    rows: Any = list(range(job.rows))
    prepare = import_module("accelerate.data_loader").prepare_data_loader
    size = job.batch_size * (job.world_size if job.split_batches else 1)
    options = {"split_batches": job.split_batches, "even_batches": job.even_batches}
    return prepare(DataLoader(rows, size), None, job.world_size, job.rank, **options)


def accelerate_stream(job: Any) -> Any:
    shard = import_module("accelerate.data_loader").IterableDatasetShard
    size = job.batch_size * (job.world_size if job.split_batches else 1)
    rows = shard(list(range(job.rows)), size, False, job.world_size, job.rank, job.split_batches)
    return DataLoader(rows, job.batch_size)


def numbered(rows: int, shards: int, parts: list[int]) -> Iterator[dict[str, int]]:
    return ({"id": row} for part in parts for row in range(part, rows, shards))


def datasets_stream(job: Any) -> Any:
    parts = {"rows": job.rows, "shards": job.shards, "parts": list(range(job.shards))}
    stream = import_module("datasets").IterableDataset.from_generator(numbered, gen_kwargs=parts)
    split = import_module("datasets.distributed").split_dataset_by_node
    own = split(stream, job.rank, job.world_size)
    return DataLoader(own, job.batch_size, collate_fn=lambda rows: [row["id"] for row in rows])


def webdataset_shards(job: Any) -> Any:
    wds = import_module("webdataset")
    paths = [f"{FOLDER.name}/{job.rows}-{job.shards}-{part}.tar" for part in range(job.shards)]
    for part, path in enumerate(paths):
        if not Path(path).exists():
            with open(path, "wb") as file, wds.TarWriter(file) as sink:
                for row in range(part, job.rows, job.shards):
                    sink.write({"__key__": str(row), "txt": ""})
    stream = wds.WebDataset(paths, shardshuffle=False, nodesplitter=wds.split_by_node)
    return DataLoader(stream.map(lambda row: int(row["__key__"])), job.batch_size)


SPLIT = {"split_batches": (False, True)}
SHARDS = {"shards": range(1, 9)}
# The first word of each name is the package that the campaign needs.
CAMPAIGNS: dict[str, tuple[Callable[[Any], Any], dict[str, Any]]] = {
    "torch DistributedSampler": (sampled("torch.utils.data.DistributedSampler"), {}),
    "torchdata StatefulDataLoader": (stateful, {"resume": True}),
    "torchdata on another world size": (stateful, {"resume": True, "new_world_size": range(1, 5)}),
    "accelerate BatchSamplerShard": (accelerate_batches, SPLIT | {"even_batches": (True, False)}),
    "accelerate IterableDatasetShard": (accelerate_stream, SPLIT),
    "transformers DistributedLengthGroupedSampler": (length_grouped, {}),
    "datasets split_dataset_by_node": (datasets_stream, SHARDS),
    "webdataset split_by_node": (webdataset_shards, SHARDS),
    "timm OrderedDistributedSampler": (
        sampled("timm.data.distributed_sampler.OrderedDistributedSampler"),
        {},
    ),
}


def campaign(name: str, cases: int = 300) -> lockstep.Result:
    make_loader, more = CAMPAIGNS[name]
    sizes: dict[str, Any] = {
        "rows": range(1, 100),
        "world_size": range(1, 9),
        "batch_size": range(1, 9),
    }
    tails: dict[str, Any] = {"max_unread": 64, "max_repeated": 64}
    return lockstep.fuzz_loader(
        make_loader, row_ids=lambda batch: batch, cases=cases, **sizes | tails | more
    )


if __name__ == "__main__":
    for name in CAMPAIGNS:
        package = name.split()[0]
        if package in (sys.argv[1:] or [package]) and find_spec(package):
            print(
                f"== {name}, {import_module(package).__version__}\n{campaign(name)}\n", flush=True
            )
