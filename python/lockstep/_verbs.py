"""The program's verbs. Each takes a scenario as keywords, over an optional base: a mapping, an
earlier result, or the path of a scenario file. Bad input raises ValueError."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Literal

from lockstep import _native
from lockstep._axes import vary_option
from lockstep._keywords import JobKeywords, RingKeywords, Whole
from lockstep._request import Base, answer, request
from lockstep._result import Result
from lockstep._script_options import ScriptKeywords, script_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check(scenario: Base = None, /, **keys: Unpack[JobKeywords]) -> Result:
    """Gives the verdict on a pass over the data, by arithmetic."""
    return answer("check", scenario, keys)


def plan(
    scenario: Base = None,
    /,
    *,
    rank: Whole = None,
    worker: Whole = None,
    **keys: Unpack[JobKeywords],
) -> Result:
    """Lists the rows that each worker reads. `rank` and `worker` pick one."""
    return answer("plan", scenario, keys, rank=rank, worker=worker)


def simulate(
    scenario: Base = None, /, *, seeds: Whole = None, **keys: Unpack[JobKeywords]
) -> Result:
    """Simulates the job event by event. With `seeds` it runs so many, and gives the odds."""
    return answer("simulate", scenario, keys, seeds=seeds)


def ring(scenario: Base = None, /, **keys: Unpack[RingKeywords]) -> Result:
    """Partitions a ring all-reduce, and proves that every rank ends with the whole sum."""
    return answer("ring", scenario, keys)


def sweep(
    scenario: Base = None,
    /,
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    by: Literal["check", "simulate", "ring"] = "check",
    every_row_count: bool = False,
    every_restart: bool = False,
    promises: bool = False,
    state: str | PathLike[str] | None = None,
    threads: Whole = None,
    run: str | None = None,
    **keywords: Unpack[ScriptKeywords],
) -> Result:
    """Judges a grid in parallel. `vary` gives keys their values: a list, a range, or "1..64".

    With `run`, each point is a run of that command, whose `{name}` the axis of that name fills.
    """
    if by not in ("check", "simulate", "ring"):
        raise ValueError(f"by must be 'check', 'simulate' or 'ring', not {by!r}")
    keys, options = script_options(keywords)
    options |= {
        "run": run,
        "vary": vary_option(vary, has_script=run is not None),
        "simulate": by == "simulate",
        "ring": by == "ring",
        "every_row_count": every_row_count,
        "every_restart": every_restart,
        "state": state,
        "promises": promises,
        "threads": threads,
    }
    return answer("sweep", scenario, keys, **options)


def advise(scenario: Base = None, /, **keys: Unpack[JobKeywords]) -> Result:
    """Finds the cheapest changes that make a job safe."""
    return answer("advise", scenario, keys)


def reproduce(scenario: Base = None, /, **keys: Unpack[JobKeywords]) -> Result:
    """Gives, as `script`, a small DDP job that ends on CPU as this one is predicted to."""
    return answer("reproduce", scenario, keys)


def explain(
    *paths: str | PathLike[str], scenario: Base = None, **keys: Unpack[JobKeywords]
) -> Result:
    """Names the ranks that a dead job waited for, from its logs and Flight Recorder dumps.

    With a scenario, or keywords besides `world_size`, it also says whether `check` predicts that.
    """
    if isinstance(scenario, str | PathLike):
        paths, scenario = (*paths, scenario), None
    base = scenario.scenario if isinstance(scenario, Result) else scenario or {}
    given = {name: value for name, value in keys.items() if value is not None}
    return Result("explain", _native.run("explain", request(None, {**base, **given}, paths)))


def gate(
    *paths: str | PathLike[str],
    run_commands: bool = False,
    catalogue: bool = False,
    **keywords: Unpack[ScriptKeywords],
) -> Result:
    """Holds gate files, or folders of them, to their `expect`. `catalogue` adds our own."""
    keys, options = script_options(keywords)
    options |= {"run_commands": run_commands, "catalogue": catalogue}
    gated = _native.run("gate", request(None, keys, paths, **options))
    if gated.is_bad_input:
        raise ValueError("\n".join(filter(None, gated.notes)))
    return Result("gate", gated)
