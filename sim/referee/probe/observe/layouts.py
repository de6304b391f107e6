"""Says, by its wrapper's own layout, which shard of a parameter a rank holds, and who else does."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.tensor import DTensor

from ..channel import orders, send_once
from ..patching import Function, after_import, around
from ..tags import Tags


@dataclass(frozen=True)
class Layout:
    wrapper: str
    holders: tuple[int, ...]  # The ranks that hold this same shard.
    shard: tuple[int, ...] = ()  # Its index and the number of shards, along each sharded axis.


_known: Tags[Layout] = Tags()
_uses_fsdp2 = [False]


def _ranks(group: Any) -> tuple[int, ...]:
    return tuple(dist.get_process_group_ranks(group or dist.group.WORLD))


def replicated(wrapper: str, group: Any) -> Layout:
    send_once("trains_together", ranks=_ranks(group))
    return Layout(wrapper, _ranks(group))


def _sharded(wrapper: str, group: Any, holders: tuple[int, ...] = ()) -> Layout:
    ranks = replicated(wrapper, group).holders
    return Layout(wrapper, holders or (orders.rank,), (ranks.index(orders.rank), len(ranks)))


def _of_dtensor(parameter: DTensor) -> Layout | None:
    mesh, shard = parameter.device_mesh, []
    place = mesh.get_coordinate()
    if place is None:
        return None
    index: list[Any] = []
    for axis, placement in enumerate(parameter.placements):
        index.append(slice(None) if placement.is_replicate() else place[axis])
        if not placement.is_replicate():
            shard += [place[axis], mesh.size(axis)]
    holders = tuple(mesh.mesh[tuple(index)].flatten().tolist())
    return Layout("FSDP" if _uses_fsdp2[0] else "DTensor", holders, tuple(shard))


def of(parameter: torch.Tensor) -> Layout | None:
    """None for a parameter that no wrapper knows."""
    known = _known.get(parameter)
    return _of_dtensor(parameter) if known is None and isinstance(parameter, DTensor) else known


def see_deepspeed(engine: Any) -> None:
    group = getattr(engine, "seq_data_parallel_group", None) or engine.data_parallel_group
    for parameter in engine.module.parameters():
        if hasattr(parameter, "ds_tensor"):
            _known.set(parameter, _sharded("ZeRO", parameter.ds_process_group))
        elif getattr(parameter, "allreduce", True):  # An expert's is false.
            _known.set(parameter, replicated("ZeRO", group))


def _fsdp(module: ModuleType) -> None:
    @around(module.FullyShardedDataParallel, "__init__")
    def wrap(original: Function, self: Any, *args: Any, **keywords: Any) -> None:
        original(self, *args, **keywords)
        if self._handle is None:
            return
        across = getattr(self, "_inter_node_pg", None)
        copies = replicated("FSDP", across).holders if across is not None else ()
        if self._handle.uses_sharded_strategy or copies:
            layout = _sharded("FSDP", self.process_group, copies)
        else:
            layout = replicated("FSDP", self.process_group)
        flat = self._handle.flat_param
        for parameter in [flat, *(flat._params or ())]:
            _known.set(parameter, layout)

    @around(module._fully_shard._fsdp_state.FSDPState, "init")
    def shard(original: Function, /, *args: Any, **keywords: Any) -> Any:
        _uses_fsdp2[0] = True
        return original(*args, **keywords)


def install() -> None:
    after_import("torch.distributed.fsdp", _fsdp)
