"""Records a hand-written loop under DDP, FSDP and FSDP2."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch._dynamo  # An optimizer imports this, which in a rank would outlast the time-out.
import torch.distributed as dist
from ranks import record_job
from tables import Fields, Scenario
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FSDPModule, FullyShardedDataParallel, ShardingStrategy
from torch.distributed.fsdp.wrap import ModuleWrapPolicy
from torch.nn.parallel import DistributedDataParallel
from workload import Net, draw_job, rank_batches, shard


def wrapped_model(scenario: Scenario) -> Any:
    net, wrapper = Net(scenario), scenario.get("wrapper", "ddp")
    if wrapper == "ddp":
        find_unused = scenario.get("find_unused_parameters", False)
        return DistributedDataParallel(net, find_unused_parameters=find_unused)
    if wrapper == "fsdp":
        reshard = scenario.get("reshard_after_forward", True)
        return FullyShardedDataParallel(
            net,
            sharding_strategy=ShardingStrategy["FULL_SHARD" if reshard else "SHARD_GRAD_OP"],
            auto_wrap_policy=ModuleWrapPolicy([torch.nn.Sequential]),
            device_id=torch.device("cpu"),
        )
    if wrapper == "fsdp2":
        shard(net, scenario, init_device_mesh("cpu", (scenario["world_size"],)))
        return net
    raise ValueError(f"{wrapper} has no recorder")


@contextmanager
def gradient_sync(model: Any, syncs: bool) -> Iterator[None]:
    if isinstance(model, FSDPModule):
        model.set_requires_gradient_sync(syncs)
        yield
    elif syncs:
        yield
    else:
        with model.no_sync():
            yield


def end_epoch(scenario: Scenario) -> None:
    if scenario.get("epoch_end") == "barrier":
        dist.barrier()
    if scenario.get("epoch_end") == "allreduce":
        dist.all_reduce(torch.ones(1))


def train(scenario: Scenario) -> None:
    model, batches = wrapped_model(scenario), rank_batches(scenario)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    steps = 0
    for _ in range(scenario.get("epochs", 1)):
        for count, rows in enumerate(batches, start=1):
            flushes = scenario.get("flush_accum", False) and count == len(batches)
            ends_step = flushes or count % scenario.get("grad_accum", 1) == 0
            with gradient_sync(model, ends_step or scenario.get("sync", "batch") == "batch"):
                model(rows).mean().backward()
            if ends_step:
                optimizer.step()
                optimizer.zero_grad()
                steps += 1
                if steps == scenario.get("max_steps"):
                    return
        end_epoch(scenario)


def infer(scenario: Scenario) -> None:
    model, batches = wrapped_model(scenario).eval(), rank_batches(scenario)
    collective = scenario.get("eval_collective", "reduce" if scenario["mode"] == "eval" else "none")
    for _ in range(scenario.get("epochs", 1)):
        for rows in batches:
            with torch.no_grad():
                output = model(rows)
            if collective == "reduce":
                dist.all_reduce(output.mean())
            if collective == "gather":
                outputs = [torch.empty_like(output) for _ in range(scenario["world_size"])]
                dist.all_gather(outputs, output)
        end_epoch(scenario)


def record(scenario: Scenario) -> Fields:
    return record_job(train if scenario.get("mode", "train") == "train" else infer, scenario)


def draw(rng: random.Random, table: str) -> Scenario:
    scenario = draw_job(rng) | {
        "wrapper": rng.choice(["ddp", "fsdp", "fsdp2"]),
        "mode": rng.choice(["train"] * 4 + ["eval", "predict"]),
        "epochs": rng.randint(1, 2),
        "epoch_end": rng.choice(["none", "none", "barrier", "allreduce"]),
    }
    if scenario["wrapper"] == "ddp":
        scenario["find_unused_parameters"] = rng.random() < 0.4
    else:
        scenario["reshard_after_forward"] = rng.random() < 0.5
    if scenario["mode"] == "eval":
        scenario["eval_collective"] = rng.choice(["none", "reduce", "gather"])
    if scenario["mode"] == "train":
        scenario["grad_accum"] = rng.randint(1, 4)
        scenario["sync"] = rng.choice(["step", "step", "batch"])
        scenario["flush_accum"] = rng.random() < 0.4
        if rng.random() < 0.2:
            scenario["max_steps"] = rng.randint(1, 6)
    return scenario
