"""In a reference run, logs every row that a loader is meant to give, however few the job takes."""

import copy
import inspect
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from torch.utils.data import BatchSampler, DataLoader, DistributedSampler, IterableDataset

from .channel import orders, send
from .observe import loader_facts, loaders, passes, rows

BATCH = 256
MOST_INDICES = 50_000_000


def _sampler_for_one_rank(loader: Any) -> Iterable[Any] | None:
    """Makes a sampler again for one rank, since a script may refuse to use it in such a job."""
    for sampler in loader_facts.parts(loader):
        own = getattr(sampler, "__dict__", {})
        is_own_kind = type(sampler) is not DistributedSampler
        if {"num_replicas", "rank"} <= own.keys() and is_own_kind:
            names = inspect.signature(type(sampler)).parameters
            settings = {name: own[name] for name in names if name in own}
            try:
                return type(sampler)(**settings | {"num_replicas": 1, "rank": 0})  # type: ignore[no-any-return]
            except Exception:  # It takes other arguments than it keeps.
                return None
    return None


def _whole_sampler(loader: Any) -> Iterable[Any]:
    batches = loader.batch_sampler
    if isinstance(batches, BatchSampler):
        batches = copy.copy(batches)
        batches.drop_last = False
    return loader.sampler if batches is None else batches  # type: ignore[no-any-return]


def _indices(sampler: Iterable[Any], most: int) -> list[Any]:
    def each_one() -> Iterator[Any]:
        for entry in sampler:
            is_batch = isinstance(entry, list) or getattr(entry, "ndim", 0) > 0
            yield from entry if is_batch else [entry]

    return list(islice(each_one(), most))


def _fetch(loader: Any, log: passes.Log, most_rows: int, **settings: Any) -> tuple[int, bool]:
    """Returns how many rows were logged, and whether they were all. One worker splits nothing."""
    settings.update(num_workers=min(loader.num_workers, 1), worker_init_fn=loader.worker_init_fn)
    batches = iter(DataLoader(loader.dataset, collate_fn=lambda _: None, **settings))
    records, count = loaders.collect(batches), 0
    for _ in batches:
        log.write(**records[-1])
        count += len(records[-1].get("indices") or records[-1]["fields"])
        records.clear()
        if count > most_rows:
            return count, False
    return count, True


def _read_indexed(loader: Any, log: passes.Log, site: int) -> None:
    alone = _sampler_for_one_rank(loader) if orders.world_size > 1 else None
    sampler = _whole_sampler(loader) if alone is None else alone
    most = MOST_INDICES if hasattr(sampler, "__len__") else orders.reference_rows
    indices = _indices(sampler, most)
    fetched = indices[: 1 if site in orders.indexed_loaders else orders.reference_rows]
    if loader.batch_sampler is None:
        _fetch(loader, log, most, batch_size=None, sampler=fetched)
    else:
        batches = [fetched[first : first + BATCH] for first in range(0, len(fetched), BATCH)]
        _fetch(loader, log, most, batch_sampler=batches)
    if len(fetched) < len(indices):
        log.write_left_out(rows.row_numbers(loader.dataset, indices[len(fetched) :]), 0)

    # A sampler that draws at random gives other rows in another epoch.
    for part in [sampler, *loader_facts.parts(sampler)]:
        if hasattr(part, "set_epoch") and not isinstance(part, IterableDataset):
            part.set_epoch(random.Random(site).randrange(1000, 2000))
    first, second = (
        Counter(rows.row_numbers(loader.dataset, each))
        for each in (indices, _indices(sampler, most))
    )
    redrawn = 0 if first == second else (first - second).total()
    log.write(ended=len(indices) < most, redrawn=redrawn, is_for_one_rank=alone is not None)


def _read_whole(loader: Any) -> None:
    if not orders.reference_rows or loaders.know(loader).number is not None:
        return
    facts = loaders.facts_of(loader, loader)
    if orders.counts_shards:
        facts["shards"] = loader_facts.shard_rows(loader)
    log = passes.Log(f"whole-{facts['loader']}-{facts['number']}-{orders.rank}.jsonl")
    log.write(**facts)
    if facts["stream"]:
        batch_size = loader.batch_size and BATCH
        log.write(ended=_fetch(loader, log, orders.reference_rows, batch_size=batch_size)[1])
    else:
        _read_indexed(loader, log, facts["loader"])
    send("read_whole", loader=facts["loader"], number=facts["number"])


def install() -> None:
    loaders.before_pass.append(_read_whole)
