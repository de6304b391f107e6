"""Prints lockstep/_keywords.py from the table of keys. `./dev python` runs this."""

import json
from collections.abc import Mapping
from typing import Any

from lockstep import _native

HEAD = """\
\"""The keywords' types, for editors and type checkers. Written by `./dev python` from keys.def.\"""

from collections.abc import Iterable
from os import PathLike
from typing import Literal, SupportsIndex, TypedDict

Whole = SupportsIndex | None
Wholes = SupportsIndex | str | Iterable[SupportsIndex | str] | None
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


class PolicyKeywords(TypedDict, total=False):
    allow: str | Iterable[str] | None
    deny: str | Iterable[str] | None
    budget: Whole
"""

BASES = {
    "Loop": "PolicyKeywords",
    "Job": "LoopKeywords",
    "RingOnly": "TypedDict",
    "Ring": "PolicyKeywords, RingOnlyKeywords",
}

TYPES = {
    "boolean": "bool | None",
    "whole": "Whole",
    "number": "Whole | float",
    "word": "{word} | None",
    "wholes": "Wholes",
    "numbers": "Iterable[SupportsIndex | float] | None",
    "words": "Iterable[{word}] | None",
    "paths": "Paths | Iterable[Paths] | None",
    "json": "Iterable[object] | None",
}


def hint(key: Mapping[str, Any]) -> str:
    word = "str | PathLike[str]" if key["name"] == "manifest" else "str"
    if key["choices"]:
        word = f"Literal{json.dumps(key['choices'])}"
    return TYPES[key["syntax"]].format(word=word)


def groups(key: Mapping[str, Any]) -> set[str]:
    """Loop has what check_loader takes as keywords, and Job the rest of a job's."""
    if key["topic"] == "ring":
        return {"RingOnly"}
    of_loop = key["topic"] in ("loop", "run") or key["name"] in ("seed", "batch_size")
    return {"Loop" if of_loop else "Job"} | ({"Ring"} if key["topic"] == "common" else set())


def module_text() -> str:
    keys = json.loads(_native.key_table())
    text = HEAD
    for group, base in BASES.items():
        text += f"\n\nclass {group}Keywords({base}, total=False):\n"
        text += "".join(f"    {key['name']}: {hint(key)}\n" for key in keys if group in groups(key))
    return text + "\n\nclass AnyKeywords(JobKeywords, RingOnlyKeywords, total=False):\n    pass\n"


if __name__ == "__main__":
    print(module_text(), end="")
