"""A DDP job for GPUs that hangs at some sizes of its data: `lockstep run examples/train.py`."""

import argparse
import os

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, TensorDataset

parser = argparse.ArgumentParser()
parser.add_argument("--rows", type=int, default=97)
rows = parser.parse_args().rows

dist.init_process_group("nccl")
device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
torch.manual_seed(0)
dataset = TensorDataset(torch.randn(rows, 8), torch.randn(rows, 1))
own_rows = range(dist.get_rank(), rows, dist.get_world_size())
loader = DataLoader(dataset, batch_size=4, sampler=own_rows)
model = DistributedDataParallel(torch.nn.Linear(8, 1).to(device), device_ids=[device])
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

for x, y in loader:
    loss = (model(x.to(device)) - y.to(device)).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
dist.barrier()
