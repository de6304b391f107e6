"""`lockstep run`, for a test or a notebook."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lockstep import _native
from lockstep._keywords import Whole
from lockstep._request import request, to_json
from lockstep._result import Result
from lockstep._script_options import inject_option

Path = str | os.PathLike[str]


def run(
    script: Path,
    /,
    *args: Path | int | float,
    module: bool = False,
    world_size: Whole = None,
    nproc_per_node: Whole = None,
    nnodes: Whole = None,
    python: Path | None = None,
    restarts: Iterable[Mapping[str, Any]] | None = None,
    max_steps: Whole = None,
    inject: str | Iterable[str] | None = None,
    full_model: bool = False,
    full_passes: bool = False,
    timeout: float | None = None,
    scratch: Path | Iterable[Path] = (),
    network: bool = False,
    no_sandbox: bool = False,
    save_scenario: Path | None = None,
    logs: Path | None = None,
    seed: Whole = None,
    max_unread: Whole = None,
    max_repeated: Whole = None,
    allow: str | Iterable[str] | None = None,
    deny: str | Iterable[str] | None = None,
) -> Result:
    """Runs a training job on all its ranks, on CPU and in a sandbox, and judges it. The words are a
    script and its arguments, or a launch command. The keywords are the flags of `lockstep run`."""
    options: dict[str, Any] = {
        "module": module,
        "world_size": world_size,
        "nproc_per_node": nproc_per_node,
        "nnodes": nnodes,
        "python": python or sys.executable,
        "restarts": to_json(restarts or ()),
        "max_steps": max_steps,
        "inject": inject_option(inject),
        "full_model": full_model,
        "full_passes": full_passes,
        "timeout": timeout,
        "scratch": scratch,
        "network": network,
        "no_sandbox": no_sandbox,
        "save_scenario": save_scenario,
        "logs": logs,
        "seed": seed,
        "max_unread": max_unread,
        "max_repeated": max_repeated,
    }
    words = [str(word) if isinstance(word, int | float) else word for word in (script, *args)]
    call = request(None, {"allow": allow, "deny": deny}, words, **options)
    return Result("run", _native.run("run", call))


@contextlib.contextmanager
def keep_imports() -> Iterator[None]:
    """Meanwhile, each job starts from the libraries that the one before it imported."""
    _native.keep_imports(True)
    try:
        yield
    finally:
        _native.keep_imports(False)
