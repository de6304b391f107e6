"""The verb `fuzz`, whose subject may be a Python function."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING

from lockstep import _native
from lockstep._axes import vary_option
from lockstep._keywords import Whole
from lockstep._request import answer, request, to_json
from lockstep._result import Record, Result
from lockstep._script_options import ScriptKeywords, script_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Planner = Callable[[Record], object]


def fuzz(
    subject: Planner | str | None = None,
    *,
    find: str | None = None,
    cases: Whole = None,
    seconds: float | None = None,
    threads: Whole = None,
    corpus: str | PathLike[str] | None = None,
    state: str | PathLike[str] | None = None,
    replay: bool = False,
    run: str | None = None,
    vary: Mapping[str, Iterable[object]] | None = None,
    promises: bool = False,
    ring: bool = False,
    **keywords: Unpack[ScriptKeywords],
) -> Result:
    """Searches for a broken promise, or for the finding `find`, and shrinks it.

    `subject` is a planner to hold to the promises: a shell command, or a function from a scenario
    to its intervals as `plan` gives them. `allow` waives a promise. Keys that are given stay fixed.
    `run` is a script's command to test in its place, on the axes of `vary`.
    """
    keys, options = script_options(keywords)
    options |= {
        "run": run,
        "vary": vary_option(vary, has_script=run is not None),
        "promises": promises,
        "ring": ring,
        "find": find,
        "cases": cases,
        "seconds": seconds,
        "threads": threads,
        "corpus": corpus,
        "state": state,
        "replay": replay,
    }
    if not callable(subject):
        return answer("fuzz", None, keys, subject=subject, **options)
    name = getattr(subject, "__name__", "")
    asked = request(None, keys, subject=name if name.isidentifier() else "planner", **options)
    return Result("fuzz", _native.fuzz_function(asked, lambda scenario: _ask(subject, scenario)))


def _ask(planner: Planner, scenario: str) -> tuple[bool, str]:
    try:
        job = Record(json.loads(scenario))
        plan = planner(job)
        if isinstance(plan, Result):
            plan = plan.to_dict()
        field = "chunks" if "elements" in job else "intervals"
        return True, to_json(plan if isinstance(plan, Mapping) else {field: plan})
    except Exception as error:
        return False, f"the subject raised {error!a:.500}"
