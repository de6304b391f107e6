"""Lightning asks a loader for its length before it loads its state, and keeps the answer. A pass
that is resumed on another shape has another length, and the next epoch has yet another."""

import functools
import sys
from collections.abc import Sized
from typing import Any

from lockstep._callers import frame_of

PACKAGES = ("lightning.pytorch", "pytorch_lightning")


def renew_length(loader: Sized) -> None:
    """Does nothing unless Lightning's training loop is the caller."""
    frame = frame_of(*(f"{package}.loops.fit_loop" for package in PACKAGES))
    if frame is None:
        return
    loop = frame.f_locals["self"]
    trainer, combined = loop.trainer, loop._combined_loader
    trainer.reload_dataloaders_every_n_epochs = trainer.reload_dataloaders_every_n_epochs or 1
    most = trainer.limit_train_batches
    limit = min(len(loader), most) if isinstance(most, int) else int(len(loader) * most)
    combined.limits = [
        limit if each is loader else before
        for each, before in zip(combined.flattened, combined.limits, strict=True)
    ]
    # After a checkpoint on an epoch's last batch, Lightning starts its count of batches afresh only
    # if that count has reached the length, which is now that of the next epoch.
    progress = loop.epoch_loop.batch_progress
    if progress.is_last_batch and progress.total.completed < progress.total.processed:
        progress.current.completed = max(progress.current.completed, limit)


def exempt_from_rebuild(kind: type) -> None:
    """To predict, Lightning builds every DataLoader again from its parts. This spares one kind."""
    for package in PACKAGES:
        if module := sys.modules.get(f"{package}.trainer.connectors.data_connector"):
            _exempt(module._DataConnector, kind)


@functools.cache
def _exempt(connector: Any, kind: type) -> None:
    original = connector._prepare_dataloader

    def prepare(self: Any, dataloader: Any, *args: Any, **keywords: Any) -> Any:
        if isinstance(dataloader, kind):
            return dataloader
        return original(self, dataloader, *args, **keywords)

    connector._prepare_dataloader = prepare
