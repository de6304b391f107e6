"""Trains two epochs with an ExactLoader: exact_loader.py TRAINER DATA [LOG [KILL_AT]].

DATA is a glob of shards, or two that are joined by a plus, which are then packed and mixed.
It saves every third step and resumes by itself. Each world size has another number of workers.
Each rank writes the ids of every batch to LOG, and the job is killed as it reaches batch KILL_AT.
"""

import glob
import json
import os
import signal
import sys

import torch
import torch.distributed as dist

from lockstep.torch import ExactLoader, Mix, Packed

TRAINER, DATA, LOG, KILL_AT = [*sys.argv[1:], None, None][:4]
RANK, WORLD = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
EPOCHS, SAVE_EVERY, OUT = 2, 3, "out"


def sample(row):
    return {"ids": row["input_ids"] if "input_ids" in row else torch.tensor(int(row["id"]))}


def make_loader():
    workers = {2: 2, 3: 1}.get(WORLD, 0)
    data = DATA
    if "+" in DATA:
        corpora = [Packed(each, column="doc", length=4) for each in DATA.split("+")]
        data = Mix(corpora, weights=[0.7, 0.3], rows=100)
    return ExactLoader(data, 4, num_workers=workers, shuffle_window=16, transform=sample)


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.batches = torch.nn.Linear(1, 1), 0

    def forward(self, ids):
        self.batches += 1
        if str(self.batches) == KILL_AT:
            dist.barrier()
            os.kill(os.getpid(), signal.SIGKILL)
        if LOG:
            with open(f"{LOG}.{RANK}", "a") as log:
                print(json.dumps(ids.tolist()), file=log)
        return {"loss": self.layer(ids.float()[..., None] / 200).square().mean()}


def plain(wrap):
    import torch.distributed.checkpoint as checkpoints

    dist.init_process_group("gloo")
    model, loader = wrap(Model()), make_loader()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    if os.path.exists(f"{OUT}/loader.json"):
        checkpoints.load(model.state_dict(), checkpoint_id=OUT)
        with open(f"{OUT}/loader.json") as file:
            loader.load_state_dict(json.load(file))
    step = 0
    for _ in range(loader.epoch, EPOCHS):
        for batch in loader:
            optimizer.zero_grad()
            model(**batch)["loss"].backward()
            optimizer.step()
            if (step := step + 1) % SAVE_EVERY == 0:
                checkpoints.save(model.state_dict(), checkpoint_id=OUT)
                if RANK == 0:
                    with open(f"{OUT}/loader.json", "w") as file:
                        json.dump(loader.state_dict(), file)
    dist.destroy_process_group()


def ddp():
    plain(torch.nn.parallel.DistributedDataParallel)


def fsdp2():
    from torch.distributed.fsdp import fully_shard

    plain(fully_shard)


def lightning():
    import lightning
    from lightning.pytorch.callbacks import ModelCheckpoint

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = Model()

        def train_dataloader(self):
            return make_loader()

        def training_step(self, batch):
            return self.model(**batch)["loss"]

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.01)

    saves = ModelCheckpoint(OUT, save_last=True, every_n_train_steps=SAVE_EVERY)
    quiet = {"logger": False, "enable_progress_bar": False}
    trainer = lightning.Trainer(
        accelerator="cpu", devices=WORLD, max_epochs=EPOCHS, callbacks=saves, **quiet
    )
    last = f"{OUT}/last.ckpt"
    trainer.fit(Module(), ckpt_path=last if os.path.exists(last) else None)


def accelerate():
    from accelerate import Accelerator

    accelerator, model, loader = Accelerator(cpu=True), Model(), make_loader()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
    accelerator.register_for_checkpointing(loader)
    if os.path.exists(OUT):
        accelerator.load_state(OUT)
    step = 0
    for _ in range(loader.epoch, EPOCHS):
        for batch in loader:
            optimizer.zero_grad()
            accelerator.backward(model(**batch)["loss"])
            optimizer.step()
            if (step := step + 1) % SAVE_EVERY == 0:
                accelerator.save_state(OUT)


def trainer():
    from transformers import Trainer, TrainingArguments

    from lockstep.transformers import ExactLoaderMixin

    class ExactTrainer(ExactLoaderMixin, Trainer):
        pass

    # On several CPU ranks the Trainer resumes its optimizer to "cpu:0", which torch.load refuses.
    torch.serialization.register_package(0, lambda _: None, lambda storage, _: storage)

    arguments = TrainingArguments(
        OUT, use_cpu=True, num_train_epochs=EPOCHS, save_steps=SAVE_EVERY, disable_tqdm=True
    )
    job = ExactTrainer(Model(), arguments, train_dataset=make_loader())
    job.train(resume_from_checkpoint=bool(glob.glob(f"{OUT}/checkpoint-*")))


if __name__ == "__main__":
    globals()[TRAINER]()
