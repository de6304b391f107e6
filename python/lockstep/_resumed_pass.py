"""Tells when a training loop has finished the short pass that follows a resume.

A sampler is asked for batches before the loop takes them, and is not told when a loop stops. So
running out of batches proves nothing: a DataLoader's workers may run it out for a single peek.
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass

from torch.utils.data import DataLoader


@dataclass
class ResumedPass:
    is_over: bool = False
    was_opened: bool = False
    taken: int = 0  # The batches that the loop has had from the latest iterator.
    keeps_length: bool = False  # Whether `len` stays short until the next pass begins.
    _length_was_told: bool = False
    _epoch_was_set: bool = False

    @property
    def was_trained_to_its_end(self) -> bool:
        """One batch that was taken before `set_epoch` is a peek, even if it was the last."""
        return self.is_over and (self._epoch_was_set or self.taken != 1)

    def see_set_epoch(self) -> None:
        self.is_over, self.keeps_length, self._epoch_was_set = False, True, True

    def see_len(self, batches: int) -> bool:
        """Notes a call of `len`, where this pass has so many batches.

        Returns true if the caller means this pass, and false if it means the next one.
        """
        if 0 < self.taken < batches:
            self.keeps_length = True  # The loop compares its place with `len` as it goes.
        was_over = self.is_over
        if batches == 0:  # No batch marks the end, so the loop must have been told of none.
            was_over = self.was_opened and self._length_was_told
            self.is_over |= self.was_opened
        self._length_was_told = True
        return self.keeps_length or not was_over


class CountingIterator(Iterator[list[int]]):
    """Counts the batches that the loop takes.

    A DataLoader fetches ahead while it makes its iterator. After that it asks the sampler once
    for each batch that it hands to the loop, even if the sampler has run out.
    """

    def __init__(self, batches: Iterator[list[int]], count: int, resumed: ResumedPass) -> None:
        self._batches, self._count, self._resumed = batches, count, resumed
        resumed.was_opened, resumed.taken = True, 0

    def __next__(self) -> list[int]:
        if self._resumed.taken > 0 or not _is_fetching_ahead():
            self._resumed.taken += 1
        self._resumed.is_over |= self._resumed.taken >= self._count
        return next(self._batches)


def _is_fetching_ahead() -> bool:
    frame = inspect.currentframe()
    while frame is not None and frame.f_code is not DataLoader.__iter__.__code__:
        frame = frame.f_back
    return frame is not None
