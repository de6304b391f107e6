"""Runs a real loader, rank after rank, and notes what it yields. It judges nothing."""

import contextvars
import itertools
import sys
import threading
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from lockstep._as_rank import Place, Unobservable, as_rank, needs_other_ranks
from lockstep._batch_sizes import BatchSizes
from lockstep._data_loader import Collated
from lockstep._loader_state import NoState
from lockstep._native import Ending
from lockstep._row_ids import listed_ids

# Where a loader of unknown size is given up, before the notes on it fill the memory.
MOST_BATCHES = 1_000_000
MOST_IDS = 20_000_000


@dataclass
class RankLog:
    sizes: list[int] = field(default_factory=list)
    ids: list[list[Hashable]] = field(default_factory=list)
    length: int | None = None
    batch_size: int | None = None  # As the loader declares it.
    dataset_rows: int | None = None
    dataset_fingerprint: bytes | None = None
    samples_are_rows: bool = True  # False if the dataset holds batches, or samples are regrouped.
    ending: Ending = Ending.finished
    detail: str = ""


# Gives a rank's batches. What it raises is the loader's error.
Batches = Callable[[int, RankLog], Iterable[Any]]


@dataclass(frozen=True)
class Drain:
    row_ids: Callable[[Any], object] | None
    batch_rows: Callable[[Any], int] | None
    rows: int | None
    limit: int | None  # The batches that are wanted of a rank, if not all.
    timeout: float

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not self.timeout > 0:
            raise ValueError(f"timeout must be a number of seconds above 0, not {self.timeout!r}")

    def each_rank(self, world_size: int, batches: Batches) -> list[RankLog]:
        """Stops at the first rank that fails, so that only one can run into the time-out."""
        logs: list[RankLog] = []
        while len(logs) < world_size and (not logs or logs[-1].ending is Ending.finished):
            had_torch = "torch" in sys.modules
            with as_rank(Place(len(logs), world_size)):
                log = self._in_time(len(logs), batches)
            # A loader that was the first to import PyTorch got no rank from it, so it runs again.
            if had_torch == ("torch" in sys.modules):
                logs.append(log)
        return logs

    def _in_time(self, rank: int, batches: Batches) -> RankLog:
        """A blocked loader cannot be stopped, so it runs on a thread that can be left behind."""
        log, given_up = RankLog(), threading.Event()
        errors: list[BaseException] = []

        def run() -> None:
            try:
                self._note(
                    itertools.islice(_guarded(batches, rank, log), self.limit), log, given_up
                )
            except Unobservable as reason:
                log.ending, log.detail = Ending.unobserved, str(reason)
            except BaseException as error:
                errors.append(error)

        thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
        thread.start()
        try:
            thread.join(min(self.timeout, threading.TIMEOUT_MAX))
            if thread.is_alive():
                late = f"after {self.timeout:g} s"
                return replace(log, sizes=log.sizes[:], ids=[], ending=Ending.unending, detail=late)
        finally:
            given_up.set()
        if errors:
            raise errors[0]
        return log

    def _note(self, batches: Iterator[Any], log: RankLog, given_up: threading.Event) -> None:
        measure: BatchSizes | None = None
        reads = 0
        for item in batches:
            if given_up.is_set():
                return
            batch, samples = item if isinstance(item, Collated) else (item, None)
            if self.row_ids is not None:
                log.ids.append(listed_ids(self.row_ids(batch), "row_ids"))
            if self.batch_rows is not None:
                log.sizes.append(_size(self.batch_rows(batch)))
            elif self.row_ids is not None:
                log.sizes.append(len(log.ids[-1]))
            else:
                measure = measure or BatchSizes(log.batch_size)
                log.sizes = measure.add(batch, samples)
            log.samples_are_rows &= samples in (None, log.sizes[-1])
            reads += log.sizes[-1]
            if too_far := self._too_far(len(log.sizes), reads):
                log.ending, log.detail = Ending.unending, too_far
                return

    def _too_far(self, steps: int, reads: int) -> str:
        if self.limit is not None:
            return ""
        if self.rows is not None:
            far = max(steps, reads) > 10 * self.rows + 1000
            return "after more than ten times the rows that there are" if far else ""
        far = steps >= MOST_BATCHES or (self.row_ids is not None and reads >= MOST_IDS)
        return "when it was given up" if far else ""


def _guarded(batches: Batches, rank: int, log: RankLog) -> Iterator[Any]:
    try:
        yield from batches(rank, log)
    except (NoState, Unobservable):
        raise
    except (Exception, SystemExit) as error:
        log.ending, log.detail = Ending.raised, _describe(error)
        if needs_other_ranks(error):
            log.ending = Ending.unobserved
            log.detail = (
                "it talks to other ranks through torch.distributed, and here the ranks run one "
                "after another in one process"
            )
        traceback.clear_frames(error.__traceback__)  # They would keep its workers alive.


def _describe(error: BaseException) -> str:
    lines = str(error).strip().splitlines() or [""]
    name = type(error).__name__
    if lines[0].startswith(f"Caught {name} in"):
        # A DataLoader puts its worker's traceback in the message. The real error follows that.
        frames = [index for index, line in enumerate(lines) if line.startswith('  File "')]
        rest = lines[frames[-1] :] if frames else lines[1:]
        text = f"{' '.join(itertools.dropwhile(lambda line: line.startswith('  '), rest)):.500}"
    else:
        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"{name}: {' '.join(lines):.500} ({place.filename}:{place.lineno})"
    return text.encode(errors="backslashreplace").decode()


def _size(rows: Any) -> int:
    if not hasattr(rows, "__index__") or rows < 0:
        raise ValueError(f"batch_rows must give a whole number, not {rows!r:.60}")
    return int(rows)
