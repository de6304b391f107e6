"""Makes this process answer as one rank of a launched job, while that rank's loader runs."""

import contextlib
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# The environment and the default process group belong to the whole process.
_ONE_RANK_AT_A_TIME = threading.RLock()


class Unobservable(Exception):
    """The loader cannot be run or read here as in a real job, which is no fault of its own."""


@dataclass(frozen=True)
class Place:
    """A rank of a job on one node. It also stands in for PyTorch's default process group."""

    index: int
    world_size: int

    def rank(self) -> int:
        return self.index

    def size(self) -> int:
        return self.world_size

    def barrier(self, *_args: object, **_keywords: object) -> None:
        """The ranks run one after another, so there is nobody to wait for."""

    def enter(self) -> None:
        for scope in ("", "LOCAL_"):
            os.environ[f"{scope}RANK"] = str(self.index)
            os.environ[f"{scope}WORLD_SIZE"] = str(self.world_size)
        if dist := _distributed():
            dist.group.WORLD = self


@contextlib.contextmanager
def as_rank(place: Place) -> Iterator[None]:
    with _ONE_RANK_AT_A_TIME:
        dist = _distributed()
        environment, group = dict(os.environ), dist and dist.group.WORLD
        accelerate_was_set_up = any(_accelerate_states())
        place.enter()
        try:
            yield
        finally:
            for name in os.environ.keys() - environment.keys():
                del os.environ[name]
            os.environ.update(environment)
            if dist:
                dist.group.WORLD = group
            if not accelerate_was_set_up:
                for state in _accelerate_states():
                    state.clear()


def _distributed() -> Any:
    """torch.distributed, if the user has imported it."""
    dist = sys.modules.get("torch.distributed")
    return dist if dist is not None and dist.is_available() else None


def _accelerate_states() -> list[dict[str, Any]]:
    """accelerate keeps the first rank that it sees in these, for the life of the process."""
    module = sys.modules.get("accelerate.state")
    names = ("PartialState", "AcceleratorState", "GradientState") if module else ()
    return [getattr(module, name)._shared_state for name in names]


def needs_other_ranks(error: BaseException) -> bool:
    """Whether torch.distributed raised it. A worker's traceback arrives only as text."""
    return os.path.join("torch", "distributed", "") in "".join(traceback.format_exception(error))


def require_sharded_by_accelerate(loader: object, place: Place) -> None:
    """Raises for a loader that accelerate prepared for another job than the one being judged."""
    if place.world_size == 1 or not type(loader).__module__.startswith("accelerate."):
        return
    sampler = getattr(loader, "sampler", None)
    for part in (getattr(loader, "batch_sampler", None), getattr(loader, "dataset", None), sampler):
        shard = getattr(part, "process_index", None), getattr(part, "num_processes", None)
        if shard == (place.index, place.world_size):
            return
    raise Unobservable(
        f"accelerate did not prepare this loader as rank {place.index} of {place.world_size}, so "
        "it is not split as it will be after launch. Build it with accelerate's "
        "prepare_data_loader(loader, num_processes=world_size, process_index=rank)"
    )
