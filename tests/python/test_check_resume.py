import pytest
from torch.utils.data import DataLoader

import lockstep
from lockstep.torch import ExactBatchSampler

ROWS = 203


class StepCounter:
    """Pads as DistributedSampler does, and resumes by skipping as many batches as it has given."""

    def __init__(self, rank, world_size, slip=0):
        padded = [row % ROWS for row in range(ROWS + -ROWS % world_size)]
        mine = padded[rank::world_size]
        self.batches = [mine[first : first + 4] for first in range(0, len(mine), 4)]
        self.given = 0
        self.slip = slip

    def __iter__(self):
        for batch in self.batches[self.given :]:
            self.given += 1
            yield batch

    def state_dict(self):
        return {"given": self.given + self.slip}

    def load_state_dict(self, state):
        self.given = state["given"]


def resume(make, world_size=2, **keys):
    keys = {"after_steps": 5, "rows": ROWS, **keys}
    result = lockstep.check_resume(make, world_size, row_ids=lambda batch: batch, **keys)
    return {found.id: found.get("rows") for found in result.findings if found.severity == "error"}


def exact(rank, world_size, workers=0):
    sampler = ExactBatchSampler(ROWS, 4, rank=rank, world_size=world_size, min_batch_size=4)
    return DataLoader(range(ROWS), batch_sampler=sampler, num_workers=workers)


@pytest.mark.parametrize("new_world_size", [None, 1, 3, 7])
@pytest.mark.parametrize("after_steps", [0, 5, 25])
def test_the_exact_sampler_resumes_anywhere(new_world_size, after_steps):
    assert resume(exact, new_world_size=new_world_size, after_steps=after_steps) == {}


def test_padding_is_not_blamed_on_the_resume():
    assert resume(StepCounter) == {}


def test_a_count_of_steps_holds_for_one_world_size():
    assert resume(StepCounter, new_world_size=4)["resume-skips-rows"] == 40
    assert resume(StepCounter, new_world_size=1)["resume-repeats-rows"] == 20


def test_one_batch_astray_is_an_error_though_within_the_budget():
    assert resume(lambda *place: StepCounter(*place, slip=1))["resume-skips-rows"] == 8
    assert resume(lambda *place: StepCounter(*place, slip=-1))["resume-repeats-rows"] == 8


def test_a_sampler_that_counts_what_workers_fetched_loses_rows():
    def make(*place):
        return DataLoader(range(ROWS), batch_sampler=StepCounter(*place), num_workers=1)

    assert resume(make)["resume-skips-rows"] == 2 * 2 * 4  # Ranks, prefetch and batch size.
    assert resume(lambda *place: exact(*place, workers=1)) == {}


def test_a_loader_with_no_state():
    with pytest.raises(ValueError, match="has state_dict"):
        resume(lambda *place: StepCounter(*place).batches)


def test_a_state_that_will_not_load():
    class Refusing(StepCounter):
        def load_state_dict(self, state):
            raise AssertionError

    assert list(resume(Refusing, new_world_size=3)) == ["loader-error"]


def test_a_checkpoint_past_the_end():
    with pytest.raises(ValueError, match="only 26 batches"):
        resume(StepCounter, after_steps=27)
