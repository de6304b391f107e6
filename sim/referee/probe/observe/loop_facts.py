"""Notes how the model is wrapped and the loop is run, for advice and for `--save-scenario`."""

from types import ModuleType
from typing import Any

import torch
from torch.distributed.algorithms.join import Join
from torch.nn.parallel import DistributedDataParallel

from ..channel import note, send
from ..patching import Function, after_import, around


def _notes(owner: Any, name: str, fact: str, value: Any = True) -> None:
    @around(owner, name)
    def call(original: Function, /, *args: Any, **keywords: Any) -> Any:
        note(fact, value)
        return original(*args, **keywords)


def _describe(model: torch.nn.Module) -> None:
    layers = list(model.modules())
    if next(model.buffers(), None) is not None:
        note("has_buffers")
    if any(isinstance(each, torch.nn.SyncBatchNorm) for each in layers):
        note("sync_batch_norm")
    if any(isinstance(each, torch.nn.BatchNorm1d) for each in layers):
        note("batch_norm")


def _fsdp(module: ModuleType) -> None:
    _notes(module.FullyShardedDataParallel, "__init__", "wrapper", "fsdp")
    _notes(module.FullyShardedDataParallel, "no_sync", "sync", "step")
    _notes(module._fully_shard._fsdp_state.FSDPState, "init", "wrapper", "fsdp2")


def _accelerate(module: ModuleType) -> None:
    for name in ("prepare", "gather_for_metrics", "pad_across_processes", "set_trigger"):
        _notes(module.Accelerator, name, f"calls {name}")


def _skipping(module: ModuleType) -> None:
    _notes(module, "skip_first_batches", "calls skip_first_batches")


def install() -> None:
    @around(DistributedDataParallel, "__init__")
    def wrap(original: Function, self: Any, *args: Any, **keywords: Any) -> None:
        original(self, *args, **keywords)
        note("wrapper", "ddp")
        note("find_unused_parameters", bool(self.find_unused_parameters))
        if not self.broadcast_buffers:
            note("broadcast_buffers", False)
        _describe(self.module)

    @around(Join, "__enter__")
    def join(original: Function, self: Any) -> Any:
        if self._enable:
            note("join")
        return original(self)

    @around(Join, "__exit__")
    def run_out(original: Function, self: Any, *error: Any) -> Any:
        if self._enable:
            send("joins")
        return original(self, *error)

    _notes(torch.optim.lr_scheduler.ReduceLROnPlateau, "step", "rates_follow_the_loss")
    _notes(DistributedDataParallel, "no_sync", "sync", "step")
    after_import("torch.distributed.fsdp", _fsdp)
    after_import("accelerate.accelerator", _accelerate)
    after_import("accelerate.data_loader", _skipping)
    for package in ("lightning.pytorch", "pytorch_lightning"):
        after_import(
            f"{package}.trainer.call",
            lambda module: _notes(module, "_call_and_handle_interrupt", "trainer", "lightning"),
        )
    after_import(
        "transformers.trainer",
        lambda module: _notes(module.Trainer, "train", "trainer", "hf-trainer"),
    )
