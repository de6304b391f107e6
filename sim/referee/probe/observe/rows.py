"""Names the rows of each batch where it is fetched, which may be in a worker process."""

import bisect
import contextlib
import random
import sys
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils.data import ConcatDataset, Subset, get_worker_info
from torch.utils.data._utils import fetch

from ..patching import Function, around
from . import fingerprints

SAMPLED_ROWS = 4
FIRST_FETCHES = 4
ROWS_IN_A_DATASET = 1 << 40


@dataclass
class Fetched:
    """A batch on its way from the fetcher to the loader's iterator, which unwraps it."""

    batch: Any
    record: dict[str, Any]


@dataclass
class State:
    loader: int = 0  # The site of the loader that is being read.
    fetches: int = -1  # While this process fetches a batch, how many it has fetched before.
    opens_file: bool = False


state = State()


def bases(dataset: Any) -> list[Any]:
    """The distinct datasets beneath any Subset and ConcatDataset."""
    if isinstance(dataset, Subset):
        return bases(dataset.dataset)
    if isinstance(dataset, ConcatDataset):
        return list({id(base): base for part in dataset.datasets for base in bases(part)}.values())
    return [dataset]


def _row_number(dataset: Any, index: Any, numbers: dict[int, int]) -> int:
    if not hasattr(index, "__index__"):
        return fingerprints.digest_of(index)
    index = int(index)
    if isinstance(dataset, Subset):
        return _row_number(dataset.dataset, dataset.indices[index], numbers)
    if isinstance(dataset, ConcatDataset):
        part = bisect.bisect_right(dataset.cumulative_sizes, index % len(dataset))
        before = dataset.cumulative_sizes[part - 1] if part else 0
        return _row_number(dataset.datasets[part], index % len(dataset) - before, numbers)
    return numbers[id(dataset)] * ROWS_IN_A_DATASET + int(index) % ROWS_IN_A_DATASET


def row_numbers(dataset: Any, indices: Iterable[Any]) -> "array[int]":
    numbers = {id(each): number for number, each in enumerate(bases(dataset))}
    indices = list(indices)
    if not isinstance(dataset, Subset | ConcatDataset) and set(map(type, indices)) == {int}:
        with contextlib.suppress(OverflowError):
            return array("q", indices)
    return array("q", [_row_number(dataset, each, numbers) for each in indices])


def _randomness() -> int:
    """A hash that changes whenever one of the global generators is drawn from."""
    numpy: Any = sys.modules.get("numpy")
    of_numpy = numpy.random.get_state() if numpy else (0, b"", 0)
    of_torch = fingerprints.checksum([torch.get_rng_state()])
    return hash((random.getstate(), of_torch, bytes(of_numpy[1]), of_numpy[2]))


@contextlib.contextmanager
def fixed_randomness() -> Iterator[None]:
    numpy: Any = sys.modules.get("numpy")
    states = random.getstate(), torch.get_rng_state(), numpy and numpy.random.get_state()
    random.seed(0)
    torch.default_generator.manual_seed(0)
    if numpy:
        numpy.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        torch.set_rng_state(states[1])
        if numpy:
            numpy.random.set_state(states[2])


def _identity(dataset: Any) -> int | None:
    """A hash that is equal on ranks that hold the same data, from a few rows read twice."""

    def read() -> list[int]:
        with fixed_randomness():
            return [
                field
                for base in bases(dataset)[:SAMPLED_ROWS]
                for step in range(SAMPLED_ROWS)
                for field in fingerprints.of_sample(
                    base[(len(base) - 1) * step // (SAMPLED_ROWS - 1)]
                )
            ]

    try:
        steady = [one for one, other in zip(read(), read(), strict=False) if one == other]
        return fingerprints.digest_of(steady, [len(base) for base in bases(dataset)])
    except Exception:  # It has other keys than numbers, or a bad row that the job may skip.
        return None


def _unbatched(item: Any, is_batch: bool) -> list[Any]:
    """The rows of an item that the dataset itself may have batched."""
    if isinstance(item, list) and item and (is_batch or isinstance(item[0], dict | tuple)):
        return item
    fields = fingerprints.leaves(item)
    shapes: list[Any] = [
        (len(each), 0) if isinstance(each, list) else getattr(each, "shape", ()) for each in fields
    ]
    if (
        all(shapes)
        and len({shape[0] for shape in shapes}) == 1
        and (is_batch or max(map(len, shapes)) > 1)
    ):
        return list(zip(*fields, strict=True))
    return [item]


def _fetch(original: Function, fetcher: Any, indices: Any) -> Fetched:
    record: dict[str, Any] = {}
    collate, outer = fetcher.collate_fn, state.fetches
    fetches = vars(fetcher)["lockstep_fetches"] = getattr(fetcher, "lockstep_fetches", -1) + 1
    before = _randomness() if fetches < FIRST_FETCHES else None

    def see_samples(samples: Any) -> Any:
        is_list = fetcher.auto_collation and isinstance(samples, list)
        rows = (
            samples
            if is_list
            else _unbatched(samples, getattr(fetcher.dataset, "yields_batches", False))
        )
        with torch._C.DisableTorchFunction():
            record["fields"] = [fingerprints.of_sample(row) for row in rows]
        if before is not None and before != _randomness():
            record["draws"] = True
        return collate(samples)

    fetcher.collate_fn = see_samples
    if outer < 0:  # Else this loader is a part of another one's dataset.
        state.fetches, state.opens_file = fetches, False
    try:
        batch = original(fetcher, indices)
    finally:
        fetcher.collate_fn, state.fetches = collate, outer
    if state.opens_file:
        record["opens_file"] = True
    worker = get_worker_info()
    record["worker"] = worker.id if worker else 0
    if isinstance(fetcher, fetch._MapDatasetFetcher):
        dataset = fetcher.dataset
        if not hasattr(fetcher, "lockstep_bases"):
            vars(fetcher)["lockstep_bases"] = {id(each): n for n, each in enumerate(bases(dataset))}
            if record["worker"] == 0:
                record["data"] = _identity(dataset)
        is_batch = (
            fetcher.auto_collation or isinstance(indices, list) or getattr(indices, "ndim", 0)
        )
        numbers = vars(fetcher)["lockstep_bases"]
        record["indices"] = [
            _row_number(dataset, each, numbers) for each in (indices if is_batch else [indices])
        ]
    return Fetched(batch, record)


def install() -> None:
    for fetcher in (fetch._MapDatasetFetcher, fetch._IterableDatasetFetcher):
        around(fetcher, "fetch")(_fetch)
