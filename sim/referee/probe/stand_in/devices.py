"""Keeps every tensor on CPU, and remembers where it would be on a cluster.

Only tensors that the user's code makes or moves are tracked. Of others, the device is not known.
"""

import os
import sys
from dataclasses import dataclass
from typing import Any

import torch
import torch.utils._device

from .. import frames
from ..channel import orders, send_once, stand_in
from ..patching import Function, around, edit_arguments, replace_class
from ..tags import Tags

Device = torch.device
CPU = Device("cpu")
ON_CPU, ON_SOME_GPU = -1, -2  # Any other place is the index of a GPU.

_LIKE_FACTORIES = "zeros_like ones_like empty_like full_like rand_like randn_like randint_like"
_OTHER_FACTORIES = "normal from_file hann_window"
_TENSOR_FACTORIES = "new_zeros new_ones new_empty new_full new_tensor"
# These may return a tensor that they were given, or make one where that is.
_FOLLOW_ARGUMENT = {*_LIKE_FACTORIES.split(), "normal", "as_tensor", "asarray"}


@dataclass
class State:
    current: int = 0
    is_set: bool = False
    last_used: int | None = None  # The GPU to which the user's code last moved something.
    builds_on_gpu: bool = False  # Some module may have been made there, and never moved.
    has_default: bool = False
    has_framework: bool = False


state = State()
_places: Tags[int] = Tags()
_moved_modules: Tags[bool] = Tags()
_guesses: dict[int, Device] = {}  # The devices that were told of tensors whose place is not known.
on_gpu_use: list[Function] = []  # Gets the index of each GPU that the user's code names.


def is_gpu(device: Any) -> bool:
    if isinstance(device, Device):
        return device.type == "cuda"
    return type(device) is int or (isinstance(device, str) and device.startswith("cuda"))


def see_gpus_wanted() -> None:
    stand_in("CPU for GPUs")
    send_once("wants_gpus")


def on_cpu(device: Any) -> Any:
    if not is_gpu(device):
        return device
    see_gpus_wanted()
    return CPU


def has_framework() -> bool:
    """Frameworks set the device and move tensors, and are told here that the device is the CPU."""
    shared = getattr(sys.modules.get("accelerate.state"), "PartialState", None)
    return bool(shared and shared._shared_state) or state.has_framework


def _index_of(device: Any) -> int:
    if any(device is guess for guess in _guesses.values()):
        return ON_SOME_GPU
    index = device if type(device) is int else Device(device).index
    if index is None:
        return ON_SOME_GPU if has_framework() and not state.is_set else state.current
    if frames.called_by_user():
        for hook in on_gpu_use:
            hook(index)
    return index


def set_device(device: Any) -> None:
    if is_gpu(device) and (index := _index_of(device)) >= 0:
        state.current, state.is_set = index, True


def current_device() -> int:
    is_frameworks = has_framework() and not state.is_set
    return local_rank() if is_frameworks or not frames.called_by_user() else state.current


def local_rank() -> int:
    return orders.rank % orders.local_world_size % gpu_count()


def visible_gpus() -> list[str]:
    return [each for each in os.getenv("CUDA_VISIBLE_DEVICES", "").split(",") if each.strip()]


def gpu_count() -> int:
    """In a smaller shape than the real one, a node has a GPU for each of its ranks."""
    count = len(visible_gpus()) or orders.gpus or orders.local_world_size
    is_real_shape = orders.local_world_size == orders.asked_local_world_size
    return count if is_real_shape else min(count, orders.local_world_size)


def place_of(tensor: torch.Tensor) -> int | None:
    place = _places.get(tensor)
    return _places.get(tensor._base) if place is None else place


def was_moved(model: torch.nn.Module) -> bool:
    return state.builds_on_gpu or any(map(_moved_modules.get, model.modules()))


def _place_for(device: Any) -> int | None:
    if is_gpu(device):
        index = _index_of(device)
        if index >= 0 and frames.called_by_user():
            state.last_used = index
        return index
    # A device that says "cpu" may be a framework's, or that of a tensor, which would be a GPU.
    return ON_CPU if isinstance(device, str) and device == "cpu" and not has_framework() else None


def _make(original: Function, /, *args: Any, **keywords: Any) -> Any:
    device = keywords.get("device")
    keywords.pop("pin_memory", None)
    if device is not None:
        keywords["device"] = on_cpu(device)
    tensor = original(*args, **keywords)
    if not frames.called_by_user():
        state.builds_on_gpu |= is_gpu(device) and frames.is_inside("/torch/nn/modules/")
    elif device is not None:
        _places.set(tensor, _place_for(device))
    elif not (state.has_default or (args and isinstance(args[0], torch.Tensor))):
        is_new = original.__name__ not in _FOLLOW_ARGUMENT
        _places.set(tensor, ON_CPU if is_new else None)
    return tensor


def _target(args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, tuple[Any, ...]]:
    """The device that `to` is given, if any, and its arguments for the CPU."""
    device = keywords.get("device", args[0] if args else None)
    if "device" in keywords:
        keywords["device"] = on_cpu(device)
    return None if isinstance(device, torch.dtype) else device, (*map(on_cpu, args[:1]), *args[1:])


