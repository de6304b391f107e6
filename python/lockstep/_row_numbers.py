"""Turns the user's row ids into the row numbers that the C++ counts."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from lockstep._drain import RankLog
from lockstep._native import RowIds
from lockstep._row_ids import listed_ids


@dataclass(frozen=True)
class Numbering:
    kind: RowIds
    rows: int | None
    number: Callable[[Hashable], int]


def every_id(ids: Iterable[Hashable]) -> dict[Hashable, int]:
    listed = listed_ids(ids, "all_ids")
    numbers = {row: number for number, row in enumerate(listed)}
    if len(numbers) != len(listed):
        raise ValueError("all_ids holds an id more than once")
    return numbers


def numbering(
    logs: Sequence[RankLog], rows: int | None, known: dict[Hashable, int] | None
) -> Numbering:
    seen = dict.fromkeys(row for log in logs for batch in log.ids for row in batch)
    if known is not None:
        if strangers := [row for row in seen if row not in known]:
            raise ValueError(f"row_ids gave {strangers[0]!r}, which is not in all_ids")
        return Numbering(RowIds.positions, len(known), known.__getitem__)

    total = rows if rows is not None else _dataset_rows(logs)
    integers = [row for row in seen if isinstance(row, int)]
    if total is not None and len(integers) == len(seen):
        outside = [row for row in integers if not 0 <= row < total]
        if not outside:
            places: dict[Hashable, int] = {row: row for row in integers}
            return Numbering(RowIds.positions, total, places.__getitem__)
        if rows is not None:
            raise ValueError(
                f"row_ids gave {outside[0]}, but with rows={rows} ids run from 0 to {rows - 1}; "
                "for other ids, list them in all_ids"
            )
    if rows is not None and len(seen) > rows:
        raise ValueError(f"row_ids gave {len(seen)} different ids, but rows is {rows}")
    numbers = {row: number for number, row in enumerate(seen)}
    # More ids than one dataset has rows means that each rank had a slice of its own.
    holds_all = total is not None and len(seen) <= total
    return Numbering(RowIds.arbitrary, total if holds_all else None, numbers.__getitem__)


def without_ids(logs: Sequence[RankLog], rows: int | None) -> Numbering:
    """For a loader whose rows have no ids, so that only their total can be compared."""
    if rows is None and all(log.samples_are_rows for log in logs):
        rows = _dataset_rows(logs)
        prints = {log.dataset_fingerprint for log in logs}
        is_shared = len(prints) == 1 and None not in prints
        # More reads than rows are repeats only if the ranks did not each have a slice.
        if rows is not None and sum(sum(log.sizes) for log in logs) > rows and not is_shared:
            rows = None
    return Numbering(RowIds.none, rows, hash)


def _dataset_rows(logs: Sequence[RankLog]) -> int | None:
    """len(loader.dataset), if the ranks agree on it."""
    lengths = {log.dataset_rows for log in logs}
    return lengths.pop() if len(lengths) == 1 else None
