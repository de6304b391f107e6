"""Makes accelerate take the paths that it takes on GPUs, so that FSDP, DeepSpeed and Join really
run. Only the device is the CPU."""

import os
from types import ModuleType
from typing import Any

from ..patching import Function, after_import, around, edit_arguments
from . import precision, short_passes


def uses_deepspeed() -> bool:
    return os.getenv("ACCELERATE_USE_DEEPSPEED", "").lower() == "true"


def _state(module: ModuleType) -> None:
    @around(module.PartialState, "_prepare_backend")
    def choose(
        original: Function,
        state: Any,
        cpu: bool = False,
        sagemaker_dp: bool = False,
        backend: Any = None,
    ) -> Any:
        if cpu or int(os.getenv("LOCAL_RANK", "-1")) == -1:
            return original(state, cpu, sagemaker_dp, backend)
        return backend or "nccl", module.DistributedType.MULTI_GPU

    @edit_arguments(module.AcceleratorState, "__init__")
    def settle_precision(arguments: dict[str, Any]) -> None:
        asked = arguments.get("mixed_precision") or os.getenv("ACCELERATE_MIXED_PRECISION", "no")
        # DeepSpeed casts the model itself, and refuses settings that differ from its own.
        if asked != "no" and not uses_deepspeed() and arguments.get("_from_accelerator"):
            arguments["mixed_precision"] = "bf16" if precision.is_kept() else "no"


def _accelerator(module: ModuleType) -> None:
    vars(module)["is_bf16_available"] = lambda *_: True

    @around(module.Accelerator, "__init__")
    def make(original: Function, self: Any, *args: Any, **keywords: Any) -> None:
        original(self, *args, **keywords)
        short_passes.state.accumulation = self.gradient_accumulation_steps


def _plugins(module: ModuleType) -> None:
    vars(module)["is_cuda_available"] = lambda: True  # FSDP's plugin asks for `sync_module_states`.


def install() -> None:
    os.environ["ACCELERATE_TORCH_DEVICE"] = "cpu"
    after_import("accelerate.state", _state)
    after_import("accelerate.accelerator", _accelerator)
    after_import("accelerate.utils.dataclasses", _plugins)
