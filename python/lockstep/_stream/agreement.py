"""Has the ranks compare their data and settings, through the process group's store.

A collective would hang a loader that only one rank makes or peeks at. So each rank leaves what it
has in the store as its loader is made, and a pass waits only for ranks that are known to be coming.
"""

import hashlib
import inspect
import json
import os
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch.distributed as dist

from lockstep._stream.sources import ShardError

GRACE_SECONDS = 3.0  # Seconds to wait for a rank that has not begun to make its loader.
COUNTING_SECONDS = 1800.0  # And for one that has begun, and may be counting rows.

_loaders_made_at: Counter[str] = Counter()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _call_stack() -> str:
    """The lines that lead here, by which a loader is known on every rank."""
    frame, lines = inspect.currentframe(), []
    while frame is not None:
        if not frame.f_globals.get("__name__", "").startswith("lockstep_probe"):
            lines.append(f"{frame.f_code.co_name}:{frame.f_lineno}")
        frame = frame.f_back
    return _digest(" ".join(lines))


class Agreement:
    """`world_size` is the loader's, if one was given."""

    def __init__(self, world_size: int | None) -> None:
        calls = _call_stack()
        _loaders_made_at[calls] += 1
        self._key = (
            f"lockstep/{os.getenv('TORCHELASTIC_RESTART_COUNT')}/{calls}/{_loaders_made_at[calls]}"
        )
        self._world_size = world_size
        self._has_begun = self._has_published = self._is_settled = False
        self._waits_left = 2  # Only so many passes wait for absent ranks. The first may be a peek.
        self._next_comparison = 0.0
        self._begin()

    @property
    def _applies(self) -> bool:
        # Under check_loader the group is a stand-in, with no store.
        has_group = dist.is_available() and isinstance(dist.group.WORLD, dist.ProcessGroup)
        has_peers = has_group and dist.get_world_size() > 1
        return has_peers and self._world_size != 1 and not self._is_settled

    @property
    def _store(self) -> Any:
        from torch._C._distributed_c10d import PrefixStore  # Not every build of PyTorch has it.

        return PrefixStore(self._key, dist.distributed_c10d._get_default_store())

    def _begin(self) -> None:
        if self._applies and not self._has_begun:
            self._has_begun = True
            self._store.add("begun", 1)

    def publish(self, facts: Callable[[], dict[str, Any]]) -> None:
        """Leaves this rank's facts in the store, once there is one."""
        if self._has_published or not self._applies:
            return
        self._begin()
        self._has_published, store, mine = True, self._store, facts()
        kind = _digest(json.dumps(mine))
        if store.add(kind, 1) == 1:
            store.append("kinds", json.dumps([kind, dist.get_rank(), mine]) + "\n")
        store.add("published", 1)

    def wait(self) -> None:
        """Raises if the ranks differ. Call it as a pass begins."""
        if not self._applies:
            return
        began, pause, store = time.monotonic(), 0.005, self._store
        grace = GRACE_SECONDS if self._waits_left > 0 else 0
        self._waits_left -= 1
        while not self._compare():
            is_counting = store.add("published", 0) < store.add("begun", 0)
            if time.monotonic() - began > (COUNTING_SECONDS if is_counting else grace):
                self._compare()
                return
            time.sleep(pause := min(2 * pause, 0.5))

    def compare_again(self) -> None:
        """Raises if a rank that came late differs. Call it at each batch."""
        if not self._is_settled and time.monotonic() > self._next_comparison and self._applies:
            self._compare()

    def _compare(self) -> bool:
        store, ranks = self._store, dist.get_world_size()
        self._next_comparison = time.monotonic() + 1
        have_all_published: bool = store.add("published", 0) >= ranks
        if store.check(["kinds"]):
            kinds = sorted(
                map(json.loads, store.get("kinds").splitlines()), key=lambda each: each[1]
            )
            # If the job has several sets of data-parallel ranks, each may have its own data.
            size = self._world_size or ranks
            if len(kinds) > 1 and (
                size == ranks
                or (have_all_published and any(store.add(each[0], 0) % size for each in kinds))
            ):
                self._raise_together(_difference(kinds[0], kinds[1]))
        self._is_settled = have_all_published
        return have_all_published

    def _raise_together(self, error: Exception) -> None:
        """The first rank to exit ends the job, and perhaps the store, so wait for the others."""
        store, until = self._store, time.monotonic() + GRACE_SECONDS
        store.add("raised", 1)
        try:
            while store.add("raised", 0) < dist.get_world_size() and time.monotonic() < until:
                time.sleep(0.02)
        except RuntimeError:  # The store has gone with a rank that raised this too.
            pass
        raise error


def _difference(one: list[Any], other: list[Any]) -> Exception:
    (_, rank, mine), (_, other_rank, theirs) = one, other
    names = [name for name in mine | theirs if mine.get(name) != theirs.get(name)]
    if "data" in names:
        return ShardError(
            f"the ranks have different data: rank {rank} has {mine['data']}, "
            f"and rank {other_rank} has {theirs['data']}"
        )
    words = [", ".join(f"{name}={each[name]!r}" for name in names) for each in (mine, theirs)]
    return ValueError(
        f"ExactLoader needs the same settings on every rank, but rank {rank} has {words[0]}, "
        f"and rank {other_rank} has {words[1]}"
    )
