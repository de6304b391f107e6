"""The keywords that say how a verb starts the user's script."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from lockstep._keywords import AnyKeywords, Paths, Whole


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


def inject_option(events: Any) -> Any:
    """A list of rare events as --inject takes it. Anything else is left for the C++ to judge."""
    if isinstance(events, str) or not isinstance(events, Iterable):
        return events
    return ",".join(events) or "none"


def script_options(keywords: Mapping[str, object]) -> tuple[dict[str, object], dict[str, Any]]:
    """Separates the scenario's keys from the options for scripts, which run on this interpreter."""
    names = ScriptKeywords.__annotations__.keys() - AnyKeywords.__annotations__.keys()
    options = {name: keywords.get(name) for name in names}
    keys = {name: value for name, value in keywords.items() if name not in names}
    options["inject"] = inject_option(options["inject"])
    return keys, options | {"python": options["python"] or sys.executable}
