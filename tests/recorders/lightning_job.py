"""One rank of a Lightning job. The Trainer is given the rank's own stream of batches."""

import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.strategies import DDPStrategy, ModelParallelStrategy, Strategy
from tables import Scenario
from torch import Tensor
from workload import Net, rank_loader, shard


class Module(LightningModule):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self.scenario = scenario
        self.net = Net(scenario)

    def configure_model(self) -> None:
        if self.device_mesh is not None:
            shard(self.net, self.scenario, self.device_mesh["data_parallel"])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=0.01)

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        loss: Tensor = self.net(batch["rows"]).mean()
        return loss

    def validation_step(self, batch: dict[str, Tensor]) -> None:
        self.log("loss", self.net(batch["rows"]).mean(), sync_dist=True)


def strategy(scenario: Scenario) -> Strategy:
    wrapper = scenario.get("wrapper", "ddp")
    if wrapper == "ddp":
        return DDPStrategy(find_unused_parameters=scenario.get("find_unused_parameters", False))
    if wrapper == "fsdp2":
        ranks = scenario["world_size"]
        return ModelParallelStrategy(data_parallel_size=ranks, tensor_parallel_size=1)
    raise ValueError(f"Lightning does not run {wrapper} on a CPU")


def run(scenario: Scenario) -> None:
    trains = scenario.get("mode", "train") == "train"
    limit = scenario.get("limit_batches")
    trainer = Trainer(
        accelerator="cpu",
        devices=scenario["world_size"],
        strategy=strategy(scenario),
        max_epochs=scenario.get("epochs", None if "max_steps" in scenario else 1),
        max_steps=scenario.get("max_steps", -1),
        accumulate_grad_batches=scenario.get("grad_accum", 1),
        limit_train_batches=limit,
        limit_val_batches=0 if trains else limit,
        logger=False,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=False,
    )
    if trains:
        trainer.fit(Module(scenario), rank_loader(scenario))
    else:
        trainer.validate(Module(scenario), rank_loader(scenario), verbose=False)
