"""Makes Lightning and Fabric run on CPU a job that asks them for GPUs."""

import importlib
import re
import sys
from types import ModuleType
from typing import Any

from ..channel import note, orders
from ..observe import endings, groups
from ..patching import after_import, edit_arguments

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


def _accelerator(package: ModuleType) -> Any:
    """A CPU accelerator that passes for a CUDA one, as the strategies for sharding demand."""
    kinds = importlib.import_module(f"{package.__name__}.accelerators")
    members = {name: value for name, value in vars(kinds.CPUAccelerator).items() if name[0] != "_"}
    return type("StandIn", (kinds.CUDAAccelerator,), members | {"setup": lambda *_: None})()


def _lightning(module: ModuleType) -> None:
    package = re.split(r"\.(?:trainer|connector)", module.__name__)[0]

    connector = getattr(module, _LIGHTNING_CONNECTORS[module.__name__])
    check = connector._check_strategy_and_fallback

    def check_as_for_gpus(self: Any) -> None:
        """Fabric allows FSDP by the accelerator's name."""
        accelerator = self._accelerator_flag
        self._accelerator_flag = "cuda" if type(accelerator).__name__ == "StandIn" else accelerator
        check(self)
        self._accelerator_flag = accelerator

    connector._check_strategy_and_fallback = check_as_for_gpus

    @edit_arguments(connector, "__init__")
    def connect(arguments: dict[str, Any]) -> None:
        if arguments.get("accelerator", "auto") != "cpu":
            note("stand_in", "Lightning's accelerator")
            arguments["accelerator"] = _accelerator(sys.modules[package])
            if "16" in str(arguments.get("precision")):
                note("stand_in", "autocast")
                arguments["precision"] = "32-true"
        devices = _device_count(arguments.get("devices", "auto"))
        ranks = devices * arguments.get("num_nodes", 1)
        # A job may test on one device what it trained on many.
        if not orders.reference_rows and not (ranks == 1 and groups.has_met()):
            endings.require_world_size(ranks, "devices")
        arguments["devices"] = min(devices, orders.local_world_size)
        if orders.reference_rows:
            arguments["num_nodes"] = 1
        if isinstance(strategy := arguments.get("strategy"), str):
            arguments["strategy"] = strategy.replace("_spawn", "").replace("_fork", "")


def _deepspeed(module: ModuleType) -> None:
    vars(module)["_validate_device_index_selection"] = lambda _: None  # CPUs have no index.


def note_rank() -> None:
    """Lightning reads its rank when it is imported, which was before this rank was forked."""
    for name in ("lightning.fabric.utilities.rank_zero", "lightning_fabric.utilities.rank_zero"):
        if name in sys.modules:
            sys.modules[name].rank_zero_only.rank = orders.rank


def install() -> None:
    for name in _LIGHTNING_CONNECTORS:
        after_import(name, _lightning)
    for package in ("lightning.fabric", "lightning_fabric"):
        after_import(f"{package}.strategies.deepspeed", _deepspeed)
