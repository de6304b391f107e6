"""For a script that says itself how many ranks it has."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from .. import frames
from ..channel import in_rank, orders, send, wait_to_be_killed
from ..patching import Function, after_import, around

# Set in a process that a command has started, and that is no rank yet. See launchers/.
on_becoming_a_job: list[Callable[[int, int, str], None]] = []


def launch_if_alone(ranks: int, setting: str, nodes: int = 1) -> None:
    for hook in on_becoming_a_job:
        hook(ranks, nodes, setting)


def require(ranks: int, setting: str, nodes: int = 0) -> None:
    """The referee starts the job again in that shape, if it is free to."""
    if ranks != orders.world_size:
        send("asks_shape", ranks=ranks, nodes=nodes, setting=setting, **frames.site())
        wait_to_be_killed()


def _launcher(module: ModuleType) -> None:
    @around(module, "launch_agent")
    def launch(original: Function, /, *args: Any, **keywords: Any) -> Any:
        if in_rank():
            send("is_launcher")
            wait_to_be_killed()
        return original(*args, **keywords)


def install() -> None:
    after_import("torch.distributed.launcher.api", _launcher)
