"""One rank of a Hugging Face Trainer job. The Trainer is given the rank's own stream of batches."""

from typing import Any

from tables import Scenario
from torch import Tensor, nn
from torch.utils.data import DataLoader
from transformers import Trainer, TrainingArguments
from workload import Net, rank_loader


class Model(nn.Module):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self.net = Net(scenario)

    def forward(self, rows: Tensor, labels: Tensor) -> dict[str, Tensor]:
        logits = self.net(rows)
        return {"loss": nn.functional.mse_loss(logits, labels), "logits": logits}


class OwnLoader(Trainer):
    """Keeps accelerate from dealing the batches out again."""

    loader: DataLoader[Any]

    def get_train_dataloader(self) -> DataLoader[Any]:
        return self.loader

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader[Any]:
        return self.loader


def run(scenario: Scenario) -> None:
    if scenario.get("wrapper", "ddp") != "ddp":
        raise ValueError(f"the Trainer does not run {scenario['wrapper']} on a CPU")
    arguments = TrainingArguments(
        output_dir=".",
        use_cpu=True,
        ddp_backend="gloo",
        ddp_find_unused_parameters=scenario.get("find_unused_parameters"),
        per_device_train_batch_size=scenario["batch_size"],
        per_device_eval_batch_size=scenario["batch_size"],
        gradient_accumulation_steps=scenario.get("grad_accum", 1),
        num_train_epochs=scenario.get("epochs", 1),
        max_steps=scenario.get("max_steps", -1),
        optim="sgd",
        logging_strategy="no",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    # With metrics to compute, evaluation gathers each batch's logits and labels, not just its loss.
    trainer = OwnLoader(Model(scenario), arguments, compute_metrics=lambda predictions: {})
    trainer.loader = rank_loader(scenario)
    if scenario.get("mode", "train") == "train":
        trainer.train()
    else:
        trainer.evaluate()
