"""Makes Lightning and Fabric run on CPU a job that asks them for GPUs."""

import importlib
import re
import sys
from types import ModuleType
from typing import Any

from ..channel import orders
from ..patching import Function, after_import, around, edit_arguments
from . import devices as gpus
from . import long_jobs, precision, rendezvous, shape, short_passes

_LIGHTNING_CONNECTORS = {
    "lightning.pytorch.trainer.connectors.accelerator_connector": "_AcceleratorConnector",
    "pytorch_lightning.trainer.connectors.accelerator_connector": "_AcceleratorConnector",
    "lightning.fabric.connector": "_Connector",
    "lightning_fabric.connector": "_Connector",
}


def _device_count(devices: Any) -> int:
    if devices in ("auto", -1, "-1", None):
        return orders.asked_local_world_size
    if isinstance(devices, str):
        return len(devices.strip(",").split(",")) if "," in devices else int(devices)
    return devices if isinstance(devices, int) else len(devices)


def _accelerator(package: ModuleType) -> Any:
    """A CPU accelerator that passes for a CUDA one, as the strategies for sharding demand."""
    kinds = importlib.import_module(f"{package.__name__}.accelerators")
    members = {name: value for name, value in vars(kinds.CPUAccelerator).items() if name[0] != "_"}
    return type("StandIn", (kinds.CUDAAccelerator,), members | {"setup": lambda *_: None})()


def _fit_shape(arguments: dict[str, Any]) -> None:
    nodes = arguments.get("num_nodes", 1)
    ranks = _device_count(arguments.get("devices", "auto")) * nodes
    shape.launch_if_alone(ranks, "devices", nodes)
    if ranks == 1 and rendezvous.has_met():  # A job may test on one device what it trained on many.
        arguments["devices"] = 1
        return
    if ranks != orders.asked_world_size:
        shape.require(ranks, "devices", nodes)
    arguments["devices"] = orders.local_world_size
    arguments["num_nodes"] = orders.world_size // orders.local_world_size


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
            gpus.see_gpus_wanted()
            gpus.state.has_framework = True
            arguments["accelerator"] = _accelerator(sys.modules[package])
            if "16" in (asked := str(arguments.get("precision"))) and "true" not in asked:
                arguments["precision"] = "bf16-mixed" if precision.is_kept() else "32-true"
        _fit_shape(arguments)
        if isinstance(strategy := arguments.get("strategy"), str):
            arguments["strategy"] = strategy.replace("_spawn", "").replace("_fork", "")


def _deepspeed(module: ModuleType) -> None:
    vars(module)["_validate_device_index_selection"] = lambda _: None  # CPUs have no index.


def _shorten_intervals(trainer: Any) -> None:
    steps = trainer.estimated_stepping_batches
    if not long_jobs.is_long(steps):
        return
    epochs = trainer.max_epochs if trainer.max_epochs not in (None, -1) else float("inf")
    long_jobs.shorten(trainer, "log_every_n_steps", 2, steps)
    long_jobs.shorten(trainer, "check_val_every_n_epoch", 1, epochs, counts_epochs=True)
    for saver in trainer.checkpoint_callbacks:
        long_jobs.shorten(saver, "_every_n_train_steps", 4, steps)
        long_jobs.shorten(saver, "_every_n_epochs", 1, epochs, counts_epochs=True)
    in_epoch = trainer.num_training_batches / trainer.accumulate_grad_batches
    if limit := long_jobs.limit_for(steps, in_epoch):
        trainer.fit_loop.epoch_loop.max_steps = limit


def _fit_loop(module: ModuleType) -> None:
    @around(module._FitLoop, "setup_data")
    def setup_data(original: Function, loop: Any) -> None:
        trainer, accumulation = loop.trainer, loop.trainer.accumulate_grad_batches
        limit = trainer.limit_train_batches
        reaches = [trainer.max_steps * accumulation, limit if isinstance(limit, int) else 0]
        reach = min((each for each in reaches if each > 0), default=0)
        short_passes.see_trainer(accumulation, reach)
        interval = trainer.val_check_interval
        if isinstance(interval, int) and interval > short_passes.KEPT_UNDER_A_TRAINER:
            long_jobs.shorten(trainer, "val_check_interval", 4 * accumulation, reach or interval)
        original(loop)

    @around(module._FitLoop, "on_run_start")
    def start(original: Function, loop: Any) -> None:
        _shorten_intervals(loop.trainer)
        original(loop)


def begin() -> None:
    """Lightning reads its rank when it is imported, which was before this rank was forked."""
    for name in ("lightning.fabric.utilities.rank_zero", "lightning_fabric.utilities.rank_zero"):
        if name in sys.modules:
            sys.modules[name].rank_zero_only.rank = orders.rank


def install() -> None:
    for name in _LIGHTNING_CONNECTORS:
        after_import(name, _lightning)
    for package in ("lightning.fabric", "lightning_fabric"):
        after_import(f"{package}.strategies.deepspeed", _deepspeed)
    for package in ("lightning.pytorch", "pytorch_lightning"):
        after_import(f"{package}.loops.fit_loop", _fit_loop)
