"""Connects every DataLoader, and accelerate's dispatcher, to the log of passes."""

import copy
import weakref
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from torch.utils.data import BatchSampler, DataLoader, IterableDataset
from torch.utils.data.dataloader import _BaseDataLoaderIter

from .. import frames
from ..channel import in_rank, note, orders, send
from ..patching import Function, after_import, around
from . import fingerprints, loader_facts, passes
from .rows import Fetched

REFERENCE_BATCH = 256


@dataclass
class Known:
    site: int  # Tells where the loader was made. It is the same on every rank.
    number: int | None = None  # Among the loaders of that site, in the order first iterated.
    length_is_used: bool = False


class Dispatched:
    """Collects what rank 0 fetches for all ranks, in place of a pass of its own."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []

    def deliver(self, _: Any, record: dict[str, Any]) -> None:
        self.records.append(record)

    def end(self) -> None:
        """The dispatcher's own pass ends later."""


_known: "weakref.WeakKeyDictionary[Any, Known]" = weakref.WeakKeyDictionary()
_logs: "weakref.WeakKeyDictionary[Any, passes.Pass | Dispatched]" = weakref.WeakKeyDictionary()
_dispatching: "weakref.WeakKeyDictionary[Any, Dispatched]" = weakref.WeakKeyDictionary()
_at_site: Counter[int] = Counter()


def _know(loader: Any) -> Known:
    if loader not in _known:
        stack = [(each.f_code.co_filename, each.f_lasti) for each in frames.users_frames()]
        _known[loader] = Known(
            fingerprints.digest_of(stack, isinstance(loader.dataset, IterableDataset))
        )
    return _known[loader]


def _facts(loader: Any, outer: Any) -> dict[str, Any]:
    known = _know(loader)
    if known.number is None:
        known.number = _at_site[known.site]
        _at_site[known.site] += 1
    facts = {"loader": known.site, "number": known.number, **loader_facts.of_loader(loader)}
    if known.length_is_used:
        facts["length"] = len(outer)
    return facts


def _whole_loader(loader: Any) -> Any:
    """A loader of the rows that this one is meant to read: on one worker, and dropping none."""
    options = {
        "collate_fn": lambda _: None,
        "num_workers": min(loader.num_workers, 1),
        "worker_init_fn": loader.worker_init_fn,
    }
    if isinstance(loader.dataset, IterableDataset):
        return DataLoader(loader.dataset, loader.batch_size and REFERENCE_BATCH, **options)
    if loader.batch_sampler is None:
        return DataLoader(loader.dataset, None, sampler=loader.sampler, **options)
    batches = loader.batch_sampler
    if isinstance(batches, BatchSampler):
        batches = copy.copy(batches)
        batches.drop_last = False
    return DataLoader(loader.dataset, batch_sampler=batches, **options)


def _read_whole(loader: Any) -> None:
    """In a reference run, logs every row of a loader, however few the script would take."""
    facts = _facts(loader, loader)
    if orders.counts_shards:
        facts["shards"] = loader_facts.shard_rows(loader)
    log = passes.Log(f"whole-{facts['loader']}-{facts['number']}.jsonl")
    log.write(**facts)
    batches = iter(_whole_loader(loader))
    fetched = _logs[batches] = Dispatched()
    rows = 0
    for _ in batches:
        log.write(**fetched.records[-1])
        rows += len(fetched.records.pop()["fields"])
        if rows > orders.reference_rows:
            break
    else:
        log.write(ended=True)
    send("read_whole", loader=facts["loader"], number=facts["number"])


def _iterate(original: Function, loader: Any) -> Any:
    # A loader that another loader's dataset iterates is only a part of that one.
    if passes.thread.fetching or not in_rank():
        return original(loader)
    passes.thread.fetching += 1
    try:
        if orders.reference_rows and _know(loader).number is None:
            _read_whole(loader)
        iterator = original(loader)
    finally:
        passes.thread.fetching -= 1
    if not orders.reference_rows:
        _logs[iterator] = _dispatching.get(loader) or passes.Pass(_facts(loader, loader))
    return iterator


def _dispatch(original: Function, dispatcher: Any) -> Iterator[Any]:
    """Rank 0 logs the rows of all ranks' batches, since it alone fetches them."""
    loader = dispatcher.base_dataloader
    if orders.reference_rows:
        yield from original(dispatcher)
        return
    fetched = _dispatching[loader] = Dispatched()
    _know(loader).length_is_used |= _know(dispatcher).length_is_used
    log = passes.Pass(
        _facts(loader, dispatcher) | {"strategy": ["accelerate", "dispatch"], "dispatched": True}
    )
    joined = 1 if dispatcher.split_batches else orders.world_size
    skipped = dispatcher.skip_batches * joined
    for batch in original(dispatcher):
        records = fetched.records[skipped : skipped + joined]
        del fetched.records[: skipped + joined]
        skipped = 0
        record = {
            name: [row for each in records for row in each.get(name, ())]
            for name in ("fields", "indices")
        }
        sizes = [len(each) for each in fingerprints.tensors_in(batch) if each.ndim]
        log.deliver(batch, record | {"size": sizes[0] if sizes else 0})
        if dispatcher.end_of_dataloader:
            log.end()
        yield batch
    log.end()


def _accelerate_loaders(module: ModuleType) -> None:
    around(module.DataLoaderDispatcher, "__iter__")(_dispatch)
    around(module.DataLoaderDispatcher, "__len__")(_length)


def _accelerator(module: ModuleType) -> None:
    @around(module.Accelerator, "gather_for_metrics")
    def gather(original: Function, self: Any, *args: Any, **keywords: Any) -> Any:
        loader = self.gradient_state.active_dataloader
        if self.gradient_state.end_of_dataloader and loader.remainder > 0 and passes.state.current:
            passes.state.current[-1].log.write(trimmed=True)
        return original(self, *args, **keywords)

    @around(module.Accelerator, "prepare")
    def prepare(original: Function, /, *args: Any, **keywords: Any) -> Any:
        note("accelerate")
        return original(*args, **keywords)


def _length(original: Function, loader: Any) -> Any:
    length = original(loader)
    # A progress bar does no harm with a wrong length.
    if not any("/tqdm/" in each.f_code.co_filename for each in frames.stack()):
        _know(loader).length_is_used = True
    return length


def _stateful_loader(module: ModuleType) -> None:
    around(module.StatefulDataLoader, "__iter__")(_iterate)


def install() -> None:
    around(DataLoader, "__iter__")(_iterate)
    around(DataLoader, "__len__")(_length)

    @around(DataLoader, "__init__")
    def make(original: Function, loader: Any, /, *args: Any, **keywords: Any) -> None:
        original(loader, *args, **keywords)
        _know(loader)

    @around(_BaseDataLoaderIter, "__next__")
    def deliver(original: Function, iterator: Any) -> Any:
        log = _logs.get(iterator)
        passes.thread.fetching += 1
        try:
            fetched = original(iterator)
        except StopIteration:
            if log:
                log.end()
            raise
        finally:
            passes.thread.fetching -= 1
        if not isinstance(fetched, Fetched):
            return fetched
        if log:
            log.deliver(fetched.batch, fetched.record)
        return fetched.batch

    after_import("torchdata.stateful_dataloader.stateful_dataloader", _stateful_loader)
    after_import("accelerate.data_loader", _accelerate_loaders)
    after_import("accelerate.accelerator", _accelerator)
