"""Half precision is slow on CPU, and changes no collective, so the job runs in float32.

A job whose weights are in half precision may not run so. It is then started again with autocast.
"""

from typing import Any

import torch

from ..channel import orders, stand_in
from ..patching import edit_arguments
from . import devices

_was_asked_for = [False]


def was_asked_for() -> bool:
    return _was_asked_for[0]


def is_kept() -> bool:
    """Call this where the job asks for mixed precision. Returns whether it gets it."""
    _was_asked_for[0] = True
    if "autocast" not in orders.fidelities:
        stand_in("float32 for mixed precision")
    return "autocast" in orders.fidelities


def install() -> None:
    @edit_arguments(torch.autocast, "__init__")
    def autocast(arguments: dict[str, Any]) -> None:
        if devices.is_gpu(arguments["device_type"]):
            arguments["enabled"] = arguments.get("enabled", True) and is_kept()
            half = arguments.get("dtype") or torch.float16
            arguments.update(device_type="cpu", dtype=half if arguments["enabled"] else None)

    @edit_arguments(torch.amp.GradScaler, "__init__")
    def scaler(arguments: dict[str, Any]) -> None:
        if arguments.get("enabled", True) and (
            devices.is_gpu(arguments.get("device", "cuda")) or _was_asked_for[0]
        ):
            stand_in("no loss scaling")
            arguments["enabled"] = False
