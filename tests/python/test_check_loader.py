import itertools
import threading

import pytest
import torch
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset, get_worker_info

import lockstep
from lockstep.torch import ExactBatchSampler


class Shards(IterableDataset):
    """Deals whole shards to ranks, and then to workers."""

    def __init__(self, sizes, rank, world_size):
        ends = list(itertools.accumulate(sizes))
        shards = [range(end - size, end) for size, end in zip(sizes, ends, strict=True)]
        self.shards = shards[rank::world_size]

    def __iter__(self):
        worker = get_worker_info()
        for shard in self.shards[worker.id :: worker.num_workers]:
            yield from ({"id": row, "x": torch.zeros(3), "name": f"r{row}"} for row in shard)


class Corrupt:
    def __len__(self):
        return 8

    def __getitem__(self, row):
        if row == 5:
            raise OSError("bad record")
        return row


def errors(result):
    return [finding.id for finding in result.findings if finding.severity == "error"]


def itself(batch):
    return batch


def test_uneven_shards_hang():
    def make(rank, world_size):
        return DataLoader(Shards([8, 8, 9, 8], rank, world_size), batch_size=4, num_workers=2)

    result = lockstep.check_loader(make, 2, rows=33, row_ids=lambda b: b["id"], batch_norm=True)
    assert errors(result) == ["unequal-steps", "small-batch"]
    assert (result.batches, result.unread) == ([[[4, 4], [1, 1]], [[4, 4]]], 0)
    assert lockstep.check(result).findings == result.findings
    assert errors(lockstep.check_loader(make, 2, join=True)) == []


@pytest.mark.parametrize("drop_last", [False, True])
def test_the_real_sampler_agrees_with_its_model(drop_last):
    def make(rank, world_size):
        sampler = DistributedSampler(range(50), world_size, rank, shuffle=False)
        return DataLoader(range(50), 4, sampler=sampler, drop_last=drop_last)

    seen = lockstep.check_loader(make, 4, row_ids=itself, mode="eval")
    keys = {"rows": 50, "batch_size": 4, "world_size": 4, "mode": "eval", "drop_last": drop_last}
    modelled = lockstep.check(strategy="torch-sampler", **keys)
    assert seen.findings == modelled.findings != []
    assert (seen.unread, seen.repeated) == (modelled.unread, modelled.repeated)


def test_the_exact_sampler_is_safe():
    def make(rank, world_size):
        sampler = ExactBatchSampler(101, 4, rank=rank, world_size=world_size, min_batch_size=2)
        return DataLoader(range(101), batch_sampler=sampler)

    result = lockstep.check_loader(make, 5, row_ids=itself, batch_norm=True)
    assert str(result).startswith("SAFE: the ranks stay in step, and every row is read once")


@pytest.mark.parametrize(
    "batch",
    [
        torch.zeros(3, 5),
        [torch.zeros(3, 5), torch.zeros(3)],
        (torch.zeros(3, 5), ("a", "b", "c")),
        {"x": {"y": torch.zeros(3, 1)}, "names": ["a", "b", "c"], "scale": torch.tensor(1)},
        [7, 8, 9],
        [{"id": 1}, {"id": 2}, {"id": 3}],
    ],
)
def test_forms_of_batch(batch):
    result = lockstep.check_loader(lambda *_: [batch], 1)
    assert (result.batches, result.unread) == ([[[3, 1]]], None)
    assert "rows were not checked" in str(result)


@pytest.mark.parametrize(
    "batches",
    [[object()], [[torch.zeros(2), torch.zeros(3)]], [[torch.zeros(5)] * 2, [torch.zeros(5)]]],
)
def test_a_size_is_not_guessed(batches):
    with pytest.raises(ValueError, match="give batch_rows"):
        lockstep.check_loader(lambda *_: batches, 1)
    assert lockstep.check_loader(lambda *_: batches, 1, batch_rows=lambda _: 2)


@pytest.mark.parametrize(
    ("ids", "keys"),
    [
        (torch.arange(4), {"rows": 8}),
        (torch.arange(4.0).reshape(4, 1), {"rows": 8}),
        (list(torch.arange(4)), {"rows": [3, 5]}),
        (list("abcd"), {"rows": 8}),
        ([(0, 1), (0, 2), (1, 1), (1, 2)], {"rows": 8}),
        ([11, 12, 13, 14], {"all_ids": range(11, 19)}),
    ],
)
def test_ranks_that_all_read_the_same_rows(ids, keys):
    result = lockstep.check_loader(lambda *_: [ids], 2, row_ids=itself, mode="eval", **keys)
    assert (errors(result), result.unread, result.repeated) == (
        ["unread-rows", "repeated-rows"],
        4,
        4,
    )


@pytest.mark.parametrize("ids", [None, 3, "abc", [object()], [0.5], torch.zeros(2, 2), [4], [-1]])
def test_ids_that_cannot_be_read_are_refused(ids):
    with pytest.raises(ValueError, match="row_ids"):
        lockstep.check_loader(lambda *_: [ids], 1, rows=4, row_ids=itself)


def test_totals_alone_show_a_loader_that_is_not_sharded():
    result = lockstep.check_loader(lambda *_: DataLoader(range(100), 4), 2, rows=100)
    assert (errors(result), result.repeated) == (["repeated-rows"], 100)
    assert "row" not in result.findings[0]


def test_a_wrong_length():
    class Boastful(list):
        def __len__(self):
            return 3

    assert errors(lockstep.check_loader(lambda *_: Boastful([[1, 2]]), 2)) == ["wrong-length"]


def test_a_worker_that_raises():
    def make(rank, world_size):
        return DataLoader(Corrupt(), 2, sampler=range(rank, 8, world_size), num_workers=1)

    result = lockstep.check_loader(make, 2, allow="loader-error")
    assert errors(result) == ["loader-error"]
    assert (result.findings[0].ranks, result.findings[0].steps) == ([1], 1)
    assert result.findings[0].message.endswith("OSError: bad record")


def test_a_workers_error_keeps_all_its_lines():
    def collate(samples):
        raise ValueError("bad shapes:\n  got 3\nwanted 4")

    result = lockstep.check_loader(
        lambda *_: DataLoader(range(4), num_workers=1, collate_fn=collate), 1
    )
    assert result.findings[0].message.endswith("ValueError: bad shapes:   got 3 wanted 4")


def test_a_loader_that_never_ends_needs_a_limit():
    def make(rank, world_size):
        return ([row % 100] * 2 for row in itertools.count())

    assert "does not end" in str(lockstep.check_loader(make, 2, rows=100))
    assert lockstep.check_loader(make, 2, max_steps=5, grad_accum=2).steps == [10, 10]


def test_a_loader_that_blocks():
    released = threading.Event()
    result = lockstep.check_loader(lambda *_: iter(released.wait, True), 1000, timeout=0.1)
    released.set()
    assert errors(result) == ["loader-error"]


@pytest.mark.parametrize("keys", [{"drop_last": True}, {"strategy": "exact"}, {"grad_acum": 2}])
def test_bad_keys_are_refused_before_the_loader_runs(keys):
    with pytest.raises(ValueError, match=next(iter(keys))):
        lockstep.check_loader(lambda *_: pytest.fail("it ran"), 2, **keys)
