"""Rare events, one in each file. A quiet run reports where each could strike, and the referee then
runs the job again with one of them in its orders."""

from .. import frames
from ..channel import orders, send, send_once
from ..observe import passes

_has_struck = [False]


def has_struck() -> bool:
    return _has_struck[0]


def is_ordered(event: str) -> bool:
    return orders.strike.get("event") == event


def is_due(event: str, *, reaches_all: bool = False) -> bool:
    """An event that reaches all ranks comes one batch later to the others."""
    is_first = orders.strike.get("rank") == orders.rank
    if has_struck() or not is_ordered(event) or not (is_first or reaches_all):
        return False
    return bool(passes.state.batches >= orders.strike["batch"] + (not is_first))


def strike() -> None:
    """An event counts only if it has said so."""
    _has_struck[0] = True
    send("struck", rank=orders.rank, **frames.site())


def could_strike(
    event: str, detail: str = "", batch: int = 0, *, is_librarys: bool = False
) -> None:
    send_once("could_strike", event=event, detail=detail, batch=batch, is_librarys=is_librarys)
