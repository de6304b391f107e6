"""Notices a script that cuts an evaluation's padding from its results, as by `[:len(data)]`."""

from typing import Any

import torch

from .. import frames

FEW_TOTALS = 8


class Locals:
    """The user's variables when a pass began."""

    def __init__(self) -> None:
        self.frames = frames.users_frames()[:3]
        self.before = [
            {name: id(value) for name, value in each.f_locals.items()} for each in self.frames
        ]

    def gained_size(self, rows: int) -> bool:
        """Whether a variable set since then has an entry a row, or is a tensor that counts them."""
        for frame, before in zip(self.frames, self.before, strict=True):
            for name, value in list(frame.f_locals.items()):
                if type(value) in (list, dict, set, tuple):
                    # A container made before the pass may have been filled during it.
                    is_filled = before.get(name) != id(value) or type(value) in (dict, set)
                    if is_filled and len(value) == rows:
                        return True
                elif before.get(name) != id(value) and _has_size(value, rows):
                    return True
        return False


def _has_size(value: Any, rows: int) -> bool:
    if type(value).__name__ == "ndarray":
        return bool(value.shape[:1] == (rows,))
    if type(value) is not torch.Tensor:
        return False
    holds_totals = value.numel() <= FEW_TOTALS and (value.ndim == 0 or value.is_floating_point())
    return value.shape[:1] == (rows,) or (holds_totals and bool((value == rows).any()))
