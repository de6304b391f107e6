"""What check_loader learns of rows and batch sizes when it is not told."""

import random

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset, Subset

import lockstep


class Augmented:
    def __len__(self):
        return 1000

    def __getitem__(self, row):
        return row + torch.rand(3) + random.random()


class Stream(IterableDataset):
    def __init__(self, rows):
        self.rows = rows

    def __len__(self):
        return len(self.rows)

    def __iter__(self):
        return iter(self.rows)


@pytest.mark.parametrize(
    ("dataset", "row_ids"),
    [
        (lambda: range(1000), None),
        (lambda: range(1000), lambda batch: batch),
        (lambda: range(1000), lambda batch: batch + 5000),
        (lambda: [f"r{row}" for row in range(1000)], lambda batch: batch),
        (Augmented, None),
        (lambda: Stream(range(1000)), None),
    ],
)
def test_a_loader_with_no_sampler_repeats_every_row(dataset, row_ids):
    result = lockstep.check_loader(lambda *_: DataLoader(dataset(), 10), 4, row_ids=row_ids)
    assert (result.verdict, result.repeated, result.unread) == ("unsafe", 3000, 0)
    assert "len(loader.dataset)" in str(result)


@pytest.mark.parametrize("row_ids", [None, lambda batch: batch])
def test_lost_rows_are_counted_against_the_dataset(row_ids):
    names = [f"r{row}" for row in range(1000)]

    def make(rank, world_size):
        return DataLoader(names, 10, sampler=range(rank, 1000, 2 * world_size))

    result = lockstep.check_loader(make, 2, row_ids=row_ids)
    assert (result.verdict, result.unread) == ("unsafe", 500)


@pytest.mark.parametrize(
    "make",
    [
        lambda rank, size: DataLoader(range(rank, 1000, size), 10),
        lambda rank, size: DataLoader(Subset(torch.zeros(1000), range(rank, 1000, size)), 10),
        lambda rank, size: DataLoader(Stream(range(rank, 1000, size)), 10),
        lambda *_: DataLoader(Stream(torch.zeros(250)), 10),
        lambda *_: DataLoader(Augmented(), 10, sampler=DistributedSampler(range(1000))),
        lambda *_: DataLoader(torch.zeros(100, 9), None, sampler=DistributedSampler(range(100))),
        lambda *_: DataLoader(
            Augmented(), 10, sampler=DistributedSampler(range(1000)), collate_fn=torch.cat
        ),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"max_steps": 3}])
def test_healthy_look_alikes_pass(make, keys):
    lockstep.check_loader(make, 4, **keys).assert_safe()


COLLATES = [
    lambda images: {"images": images},
    lambda images: images,
    lambda images: pad_sequence([image.flatten()[: 5 + len(images)] for image in images]),
    lambda images: [[1, 2, 3] for _ in images],
    lambda images: {"ids": [[1, 2, 3] for _ in images]},
]


@pytest.mark.parametrize("collate", COLLATES)
@pytest.mark.parametrize("workers", [0, 1])
def test_a_batch_has_the_rows_that_were_collated(collate, workers):
    loader = DataLoader([torch.zeros(3, 4, 4)] * 21, 10, collate_fn=collate, num_workers=workers)
    result = lockstep.check_loader(lambda *_: loader, 1, batch_norm=True)
    assert (result.verdict, result.batches) == ("unsafe", [[[10, 2], [1, 1]]])
    assert loader.collate_fn is collate


@pytest.mark.parametrize("collate", [COLLATES[0], COLLATES[1], COLLATES[3], COLLATES[4]])
def test_without_a_data_loader_such_a_batch_is_unknown(collate):
    result = lockstep.check_loader(lambda *_: [collate([torch.zeros(3, 4, 4)] * 10)], 1)
    assert result.verdict == "unknown"
    assert "3 or 10 rows: give batch_rows" in " ".join(str(result).split())
