"""A job for any launcher. It prints where it runs. With --fault, rank 0 alone calls a barrier."""

import argparse
import os

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, DistributedSampler

parser = argparse.ArgumentParser()
parser.add_argument("--fault", action="store_true")
parser.add_argument("--rows", type=int, default=64)
parser.add_argument("--needs")
parser.add_argument("--makes")
parser.add_argument("--local_rank", "--local-rank", type=int)
args = parser.parse_args()

known = os.environ
rank = int(known.get("RANK") or known["SLURM_PROCID"])
size = int(known.get("WORLD_SIZE") or known["SLURM_NTASKS"])
local = int(known.get("LOCAL_RANK") or known["SLURM_LOCALID"])
assert args.local_rank in (None, local)
assert not args.needs or os.path.exists(args.needs)
print("SETTING", known.get("SETTING"), "LOCAL", local)
torch.cuda.set_device(local)
dist.init_process_group("nccl", rank=rank, world_size=size)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1).cuda())
optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)
rows = torch.arange(args.rows).float()[:, None]
for batch in DataLoader(rows, 2, sampler=DistributedSampler(rows), drop_last=True):
    model(batch.cuda()).sum().backward()
    optimizer.step()
if args.makes and rank == 0:
    torch.save(model.state_dict(), args.makes)
if args.fault and rank == 0:
    dist.barrier()
