"""The Trainer of transformers: its settings for GPUs, and its intervals."""

from types import ModuleType
from typing import Any

from ..channel import stand_in
from ..patching import Function, after_import, around, edit_arguments
from . import accelerate, long_jobs, precision, short_passes

_COMPILED_OPTIMIZERS = ("8bit", "4bit", "paged", "bnb", "apex")


def _training_arguments(module: ModuleType) -> None:
    vars(module)["is_torch_bf16_gpu_available"] = lambda: True

    @around(module.TrainingArguments, "__post_init__")
    def settle(original: Function, settings: Any) -> None:
        if settings.tf32:
            settings.tf32 = None
        # DeepSpeed casts the model itself.
        if not (settings.deepspeed or accelerate.uses_deepspeed()):
            settings.bf16 = (settings.bf16 or settings.fp16) and precision.is_kept()
            settings.fp16 = settings.bf16_full_eval = settings.fp16_full_eval = False
        optimizer = getattr(settings.optim, "value", settings.optim)
        if any(word in optimizer for word in _COMPILED_OPTIMIZERS):
            stand_in(f"adamw_torch for {optimizer}")
            settings.optim = "adamw_torch"
        if getattr(settings, "use_liger_kernel", False):
            stand_in("PyTorch's own kernels for Liger's")
            settings.use_liger_kernel = False
        original(settings)


def _trainer(module: ModuleType) -> None:
    @edit_arguments(module.Trainer, "train")
    def train(arguments: dict[str, Any]) -> None:
        settings = arguments["self"].args
        accumulation = settings.gradient_accumulation_steps
        short_passes.see_trainer(accumulation, max(settings.max_steps, 0) * accumulation)


def _callbacks(module: ModuleType) -> None:
    @around(module.CallbackHandler, "on_train_begin")
    def begin(original: Function, handler: Any, args: Any, state: Any, *rest: Any) -> Any:
        steps = state.max_steps
        if long_jobs.is_long(steps):
            for name, short in (("logging_steps", 2), ("eval_steps", 4), ("save_steps", 4)):
                if long_jobs.shorten(state, name, short, steps):
                    setattr(args, name, short)
            args.eval_delay = 0
            try:
                in_epoch = len(handler.train_dataloader) / args.gradient_accumulation_steps
            except TypeError:
                in_epoch = float("inf")
            state.max_steps = long_jobs.limit_for(steps, in_epoch) or steps
        return original(handler, args, state, *rest)


def install() -> None:
    after_import("transformers.training_args", _training_arguments)
    after_import("transformers.trainer", _trainer)
    after_import("transformers.trainer_callback", _callbacks)
