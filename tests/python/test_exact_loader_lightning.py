"""Resumes under Lightning from every checkpoint of a job, with other batch sizes."""

import logging

import lightning
import pytest
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

from lockstep.torch import ExactLoader

ROWS, EPOCHS = 12, 3
pytestmark = pytest.mark.filterwarnings("ignore")


class Module(lightning.LightningModule):
    """Its checkpoints hold the rows that it has trained on."""

    def __init__(self, batch_size):
        super().__init__()
        self.layer, self.batch_size, self.rows = torch.nn.Linear(1, 1), batch_size, []

    def train_dataloader(self):
        return ExactLoader(range(ROWS), self.batch_size)

    def training_step(self, batch):
        self.rows += batch.tolist()
        return self.layer.weight.sum()

    def val_dataloader(self):
        return torch.utils.data.DataLoader(torch.ones(1, 1))

    def validation_step(self, batch):
        return self.layer(batch)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)

    def on_save_checkpoint(self, checkpoint):
        checkpoint["rows"] = list(self.rows)

    def on_load_checkpoint(self, checkpoint):
        self.rows = checkpoint["rows"]


def fit(folder, batch_size, every, validates, start):
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    module, saves = Module(batch_size), ModelCheckpoint(folder, save_top_k=-1, **{every: 1})
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = lightning.Trainer(
        accelerator="cpu",
        max_epochs=EPOCHS,
        callbacks=saves,
        limit_val_batches=int(validates),
        **quiet,
    )
    trainer.fit(module, ckpt_path=start)
    return module.rows, sorted(folder.glob("*.ckpt"))


@pytest.mark.parametrize("validates", [False, True])
@pytest.mark.parametrize("every", ["every_n_train_steps", "every_n_epochs"])
@pytest.mark.parametrize("sizes", [(3, 6, 12), (6, 3, 2), (2, 6, 3), (4, 4, 4)])
def test_two_resumes_read_each_row_once_in_each_epoch(sizes, every, validates, tmp_path):
    def resume(folder, sizes, start):
        rows, saved = fit(folder, sizes[0], every, validates, start)
        epochs = [sorted(rows[first : first + ROWS]) for first in range(0, len(rows), ROWS)]
        assert epochs == [list(range(ROWS))] * EPOCHS, start
        for checkpoint in saved if sizes[1:] else []:
            if checkpoint.name.startswith("epoch=0"):
                resume(folder / checkpoint.stem, sizes[1:], checkpoint)

    resume(tmp_path, sizes, None)
