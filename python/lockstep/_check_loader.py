"""Judges the user's own loader by running it."""

from __future__ import annotations

import copy
import itertools
import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex

from lockstep import _native
from lockstep._arguments import whole_number
from lockstep._as_rank import Place, require_sharded_by_accelerate
from lockstep._data_loader import declared_batch_size, length_of, makes_batches, observed_copy
from lockstep._drain import Drain, RankLog
from lockstep._keywords import LoopKeywords, Wholes
from lockstep._loader_state import load_state, save_state
from lockstep._request import request, to_json
from lockstep._result import Result
from lockstep._row_numbers import every_id, numbering, without_ids
from lockstep._same_data import fingerprint

if TYPE_CHECKING:
    from typing_extensions import Unpack

MakeLoader = Callable[[int, int], Iterable[Any]]


class TooFewBatches(ValueError):
    """The pass ends before the checkpoint that was asked for."""


def check_loader(
    make_loader: MakeLoader,
    world_size: SupportsIndex,
    *,
    rows: Wholes = None,
    row_ids: Callable[[Any], object] | None = None,
    all_ids: Iterable[Hashable] | None = None,
    batch_rows: Callable[[Any], int] | None = None,
    model_parallel: SupportsIndex = 1,
    timeout: float = 60,
    **keys: Unpack[LoopKeywords],
) -> Result:
    """Drains `make_loader(rank, world_size)` for each rank in turn, and judges what it yielded.

    Meanwhile `RANK`, `WORLD_SIZE` and torch.distributed answer for that rank.

    `row_ids(batch)` gives the id of each row in a batch, and `rows` is how many there are in all.
    Ids that are whole numbers run from 0, unless `all_ids` lists them. `batch_rows(batch)` gives
    the size of a batch of an unusual form. A loader that raises, or takes over `timeout` seconds
    for one rank, is a finding. With `model_parallel=M`, each M consecutive ranks must yield the
    same rows, which count once. Further keywords describe the model and the training loop.
    """
    trial = _Trial(
        make_loader, world_size, rows, row_ids, all_ids, batch_rows, model_parallel, timeout, keys
    )
    return trial.judge(trial.whole_pass(), [], [], 0)


def check_resume(
    make_loader: MakeLoader,
    world_size: SupportsIndex,
    *,
    after_steps: SupportsIndex,
    row_ids: Callable[[Any], object],
    new_world_size: SupportsIndex | None = None,
    rows: Wholes = None,
    all_ids: Iterable[Hashable] | None = None,
    batch_rows: Callable[[Any], int] | None = None,
    model_parallel: SupportsIndex = 1,
    timeout: float = 60,
    **keys: Unpack[LoopKeywords],
) -> Result:
    """As `check_loader`, but saves each rank's state after so many batches and resumes from it.

    The state is that of the loader, or else of its batch_sampler, sampler or dataset. Each rank
    loads its own state; on a `new_world_size` all load that of rank 0.
    """
    trial = _Trial(
        make_loader, world_size, rows, row_ids, all_ids, batch_rows, model_parallel, timeout, keys
    )
    steps = whole_number("after_steps", after_steps)
    old = trial.world_size
    new = old if new_world_size is None else _scope({"world_size": new_world_size}).world_size
    trial.require_whole_models(new)
    if row_ids is None:
        raise ValueError("row_ids is required, since only ids show what a resume skips")
    if keys.get("limit_batches") is not None or keys.get("max_steps") is not None:
        raise ValueError("a resume is judged over a whole pass, with no limit_batches or max_steps")
    states = []

    def until_saved(rank: int, log: RankLog) -> Iterator[Any]:
        loader = trial.open(rank, old, log)
        batches = iter(loader)  # Its workers live on until the state has been taken.
        yield from itertools.islice(batches, steps)
        states.append(copy.deepcopy(save_state(loader, len(log.sizes))))

    def resumed(rank: int, log: RankLog) -> Iterable[Any]:
        loader = trial.open(rank, new, log)
        load_state(loader, copy.deepcopy(states[rank if new == old else 0]))
        # A length that the state leaves as it was means the whole epoch, not the rest of it.
        length = length_of(loader)
        log.length = None if length == log.length else length
        return loader

    uninterrupted = trial.whole_pass()
    if not _finished(uninterrupted):
        return trial.judge(uninterrupted, [], [], 0)
    most_steps = max(len(log.sizes) for log in uninterrupted)
    if steps > most_steps:
        raise TooFewBatches(f"after_steps is {steps}, but the pass has only {most_steps} batches")
    before = trial.drain.each_rank(old, until_saved)
    after = trial.drain.each_rank(new, resumed) if _finished(before) else []
    return trial.judge(uninterrupted, before, after, new)


