"""Looks inside a PyTorch DataLoader, for what its batches alone do not tell."""

import copy
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from lockstep._as_rank import Place

PARTS = ("batch_sampler", "sampler", "dataset")


class Collated(NamedTuple):
    """A batch, with the number of samples that went into it."""

    batch: Any
    samples: int


@dataclass(frozen=True)
class _CountingCollate:
    collate: Callable[[Any], Any]

    def __call__(self, samples: Any) -> Any:
        batch = self.collate(samples)
        # A dataset's __getitems__ may return a whole batch, in place of a list of samples.
        return Collated(batch, len(samples)) if isinstance(samples, list) else batch


@dataclass(frozen=True)
class _WorkerStart:
    """A worker that is spawned, and not forked, has to be told its rank again."""

    place: Place
    then: Callable[[int], None] | None

    def __call__(self, worker: int) -> None:
        self.place.enter()
        if self.then is not None:
            self.then(worker)


def observed_copy(loader: Iterable[Any], place: Place) -> Iterable[Any]:
    """A copy of a DataLoader that yields `Collated` batches. Any other loader is left as it is."""
    data = sys.modules.get("torch.utils.data")
    if data is None or getattr(type(loader), "__iter__", None) is not data.DataLoader.__iter__:
        return loader
    twin: Any = copy.copy(loader)
    twin._iterator = None  # Persistent workers stay with the user's own loader.
    twin.worker_init_fn = _WorkerStart(place, twin.worker_init_fn)
    if twin.batch_sampler is not None:
        twin.collate_fn = _CountingCollate(twin.collate_fn)
    observed: Iterable[Any] = twin
    return observed


def parts_of_loader(loader: object) -> list[Any]:
    """Those of PARTS that it has, and then the sampler inside a BatchSampler."""
    parts = [getattr(loader, name, None) for name in PARTS]
    inner = getattr(parts[0], "sampler", None)
    return [part for part in (*parts, None if inner is parts[1] else inner) if part is not None]


def makes_batches(loader: object) -> bool:
    """False for `DataLoader(batch_size=None)`, whose dataset may hold whole batches."""
    if getattr(loader, "batch_sampler", True) is not None:
        return True
    return hasattr(getattr(loader, "sampler", None), "batch_size")


def declared_batch_size(loader: object) -> int | None:
    for part in (loader, getattr(loader, "batch_sampler", None)):
        if isinstance(size := getattr(part, "batch_size", None), int):
            return size
    return None


def length_of(sized: Any) -> int | None:
    """None where there is no length: a DataLoader has __len__ even if its dataset has not."""
    try:
        return len(sized)
    except (TypeError, NotImplementedError):
        return None
