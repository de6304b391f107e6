"""`fuzz_loader` finds planted defects, shrinks them, and passes their sound twins."""

import math
import pickle
import random

import pytest
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset, get_worker_info

import lockstep

AXES = {"rows": range(32, 200), "world_size": range(1, 5), "batch_size": range(1, 5)}


class Sampler:
    """Shuffles, pads to equal shares, and resumes on any world size."""

    def __init__(self, job, defect):
        self.job, self.defect, self.done, self.epoch = job, defect, 0, job.get("epoch", 0)

    def __iter__(self):
        job, defect = self.job, self.defect
        order = list(range(job.rows))
        random.Random(
            self.epoch * (job.rank if defect == "later-epochs-seeded-by-rank" else 1)
        ).shuffle(order)
        order = order[self.done :]
        if defect != "no-padding":
            order += order[: -len(order) % job.world_size]
        rank = job.rank % 3 if defect == "local-rank" else job.rank
        own = order[rank :: job.world_size]
        for start in range(0, len(own), job.batch_size):
            self.done += job.batch_size * job.world_size
            yield own[start : start + job.batch_size]

    def state_dict(self):
        ahead = self.job.batch_size * self.job.world_size if self.defect == "saves-ahead" else 0
        return {"rows": self.done + ahead, "ranks": self.job.world_size}

    def load_state_dict(self, state):
        self.done = 0 if self.defect == "forgets-its-state" else state["rows"]
        if self.defect == "counts-steps":
            self.done = state["rows"] // state["ranks"] * self.job.world_size


class Sized(Sampler):
    def __len__(self):
        batches = math.ceil(self.job.rows / self.job.world_size) / self.job.batch_size
        return math.floor(batches) if self.defect == "length-rounds-down" else math.ceil(batches)


class Stream(IterableDataset):
    def __init__(self, job, defect):
        self.job, self.defect = job, defect

    def __iter__(self):
        job, worker = self.job, get_worker_info()
        own = range(job.rank, job.rows - job.rows % job.world_size, job.world_size)
        return iter(own if not worker or self.defect else own[worker.id :: worker.num_workers])


def sampled(kind):
    return lambda job, defect: DataLoader(range(job.rows), batch_sampler=kind(job, defect))


def streamed(job, defect):
    return DataLoader(Stream(job, defect), job.batch_size, num_workers=job.num_workers)


RESUME = {"resume": True, "after_steps": range(1, 4)}
DEFECTS = [
    ("no-padding", sampled(Sampler), {}, "unequal-steps", {"rows": 33, "world_size": 2}),
    ("local-rank", sampled(Sampler), {}, "repeated-rows", {"world_size": 4}),
    (
        "later-epochs-seeded-by-rank",
        sampled(Sampler),
        {"epoch": [0, 1]},
        "unread-rows",
        {"world_size": 2, "epoch": 1},
    ),
    ("length-rounds-down", sampled(Sized), {}, "wrong-length", {"rows": 33, "batch_size": 2}),
    ("saves-ahead", sampled(Sampler), RESUME, "resume-skips-rows", {}),
    ("forgets-its-state", sampled(Sampler), RESUME, "resume-repeats-rows", {}),
    (
        "counts-steps",
        sampled(Sampler),
        RESUME | {"new_world_size": range(1, 5)},
        "resume-skips-rows",
        {"new_world_size": 2},
    ),
    (
        "workers-read-all",
        streamed,
        {"num_workers": (0, 2), "world_size": range(1, 3), "cases": 8},
        "repeated-rows",
        {"num_workers": 2},
    ),
]


@pytest.mark.parametrize(
    "defect, make, more, finding, smallest", DEFECTS, ids=[each[0] for each in DEFECTS]
)
def test_a_defect_is_found_and_shrunk_and_its_twin_passes(defect, make, more, finding, smallest):
    keywords = AXES | {"cases": 100} | more
    result = lockstep.fuzz_loader(
        lambda job: make(job, defect), row_ids=lambda batch: batch, **keywords
    )
    lowest = {
        name: values[0] for name, values in keywords.items() if name not in ("resume", "cases")
    }
    assert next(each.at for each in result.failures if each.id == finding) == lowest | smallest
    lockstep.fuzz_loader(
        lambda job: make(job, None), row_ids=lambda batch: batch, **keywords
    ).assert_safe()


def test_a_loader_that_raises_is_a_failure_with_a_replay():
    def make_loader(job):
        return [[row] for row in range(job.rows)][: job.rows // (job.rows % 7) * 99]

    result = lockstep.fuzz_loader(make_loader, rows=range(1, 100), world_size=1, kind=["a,b"])
    (failure,) = result.failures
    assert (failure.id, failure.at) == ("loader-error", {"rows": 7, "world_size": 1, "kind": "a,b"})
    assert eval(failure.replay).failures[0].at == failure.at
    assert result.exhaustive


def test_cases_without_a_verdict_are_not_safe():
    import torch.distributed as dist

    result = lockstep.fuzz_loader(lambda job: dist.all_reduce(None), world_size=[2, 3])
    assert (result.verdict, result.unknown) == ("unknown", 2)


def test_tensor_parallel_partners_share_their_rows():
    def check(split):
        def make_loader(rank, world_size):
            return DataLoader(
                range(64),
                4,
                sampler=DistributedSampler(range(64), world_size // split, rank // split),
            )

        return lockstep.check_loader(make_loader, 4, row_ids=lambda batch: batch, model_parallel=2)

    assert (check(2).verdict, check(2).repeated) == ("safe", 0)
    assert [finding.id for finding in check(1).findings] == ["partners-differ"]


def test_a_result_survives_pickling():
    result = lockstep.check(strategy="reference", rows=8193, batch_size=1024, batch_norm=True)
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.to_dict(), bool(copy)) == (str(result), result.to_dict(), False)
    assert pickle.loads(pickle.dumps(result.findings[0])).id == "small-batch"


def test_all_ids_shows_the_rows_that_no_rank_reads():
    names = [f"row {number}" for number in range(12)]

    def make(job):
        return [[name] for name in names[:8][job.rank :: job.world_size]]

    found = lockstep.fuzz_loader(make, world_size=2, row_ids=list, all_ids=iter(names))
    assert [each.id for each in found.failures] == ["unread-rows"]
    lockstep.fuzz_loader(make, world_size=2, row_ids=list, all_ids=names[:8]).assert_safe()


def test_an_axis_may_have_the_name_of_a_dicts_method():
    seen = set()

    def make(job):
        seen.add(job.items)
        return [[0]]

    lockstep.fuzz_loader(make, world_size=1, items=[3, 4])
    assert seen == {3, 4}
