"""Lightning asks a loader for its length before it loads its state, and keeps the answer. A pass
that is resumed on another shape has another length, and the next epoch has yet another."""

import inspect
from collections.abc import Sized
from typing import Any


def renew_length(loader: Sized) -> None:
    """Does nothing unless Lightning's training loop is the caller."""
    loop = _fit_loop()
    if loop is None:
        return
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


def _fit_loop() -> Any:
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").endswith(".loops.fit_loop"):
            return frame.f_locals["self"]
        frame = frame.f_back
    return None
