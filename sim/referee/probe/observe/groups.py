"""Reports the process groups that a rank joins. Creating one blocks, as a collective does."""

from dataclasses import dataclass
from typing import Any

import torch.distributed as dist
from torch.distributed import distributed_c10d as c10d

from ..channel import orders, send
from ..patching import edit_arguments
from . import waits


@dataclass
class Group:
    number: int
    members: list[int]
    backend: str  # As the job asked for it. It is empty where PyTorch was left to choose.


class _State:
    declared = 0
    worlds = 0  # How often init_process_group was called.
    next_backend = ""


state = _State()
_named: dict[str, Group] = {}


def _declare(name: str, members: list[int], backend: str) -> Group:
    group = _named[name] = Group(state.declared, members, backend)
    state.declared += 1
    send(
        "group",
        number=group.number,
        name=f"{state.worlds}/{name}",
        members=members,
        nccl=backend == "nccl",
    )
    return group


def of(process_group: Any) -> Group:
    """None stands for the default group."""
    process_group = process_group or c10d._get_default_group()
    name = process_group.group_name
    return _named.get(name) or _declare(name, dist.get_process_group_ranks(process_group), "")


def begin_world() -> None:
    state.worlds += 1
    _named.clear()


def install() -> None:
    @edit_arguments(c10d, "_new_process_group_helper")
    def create(arguments: dict[str, Any]) -> None:
        given = list(arguments["global_ranks_in_group"])
        members = given or list(range(arguments["group_size"]))
        if not given or orders.rank in members:
            group = _declare(arguments["group_name"], members, state.next_backend)
            name = "new_group" if given else "init_process_group"
            waits.issue(group.number, "create", waits=True, operation=name)
