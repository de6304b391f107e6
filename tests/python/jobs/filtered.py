"""A filter leaves each rank its own number of batches: filtered.py ddp|fsdp2|lightning [alone]."""

import os
import sys

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, IterableDataset

from lockstep.torch import stop_together

RANK, WORLD = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


class Filtered(IterableDataset):
    def __iter__(self):
        return (torch.tensor([row / 100]) for row in range(RANK, 100, WORLD) if RANK or row > 14)


def make_loader():
    loader = DataLoader(Filtered(), 4)
    return loader if "alone" in sys.argv else stop_together(loader)


def plain():
    from torch.distributed.fsdp import fully_shard

    dist.init_process_group("gloo")
    wrap = fully_shard if "fsdp2" in sys.argv else torch.nn.parallel.DistributedDataParallel
    model, loader = wrap(torch.nn.Linear(1, 2)), make_loader()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(2):
        for batch in loader:
            model(batch).mean().backward()
            optimizer.step()
        dist.barrier()


def under_lightning():
    import lightning

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(1, 2)

        def train_dataloader(self):
            return make_loader()

        def training_step(self, batch):
            return self.layer(batch).mean()

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.01)

    lightning.Trainer(accelerator="cpu", devices=WORLD, max_epochs=2, logger=False).fit(Module())


if __name__ == "__main__":
    under_lightning() if "lightning" in sys.argv else plain()