def _move_tensor(original: Function, tensor: torch.Tensor, /, *args: Any, **keywords: Any) -> Any:
    device, args = _target(args, keywords)
    moved, before = original(tensor, *args, **keywords), _places.get(tensor)
    if not frames.called_by_user():
        _places.set(moved, None if device is not None else _places.get(moved))
        return moved
    place = before if device is None else _place_for(device)
    if moved is tensor and place is not None and (place == ON_CPU) != (before == ON_CPU):
        if before is not None and type(tensor) is torch.Tensor:
            moved = tensor.clone()  # As on a cluster, the original stays where it was.
        elif place == ON_CPU:
            place = None
    _places.set(moved, place)
    return moved


def _move_module(original: Function, model: Any, /, *args: Any, **keywords: Any) -> Any:
    device, args = _target(args, keywords)
    result = original(model, *args, **keywords)
    if device is not None:
        place = _place_for(device) if frames.called_by_user() else None
        _moved_modules.set(model, place != ON_CPU or None)
        for inner in model.modules():
            _moved_modules.set(inner, _moved_modules.get(model))
        for each in (*model.parameters(), *model.buffers()):
            _places.set(each, place if place != ON_CPU else None)
    return result


def _told_place(tensor: torch.Tensor) -> int | None:
    """The GPU on which the user's code is told that a tensor is, if any."""
    if not frames.is_users(sys._getframe(2).f_code.co_filename) or tensor.is_meta:
        return None
    place = place_of(tensor)
    if has_framework() or place == ON_CPU or state.last_used is None:
        return None
    return ON_SOME_GPU if place is None else place


def _install_answers() -> None:
    real_device = torch.Tensor.device.__get__

    def device(tensor: torch.Tensor) -> Any:
        place = _told_place(tensor)
        if place != ON_SOME_GPU:
            return real_device(tensor) if place is None else Device("cuda", place)
        index = state.last_used or 0
        return _guesses.setdefault(index, Device("cuda", index))

    def get_device(tensor: torch.Tensor) -> int:
        place = _told_place(tensor)
        return -1 if place is None else place if place >= 0 else state.last_used or 0

    def is_cuda(tensor: torch.Tensor) -> bool:
        return _told_place(tensor) is not None

    answers = {"device": property(device), "is_cuda": property(is_cuda), "get_device": get_device}
    for name, answer in answers.items():
        setattr(torch.Tensor, name, answer)


def _install_placement() -> None:
    factories = [each.__name__ for each in torch.utils._device._device_constructors()]
    factories += f"{_LIKE_FACTORIES} {_OTHER_FACTORIES}".split()
    for name in set(factories) & vars(torch).keys():
        operator = torch.jit._builtins._find_builtin(getattr(torch, name))  # type: ignore[no-untyped-call]
        around(torch, name)(_make)
        if operator:
            torch.jit._builtins._register_builtin(getattr(torch, name), operator)
    for name in _TENSOR_FACTORIES.split():
        around(torch.Tensor, name)(_make)
    around(torch.Tensor, "to")(_move_tensor)
    around(torch.Tensor, "cpu")(lambda _, self, **keywords: self.to("cpu", **keywords))
    for name in ("to", "to_empty"):
        around(torch.nn.Module, name)(_move_module)
    for owner in (torch.Tensor, torch.nn.Module):
        around(owner, "cuda")(
            lambda _, self, device=None, *__, **___: self.to("cuda" if device is None else device)
        )
    for name in ("pin_memory", "record_stream"):
        around(torch.Tensor, name)(lambda _, self, *__, **___: self)

    @edit_arguments(torch.utils._device.DeviceContext, "__init__")
    def set_default(arguments: dict[str, Any]) -> None:
        is_meta = str(arguments["device"]) == "meta"
        state.has_default |= not is_meta
        state.builds_on_gpu |= not is_meta
        arguments["device"] = on_cpu(arguments["device"])

    @edit_arguments(torch.nn.Module, "register_buffer")
    def register(arguments: dict[str, Any]) -> None:
        _places.set(arguments["tensor"], None)  # A wrapper may move it.

    @edit_arguments(torch, "load")
    def load(arguments: dict[str, Any]) -> None:
        state.builds_on_gpu |= not arguments.get("weights_only", True)  # It may be a whole model.
        arguments["map_location"] = "meta" if str(arguments.get("map_location")) == "meta" else CPU


def install() -> None:
    _install_placement()
    _install_answers()

    def device(*args: Any, **keywords: Any) -> Any:
        return Device(*(("cuda", *args) if args and type(args[0]) is int else args), **keywords)

    generator = torch.Generator
    replace_class(torch, "device", device)
    replace_class(torch, "Generator", lambda *_, **__: generator())

    @around(os, "putenv")
    def hide_real_gpus(original: Function, name: Any, value: Any) -> None:
        original(name, "" if os.fsdecode(name) == "CUDA_VISIBLE_DEVICES" else value)
