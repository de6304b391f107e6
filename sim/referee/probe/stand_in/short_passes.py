"""A long pass over a map-style dataset loses its middle, so that the rehearsal reaches its end.

Every rank, in every attempt, loses the same number of batches. They agree on it through a file.
"""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from torch.utils.data import DataLoader, IterableDataset

from .. import shared_files
from ..channel import orders, resized, send, send_once, stand_in, wait_to_be_killed
from ..observe import loaders, passes, rows, steps

LONG = 200
KEPT_UNDER_A_TRAINER = 16  # Its intervals are short too, so less of a pass is needed.
TAIL = 8
USUAL_ACCUMULATIONS = 48  # A multiple of most, for a loop whose own has not been seen yet.
SLACK = 8  # Batches by which the ranks' passes over one dataset may differ.


@dataclass
class State:
    accumulation: int = 0
    has_trainer: bool = False
    batch_limit: int = 0  # After these, a trainer ends the real job or its epoch. 0 if unknown.
    growth: float = 1  # How many times longer the real passes are.
    is_never_finished: bool = False
    batches: int = 0  # By the latest optimizer step.


state = State()
_gaps: dict[tuple[int, int], int] = {}  # By loader and length.


def see_trainer(accumulation: int, batch_limit: int) -> None:
    state.accumulation, state.has_trainer, state.batch_limit = accumulation, True, batch_limit
    if batch_limit:
        send_once("batch_limit", batches=batch_limit)


def _agreement() -> AbstractContextManager[dict[str, Any]]:
    """What the ranks have agreed so far, for one of them at a time to read and change."""
    path = os.path.join(orders.job_folder, "short-passes.json")
    return shared_files.editing(path, {"accumulation": 0, "gaps": []})


def _own_gap(batches: int, seen_accumulation: int) -> int:
    known = math.lcm(state.accumulation or 1, seen_accumulation or 1)
    unit = known if state.has_trainer or seen_accumulation else math.lcm(known, USUAL_ACCUMULATIONS)
    kept = KEPT_UNDER_A_TRAINER if state.has_trainer else LONG - USUAL_ACCUMULATIONS
    return max(batches - max(kept, 2 * known + TAIL), 0) // unit * unit


def _find_gap(loader: Any, batches: int) -> int:
    site, total = loaders.know(loader).site, len(loader.dataset)
    is_long = batches > LONG
    with _agreement() as agreed:
        for entry in (each for each in agreed["gaps"] if each["ranks"] == orders.world_size):
            # A resumed pass may have another loader, and lack some of its first batches.
            is_near = entry["gap"] + TAIL <= batches <= entry["batches"] + SLACK
            is_same_data = entry["rows"] == total
            is_a_slice = entry["site"] == site and entry["rank"] != orders.rank
            if is_near and (is_same_data or is_a_slice):
                return int(entry["gap"])
        gap = _own_gap(batches, agreed["accumulation"]) if is_long else 0
        entry = {"site": site, "rows": total, "batches": batches, "gap": gap}
        agreed["gaps"].append(entry | {"rank": orders.rank, "ranks": orders.world_size})
        return gap


class Shortened:
    def __init__(self, loader: Any, sampler: Any, gap: int) -> None:
        self.known, self.dataset = loaders.know(loader), loader.dataset
        self.sampler, self.gap = sampler, gap

    def __len__(self) -> int:
        return len(self.sampler) - self.gap

    def __iter__(self) -> Iterator[Any]:
        return self._without_middle(iter(self.sampler), len(self) - TAIL)

    def _without_middle(self, batches: Iterator[Any], head: int) -> Iterator[Any]:
        yield from islice(batches, head)
        middle = list(islice(batches, self.gap))
        is_batched = bool(middle) and hasattr(middle[0], "__len__")
        numbers = rows.row_numbers(self.dataset, chain(*middle) if is_batched else middle)
        self.known.left_out = head, len(middle), numbers
        del middle
        yield from batches


def _may_shorten(loader: Any, sampler: Any) -> bool:
    if not orders.pid or isinstance(loader.dataset, IterableDataset) or orders.reference_rows:
        return False
    has_state = any(hasattr(each, "state_dict") for each in (loader, sampler, loader.sampler))
    return not (
        "full_passes" in orders.fidelities
        or loaders.know(loader).site in orders.whole_loaders
        or (has_state and orders.keeps_history)  # Its state would count the batches left out.
    )


def _shortened(loader: Any, sampler: Any) -> Any:
    try:
        batches = len(sampler) if _may_shorten(loader, sampler) else 0
        key = id(loader.dataset), batches
        len(loader.dataset)
    except (TypeError, NotImplementedError):
        return sampler
    if batches <= LONG - SLACK:
        return sampler
    if 0 < state.batch_limit < batches and not passes.state.batches:
        state.is_never_finished = True
        _gaps[key] = 0
    if key not in _gaps:
        _gaps[key] = _find_gap(loader, batches)
    if not (gap := _gaps[key]):
        return sampler
    state.growth = max(state.growth, batches / (batches - gap))
    stand_in("passes without their middle")
    resized("pass", batches, batches - gap, len(loader.dataset))
    return Shortened(loader, sampler, gap)


def _start_over_with(accumulation: int) -> None:
    """Returns if the ranks already have an accumulation."""
    with _agreement() as agreed:
        if agreed["accumulation"]:
            return
        agreed.update(accumulation=accumulation, gaps=[])
    send("start_over")
    wait_to_be_killed()


def _check_accumulation() -> None:
    """A plain loop shows its accumulation only by stepping. The gap must be a multiple of it."""
    now = passes.state.training
    if passes.state.steps == 2 and now and not state.has_trainer:
        accumulation = now.used - state.batches
        if accumulation > 1 and any(gap % accumulation for gap in _gaps.values()):
            _start_over_with(accumulation)
    state.batches = now.used if now else 0


def install() -> None:
    real = DataLoader._index_sampler.fget  # type: ignore[attr-defined]
    setattr(DataLoader, "_index_sampler", property(lambda self: _shortened(self, real(self))))  # noqa: B010
    steps.on_step.append(_check_accumulation)
