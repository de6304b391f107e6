"""The program's verbs. Each takes a scenario as keywords, over an optional base: a mapping, an
earlier result, or the path of a scenario file. Bad input raises ValueError."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from lockstep import _native
from lockstep._axes import axis_text
from lockstep._keywords import AnyKeywords, JobKeywords, RingKeywords, Whole
from lockstep._request import Base, request
from lockstep._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check(scenario: Base = None, /, **keys: Unpack[JobKeywords]) -> Result:
    """Gives the verdict on a pass over the data, by arithmetic."""
    return Result("check", _native.check(request(scenario, keys)))


def plan(
    scenario: Base = None,
    /,
    *,
    rank: Whole = None,
    worker: Whole = None,
    **keys: Unpack[JobKeywords],
) -> Result:
    """Lists the rows that each worker reads. `rank` and `worker` pick one."""
    return Result("plan", _native.plan(request(scenario, keys, rank=rank, worker=worker)))


def simulate(
    scenario: Base = None, /, *, seeds: Whole = None, **keys: Unpack[JobKeywords]
) -> Result:
    """Plays the job event by event. With `seeds` it plays so many, and gives the odds."""
    return Result("simulate", _native.simulate(request(scenario, keys, seeds=seeds)))


def ring(scenario: Base = None, /, **keys: Unpack[RingKeywords]) -> Result:
    """Partitions a ring all-reduce, and proves that every rank ends with the whole sum."""
    return Result("ring", _native.ring(request(scenario, keys)))


def sweep(
    scenario: Base = None,
    /,
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    by: Literal["check", "simulate", "ring"] = "check",
    every_row_count: bool = False,
    promises: bool = False,
    threads: Whole = None,
    **keys: Unpack[AnyKeywords],
) -> Result:
    """Judges a grid in parallel. `vary` gives keys their values: a list, a range, or "1..64"."""
    if not isinstance(vary, Mapping | None):
        raise ValueError("vary must map keys to values, as in {'world_size': range(1, 9)}")
    options = {
        "vary": [axis_text(key, values) for key, values in (vary or {}).items()],
        "by": by,
        "every_row_count": every_row_count,
        "promises": promises,
        "threads": threads,
    }
    return Result("sweep", _native.sweep(request(scenario, keys, **options)))


def advise(scenario: Base = None, /, **keys: Unpack[JobKeywords]) -> Result:
    """Finds the cheapest changes that make a job safe."""
    return Result("advise", _native.advise(request(scenario, keys)))
