"""Which rank of how many a sampler or a loader serves."""

import os

import torch.distributed as dist

from lockstep._arguments import whole_number


def place_in_job(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """Whichever is not given is that of the process group."""
    rank, world_size = _or_of_group(rank, world_size)
    world_size = whole_number("world_size", world_size, 1)
    return whole_number("rank", rank, 0, world_size - 1), world_size


def _or_of_group(rank: int | None, world_size: int | None) -> tuple[int, int]:
    if rank is not None and world_size is not None:
        return rank, world_size
    if dist.is_available() and dist.is_initialized():
        return (
            dist.get_rank() if rank is None else rank,
            dist.get_world_size() if world_size is None else world_size,
        )
    # To guess "rank 0 of 1" in a larger job would have every rank read the same rows.
    if rank not in (None, 0) or world_size not in (None, 1) or os.getenv("WORLD_SIZE", "1") != "1":
        raise ValueError(
            "there is no process group: initialise it first, or give rank and world_size"
        )
    return 0, 1
