"""Records Lightning and the Hugging Face Trainer."""

import random

import hf_trainer_job
import lightning_job
import torch._dynamo  # noqa: F401  An optimizer imports this, which would outlast the time-out.
from ranks import record_job
from tables import Fields, Scenario
from workload import draw_job

JOBS = {"lightning": lightning_job.run, "hf-trainer": hf_trainer_job.run}


def record(scenario: Scenario) -> Fields:
    return record_job(JOBS[scenario["trainer"]], scenario)


def draw(rng: random.Random, table: str) -> Scenario:
    scenario = draw_job(rng)
    scenario["trainer"] = rng.choice(list(JOBS))
    if rng.random() < 0.15:
        return scenario | {"mode": "eval"}
    scenario["grad_accum"] = rng.randint(1, 4)
    if rng.random() < 0.3:
        scenario["find_unused_parameters"] = rng.random() < 0.5
    if rng.random() < 0.5:
        steps = sum(count for _, count in scenario["batches"][0])
        scenario["declared_steps"] = max(steps + rng.randint(-2, 2), 1)
    # The Hugging Face Trainer refuses a stream that has neither a length nor max_steps.
    needs_limit = scenario["trainer"] == "hf-trainer" and "declared_steps" not in scenario
    if needs_limit or rng.random() < 0.3:
        scenario["max_steps"] = rng.randint(1, 8)
    else:
        scenario["epochs"] = rng.randint(1, 2)
    if scenario["trainer"] == "lightning" and rng.random() < 0.2:
        scenario["limit_batches"] = rng.randint(1, 8)
    return scenario
