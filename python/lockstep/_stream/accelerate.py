"""accelerate takes it that a loader is split, and padded, only by its own `prepare`.

So it steps a schedule once for each rank, and gathers only tensors of one size. An ExactLoader has
the length of one rank from the start, and its last batches differ by a row.
"""

import contextlib
import functools
import sys
import weakref
from collections.abc import Iterator
from typing import Any

import torch

from lockstep._callers import frame_of

_with_length_asked: "weakref.WeakSet[Schedulers]" = weakref.WeakSet()


class Schedulers:
    """The schedulers that were prepared after a loader's length had been asked for."""

    def __init__(self) -> None:
        self.prepared: weakref.WeakSet[Any] = weakref.WeakSet()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Schedulers, ()

    def note_length(self) -> None:
        if "accelerate.scheduler" in sys.modules:
            _watch_schedulers()
            _with_length_asked.add(self)

    @contextlib.contextmanager
    def stepping_once(self) -> Iterator[None]:
        """With `split_batches`, a scheduler takes one step for each of the optimizer's."""
        changed = [each for each in self.prepared if not each.split_batches]
        for scheduler in changed:
            scheduler.split_batches = True
        try:
            yield
        finally:
            for scheduler in changed:
                scheduler.split_batches = False


@functools.cache
def _watch_schedulers() -> None:
    kind = sys.modules["accelerate.scheduler"].AcceleratedScheduler
    original = kind.__init__

    @functools.wraps(original)
    def prepare(scheduler: Any, *args: Any, **keywords: Any) -> None:
        original(scheduler, *args, **keywords)
        for schedulers in _with_length_asked:
            schedulers.prepared.add(scheduler)

    kind.__init__ = prepare


def allow_uneven_gathers() -> None:
    """Does nothing unless an Accelerator's `prepare` is the caller."""
    frame = frame_of("accelerate.accelerator")
    accelerator = frame.f_locals.get("self") if frame else None
    if accelerator is not None and "gather_for_metrics" not in vars(accelerator):
        accelerator.gather_for_metrics = functools.partial(_gather_for_metrics, accelerator)


def _gather_for_metrics(accelerator: Any, input_data: Any, use_gather_object: bool = False) -> Any:
    from accelerate.utils import recursively_apply

    usual = functools.partial(type(accelerator).gather_for_metrics, accelerator, input_data)
    tensors: list[torch.Tensor] = []
    try:
        recursively_apply(tensors.append, input_data, error_on_other_type=True)
    except TypeError:  # Objects are gathered whatever their size.
        return usual(use_gather_object)
    if use_gather_object or not tensors:
        return usual(use_gather_object)
    lengths = torch.tensor([[len(each) if each.ndim else 1 for each in tensors]])
    lengths = accelerator.gather(lengths.to(tensors[0].device)).cpu()
    if (lengths == lengths[0]).all():
        return usual()
    of_each_tensor = iter(lengths.T.tolist())

    def gather(tensor: torch.Tensor) -> torch.Tensor:
        rows, tensor = next(of_each_tensor), tensor if tensor.ndim else tensor[None]
        padding = tensor.new_zeros(max(rows) - len(tensor), *tensor.shape[1:])
        parts = accelerator.gather(torch.cat([tensor, padding])).chunk(len(rows))
        return torch.cat([part[:count] for part, count in zip(parts, rows, strict=True)])

    return recursively_apply(gather, input_data)
