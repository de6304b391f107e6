"""Follows a pass through the iterators over it, and tells a peek from a loop that trains."""

import dis
from dataclasses import dataclass
from types import FrameType

from lockstep._stream.progress import Progress


@dataclass
class Position:
    """An iterator's batches count as done once it gives a second, since one alone may be a peek."""

    start: Progress  # Where the pass was started or resumed.
    batches_done: int = 0  # Since then.
    reached: Progress | None = None  # The place after those batches, if there are any.
    # The place after an iterator's first batch, which may be a peek. Only a saved state counts it.
    after_first_batch: Progress | None = None
    open_loops: int = 0  # The iterators that are open and have given more than one batch.
    has_ended: bool = False
    was_loaded: bool = False
    resumed_at_epoch_end: bool = False  # `set_epoch` has named an epoch that has no rows left.

    @property
    def next_start(self) -> Progress:
        """Where the next iterator begins."""
        return self.reached or self.start

    @property
    def batches_handed_out(self) -> int:
        return self.batches_done + (self.after_first_batch is not None)

    def progress_to_save(self, steps_done: int) -> Progress:
        """The place for a state, when the loop has trained on so many of the batches handed out."""
        if steps_done == 0:
            return self.start
        latest = self.after_first_batch or self.next_start
        return latest.after(steps_done - self.batches_handed_out)

    def reach(self, place: Progress, batches_done: int) -> None:
        self.reached, self.batches_done, self.after_first_batch = place, batches_done, None

    def rewind(self) -> None:
        self.reached, self.batches_done, self.after_first_batch = None, 0, None


class Iteration:
    """One iterator over a pass. It moves the position as it hands out batches."""

    def __init__(self, position: Position, start: Progress) -> None:
        self._position, self._start = position, start
        self._done_before = position.batches_done
        self._is_nested = position.open_loops > 0
        self._batches_left = start.plan().steps - start.taken
        self.handed_out = 0
        position.was_loaded = False

    @property
    def is_loop(self) -> bool:
        """A second batch shows that this iterator is no peek."""
        return self.handed_out >= 2

    def hand_out(self) -> None:
        self.handed_out += 1
        if self.handed_out == 2:
            self._position.open_loops += 1
        if self.is_loop:
            self._reach(self.handed_out)
            # A trainer may stop at the last batch, and never ask for another.
            self._position.has_ended = self.handed_out == self._batches_left
        elif not self._is_nested:
            self._position.after_first_batch = self._start.after(1)

    def close(self) -> None:
        if self.is_loop:
            self._position.open_loops -= 1

    def end_pass(self) -> None:
        if not self._position.resumed_at_epoch_end:
            self._reach(self._batches_left)
        self._position.has_ended = True

    def _reach(self, batches: int) -> None:
        self._position.reach(self._start.after(batches), self._done_before + batches)


def calls_next(frame: FrameType | None) -> bool:
    """Whether the frame takes a batch with `next(...)`, and not in a `for`."""
    if frame is None or "next" not in frame.f_code.co_names:
        return False
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] != "FOR_ITER"
