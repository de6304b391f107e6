"""One forward pass raises CUDA's error for a full GPU."""

from typing import Any

import torch

from ..channel import orders
from ..observe import model_calls
from . import is_due, is_ordered, strike

MESSAGE = (
    "CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 79.15 GiB of "
    "which 1.21 GiB is free."
)


def _fail(_: torch.nn.Module, output: Any) -> Any:
    if is_due("out-of-memory") and (torch.is_grad_enabled() or not orders.strike["trains"]):
        strike()
        model_calls.on_output.remove(_fail)
        raise torch.OutOfMemoryError(MESSAGE)
    return output


def begin() -> None:
    if is_ordered("out-of-memory"):
        model_calls.on_output.append(_fail)
