"""Tells which framework is calling, where that must change what a loader or a sampler does."""

import inspect
from types import FrameType

FRAMEWORKS = {
    "accelerate": "accelerate",
    "lightning": "Lightning",
    "lightning_fabric": "Lightning",
    "pytorch_lightning": "Lightning",
    "torchdata": "StatefulDataLoader",
}


def calling_framework() -> str | None:
    """The framework that has called into lockstep, directly or through PyTorch's DataLoader."""
    frame = inspect.currentframe()
    while frame is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("lockstep", "lockstep_probe", "torch"):
            return FRAMEWORKS.get(package)
        frame = frame.f_back
    return None


def frame_of(*modules: str) -> FrameType | None:
    """The innermost calling frame that is in one of these modules."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__") not in modules:
        frame = frame.f_back
    return frame
