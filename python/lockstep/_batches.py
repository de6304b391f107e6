"""Reads the size and the row ids of a batch, whatever its form."""

import dataclasses
from collections.abc import Hashable, Iterable, Mapping, Sized
from typing import Any

ASK = "give batch_rows, such as `lambda batch: len(batch[0])`"


class BatchMeasure:
    """Finds the rows in each batch of one loader."""

    def __init__(self) -> None:
        self._fields: int | None = None

    def __call__(self, batch: object) -> int:
        rows = _rows_in(batch)
        if rows is None:
            raise ValueError(f"cannot tell the rows in a batch of {type(batch).__name__}: {ASK}")
        # [inputs, labels] and an uncollated list of samples look alike, until one list is shorter.
        if isinstance(batch, list | tuple) and any(_rows_in(item) is not None for item in batch):
            if self._fields not in (None, len(batch)):
                raise ValueError(f"batches are lists of {self._fields} and of {len(batch)}: {ASK}")
            self._fields = len(batch)
        return rows


def _rows_in(value: Any) -> int | None:
    """None for what belongs to a single row."""
    if hasattr(value, "shape"):
        return int(value.shape[0]) if len(value.shape) > 0 else None
    if isinstance(value, str | bytes):
        return None
    if isinstance(value, Mapping):
        return _agreed(value.values())
    if dataclasses.is_dataclass(value):
        return _agreed(getattr(value, field.name) for field in dataclasses.fields(value))
    if isinstance(value, list | tuple):
        rows = _agreed(value)
        return len(value) if rows is None else rows
    return len(value) if isinstance(value, Sized) else None


def _agreed(fields: Iterable[object]) -> int | None:
    sizes = {rows for field in fields if (rows := _rows_in(field)) is not None}
    if len(sizes) > 1:
        raise ValueError(f"the parts of a batch have {min(sizes)} and {max(sizes)} rows: {ASK}")
    return sizes.pop() if sizes else None


def listed_ids(ids: Any, origin: str) -> list[Hashable]:
    """As plain values, since tensors are compared by identity and would all seem distinct."""
    listed = _plain(ids)
    if isinstance(listed, str | bytes | Mapping) or not isinstance(listed, Iterable):
        raise ValueError(f"{origin} must give an id for each row, not {listed!r:.60}")
    return [row if type(row) is int else _row_id(row, origin) for row in listed]


def _row_id(row: Any, origin: str) -> Hashable:
    row = _plain(row)
    if isinstance(row, list) and len(row) == 1:
        return _row_id(row[0], origin)
    if isinstance(row, tuple):
        return tuple(_row_id(part, origin) for part in row)
    if isinstance(row, float) and row.is_integer():
        return int(row)
    if isinstance(row, int | str | bytes):
        return row
    raise ValueError(f"{origin}: an id is a whole number, text or a tuple, not {row!r:.60}")


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value
