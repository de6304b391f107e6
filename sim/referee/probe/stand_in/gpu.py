"""CPU stand-ins for GPUs. The user's own code is told that there is a GPU for each local rank, so
that it takes the branches that it takes on a cluster. Libraries are told that there is none."""

import contextlib
import time
from collections import defaultdict
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
import torch.cuda.nccl
import torch.distributed as dist
from torch.distributed import device_mesh
from torch.nn.parallel import DistributedDataParallel

from .. import frames
from ..channel import stand_in
from ..patching import Function, after_import, around, edit_arguments
from . import devices
from .devices import CPU, Device

MEMORY = 80 << 30
told_of_gpus: list[str] = []  # Parts of the paths of libraries that are, such as launchers.

_NOTHING = """
    set_stream synchronize empty_cache init
    ipc_collect reset_peak_memory_stats reset_max_memory_allocated reset_max_memory_cached
    reset_accumulated_memory_stats set_per_process_memory_fraction set_rng_state
    set_rng_state_all
"""
_ZERO = """
    memory_allocated max_memory_allocated memory_reserved max_memory_reserved memory_cached
    max_memory_cached utilization
"""


class Stream:
    cuda_stream = 0

    def __init__(self, *_: Any, **__: Any) -> None:
        self.recorded = 0.0

    def __enter__(self) -> "Stream":
        return self

    def record(self, *_: Any, **__: Any) -> None:
        self.recorded = time.perf_counter()

    def record_event(self, *_: Any) -> "Event":
        return Event()

    def query(self) -> bool:
        return True

    def synchronize(self, *_: Any) -> None:
        """Work on CPU is done by the time that its call returns."""

    wait = wait_stream = wait_event = __exit__ = synchronize


class Event(Stream):
    def elapsed_time(self, end: "Event") -> float:
        return max(1000 * (end.recorded - self.recorded), 1e-3)


class DeviceContext:
    def __init__(self, device: Any) -> None:
        self.device = device

    def __enter__(self) -> None:
        self.before = devices.state.current
        devices.set_device(self.device)

    def __exit__(self, *_: Any) -> None:
        devices.state.current = self.before


def _answer(owner: Any, name: str, answer: Function, for_libraries: Function | None = None) -> None:
    """Without `for_libraries`, everyone gets the same answer."""
    if not hasattr(owner, name):
        return

    @around(owner, name)
    def call(_: Function, /, *args: Any, **keywords: Any) -> Any:
        file = frames.caller().f_code.co_filename
        if frames.is_users(file):
            devices.see_gpus_wanted()
        elif for_libraries and not any(part in file for part in told_of_gpus):
            return for_libraries()
        return answer()


def _install_queries() -> None:
    properties = SimpleNamespace(
        name="CPU stand-in", major=8, minor=0, total_memory=MEMORY, multi_processor_count=108
    )
    answers: dict[str, Function] = {
        **dict.fromkeys(_NOTHING.split(), lambda: None),
        **dict.fromkeys(_ZERO.split(), int),
        **dict.fromkeys(
            ("current_device", "current_device_index", "current_device_idx"), devices.current_device
        ),
        **dict.fromkeys(("current_stream", "default_stream"), Stream),
        **dict.fromkeys(("stream", "device_index"), contextlib.nullcontext),
        **dict.fromkeys(("mem_get_info", "get_memory_info"), lambda: (MEMORY, MEMORY)),
        "memory_stats": lambda: defaultdict(int),
        "memory_summary": str,
        "get_device_name": lambda: properties.name,
        "get_device_capability": lambda: (properties.major, properties.minor),
        "get_device_properties": lambda: properties,
        "get_rng_state": torch.get_rng_state,
        "get_rng_state_all": lambda: [torch.get_rng_state()],
    }
    for module in (torch.cuda, torch.accelerator):
        for name, answer in answers.items():
            _answer(module, name, answer)
        _answer(module, "is_available", lambda: True, bool)
        _answer(module, "device_count", devices.gpu_count, int)
        for name in {"set_device", "set_device_index", "set_device_idx"} & vars(module).keys():
            around(module, name)(lambda _, device: devices.set_device(device))
    _answer(torch.cuda, "is_bf16_supported", lambda: True, bool)
    _answer(torch.accelerator, "current_accelerator", lambda: Device("cuda"), lambda: None)
    _answer(dist, "is_nccl_available", lambda: True, bool)
    _answer(torch.cuda.nccl, "version", lambda: (2, 27, 0))
    for name in ("range_push", "range_pop", "mark"):
        _answer(torch.cuda.nvtx, name, lambda: None)
    stand_ins = {"Stream": Stream, "Event": Event, "device": DeviceContext}
    stand_ins |= {
        name: getattr(torch, name)
        for name in dir(torch.cuda)
        if name.endswith("Tensor") and hasattr(torch, name)
    }
    vars(torch.cuda).update(stand_ins)
    torch.cpu.Stream.synchronize = Stream.synchronize  # type: ignore[attr-defined]


def _fsdp(module: ModuleType) -> None:
    @edit_arguments(module.FullyShardedDataParallel, "__init__")
    def wrap(arguments: dict[str, Any]) -> None:
        arguments["device_id"] = CPU
        devices.state.builds_on_gpu = True

    from torch.distributed.fsdp import _flat_param, _init_utils

    # It would free the weights that it takes itself to have copied off the GPU.
    around(_flat_param.FlatParamHandle, "to_cpu")(lambda *_: contextlib.nullcontext())
    vars(_init_utils)["_check_module_states_for_sync_module_states"] = lambda _: None


def _install_training() -> None:
    @edit_arguments(DistributedDataParallel, "__init__")
    def wrap(arguments: dict[str, Any]) -> None:
        arguments.pop("output_device", None)
        arguments.pop("device_ids", None)

    @edit_arguments(dist.distributed_c10d, "barrier", dist)
    def barrier(arguments: dict[str, Any]) -> None:
        arguments.pop("device_ids", None)

    def cpu_mesh(arguments: dict[str, Any]) -> None:
        if devices.is_gpu(arguments["device_type"]):
            devices.state.builds_on_gpu = True  # Whatever is sharded over it is moved there.
            if not devices.state.is_set:
                devices.set_device(devices.local_rank())
        arguments["device_type"] = str(devices.on_cpu(arguments["device_type"]))

    edit_arguments(device_mesh, "init_device_mesh", dist)(cpu_mesh)
    edit_arguments(device_mesh.DeviceMesh, "__init__")(cpu_mesh)

    @around(torch, "compile")
    def run_eagerly(original: Function, model: Any = None, **_: Any) -> Any:
        if frames.called_by_user():
            stand_in("eager mode for torch.compile")
        return original(model, backend="eager")

    torch.compiler.set_stance("force_eager")
    after_import("torch.distributed.fsdp.fully_sharded_data_parallel", _fsdp)


def install() -> None:
    _install_queries()
    _install_training()
