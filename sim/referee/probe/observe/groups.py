"""Process groups: the ranks meet on our rendezvous, over gloo, and creating a group blocks."""

import os
import urllib.parse
from typing import Any

import torch.distributed as dist
from torch._C._distributed_c10d import FileStore, TCPStore
from torch.distributed import distributed_c10d as c10d

from .. import frames
from ..channel import note, orders, send
from ..patching import Function, around, edit_arguments
from ..stand_in import spawn
from . import endings, waits

PARTNER_DIMENSIONS = ("tp", "tensor", "mp", "model")
OTHER_MODEL_DIMENSIONS = ("pp", "pipe", "cp", "context", "sp", "seq")

# Freeing a group or a DDP object after destroy_process_group can deadlock on the GIL.
kept_alive: list[Any] = []
tensor_parallel: list[int] = []  # This rank's group of tensor-parallel partners, if it has one.
_asked_for_nccl = [False]
_numbers: dict[str, int] = {}
_members: list[list[int]] = []
_worlds: list[Any] = []  # The store of each init_process_group.


def _declare(name: str, members: list[int]) -> int:
    number = _numbers[name] = len(_members)
    _members.append(members)
    send("group", number=number, name=f"{len(_worlds)}/{name}", members=members)
    return number


def number_of(group: Any) -> int:
    name = group.group_name
    if name not in _numbers:
        _declare(name, dist.get_process_group_ranks(group))
    return _numbers[name]


def has_met() -> bool:
    return bool(_worlds)


def members_of(number: int) -> list[int]:
    return _members[number]


def _given(arguments: dict[str, Any], name: str, usual: int) -> int:
    """The rank or world size that the script asks for, wherever it says so."""
    query = urllib.parse.parse_qs(urllib.parse.urlparse(arguments.get("init_method") or "").query)
    value = int(arguments.get(name, -1))
    return value if value >= 0 else int(query.get(name, [os.environ.get(name.upper(), usual)])[0])


def _use_gloo(arguments: dict[str, Any]) -> None:
    if "nccl" in str(arguments.get("backend")).lower():
        note("stand_in", "nccl")
        _asked_for_nccl[0] = True
    arguments["backend"] = "gloo"
    for option in ("device_id", "pg_options"):
        arguments.pop(option, None)


def _report_mesh(mesh: Any) -> None:
    if mesh.get_coordinate() is None:
        return
    for name in mesh.mesh_dim_names or ():
        word = name.lower()
        if word.startswith(PARTNER_DIMENSIONS + OTHER_MODEL_DIMENSIONS):
            group = mesh.get_group(name)
            if group.size() > 1:
                note("partners", number_of(group))
                if word.startswith(PARTNER_DIMENSIONS):
                    tensor_parallel[:] = [number_of(group)]


def install() -> None:
    from torch.distributed import device_mesh

    @edit_arguments(c10d, "init_process_group", dist, device_mesh)
    def init_process_group(arguments: dict[str, Any]) -> None:
        rank = _given(arguments, "rank", orders.rank)
        world_size = _given(arguments, "world_size", orders.world_size)
        spawn.adopt(rank)
        endings.require_world_size(world_size, "init_process_group")
        _use_gloo(arguments)
        arguments.pop("init_method", None)
        store = FileStore(os.path.join(orders.folder, f"store-{spawn.rounds()}-{len(_worlds)}"), -1)
        if rank != orders.rank:
            raise RuntimeError(
                f"rank {orders.rank} tells init_process_group that it is rank {rank}"
            )
        _worlds.append(store)
        _numbers.clear()
        arguments.update(store=store, rank=rank, world_size=world_size)

    @edit_arguments(c10d, "new_group", dist, device_mesh)
    def new_group(arguments: dict[str, Any]) -> None:
        _use_gloo(arguments)

    @edit_arguments(c10d, "_new_process_group_helper")
    def create(arguments: dict[str, Any]) -> None:
        given = list(arguments["global_ranks_in_group"])
        members = given or list(range(arguments["group_size"]))
        if not given or orders.rank in members:
            name = "new_group" if given else "init_process_group"
            number = _declare(arguments["group_name"], members)
            waits.issue(number, "create", waits=True, operation=name)

    @around(c10d, "_new_process_group_helper")
    def keep(original: Function, *args: Any, **keywords: Any) -> Any:
        kept_alive.append(original(*args, **keywords))
        return kept_alive[-1]

    @around(dist, "get_backend")
    def get_backend(original: Function, /, *args: Any, **keywords: Any) -> Any:
        backend = original(*args, **keywords)
        return "nccl" if _asked_for_nccl[0] and frames.called_by_user() else backend

    @around(TCPStore, "__init__")
    def on_loopback(original: Function, store: Any, *args: Any, **keywords: Any) -> None:
        send("meets")
        keywords.pop("host_name", None)
        original(store, "127.0.0.1", *args[1:], **keywords)

    @around(device_mesh.DeviceMesh, "__init__")
    def mesh(original: Function, self: Any, *args: Any, **keywords: Any) -> None:
        original(self, *args, **keywords)
        if keywords.get("_init_backend", True):
            _report_mesh(self)
