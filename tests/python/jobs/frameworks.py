"""Jobs like those of look_alikes.py, under Lightning, accelerate, the Trainer and their loaders."""

import os
import sys
from itertools import islice

import datasets
import lightning
import torch
import torch.distributed as dist
import webdataset
from accelerate import Accelerator
from datasets.distributed import split_dataset_by_node
from lightning.pytorch.callbacks import EarlyStopping
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader
from transformers import Trainer, TrainingArguments

JOBS = {}
OUT = sys.argv[2]
RANK, WORLD = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def job(function):
    JOBS[function.__name__] = function
    return function


def rows(count=64):
    features = torch.randn(count, 8, generator=torch.Generator().manual_seed(count))
    return [{"x": x, "labels": x.sum()} for x in features]


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(8, 1)

    def forward(self, x, labels):
        guess = self.layer(x).squeeze(1)
        return {"loss": (guess - labels).square().mean(), "logits": guess}


class Module(lightning.LightningModule):
    def __init__(self, keys=("loss",), sync=True, plateau=False):
        super().__init__()
        self.model, self.keys, self.sync, self.plateau = Model(), keys, sync, plateau

    def training_step(self, batch):
        return self.model(**batch)["loss"]

    def validation_step(self, batch):
        for key in self.keys:
            value = len(key) + self.current_epoch * (RANK - 0.75)
            self.log(key, value, sync_dist=self.sync)

    test_step = validation_step

    def predict_step(self, batch):
        return self.model(**batch)["logits"]

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), lr=0.01)
        if not self.plateau:
            return optimizer
        schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, patience=0)
        return {"optimizer": optimizer, "lr_scheduler": schedule, "monitor": "loss"}


def fit(module, **options):
    trainer = lightning.Trainer(**{"max_epochs": 3, "default_root_dir": OUT} | options)
    trainer.fit(module, DataLoader(rows(), 4, shuffle=True), DataLoader(rows(16), 4))
    return trainer


@job
def lightning_with_everything():
    """safe"""
    module = Module(plateau=True)
    trainer = fit(
        module,
        accumulate_grad_batches=3,
        val_check_interval=0.5,
        callbacks=EarlyStopping("loss"),
        precision="16-mixed",
        sync_batchnorm=True,
    )
    trainer.test(module, DataLoader(rows(16), 4), ckpt_path="best")
    trainer.predict(module, DataLoader(rows(17), 4))


@job
def lightning_limits():
    """safe"""
    fit(Module(), limit_train_batches=3, limit_val_batches=1, max_steps=7)


@job
def lightning_schedule_on_a_local_metric():
    """replicas-diverge"""
    fit(Module(sync=False, plateau=True))


@job
def lightning_keys_in_another_order():
    """crossed-collectives"""
    fit(Module(keys=("loss", "accuracy")[:: 1 if RANK else -1]))


@job
def lightning_without_a_sampler():
    """repeated-rows"""
    fit(Module(), use_distributed_sampler=False)


@job
def lightning_checkpoint_on_rank_zero():
    """collective-timeout"""
    trainer = fit(Module())
    if trainer.is_global_zero:
        trainer.save_checkpoint(f"{OUT}/last.ckpt")


@job
def lightning_raises_on_one_rank():
    """rank-error"""

    class Failing(Module):
        def training_step(self, batch):
            assert RANK == 0 or self.global_step < 3
            return super().training_step(batch)

    fit(Failing())


@job
def fabric():
    """safe"""
    fabric = lightning.Fabric(accelerator="cuda", precision="bf16-mixed")
    fabric.launch()
    model = Model()
    model, optimizer = fabric.setup(model, torch.optim.SGD(model.parameters(), lr=0.01))
    for batch in fabric.setup_dataloaders(DataLoader(rows(), 4)):
        fabric.backward(model(**batch)["loss"])
        optimizer.step()


def accelerated(collect, train_rows=None, **options):
    accelerator = Accelerator(**options)
    model = Model()
    loaders = DataLoader(train_rows or rows(), 4), DataLoader(rows(21), 4)
    model, optimizer, train, evaluate = accelerator.prepare(
        model, torch.optim.SGD(model.parameters(), lr=0.01), *loaders
    )
    for batch in train:
        with accelerator.accumulate(model):
            accelerator.backward(model(**batch)["loss"])
            optimizer.step()
            optimizer.zero_grad()
    model.eval()
    with torch.no_grad():
        print([getattr(accelerator, collect)(model(**batch)["logits"]) for batch in evaluate])


