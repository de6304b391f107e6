"""Jobs like those of look_alikes.py, which react to rare events under a framework.

A job's docstring is its verdict, or else the event that must bring out its fault.
"""

import datetime
import signal
import sys
import time

import lightning
import torch
from accelerate import Accelerator
from frameworks import JOBS, OUT, Model, Module, fit, job, rows, trainer_on
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader
from transformers import TrainerCallback


def accelerated(skips, after=lambda accelerator: None):
    accelerator, model = Accelerator(), Model()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    model, optimizer, loader = accelerator.prepare(model, optimizer, DataLoader(rows(), 4))
    for batch in loader:
        loss = model(**batch)["loss"]
        if skips(accelerator, loss.detach()):
            continue
        accelerator.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
        after(accelerator)


@job
def accelerate_skips_alone():
    """nan-loss"""
    accelerated(lambda _, loss: loss.isnan())


@job
def accelerate_skips_together():
    """safe"""
    accelerated(lambda accelerator, loss: accelerator.reduce(loss).isnan())


@job
def accelerate_saves_by_its_own_clock():
    """clock"""
    due = [datetime.datetime.now() + datetime.timedelta(hours=1)]

    def save(accelerator):
        if datetime.datetime.now() > due[0]:
            accelerator.wait_for_everyone()
            due[0] = datetime.datetime.now() + datetime.timedelta(hours=1)

    accelerated(lambda *_: False, save)


@job
def accelerate_logs_its_speed():
    """safe"""
    began = time.time()
    accelerated(lambda *_: False, lambda _: print(time.time() - began))


@job
def lightning_counts_a_nan_alone():
    """nan-loss"""

    class Counting(Module):
        def training_step(self, batch):
            loss = super().training_step(batch)
            if loss.isnan():
                self.log("bad batches", 1.0, sync_dist=True, prog_bar=True)
            return loss.nan_to_num()

    fit(Counting())


@job
def lightning_has_its_own_time_limits():
    """safe"""
    saves = ModelCheckpoint(OUT, train_time_interval=datetime.timedelta(minutes=30))
    trainer = lightning.Trainer(max_epochs=2, max_time="00:12:00:00", callbacks=saves, logger=False)
    trainer.fit(Module(), DataLoader(rows(), 4))


def trained_with(on_step_end):
    trainer = trainer_on(rows(), num_train_epochs=1)
    trainer.add_callback(type("Own", (TrainerCallback,), {"on_step_end": on_step_end})())
    trainer.train()


@job
def trainer_stops_on_a_signal():
    """signal"""
    caught = []
    signal.signal(signal.SIGUSR1, lambda *_: caught.append(True))

    def stop(self, args, state, control, **_):
        control.should_training_stop |= bool(caught)

    trained_with(stop)


@job
def trainer_agrees_on_a_signal():
    """safe"""
    caught = []
    signal.signal(signal.SIGUSR1, lambda *_: caught.append(True))

    def stop(self, args, state, control, **_):
        torch.distributed.all_reduce(count := torch.tensor(len(caught), device=args.device))
        control.should_training_stop |= bool(count)

    trained_with(stop)


if __name__ == "__main__":
    JOBS[sys.argv[1]]()
