"""The faults of libraries in docs/reference/fuzz.md, found with lockstep and then without."""

import runpy
from pathlib import Path

import pytest

from lockstep._result import Record
from releases import skip_unless_recorded

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/library_campaigns.py"))


def loaders_at_the_failure(name, finding, smallest):
    skip_unless_recorded(name.split()[0])
    at = next(each.at for each in EXAMPLE["campaign"](name, 60).failures if each.id == finding)
    assert {axis: at[axis] for axis in smallest} == smallest
    job = {axis: {"True": True, "False": False}.get(value, value) for axis, value in at.items()}
    make_loader = EXAMPLE["CAMPAIGNS"][name][0]
    return [make_loader(Record(job, rank=rank)) for rank in range(at.world_size)], make_loader, job


def steps(loader):
    return sum(1 for _ in loader)


@pytest.mark.parametrize("name", ["torch DistributedSampler", "torchdata StatefulDataLoader"])
def test_sound_samplers_raise_no_alarm(name):
    EXAMPLE["campaign"](name, 60).assert_safe()


def test_the_length_grouped_sampler_raises():
    name = "transformers DistributedLengthGroupedSampler"
    loaders, _, _ = loaders_at_the_failure(name, "loader-error", {"rows": 1, "world_size": 3})
    with pytest.raises(AssertionError):
        steps(loaders[0])


@pytest.mark.parametrize(
    "name", ["accelerate BatchSamplerShard", "accelerate IterableDatasetShard"]
)
def test_accelerates_shards_give_a_wrong_length(name):
    loaders, _, _ = loaders_at_the_failure(name, "wrong-length", {"rows": 1, "world_size": 2})
    assert len(loaders[1]) == steps(loaders[1]) + 1


@pytest.mark.parametrize("name", ["accelerate BatchSamplerShard", "datasets split_dataset_by_node"])
def test_one_row_leaves_a_rank_without_a_step(name):
    loaders, _, _ = loaders_at_the_failure(name, "unequal-steps", {"rows": 1, "world_size": 2})
    assert [steps(loader) for loader in loaders] == [1, 0]


def test_webdataset_has_unequal_steps_and_raises_for_a_rank_with_no_shard(monkeypatch):
    name = "webdataset split_by_node"
    loaders, make_loader, job = loaders_at_the_failure(
        name, "unequal-steps", {"rows": 3, "shards": 2}
    )
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank, loader in enumerate(loaders):
        monkeypatch.setenv("RANK", str(rank))
        assert steps(loader) == 2 - rank
    with pytest.raises(ValueError, match="No samples"):
        steps(make_loader(Record(job, rows=1, shards=1)))


@pytest.mark.parametrize(
    "finding, rows, reads",
    [("resume-repeats-rows", 2, [0, 1, 1]), ("resume-skips-rows", 3, [1, 2, 2])],
)
def test_torchdata_cannot_resume_on_another_world_size(finding, rows, reads):
    name = "torchdata on another world size"
    loaders, make_loader, job = loaders_at_the_failure(name, finding, {"rows": rows})
    read = [int(next(iter(loader))) for loader in loaders]
    for rank in range(job["new_world_size"]):
        resumed = make_loader(Record(job, rank=rank, world_size=job["new_world_size"]))
        resumed.load_state_dict(loaders[0].state_dict())
        read += map(int, resumed)
    assert sorted(read) == reads
