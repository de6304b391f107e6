"""A DDP job over a stream of files, with defects that show only at some sizes.

planted.py DEFECT ROWS OUT
"""

import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

defect, rows, checkpoint = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3], "last.pt")
dist.init_process_group("gloo")
rank, world_size = dist.get_rank(), dist.get_world_size()
data = torch.arange(rows * 2.0).view(rows, 2) / rows
model = DistributedDataParallel(torch.nn.Linear(2, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
done = 0
if checkpoint.exists():
    weights, done = torch.load(checkpoint)
    model.load_state_dict(weights)

step = 0
for epoch in range(2):
    # Trimming to equal shares is what keeps the ranks in step.
    trims = defect != "remainder" and (defect != "second-epoch" or epoch == 0)
    share = range(rank, rows - rows % world_size if trims else rows, world_size)
    for number, batch in enumerate(DataLoader(data, 4, sampler=share), 1):
        step += 1
        if step <= done:
            continue
        model(batch).sum().backward()
        optimizer.step()
        if rank == 0:
            torch.save(
                (model.state_dict(), number if defect == "resume" else step), f"{checkpoint}~"
            )
            os.replace(f"{checkpoint}~", checkpoint)
