"""Arguments as the JSON that the C++ reads. It alone judges them."""

import json
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any

from lockstep import _native
from lockstep._result import Result

Base = Mapping[str, Any] | Result | str | os.PathLike[str] | None

POLICY = ("allow", "deny", "budget")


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
