"""Reads the ids that the user gives for the rows of a batch."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any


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
