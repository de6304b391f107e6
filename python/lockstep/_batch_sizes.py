"""Finds the number of rows in a batch, whatever its form."""

import dataclasses
from collections.abc import Iterable, Mapping, Sized
from typing import Any

from lockstep._as_rank import Unobservable

GIVE_BATCH_ROWS = "give batch_rows, such as `lambda batch: len(batch[0])`"


class BatchSizes:
    """Finds the rows in each batch of one rank.

    A batch has as many rows as the samples that were collated into it, if that number shows in
    every batch. If not, as when a collate function packs samples, the batch's form must tell.
    """

    def __init__(self, batch_size: int | None) -> None:
        self._batch_size = batch_size
        self._by_samples: list[int] | None = []
        self._by_form: list[int] = []
        self._unclear: Exception | None = None
        self._fields: int | None = None

    def add(self, batch: object, samples: int | None) -> list[int]:
        """Returns the sizes of all batches so far."""
        if self._by_samples is not None and samples is not None and _has_length(batch, samples):
            self._by_samples.append(samples)
        else:
            self._by_samples = None
        if self._unclear is None:
            try:
                self._by_form.append(self._rows_by_form(batch))
            except (ValueError, Unobservable) as error:
                self._unclear = error
        if self._by_samples is not None:
            return self._by_samples
        if self._unclear is not None:
            raise self._unclear
        return self._by_form

    def _rows_by_form(self, batch: object) -> int:
        # [inputs, labels] and an uncollated list of samples look alike, until one list is shorter.
        if isinstance(batch, list | tuple) and any(_possible_sizes(item) for item in batch):
            if self._fields not in (None, len(batch)):
                raise ValueError(
                    f"batches are lists of {self._fields} and of {len(batch)}: {GIVE_BATCH_ROWS}"
                )
            self._fields = len(batch)
            sizes = _sizes_in_common(batch) if _holds_fields(batch) else _possible_sizes(batch)
        else:
            sizes = _possible_sizes(batch)
        if not sizes:
            raise ValueError(
                f"cannot tell the rows in a batch of {type(batch).__name__}: {GIVE_BATCH_ROWS}"
            )
        size = self._batch_size
        if size is not None and max(sizes) > size and _has_length(batch, size):
            sizes.add(size)  # The first dimension may be time, as pad_sequence leaves it.
        if len(sizes) > 1:
            raise Unobservable(
                f"a batch may have {min(sizes)} or {max(sizes)} rows: {GIVE_BATCH_ROWS}"
            )
        return sizes.pop()


def _holds_fields(batch: list[Any] | tuple[Any, ...]) -> bool:
    """A tuple or a pair is taken for inputs and labels. A longer list may be of samples."""
    return isinstance(batch, tuple) or (len(batch) == 2 and hasattr(batch[0], "shape"))


def _parts(value: Any) -> Iterable[Any] | None:
    if isinstance(value, Mapping):
        return value.values()
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return value if isinstance(value, list | tuple) else None


def _has_length(value: Any, rows: int) -> bool:
    """Whether some part has this length, or has it as one of its first two dimensions."""
    if hasattr(value, "shape"):
        return rows in tuple(value.shape)[:2]
    is_list = isinstance(value, Sized) and not isinstance(value, Mapping | str | bytes)
    if is_list and len(value) == rows:
        return True
    return any(_has_length(part, rows) for part in _parts(value) or ())


def _possible_sizes(value: Any) -> set[int]:
    """Each number of rows that the value could have. There is none for a part of a single row."""
    if hasattr(value, "shape"):
        return {int(size) for size in tuple(value.shape)[:1]}
    if isinstance(value, str | bytes):
        return set()
    if isinstance(value, list | tuple):
        if not any(_possible_sizes(item) for item in value):
            return {len(value)}
        forms = {(type(item), len(getattr(item, "shape", ())), _dtype(item)) for item in value}
        if len(forms) > 1:
            return _sizes_in_common(value)
        # Items that are all alike may be samples, or may be fields.
        return {len(value)} | set.intersection(*(_possible_sizes(item) for item in value))
    if (parts := _parts(value)) is not None:
        return _sizes_in_common(parts)
    return {len(value)} if isinstance(value, Sized) else set()


def _dtype(value: Any) -> str:
    return str(getattr(value, "dtype", ""))


def _sizes_in_common(fields: Iterable[object]) -> set[int]:
    each = [sizes for field in fields if (sizes := _possible_sizes(field))]
    if each and not set.intersection(*each):
        seen = set.union(*each)
        raise ValueError(
            f"the parts of a batch have {min(seen)} and {max(seen)} rows: {GIVE_BATCH_ROWS}"
        )
    return set.intersection(*each) if each else set()
