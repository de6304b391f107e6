"""Makes Lightning, accelerate and the Trainer run on CPU a job that asks them for GPUs."""

import os
import sys
from types import ModuleType
from typing import Any

from . import endings, groups
from .channel import note, orders
from .patching import Function, after_import, around, edit_arguments

_LIGHTNING_CONNECTORS = {
    "lightning.pytorch.trainer.connectors.accelerator_connector": "_AcceleratorConnector",
    "pytorch_lightning.trainer.connectors.accelerator_connector": "_AcceleratorConnector",
    "lightning.fabric.connector": "_Connector",
    "lightning_fabric.connector": "_Connector",
}


def _device_count(devices: Any) -> int:
    if devices in ("auto", -1, "-1", None):
        return orders.local_world_size
    if isinstance(devices, str):
        return len(devices.strip(",").split(",")) if "," in devices else int(devices)
    return devices if isinstance(devices, int) else len(devices)


def _lightning(module: ModuleType) -> None:
    @edit_arguments(getattr(module, _LIGHTNING_CONNECTORS[module.__name__]), "__init__")
    def connect(arguments: dict[str, Any]) -> None:
        if arguments.get("accelerator", "auto") != "cpu":
            note("stand_in", "Lightning's accelerator")
            if "16" in str(arguments.get("precision")):
                note("stand_in", "autocast")
                arguments["precision"] = "32-true"
        devices = _device_count(arguments.get("devices", "auto"))
        ranks = devices * arguments.get("num_nodes", 1)
        # A job may test on one device what it trained on many.
        if not orders.reference_rows and not (ranks == 1 and groups.has_met()):
            endings.require_world_size(ranks, "devices")
        arguments.update(accelerator="cpu", devices=min(devices, orders.local_world_size))
        if orders.reference_rows:
            arguments["num_nodes"] = 1
        if isinstance(strategy := arguments.get("strategy"), str):
            arguments["strategy"] = strategy.replace("_spawn", "").replace("_fork", "")


def _training_arguments(module: ModuleType) -> None:
    @around(module.TrainingArguments, "__post_init__")
    def settle(original: Function, settings: Any) -> None:
        for name in ("bf16", "fp16", "tf32", "bf16_full_eval", "fp16_full_eval"):
            if getattr(settings, name, False):
                note("stand_in", f"the Trainer's {name}")
                setattr(settings, name, None if name == "tf32" else False)
        settings.use_cpu = True
        settings.ddp_backend = "gloo" if orders.world_size > 1 else None
        original(settings)


def _accelerate(module: ModuleType) -> None:
    @edit_arguments(module.AcceleratorState, "__init__")
    def state(arguments: dict[str, Any]) -> None:
        if arguments.get("mixed_precision") not in (None, "no"):
            note("stand_in", "autocast")
            arguments["mixed_precision"] = "no"

    @edit_arguments(module.PartialState, "__init__")
    def partial_state(arguments: dict[str, Any]) -> None:
        arguments["cpu"] = True
        if arguments.get("kwargs", {}).get("backend"):
            arguments["kwargs"]["backend"] = "gloo"


def note_rank() -> None:
    """Lightning reads its rank when it is imported, which was before this rank was forked."""
    for name in ("lightning.fabric.utilities.rank_zero", "lightning_fabric.utilities.rank_zero"):
        if name in sys.modules:
            sys.modules[name].rank_zero_only.rank = orders.rank


def install() -> None:
    os.environ.update(ACCELERATE_USE_CPU="true", ACCELERATE_TORCH_DEVICE="cpu")
    for name in _LIGHTNING_CONNECTORS:
        after_import(name, _lightning)
    after_import("transformers.training_args", _training_arguments)
    after_import("accelerate.state", _accelerate)
