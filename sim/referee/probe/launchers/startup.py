"""Runs as each Python process of the command starts, and sees whether it launches a job or is one.

A process shows that it is a job by looking for its peers, or by starting them. It has then done
part of its work, so the command is run again, and this time it is handed over before it begins.
"""

import itertools
import os
import sys
from dataclasses import asdict, replace
from types import ModuleType
from typing import Any, NoReturn

from .. import frames
from ..channel import orders
from ..patching import after_import, install_after_torch
from ..shared_files import read_if_there, write_whole
from . import deepspeed, handover, torchrun
from .handover import Launch

# These do nothing but launch, so what they did in one run of the command need not be done again.
_LAUNCHERS = (
    "torchrun",
    "accelerate",
    "deepspeed",
    "torch.distributed.run",
    "torch.distributed.launch",
    "accelerate.commands.launch",
)
_LAUNCHING_CODE = ["/torch/distributed/run.py", "/accelerate/commands/", "/llamafactory/"]


def _finish(launch: Launch) -> NoReturn:
    handover.hand_over(launch)
    os._exit(0)


def _task_rank() -> int | None:
    """This process is one rank of several that something else has started."""
    if int(os.getenv("SLURM_NTASKS", 1)) > 1 and "LOCKSTEP_TASK" in os.environ:
        return int(os.environ["SLURM_PROCID"])
    is_one_of_many = os.getenv("RANK", "").isdigit() and os.getenv("WORLD_SIZE", "1") != "1"
    return int(os.environ["RANK"]) if is_one_of_many else None


def _as_task(own: Launch) -> Launch:
    is_slurms = "LOCKSTEP_TASK" in os.environ
    ranks = int(os.environ["SLURM_NTASKS" if is_slurms else "WORLD_SIZE"])
    nodes = int(os.environ["SLURM_NNODES"]) if is_slurms else 1
    return replace(own, style="task", nodes=nodes, per_node=ranks // nodes, rank=_task_rank() or 0)


def _turn_of(own: Launch) -> int:
    """How often the command has started this script before."""
    stem = os.path.basename(handover.memo_path(own.folder, own.script, _task_rank()))
    for turn in itertools.count():
        try:
            os.mkdir(handover.path_of(f"{stem}-{turn}"))
        except FileExistsError:
            continue
        return turn
    raise AssertionError


def _install_stand_ins(own: Launch, memo: str) -> None:
    from .. import rank, server
    from ..stand_in import gpu, shape

    def become_a_job(ranks: int, nodes: int, setting: str) -> None:
        is_task = _task_rank() is not None and setting != "nprocs"
        if ranks == 1 and not is_task:  # A step on one GPU runs where it is.
            orders.pid, orders.world_size, orders.local_world_size = os.getpid(), 1, 1
            orders.asked_world_size = 1
            return
        if setting == "devices" and not is_task and int(os.getenv("SLURM_NTASKS", 1)) > 1:
            handover.give_up(
                "Under Slurm, Lightning starts no ranks, and waits for srun's. Put srun before it."
            )
        found = {"is_task": is_task, "nodes": nodes, "per_node": ranks // nodes}
        write_whole(memo, found)
        handover.start_over()
        _finish(_as_job(own, found))

    orders.socket, orders.world_size = -1, 0
    orders.local_world_size = orders.asked_local_world_size = handover.node_gpus()
    orders.folder, orders.job_folder = handover.path_of(""), handover.context()["job_folder"]
    orders.fidelities = [*handover.context()["fidelities"], "full_passes"]
    server.find_script(own.script, own.is_module)
    rank.install_stand_ins()
    gpu.told_of_gpus += _LAUNCHING_CODE
    shape.on_becoming_a_job.append(become_a_job)


def _as_job(own: Launch, found: dict[str, Any]) -> Launch:
    if found["is_task"]:
        return _as_task(own)
    return replace(own, nodes=found["nodes"], per_node=found["per_node"])


def _tell_of_gpus(torch: ModuleType) -> None:
    for module in (torch.cuda, torch.accelerator):
        vars(module).update(device_count=handover.node_gpus)
    for module in (torch.cuda, torch.accelerator):
        real = module.is_available
        vars(module)["is_available"] = lambda real=real: _is_launching() or real()
    torch.accelerator.current_accelerator = lambda *_, **__: (
        torch.device("cuda") if _is_launching() else None
    )


def _is_launching() -> bool:
    """Whether the launcher is asking, and not a library that it imports."""
    for frame in frames.stack():
        if "importlib" in frame.f_code.co_filename:
            return False
        if any(part in frame.f_code.co_filename for part in _LAUNCHING_CODE):
            return True
    return False


def _start_launcher(own: Launch) -> None:
    memo, before = handover.memo_path(own.folder, own.script, own.args), dict(os.environ)
    if known := read_if_there(memo):
        _finish(Launch(**known | {"environment": before | known["environment"]}))

    def remember(launch: Launch) -> None:
        added = dict(launch.environment.items() - before.items())
        write_whole(memo, asdict(launch) | {"environment": added})
        _finish(launch)

    torchrun.install(remember)
    deepspeed.install(remember)
    after_import("torch", _tell_of_gpus)


def main() -> None:
    own = handover.of_python_words("own", sys.executable, sys.orig_argv[1:])
    if own and os.path.basename(own.script) in _LAUNCHERS:
        return _start_launcher(own)
    torchrun.install(handover.hand_over)
    deepspeed.install(_finish)
    if own:
        memo = handover.memo_path(own.folder, own.script, _turn_of(own))
        if found := read_if_there(memo):
            _finish(_as_job(own, found))
        install_after_torch(lambda: _install_stand_ins(own, memo))
