"""The ranks meet on our rendezvous, and over gloo, whatever the script asks for."""

import os
import urllib.parse
from typing import Any

import torch.distributed as dist
from torch._C._distributed_c10d import FileStore, TCPStore
from torch.distributed import device_mesh
from torch.distributed import distributed_c10d as c10d
from torch.nn.parallel import DistributedDataParallel

from .. import frames
from ..channel import orders, send, stand_in
from ..observe import groups, passes
from ..patching import Function, around, edit_arguments
from . import devices, shape, spawn

# Freeing a group or a DDP object after destroy_process_group can deadlock on the GIL.
_kept_alive: list[Any] = []


def has_met() -> bool:
    return groups.state.worlds > 0


def _given(arguments: dict[str, Any], name: str, usual: int) -> int:
    """The rank or world size that the script asks for, wherever it says so."""
    query = urllib.parse.parse_qs(urllib.parse.urlparse(arguments.get("init_method") or "").query)
    value = int(arguments.get(name, -1))
    return value if value >= 0 else int(query.get(name, [os.environ.get(name.upper(), usual)])[0])


def _use_gloo(arguments: dict[str, Any], usual: str) -> None:
    groups.state.next_backend = asked = str(arguments.get("backend") or usual).lower()
    if "nccl" in asked:
        stand_in("gloo for NCCL")
    arguments["backend"] = "gloo"
    if (device := arguments.pop("device_id", None)) is not None:
        devices.set_device(device)
    arguments.pop("pg_options", None)


def install() -> None:
    @edit_arguments(c10d, "init_process_group", dist, device_mesh)
    def init_process_group(arguments: dict[str, Any]) -> None:
        rank = _given(arguments, "rank", orders.rank)
        world_size = _given(arguments, "world_size", orders.world_size)
        shape.launch_if_alone(world_size, "init_process_group")
        spawn.adopt(rank)
        shape.require(world_size, "init_process_group")
        _use_gloo(arguments, "")
        arguments.pop("init_method", None)
        if rank != orders.rank:
            raise RuntimeError(
                f"rank {orders.rank} tells init_process_group that it is rank {rank}"
            )
        name = f"store-{passes.state.spawns}-{groups.state.worlds}"
        store = FileStore(os.path.join(orders.folder, name), -1)
        _kept_alive.append(store)
        groups.begin_world()
        arguments.update(store=store, rank=rank, world_size=world_size)

    @edit_arguments(c10d, "new_group", dist, device_mesh)
    def new_group(arguments: dict[str, Any]) -> None:
        # A mesh on GPUs passes on the default group's backend, which it is told is gloo.
        if frames.caller().f_code.co_filename == device_mesh.__file__:
            arguments["backend"] = None
        _use_gloo(arguments, groups.of(None).backend)

    @around(c10d, "_new_process_group_helper")
    def keep(original: Function, *args: Any, **keywords: Any) -> Any:
        _kept_alive.append(original(*args, **keywords))
        return _kept_alive[-1]

    @edit_arguments(DistributedDataParallel, "__init__")
    def wrap(arguments: dict[str, Any]) -> None:
        _kept_alive.append(arguments["self"])

    @around(dist, "get_backend")
    def get_backend(original: Function, group: Any = None) -> Any:
        backend = original(group)
        return (frames.called_by_user() and groups.of(group).backend) or backend

    @around(TCPStore, "__init__")
    def on_loopback(original: Function, store: Any, *args: Any, **keywords: Any) -> None:
        send("meets")
        keywords.pop("host_name", None)
        original(store, "127.0.0.1", *args[1:], **keywords)
