"""Runs a real loader, rank after rank, and notes what it yields. It judges nothing."""

import contextvars
import itertools
import threading
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from lockstep._batches import BatchMeasure, listed_ids
from lockstep._native import Ending
from lockstep._state import NoState

# Where a loader of unknown size is given up, before the notes on it fill the memory.
MOST_BATCHES = 1_000_000
MOST_IDS = 20_000_000


@dataclass
class RankLog:
    sizes: list[int] = field(default_factory=list)
    ids: list[list[Hashable]] = field(default_factory=list)
    length: int | None = None
    dataset_rows: int | None = None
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
            logs.append(self._in_time(len(logs), batches))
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
        measure = self.batch_rows or BatchMeasure()
        reads = 0
        for batch in batches:
            if given_up.is_set():
                return
            if self.row_ids is not None:
                log.ids.append(listed_ids(self.row_ids(batch), "row_ids"))
            by_ids = self.row_ids is not None and self.batch_rows is None
            log.sizes.append(len(log.ids[-1]) if by_ids else _size(measure(batch)))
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
    except NoState:
        raise
    except (Exception, SystemExit) as error:
        log.ending, log.detail = Ending.raised, _describe(error)
        traceback.clear_frames(error.__traceback__)  # They would keep its workers alive.


def _describe(error: BaseException) -> str:
    # A DataLoader puts its worker's whole traceback in the message, with the real error last.
    lines = str(error).strip().splitlines() or [""]
    name = type(error).__name__
    if lines[0].startswith(f"Caught {name} in"):
        text = lines[-1]
    else:
        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"{name}: {' '.join(lines):.500} ({place.filename}:{place.lineno})"
    return text.encode(errors="backslashreplace").decode()


def _size(rows: Any) -> int:
    if not hasattr(rows, "__index__") or rows < 0:
        raise ValueError(f"batch_rows must give a whole number, not {rows!r:.60}")
    return int(rows)


def length_of(sized: Any) -> int | None:
    """None where there is no length: a DataLoader has __len__ even if its dataset has not."""
    try:
        return len(sized)
    except (TypeError, NotImplementedError):
        return None