@job
def accelerate_accumulates_in_half_precision():
    """safe"""
    accelerated("gather_for_metrics", gradient_accumulation_steps=3, mixed_precision="fp16")


@job
def accelerate_counts_its_padding():
    """repeated-rows"""
    accelerated("gather")


@job
def accelerate_splits_a_slice_again():
    """unread-rows"""
    accelerated("gather_for_metrics", rows()[RANK::WORLD])


def trainer_on(dataset, **options):
    settings = TrainingArguments(OUT, per_device_train_batch_size=4, report_to="none", **options)
    return Trainer(
        Model(),
        settings,
        train_dataset=dataset,
        eval_dataset=rows(21),
        compute_metrics=lambda _: {},
    )


def stream(count=64):
    table = datasets.Dataset.from_list(
        [{name: each.tolist() for name, each in row.items()} for row in rows(count)]
    )
    return table.to_iterable_dataset(4).with_format("torch")


@job
def trainer_with_everything():
    """safe"""
    trainer = trainer_on(
        rows(70),
        gradient_accumulation_steps=4,
        eval_strategy="steps",
        eval_steps=2,
        logging_steps=1,
        fp16=True,
        dataloader_num_workers=1,
    )
    trainer.train()
    trainer.predict(rows(13))
    trainer.save_model()


@job
def trainer_stops_a_stream_at_max_steps():
    """safe"""
    trainer_on(stream().shuffle(seed=0, buffer_size=8), max_steps=11).train()


def ddp(batches):
    dist.init_process_group("gloo")
    model = DistributedDataParallel(Model())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for batch in batches():
        model(**batch)["loss"].backward()
        optimizer.step()


@job
def datasets_shuffled_with_workers():
    """safe"""
    own = split_dataset_by_node(stream().shuffle(seed=0, buffer_size=8), RANK, WORLD)
    ddp(lambda: DataLoader(own, 4, num_workers=2))


@job
def datasets_shuffled_by_rank():
    """unread-rows repeated-rows"""
    table = datasets.Dataset.from_dict(
        {"x": torch.eye(64)[:, :8] + torch.arange(64)[:, None] / 64, "labels": [0.0] * 64}
    )
    ddp(lambda: DataLoader(table.shuffle(seed=RANK).shard(WORLD, RANK).with_format("torch"), 4))


@job
def datasets_sharded():
    """safe"""
    table = datasets.Dataset.from_dict(
        {"x": torch.eye(64)[:, :8] + torch.arange(64)[:, None] / 64, "labels": [0.0] * 64}
    )
    ddp(lambda: DataLoader(table.shuffle(seed=0).shard(WORLD, RANK).with_format("torch"), 4))


def shards(**options):
    paths = [f"{OUT}/{RANK}-{number}.tar" for number in range(4)]
    for number, path in enumerate(paths):
        with webdataset.TarWriter(path) as sink:
            for key, row in islice(enumerate(rows()), number, None, 4):
                sink.write({"__key__": str(key), "npy": row["x"].numpy()})
    return webdataset.WebDataset(paths, shardshuffle=False, **options).decode().to_tuple("npy")


def labelled(loader):
    return ({"x": torch.as_tensor(x), "labels": 0} for (x,) in loader)


@job
def webdataset_batches_itself():
    """safe"""
    ddp(
        lambda: labelled(
            webdataset.WebLoader(
                shards(nodesplitter=webdataset.split_by_node).batched(4), batch_size=None
            )
        )
    )


@job
def webdataset_resampled():
    """safe"""
    ddp(
        lambda: labelled(
            DataLoader(shards(resampled=True, nodesplitter=None).shuffle(8).with_epoch(40), 4)
        )
    )


@job
def webdataset_unsplit():
    """repeated-rows"""
    ddp(lambda: labelled(DataLoader(shards(nodesplitter=lambda urls: urls), 4)))


if __name__ == "__main__":
    JOBS[sys.argv[1]]()
