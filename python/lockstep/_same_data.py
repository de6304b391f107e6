"""Tells whether ranks were given the same dataset, or each a slice of its own."""

import contextlib
import dataclasses
import hashlib
import itertools
import random
import sys
from collections.abc import Iterator, Mapping
from typing import Any

_SAMPLES = 8


def fingerprint(dataset: Any, length: int) -> bytes | None:
    """A digest of a few samples. None if they cannot be read, or would prove nothing."""
    try:
        with _fixed_randomness():
            if _is_stream(dataset):
                samples = [repr(_content(row)) for row in itertools.islice(dataset, _SAMPLES)]
                # Ranks may each stream their own share of made-up rows that are all alike.
                if len(set(samples)) < 2:
                    return None
            else:
                rows = sorted({step * (length - 1) // _SAMPLES for step in range(_SAMPLES + 1)})
                indices = getattr(dataset, "indices", None)  # Those of a Subset.
                samples = [
                    repr(_content([dataset[row], None if indices is None else int(indices[row])]))
                    for row in rows
                ]
    except Exception:  # Such as a dataset that works only inside a worker.
        return None
    return hashlib.sha256(repr(samples).encode()).digest()


def _is_stream(dataset: Any) -> bool:
    data = sys.modules.get("torch.utils.data")
    if data is not None and isinstance(dataset, data.IterableDataset):
        return True
    return not hasattr(dataset, "__getitem__")


def _content(value: Any) -> Any:
    """Plain values, since an array prints only a few of its numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "tobytes"):
        return value.tobytes()
    if isinstance(value, Mapping):
        return [(key, _content(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [_content(item) for item in value]
    if dataclasses.is_dataclass(value):
        return [_content(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return value


@contextlib.contextmanager
def _fixed_randomness() -> Iterator[None]:
    """Makes a random augmentation the same on every rank, and then puts the generators back."""
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        random.seed(0)
        if numpy := sys.modules.get("numpy"):
            restore.callback(numpy.random.set_state, numpy.random.get_state())
            numpy.random.seed(0)
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(0)
        yield
