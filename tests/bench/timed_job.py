"""A DDP job that prints how long its steps took: timed_job.py WIDTH STEPS"""

import sys
import time

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

width, steps = map(int, sys.argv[1:])
dist.init_process_group("gloo")
torch.manual_seed(0)
rows = steps * 16 * dist.get_world_size()
dataset = TensorDataset(torch.randn(rows, width), torch.randn(rows, width))
layers = [torch.nn.Linear(width, width) for _ in range(4 if width > 8 else 1)]
model = DistributedDataParallel(torch.nn.Sequential(*layers))
optimizer = torch.optim.AdamW(model.parameters())
dist.barrier()
start = time.perf_counter()
for x, y in DataLoader(dataset, 16, sampler=DistributedSampler(dataset)):
    optimizer.zero_grad()
    (model(x) - y).square().mean().backward()
    optimizer.step()
if dist.get_rank() == 0:
    print(time.perf_counter() - start)
dist.barrier()
dist.destroy_process_group()
