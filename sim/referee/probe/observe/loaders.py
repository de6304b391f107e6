"""Connects every DataLoader, and accelerate's dispatcher, to the log of passes."""

import weakref
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from torch.utils.data import DataLoader, IterableDataset
from torch.utils.data.dataloader import _BaseDataLoaderIter

from .. import frames
from ..channel import in_rank, note, orders
from ..patching import Function, after_import, around, edit_arguments
from . import fingerprints, loader_facts, padding, passes, rows


@dataclass
class Known:
    site: int  # Tells where the loader was made. It is the same on every rank.
    number: int | None = None  # Among the loaders of that site, in the order first iterated.
    length_is_used: bool = False
    # If a stand-in has shortened the pass: the batch after the gap, its batches and their rows.
    left_out: "tuple[int, int, array[int]] | None" = None


class Collected:
    """Keeps the records of a loader that makes no pass of its own."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []


@dataclass
class Reading:
    log: passes.Pass
    known: Known
    last: int  # The number of the last batch, if the sampler says.


before_pass: list[Function] = []  # Gets each loader as the script begins to iterate it.
_known: "weakref.WeakKeyDictionary[Any, Known]" = weakref.WeakKeyDictionary()
_logs: "weakref.WeakKeyDictionary[Any, Reading | Collected]" = weakref.WeakKeyDictionary()
_dispatching: "weakref.WeakKeyDictionary[Any, Collected]" = weakref.WeakKeyDictionary()
_at_site: Counter[int] = Counter()


def know(loader: Any) -> Known:
    if loader not in _known:
        stack = list(map(frames.call_site, frames.users_frames()))
        _known[loader] = Known(
            fingerprints.digest_of(stack, isinstance(loader.dataset, IterableDataset))
        )
    return _known[loader]


def facts_of(loader: Any, outer: Any) -> dict[str, Any]:
    known = know(loader)
    if known.number is None:
        known.number = _at_site[known.site]
        _at_site[known.site] += 1
    facts = {"loader": known.site, "number": known.number, **loader_facts.of_loader(loader)}
    if known.length_is_used:
        facts["length"] = len(outer)
    return facts


def collect(iterator: Any) -> list[dict[str, Any]]:
    """Returns the list to which the record of each of the iterator's batches will be added."""
    collected = _logs[iterator] = Collected()
    return collected.records


def _batches_in(loader: Any) -> int:
    try:
        return 0 if isinstance(loader.dataset, IterableDataset) else len(loader._index_sampler)
    except (TypeError, NotImplementedError):
        return 0


def _iterate(original: Function, loader: Any) -> Any:
    # A loader that another loader's dataset iterates is only a part of that one.
    if passes.thread.fetching or not in_rank():
        return original(loader)
    passes.thread.fetching += 1
    try:
        rows.state.loader = know(loader).site  # Workers are forked with it.
        for hook in before_pass:
            hook(loader)
        iterator = original(loader)
    finally:
        passes.thread.fetching -= 1
    if loader in _dispatching:
        _logs[iterator] = _dispatching[loader]
    elif not orders.reference_rows:
        log = passes.Pass(facts_of(loader, loader), iterator)
        _logs[iterator] = Reading(log, know(loader), _batches_in(loader) - 1)
    return iterator


def _dispatch(original: Function, dispatcher: Any) -> Iterator[Any]:
    """Rank 0 logs the rows of all ranks' batches, since it alone fetches them."""
    loader = dispatcher.base_dataloader
    if orders.reference_rows:
        yield from original(dispatcher)
        return
    fetched = _dispatching[loader] = Collected()
    know(loader).length_is_used |= know(dispatcher).length_is_used
    log = passes.Pass(
        facts_of(loader, dispatcher) | {"strategy": ["accelerate", "dispatch"], "dispatched": True}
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
            padding.see_last_batch(log)
            log.end()
        yield batch
    log.end()


def _accelerate_loaders(module: ModuleType) -> None:
    around(module.DataLoaderDispatcher, "__iter__")(_dispatch)
    around(module.DataLoaderDispatcher, "__len__")(_length)


def _length(original: Function, loader: Any) -> Any:
    length = original(loader)
    # A progress bar does no harm with a wrong length.
    if not frames.is_inside("/tqdm/"):
        know(loader).length_is_used = True
    return length


def _fetch(original: Function, iterator: Any, reading: Reading | None) -> Any:
    passes.thread.fetching += 1
    try:
        rows.state.loader = reading.known.site if reading else rows.state.loader
        return original(iterator)
    except StopIteration:
        if reading:
            if any(reading.log.look_ahead.values()):  # The loop has yet to get the last batch.
                padding.see_last_batch(reading.log)
            reading.log.end()
        raise
    finally:
        passes.thread.fetching -= 1


def _deliver(original: Function, iterator: Any) -> Any:
    target = _logs.get(iterator)
    reading = target if isinstance(target, Reading) else None
    if reading and reading.log.trains and orders.skip.get("loader") == reading.known.site:
        for _ in range(orders.skip.pop("batches", 0)):
            reading.log.deliver(None, _fetch(original, iterator, reading).record)
    fetched = _fetch(original, iterator, reading)
    if not isinstance(fetched, rows.Fetched):
        return fetched
    if isinstance(target, Collected):
        target.records.append(fetched.record)
    if reading:
        log, gap = reading.log, reading.known.left_out
        if gap and log.delivered == gap[0]:
            log.log.write_left_out(gap[2], gap[1])
        log.deliver(fetched.batch, fetched.record)
        if log.delivered - 1 == reading.last:
            padding.see_last_batch(log)
    return fetched.batch


def _stateful_loader(module: ModuleType) -> None:
    around(module.StatefulDataLoader, "__iter__")(_iterate)
    edit_arguments(module.StatefulDataLoader, "state_dict")(lambda _: note("stateful loader"))


def install() -> None:
    around(DataLoader, "__iter__")(_iterate)
    around(DataLoader, "__len__")(_length)

    @around(DataLoader, "__init__")
    def make(original: Function, loader: Any, /, *args: Any, **keywords: Any) -> None:
        original(loader, *args, **keywords)
        know(loader)

    around(_BaseDataLoaderIter, "__next__")(_deliver)
    after_import("torchdata.stateful_dataloader.stateful_dataloader", _stateful_loader)
    after_import("accelerate.data_loader", _accelerate_loaders)
