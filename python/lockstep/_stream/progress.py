"""Where a pass stands: the shapes that it has had, and the batches that it took in each."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from lockstep import _native

MODES = ("train", "eval", "predict")


class Shape(NamedTuple):
    world_size: int
    num_workers: int
    batch_size: int
    min_batch_size: int
    grad_accum: int
    mode: int  # Its place in MODES.


class Stage(NamedTuple):
    """A part of a pass that ran on one shape."""

    shape: Shape
    taken: int  # The batches that each rank took.


@dataclass(frozen=True)
class Progress:
    epoch: int
    shards: int  # Those that the pass began with. Any that were appended wait for the next epoch.
    rows: int
    stages: tuple[Stage, ...] = ()

    def on(self, shape: Shape) -> "Progress":
        """The same place, with a last stage of that shape."""
        stages = tuple(stage for stage in self.stages if stage.taken > 0)
        is_unchanged = stages and stages[-1].shape == shape
        return replace(self, stages=stages if is_unchanged else (*stages, Stage(shape, 0)))

    def after(self, batches: int) -> "Progress":
        shape, taken = self.stages[-1]
        return replace(self, stages=(*self.stages[:-1], Stage(shape, taken + batches)))

    @property
    def shape(self) -> Shape:
        return self.stages[-1].shape

    @property
    def taken(self) -> int:
        """The batches that each rank has taken in the last stage."""
        return self.stages[-1].taken

    def plan(self) -> _native.StreamPlan:
        """The plan of the last stage, for the rows that the earlier stages left."""
        plan = _native.StreamPlan.of(self.rows, self.stages[0].shape)
        for earlier, later in zip(self.stages, self.stages[1:], strict=False):
            plan = plan.resumed(earlier.taken, later.shape)
        return plan

    def batches_of(self, rank: int) -> int:
        """A rank's batches in the last stage. Only in `predict` may it lack the last one."""
        plan = self.plan()
        is_short = plan.steps > self.taken and plan.batch_size(plan.steps - 1, rank) == 0
        return plan.steps - is_short
