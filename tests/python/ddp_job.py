"""ddp_job.py FOLDER [KILL_AT]: trains one epoch, going on from the folder's checkpoint if any."""

import os
import signal
import sys
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.utils.data import DataLoader

from lockstep.torch import ExactBatchSampler

ROWS = 101


class Tally(nn.Module):
    """Each weight ends as the number of times that its row was trained on."""

    def __init__(self):
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(ROWS))

    def forward(self, rows):
        return -self.weights[rows].sum() * dist.get_world_size()


def main(folder, kill_at=None):
    checkpoint = Path(folder) / "checkpoint.pt"
    dist.init_process_group("gloo", timeout=timedelta(seconds=120))
    tally = Tally()
    sampler = ExactBatchSampler(ROWS, 4, min_batch_size=2, seed=3)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        tally.load_state_dict(saved["model"])
        sampler.load_state_dict(saved["sampler"])
    model = nn.parallel.DistributedDataParallel(tally)
    optimizer = torch.optim.SGD(model.parameters(), lr=1)

    sampler.set_epoch(0)
    for step, rows in enumerate(DataLoader(range(ROWS), batch_sampler=sampler, num_workers=1), 1):
        model(rows).backward()
        optimizer.step()
        optimizer.zero_grad()
        if dist.get_rank() == 0 and str(step) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        if dist.get_rank() == 0 and (step % 3 == 0 or step == len(sampler)):
            saved = {"model": tally.state_dict(), "sampler": sampler.state_dict(step)}
            torch.save(saved, checkpoint)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
