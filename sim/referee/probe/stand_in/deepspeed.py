"""Runs DeepSpeed on its own CPU accelerator, with nothing compiled."""

import os
from types import ModuleType
from typing import Any

import torch

from ..channel import orders, stand_in
from ..patching import after_import, edit_arguments
from . import devices


class Adam(torch.optim.Adam):
    """Takes the arguments of FusedAdam and of DeepSpeedCPUAdam."""

    def __init__(self, params: Any = None, lr: float = 1e-3, **settings: Any) -> None:
        stand_in("PyTorch's Adam for DeepSpeed's")
        super().__init__(
            settings.get("model_params", params),
            lr,
            **{
                name: settings[name]
                for name in ("betas", "eps", "weight_decay")
                if name in settings
            },
            decoupled_weight_decay=settings.get("adam_w_mode", settings.get("adamw_mode", True)),
        )


def _replace_optimizer(module: ModuleType) -> None:
    name = "FusedAdam" if "fused" in module.__name__ else "DeepSpeedCPUAdam"
    setattr(module, name, type(name, (Adam,), {"__module__": module.__name__}))


def _without_shared_memory(module: ModuleType) -> None:
    """That library would carry all-reduces where the probe cannot see them."""
    vars(module)["build_shm_op"] = lambda: None


def _accelerator(module: ModuleType) -> None:
    module.CPU_Accelerator.is_fp16_supported = lambda _: True
    module.CPU_Accelerator.device_count = lambda _: orders.local_world_size


def _engine(module: ModuleType) -> None:
    @edit_arguments(module.DeepSpeedEngine, "__init__")
    def make(_: dict[str, Any]) -> None:
        devices.state.has_framework = True


def install() -> None:
    after_import("deepspeed.runtime.engine", _engine)
    os.environ["DS_ACCELERATOR"] = "cpu"
    after_import("deepspeed.accelerator.cpu_accelerator", _accelerator)
    after_import("deepspeed.comm.torch", _without_shared_memory)
    after_import("deepspeed.ops.adam.fused_adam", _replace_optimizer)
    after_import("deepspeed.ops.adam.cpu_adam", _replace_optimizer)