def _scope(keys: Mapping[str, object]) -> _native.Scope:
    return _native.observation_scope(request(None, keys))


def _finished(logs: list[RankLog]) -> bool:
    return logs[-1].ending is _native.Ending.finished


class _Trial:
    """What the two checks share."""

    def __init__(
        self,
        make_loader: MakeLoader,
        world_size: SupportsIndex,
        rows: Wholes,
        row_ids: Callable[[Any], object] | None,
        all_ids: Iterable[Hashable] | None,
        batch_rows: Callable[[Any], int] | None,
        model_parallel: SupportsIndex,
        timeout: float,
        keys: Mapping[str, object],
    ) -> None:
        if not callable(make_loader):
            raise ValueError("make_loader must be a function of rank and world size, not a loader")
        if all_ids is not None and rows is not None:
            raise ValueError("give rows or all_ids, not both")
        self._make_loader = make_loader
        self._known = None if all_ids is None else every_id(all_ids)
        rows = rows if self._known is None else len(self._known)
        # Through JSON once, since an iterator among the values could not be read again.
        self._keys = json.loads(to_json({**keys, "world_size": world_size, "rows": rows}))
        scope = _scope(self._keys)
        self._model_parallel = whole_number("model_parallel", model_parallel, 1)
        self.world_size = self.require_whole_models(scope.world_size)
        self.drain = Drain(row_ids, batch_rows, scope.rows, scope.batches, timeout)

    def require_whole_models(self, world_size: int) -> int:
        if world_size % self._model_parallel:
            raise ValueError(
                f"{world_size} ranks are no multiple of model_parallel={self._model_parallel}"
            )
        return world_size

    def open(self, rank: int, world_size: int, log: RankLog) -> Iterable[Any]:
        place = Place(rank, world_size)
        loader = self._make_loader(rank, world_size)
        require_sharded_by_accelerate(loader, place)
        log.length = length_of(loader)
        log.batch_size = declared_batch_size(loader)
        log.dataset_rows = length_of(getattr(loader, "dataset", None))
        log.samples_are_rows = makes_batches(loader)
        return observed_copy(loader, place)

    def whole_pass(self) -> list[RankLog]:
        def batches(rank: int, log: RankLog) -> Iterator[Any]:
            loader = self.open(rank, self.world_size, log)
            yield from loader
            if log.dataset_rows and self.drain.rows is None and self.drain.row_ids is None:
                dataset = getattr(loader, "dataset", None)
                log.dataset_fingerprint = fingerprint(dataset, log.dataset_rows)

        return self.drain.each_rank(self.world_size, batches)

    def judge(
        self, first: list[RankLog], before: list[RankLog], after: list[RankLog], new_size: int
    ) -> Result:
        if self.drain.row_ids is None:
            numbers = without_ids(first[:: self._model_parallel], self.drain.rows)
        else:
            numbers = numbering([*first, *before, *after], self.drain.rows, self._known)
        keys = self._keys if self.drain.rows is not None else {**self._keys, "rows": numbers.rows}

        def observed(logs: list[RankLog]) -> list[_native.ObservedRank]:
            return [
                _native.ObservedRank(
                    log.sizes,
                    [list(map(numbers.number, batch)) for batch in log.ids],
                    log.length,
                    log.ending,
                    log.detail,
                )
                for log in logs
            ]

        return Result(
            "check",
            _native.judge_loader(
                request(None, keys),
                numbers.kind,
                self.drain.rows is None,
                observed(first),
                observed(before),
                observed(after),
                new_size,
                self._model_parallel,
            ),
        )
