"""Jobs like those of look_alikes.py, on more rows than a CPU could get through."""

import sys

import lightning
import torch
import torch.distributed as dist
from accelerate import Accelerator
from frameworks import JOBS, OUT, RANK, WORLD, Model, Module, ddp, job, trainer_on
from torch.utils.data import DataLoader, Dataset, DistributedSampler, IterableDataset
from transformers import TrainerCallback


class Rows(Dataset):
    def __init__(self, count=400_003):
        self.count = count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return {"x": torch.full([8], index / self.count), "labels": torch.tensor(0.0)}


def sharded(rows, **options):
    return DataLoader(rows, 8, sampler=DistributedSampler(rows, **options))


@job
def one_batch_more_at_the_end_of_two_million_rows():
    """unequal-steps collective-timeout"""
    ddp(lambda: DataLoader(Rows(2_000_001), 8, sampler=range(RANK, 2_000_001, WORLD)))


@job
def even_ranks():
    """safe"""
    ddp(lambda: sharded(Rows()))


@job
def rows_that_repeat_only_in_the_middle():
    """repeated-rows unread-rows"""
    own = [
        *range(RANK, 4000, WORLD),
        *range(4000, 96000, WORLD),
        *range(96000 + RANK, 10**5, WORLD),
    ]
    ddp(lambda: DataLoader(Rows(10**5), 8, sampler=own))


@job
def accumulation_that_divides_the_real_pass():
    """safe"""
    dist.init_process_group("gloo")
    model = torch.nn.parallel.DistributedDataParallel(Model())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for number, batch in enumerate(sharded(Rows(7 * 16 * 1000)), 1):
        model(**batch)["loss"].backward()
        if number % 7 == 0:
            optimizer.step()
    if number % 7 and RANK == 0:
        dist.barrier()


def validated(collect):
    accelerator, model = Accelerator(), Model()
    model, loader = accelerator.prepare(model, DataLoader(Rows(4001), 8))
    with torch.no_grad():
        return torch.cat(
            [getattr(accelerator, collect)(model(**each)["logits"]) for each in loader]
        )


@job
def validation_that_checks_its_count():
    """safe"""
    assert len(validated("gather_for_metrics")) == 4001


@job
def validation_that_cuts_to_the_real_count():
    """safe"""
    validated("gather")[:4001].mean()


@job
def trainer_on_many_rows():
    """safe"""
    trainer_on(
        Rows(), eval_strategy="steps", eval_steps=5000, gradient_accumulation_steps=3
    ).train()


@job
def trainer_that_hangs_at_a_late_save():
    """collective-mismatch"""

    class Upload(TrainerCallback):
        def on_save(self, args, state, control, **_):
            if state.is_world_process_zero:
                dist.barrier()

    trainer = trainer_on(Rows(), save_steps=20_000)
    trainer.add_callback(Upload())
    trainer.train()


@job
def lightning_on_many_rows():
    """safe"""
    trainer = lightning.Trainer(max_epochs=90, default_root_dir=OUT, enable_progress_bar=False)
    trainer.fit(Module(), DataLoader(Rows(), 8, shuffle=True), DataLoader(Rows(50_000), 8))


class Stream(IterableDataset):
    def __iter__(self):
        return map(Rows().__getitem__, range(RANK, 8001, WORLD))


def uneven_stream():
    ddp(lambda: DataLoader(Stream(), 8))


if __name__ == "__main__":
    (JOBS | {"uneven_stream": uneven_stream})[sys.argv[1]]()
