"""Arguments as the JSON that the C++ reads. It alone judges them."""

import json
import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from lockstep import _native
from lockstep._keywords import AnyKeywords, Paths, Whole
from lockstep._result import Result

Base = Mapping[str, Any] | Result | str | os.PathLike[str] | None

POLICY = ("allow", "deny", "budget")


class ScriptKeywords(AnyKeywords, total=False):
    """The keywords of the verbs that can start a script."""

    python: str | os.PathLike[str] | None
    nnodes: Whole
    nproc_per_node: Whole
    inject: str | Iterable[str] | None
    full_model: bool | None
    full_passes: bool | None
    timeout: float | None
    scratch: Paths | None
    network: bool | None
    no_sandbox: bool | None


def event_words(events: Any) -> Any:
    is_list = isinstance(events, Iterable) and not isinstance(events, str)
    return ",".join(events) or "none" if is_list else events


def script_options(keywords: Mapping[str, object]) -> tuple[dict[str, object], dict[str, Any]]:
    """Parts the scenario's keys from the options for scripts, which run on this interpreter."""
    names = ScriptKeywords.__annotations__.keys() - AnyKeywords.__annotations__.keys()
    options = {name: keywords.get(name) for name in names}
    keys = {name: value for name, value in keywords.items() if name not in names}
    options["inject"] = event_words(options["inject"])
    return keys, options | {"python": options["python"] or sys.executable}


def plain(value: Any) -> Any:
    """For a value that JSON lacks, one that is nearer to what it has."""
    if isinstance(value, Result):
        return value.scenario
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):  # Arrays, tensors and their scalars.
        return value.tolist()
    if hasattr(value, "__index__"):
        return operator.index(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise ValueError(f"expected a number, text, a path or a list, not {value!r}")


def to_json(value: object) -> str:
    return json.dumps(value, default=plain, allow_nan=False)


def request(
    base: Base, keywords: Mapping[str, object], files: Iterable[object] = (), **options: object
) -> str:
    """A keyword or an option that is None counts as not given."""
    keys = {name: value for name, value in keywords.items() if value is not None}
    options |= {name: keys.pop(name, None) for name in POLICY}
    given = {name: value for name, value in options.items() if value is not None}
    return to_json(
        {"base": {} if base is None else base, "keys": keys, "files": files, "options": given}
    )


def answer(verb: str, base: Base, keywords: Mapping[str, object], **options: Any) -> Result:
    return Result(verb, _native.run(verb, request(base, keywords, **options)))
