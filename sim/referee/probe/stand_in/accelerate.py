"""Makes accelerate and the Trainer take the paths that they take on GPUs, so that FSDP, DeepSpeed
and Join really run. Only the device is the CPU."""

import os
from types import ModuleType
from typing import Any

from ..channel import note
from ..patching import Function, after_import, around, edit_arguments


def _uses_deepspeed() -> bool:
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
    def without_autocast(arguments: dict[str, Any]) -> None:
        asked = arguments.get("mixed_precision") or os.getenv("ACCELERATE_MIXED_PRECISION", "no")
        # DeepSpeed casts the model itself, and refuses settings that differ from its own.
        if asked != "no" and not _uses_deepspeed() and arguments.get("_from_accelerator"):
            note("stand_in", "autocast")
            arguments["mixed_precision"] = "no"


def _plugins(module: ModuleType) -> None:
    vars(module)["is_cuda_available"] = lambda: True  # FSDP's plugin asks for `sync_module_states`.


def _training_arguments(module: ModuleType) -> None:
    vars(module)["is_torch_bf16_gpu_available"] = lambda: True

    @around(module.TrainingArguments, "__post_init__")
    def settle(original: Function, settings: Any) -> None:
        halves = ("bf16", "fp16", "bf16_full_eval", "fp16_full_eval")
        for name in ("tf32",) if settings.deepspeed or _uses_deepspeed() else ("tf32", *halves):
            if getattr(settings, name, False):
                note("stand_in", f"the Trainer's {name}")
                setattr(settings, name, None if name == "tf32" else False)
        original(settings)


def install() -> None:
    os.environ["ACCELERATE_TORCH_DEVICE"] = "cpu"
    after_import("accelerate.state", _state)
    after_import("accelerate.utils.dataclasses", _plugins)
    after_import("transformers.training_args", _training_arguments)
