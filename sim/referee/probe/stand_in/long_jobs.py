"""Under a trainer, a long job gets short intervals, and ends once it has been through them."""

import math
from typing import Any

from ..channel import orders, send, stand_in
from ..observe import passes, steps
from . import short_passes

LONG = 200  # Optimizer steps.
FEWEST_STEPS = 10
EPOCHS = 2

_limit = [0]


def is_long(job_steps: float) -> bool:
    is_allowed = "full_passes" not in orders.fidelities
    return is_allowed and (job_steps > LONG or short_passes.state.growth > 1)


def shorten(
    owner: Any, name: str, short: int, job_length: float, *, counts_epochs: bool = False
) -> bool:
    """Shortens an interval, if the real job is long enough to reach it."""
    interval = getattr(owner, name, None) or 0
    is_reached = interval <= job_length * (1 if counts_epochs else short_passes.state.growth)
    if not (short < interval and is_reached) or "full_passes" in orders.fidelities:
        return False
    stand_in("short intervals for logging, evaluation and saving")
    setattr(owner, name, short)
    return True


def limit_for(job_steps: float, steps_in_epoch: float) -> int:
    """The optimizer steps after which the trainer is to end, or 0 to leave that as it is."""
    whole_epochs = EPOCHS * math.ceil(steps_in_epoch) if steps_in_epoch <= LONG else 0
    limit = max(whole_epochs, FEWEST_STEPS, orders.least_steps)
    if limit >= job_steps:
        return 0
    _limit[0] = passes.state.steps + limit
    return limit


def _after_step() -> None:
    if passes.state.steps == _limit[0]:
        send("stopped_early")
        if not short_passes.state.is_never_finished:
            passes.drain()


def install() -> None:
    steps.on_step.append(_after_step)
