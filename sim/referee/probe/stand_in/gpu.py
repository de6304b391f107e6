"""CPU stand-ins for GPUs. The user's own code is told that there is a GPU for each local rank, so
that it takes the branches that it takes on a cluster. Libraries are told that there is none."""

import contextlib
import os
import time
from collections import defaultdict
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
import torch.cuda.nccl
import torch.distributed as dist
import torch.utils._device
from torch.distributed import device_mesh
from torch.nn.parallel import DistributedDataParallel

from .. import frames
from ..channel import note, orders
from ..patching import Function, after_import, around, edit_arguments

Device = torch.device
CPU = Device("cpu")
MEMORY = 80 << 30

_FACTORIES = """
    zeros_like ones_like empty_like full_like rand_like randn_like randint_like normal from_file
    hann_window
"""
_TENSOR_FACTORIES = "new_zeros new_ones new_empty new_full new_tensor"
_NOTHING = """
    set_device set_device_index set_device_idx set_stream synchronize empty_cache init
    ipc_collect reset_peak_memory_stats reset_max_memory_allocated reset_max_memory_cached
    reset_accumulated_memory_stats set_per_process_memory_fraction set_rng_state
    set_rng_state_all
"""
_ZERO = """
    memory_allocated max_memory_allocated memory_reserved max_memory_reserved memory_cached
    max_memory_cached utilization
"""


def is_gpu(device: Any) -> bool:
    if isinstance(device, Device):
        return device.type == "cuda"
    return type(device) is int or (isinstance(device, str) and device.startswith("cuda"))


def on_cpu(device: Any) -> Any:
    if not is_gpu(device):
        return device
    note("stand_in", "cuda devices")
    return CPU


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


def _local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", orders.rank))


def _answer(owner: Any, name: str, answer: Function, for_libraries: Function | None = None) -> None:
    """Without `for_libraries`, everyone gets the same answer."""
    if not hasattr(owner, name):
        return

    @around(owner, name)
    def call(_: Function, /, *args: Any, **keywords: Any) -> Any:
        if frames.called_by_user():
            note("stand_in", "torch.cuda")
        elif for_libraries:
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
            ("current_device", "current_device_index", "current_device_idx"), _local_rank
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
        _answer(module, "device_count", lambda: orders.local_world_size, int)
    _answer(torch.cuda, "is_bf16_supported", lambda: True, bool)
    _answer(torch.accelerator, "current_accelerator", lambda: Device("cuda"), lambda: None)
    _answer(dist, "is_nccl_available", lambda: True, bool)
    _answer(torch.cuda.nccl, "version", lambda: (2, 27, 0))
    for name in ("range_push", "range_pop", "mark"):
        _answer(torch.cuda.nvtx, name, lambda: None)
    stand_ins = {"Stream": Stream, "Event": Event, "device": Stream}
    stand_ins |= {
        name: getattr(torch, name)
        for name in dir(torch.cuda)
        if name.endswith("Tensor") and hasattr(torch, name)
    }
    vars(torch.cuda).update(stand_ins)


def _with_device_on_cpu(original: Function, /, *args: Any, **keywords: Any) -> Any:
    if "device" in keywords:
        keywords["device"] = on_cpu(keywords["device"])
    keywords.pop("pin_memory", None)
    return original(*args, **keywords)


def _move(original: Function, self: Any, /, *args: Any, **keywords: Any) -> Any:
    return _with_device_on_cpu(original, self, *map(on_cpu, args[:1]), *args[1:], **keywords)


def _install_placement() -> None:
    factories = [each.__name__ for each in torch.utils._device._device_constructors()]
    for name in {*factories, *_FACTORIES.split()} & vars(torch).keys():
        operator = torch.jit._builtins._find_builtin(getattr(torch, name))  # type: ignore[no-untyped-call]
        around(torch, name)(_with_device_on_cpu)
        if operator:
            torch.jit._builtins._register_builtin(getattr(torch, name), operator)
    for name in _TENSOR_FACTORIES.split():
        around(torch.Tensor, name)(_with_device_on_cpu)
    around(torch.Tensor, "to")(_move)
    around(torch.nn.Module, "to")(_move)
    around(torch.utils._device.DeviceContext, "__init__")(_move)
    around(torch.Tensor, "cuda")(lambda _, self, *__, **___: self.to("cuda"))
    for name in ("pin_memory", "record_stream"):
        around(torch.Tensor, name)(lambda _, self, *__, **___: self)

    @edit_arguments(torch, "load")
    def load(arguments: dict[str, Any]) -> None:
        arguments["map_location"] = "meta" if str(arguments.get("map_location")) == "meta" else CPU


def _install_classes() -> None:
    """These classes cannot be patched, so the user's code is given others under their names."""
    real = {name: vars(torch).pop(name) for name in ("device", "Generator")}

    def stand_in(name: str, make: Function) -> type:
        methods = {
            "__call__": lambda _, *args, **keywords: make(*args, **keywords),
            "__instancecheck__": lambda _, value: isinstance(value, real[name]),
        }
        return type("StandIn", (type,), methods)(name, (), {"__module__": "torch"})  # type: ignore[no-any-return]

    def device(*args: Any, **keywords: Any) -> Any:
        return Device(*(("cuda", *args) if args and type(args[0]) is int else args), **keywords)

    own = {
        "device": stand_in("device", device),
        "Generator": stand_in("Generator", lambda *_, **__: real["Generator"]()),
    }

    @around(torch, "__getattr__")
    def find(original: Function, name: str) -> Any:
        if name in real:
            return (own if frames.called_by_user() else real)[name]
        return original(name)


def _fsdp(module: ModuleType) -> None:
    @edit_arguments(module.FullyShardedDataParallel, "__init__")
    def wrap(arguments: dict[str, Any]) -> None:
        arguments["device_id"] = CPU

    from torch.distributed.fsdp import _init_utils

    vars(_init_utils)["_check_module_states_for_sync_module_states"] = lambda _: None


def _install_training() -> None:
    @edit_arguments(DistributedDataParallel, "__init__")
    def wrap(arguments: dict[str, Any]) -> None:
        arguments.pop("output_device", None)
        if arguments.pop("device_ids", None):
            note("stand_in", "cuda devices")

    @edit_arguments(dist.distributed_c10d, "barrier", dist)
    def barrier(arguments: dict[str, Any]) -> None:
        arguments.pop("device_ids", None)

    def cpu_mesh(arguments: dict[str, Any]) -> None:
        arguments["device_type"] = str(on_cpu(arguments["device_type"]))

    edit_arguments(device_mesh, "init_device_mesh", dist)(cpu_mesh)
    edit_arguments(device_mesh.DeviceMesh, "__init__")(cpu_mesh)

    def disabled(name: str, device: str) -> Function:
        def edit(arguments: dict[str, Any]) -> None:
            if is_gpu(arguments.get(device, "cuda")) and arguments.get("enabled", True):
                note("stand_in", name)
                arguments["enabled"] = False
                arguments.pop("dtype", None)

        return edit

    edit_arguments(torch.autocast, "__init__")(disabled("autocast", "device_type"))
    edit_arguments(torch.amp.GradScaler, "__init__")(disabled("GradScaler", "device"))

    @around(torch, "compile")
    def run_eagerly(original: Function, model: Any = None, **_: Any) -> Any:
        if frames.called_by_user():
            note("stand_in", "torch.compile")
        return original(model, backend="eager")

    torch.compiler.set_stance("force_eager")
    after_import("torch.distributed.fsdp.fully_sharded_data_parallel", _fsdp)


def install() -> None:
    _install_queries()
    _install_placement()
    _install_training()
    _install_classes()
