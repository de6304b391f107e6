"""The model's output is NaN for one batch.

It begins in the first layer to return, so that a test inside the model sees it as one outside does.
"""

from typing import Any

import torch

from ..channel import orders
from ..observe import fingerprints, model_calls
from . import is_due, is_ordered, strike


def _spoil(_: torch.nn.Module, output: Any) -> Any:
    if not is_due("nan-loss"):
        return output
    for tensor in fingerprints.tensors_in(output):
        if tensor.is_floating_point() and (tensor.requires_grad or not orders.strike["trains"]):
            strike()
            model_calls.on_output.remove(_spoil)
            if tensor is output:
                return output * torch.nan
            tensor.data.mul_(torch.nan)
            break
    return output


def begin() -> None:
    if is_ordered("nan-loss"):
        model_calls.on_output.append(_spoil)
