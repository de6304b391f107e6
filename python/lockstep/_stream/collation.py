"""The default batch, for samples that hold only what JSON could."""

from collections.abc import Callable
from typing import Any

import torch

from lockstep._stream.sources import ShardError


def require_same_fields(samples: list[Any], name_of: Callable[[int], str]) -> None:
    for index, sample in enumerate(samples):
        if (
            isinstance(sample, dict)
            and isinstance(samples[0], dict)
            and sample.keys() != samples[0].keys()
        ):
            raise ShardError(
                f"{name_of(0)} has the fields {sorted(samples[0])}, but {name_of(index)} has "
                f"{sorted(sample)}. Give `columns` or a `transform` that makes the rows alike"
            )


def batch_of(values: list[Any]) -> Any:
    """As for Parquet, numbers and lists of them that are all as long make a tensor."""
    first = values[0]
    if all(isinstance(each, dict) and each.keys() == first.keys() for each in values):
        return {name: batch_of([each[name] for each in values]) for name in first}
    try:
        tensor = torch.tensor(values)
    except (TypeError, ValueError, RuntimeError, OverflowError):  # Text, nulls or ragged lists.
        return values
    if tensor.numel() == 0:  # torch takes the shape from the first list, and then reads no further.
        return tensor if all(each == first for each in values) else values
    return torch.tensor(values, dtype=torch.float64) if tensor.is_floating_point() else tensor
