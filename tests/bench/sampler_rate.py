"""Prints the indices a second that a shuffled epoch yields: sampler_rate.py exact|torch"""

import sys
import time
from collections.abc import Iterable

import torch
from torch.utils.data import BatchSampler, DistributedSampler, TensorDataset

from lockstep.torch import ExactBatchSampler

# Just over a power of two, which is the worst for our shuffle. One rank is the best for PyTorch's,
# where every rank shuffles all the rows.
ROWS = 2**20 + 1
BATCH_SIZE = 32


def sampler(kind: str) -> Iterable[list[int]]:
    if kind == "exact":
        return ExactBatchSampler(ROWS, BATCH_SIZE, rank=0, world_size=1)
    rows: DistributedSampler[int] = DistributedSampler(TensorDataset(torch.empty(ROWS)), 1, 0)
    return BatchSampler(rows, BATCH_SIZE, drop_last=False)


def rate(batches: Iterable[list[int]]) -> float:
    start = time.process_time()
    return sum(map(len, batches)) / (time.process_time() - start)


if __name__ == "__main__":
    print(max(rate(sampler(sys.argv[1])) for _ in range(5)))
