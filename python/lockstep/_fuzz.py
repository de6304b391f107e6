"""The verb `fuzz`, whose subject may be a Python function."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from lockstep import _native
from lockstep._keywords import AnyKeywords, Whole
from lockstep._request import answer, request, to_json
from lockstep._result import Record, Result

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
    replay: bool = False,
    **keys: Unpack[AnyKeywords],
) -> Result:
    """Searches for a broken promise, or for the finding `find`, and shrinks it.

    `subject` is a planner to hold to the promises: a shell command, or a function from a scenario
    to its intervals as `plan` gives them. `allow` waives a promise. Keys that are given stay fixed.
    """
    options: dict[str, Any] = {
        "find": find,
        "cases": cases,
        "seconds": seconds,
        "threads": threads,
        "corpus": corpus,
        "replay": replay,
    }
    if not callable(subject):
        return answer("fuzz", None, keys, subject=subject, **options)
    name = getattr(subject, "__name__", "")
    asked = request(None, keys, subject=name if name.isidentifier() else "planner", **options)
    return Result("fuzz", _native.fuzz_function(asked, lambda scenario: _ask(subject, scenario)))


def _ask(planner: Planner, scenario: str) -> tuple[bool, str]:
    try:
        plan = planner(Record(json.loads(scenario)))
        if isinstance(plan, Result):
            plan = plan.to_dict()
        return True, to_json(plan if isinstance(plan, Mapping) else {"intervals": plan})
    except Exception as error:
        return False, f"the subject raised {error!a:.500}"
