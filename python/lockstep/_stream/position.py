"""Follows a pass through the iterators over it, and tells a peek from a loop that trains."""

import dis
from dataclasses import dataclass
from types import FrameType

from lockstep._stream.progress import Progress


@dataclass
class Position:
    """An iterator's batches count as done once it gives a second, since one alone may be a peek."""

    began: Progress  # Where the pass was started or resumed.
    done: int = 0  # Batches since then.
    now: Progress | None = None  # The place after those, if there are any.
    # The place after an iterator's first batch, which may be a peek. Only a saved state counts it.
    after_first_batch: Progress | None = None
    open_loops: int = 0  # The iterators that are open and have given more than one batch.
    has_ended: bool = False
    was_loaded: bool = False
    is_empty: bool = False  # The epoch that is due has no rows left.

    @property
    def next(self) -> Progress:
        """Where the next iterator begins."""
        return self.now or self.began

    @property
    def handed(self) -> int:
        return self.done + (self.after_first_batch is not None)

    def saved(self, steps_done: int) -> Progress:
        """The place for a state, when the loop has trained on so many of the batches handed."""
        if steps_done == 0:
            return self.began
        return (self.after_first_batch or self.next).after(steps_done - self.handed)

    def reach(self, place: Progress, done: int) -> None:
        self.now, self.done, self.after_first_batch = place, done, None

    def rewind(self) -> None:
        self.now, self.done, self.after_first_batch = None, 0, None


def calls_next(frame: FrameType | None) -> bool:
    """Whether the frame takes a batch with `next(...)`, and not in a `for`."""
    if frame is None or "next" not in frame.f_code.co_names:
        return False
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] != "FOR_ITER"
