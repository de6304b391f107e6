"""Jobs like those of look_alikes.py, which are killed after five optimizer steps and resumed."""

import os
import sys
from itertools import count, islice

import lightning
import torch
import torch.distributed as dist
from accelerate import Accelerator
from frameworks import JOBS, OUT, RANK, WORLD, Model, Module, job, rows, stream, trainer_on
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset
from transformers.trainer_utils import get_last_checkpoint

CHECKPOINT = f"{OUT}/last.ckpt"


def resumed_trainer(dataset, **options):
    trainer = trainer_on(dataset, save_steps=2, **options)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(OUT))


@job
def trainer():
    """safe"""
    resumed_trainer(rows(), num_train_epochs=2, gradient_accumulation_steps=2)


@job
def trainer_on_a_stream():
    """safe"""
    resumed_trainer(stream(128), max_steps=12)


@job
def trainer_ignores_the_data_skip():
    """resume-skips-rows resume-repeats-rows"""
    resumed_trainer(rows(), num_train_epochs=2, ignore_data_skip=True)


def resumed_lightning(data, **when):
    saves = ModelCheckpoint(OUT, save_last=True, **when)
    trainer = lightning.Trainer(max_epochs=3, callbacks=saves, logger=False)
    loader = DataLoader(data, 4, shuffle=True)
    trainer.fit(Module(), loader, ckpt_path=CHECKPOINT if os.path.exists(CHECKPOINT) else None)


@job
def lightning_at_the_end_of_an_epoch():
    """safe"""
    resumed_lightning(rows(32))


@job
def lightning_in_mid_epoch():
    """resume-skips-rows resume-repeats-rows"""
    resumed_lightning(rows(), every_n_train_steps=2)


@job
def accelerate_skips_first_batches():
    """safe"""
    accelerator, model = Accelerator(), Model()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    model, optimizer, loader = accelerator.prepare(model, optimizer, DataLoader(rows(), 4))
    done = max(map(int, os.listdir(OUT)), default=0)
    if done:
        accelerator.load_state(f"{OUT}/{done}")
    for step, batch in enumerate(accelerator.skip_first_batches(loader, done), done + 1):
        accelerator.backward(model(**batch)["loss"])
        optimizer.step()
        accelerator.save_state(f"{OUT}/{step}")


def plain(batches_from):
    """`batches_from` gets the steps that are done."""
    dist.init_process_group("gloo")
    model, done = DistributedDataParallel(Model()), 0
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    if os.path.exists(f"{CHECKPOINT}{RANK}"):
        weights, done = torch.load(f"{CHECKPOINT}{RANK}")
        model.load_state_dict(weights)
    for step, batch in enumerate(islice(batches_from(done), 20 - done), done + 1):
        model(**batch)["loss"].backward()
        optimizer.step()
        torch.save((model.state_dict(), step), f"{CHECKPOINT}{RANK}")


class Cycle(IterableDataset):
    def __iter__(self):
        own = rows(256)[RANK::WORLD]
        while True:
            yield from own


@job
def endless_stream_goes_on():
    """safe"""
    plain(lambda done: islice(DataLoader(Cycle(), 4), done, None))


@job
def endless_stream_starts_over():
    """resume-skips-rows resume-repeats-rows"""
    plain(lambda done: DataLoader(Cycle(), 4))


def epochs(done, first_seed, later_seed):
    data = rows(68)
    for epoch in count():
        seed = later_seed if epoch else first_seed
        sampler = DistributedSampler(data, seed=seed + epoch)
        yield from islice(
            DataLoader(data, 4, sampler=sampler, drop_last=True), 0 if epoch else done, None
        )


@job
def later_epochs_are_shuffled_anew():
    """safe"""
    plain(lambda done: epochs(done, 0, done))


@job
def the_resumed_epoch_is_shuffled_anew():
    """resume-skips-rows resume-repeats-rows"""
    plain(lambda done: epochs(done, done, 0))


if __name__ == "__main__":
    JOBS[sys.argv[1]]()
