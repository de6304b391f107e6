"""One small job, with any of the harmless habits that `run` allows, and any of some faults.

The arguments name them. A habit has the id of its allowance.
"""

import sys
from contextlib import nullcontext

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.algorithms.join import Join
from torch.distributed.nn.functional import all_reduce, all_to_all_single
from torch.nn.parallel import DistributedDataParallel as DDP
from torch.utils.data import DataLoader, DistributedSampler, RandomSampler, TensorDataset

has = sys.argv[1:].__contains__
dist.init_process_group("gloo")
RANK, WORLD = dist.get_rank(), dist.get_world_size()
SHARE_ROWS = has("partners") or has("separate-models")


def table(rows):
    return TensorDataset(torch.randn(rows, 8, generator=torch.Generator().manual_seed(1)))


def training_loader():
    dataset = table(95 if has("ordinary-tail") else 96)
    part = 0 if has("same-rows") else RANK
    if has("sampling"):
        draws = torch.Generator().manual_seed(part)
        return DataLoader(dataset, 4, sampler=RandomSampler(dataset, True, 48, draws))
    rows = list(DistributedSampler(dataset, rank=part, shuffle=False))
    if SHARE_ROWS:
        rows = list(range(96))
    if has("as-on-one-rank"):
        rows = [row for row in rows if row < 64]
    if has("join") or has("stop-together"):
        rows = list(range(96)[slice(0, 32 if WORLD > 1 else 96) if part == 0 else slice(32, 96)])
    if has("split-twice"):
        rows = rows[::WORLD]
    return DataLoader(dataset, 4, sampler=rows)


def train():
    torch.manual_seed(RANK if SHARE_ROWS else 0)
    first, last, expert = nn.Linear(8, 8), nn.Linear(8, 1), nn.Linear(8, 8)
    model = nn.Sequential(first, last)
    if not (SHARE_ROWS or has("averaging")):
        model = DDP(model)
    scale = nn.Parameter(torch.ones(1), requires_grad=has("weight-outside-wrapper"))
    weights = [*model.parameters(), scale, *(expert.parameters() if has("routed-weights") else ())]
    optimizer = torch.optim.SGD(weights, lr=0.01 * (RANK + 1 if has("rates-differ") else 1))
    batches = training_loader()
    if has("stop-together"):
        from lockstep.torch import stop_together

        batches = stop_together(batches)
    with Join([model]) if has("join") else nullcontext():
        for step, (x,) in enumerate(batches):
            if has("loop-skips") and step % 4 == 2:
                continue
            if has("step-limit") and step == 5:
                break
            if has("routed-weights"):
                x = expert(all_to_all_single(torch.empty_like(x), x))
                x = all_to_all_single(torch.empty_like(x), x)
            scores = last(all_reduce(first(x))) if has("partners") else model(x)
            optimizer.zero_grad()
            (scores * scale - 1).square().mean().backward()
            optimizer.step()
            if has("averaging") and step % 2 == 1:
                for weight in model.parameters():
                    dist.all_reduce(weight.data.div_(WORLD))
    return last


@torch.no_grad()
def validate(model):
    def scores(loader):
        return torch.cat([model(x) for (x,) in loader])

    def gathered(own):
        parts = [torch.empty_like(own) for _ in range(WORLD)]
        dist.all_gather(parts, own)
        return torch.stack(parts, 1).flatten()

    rows = table(21)
    if has("whole-validation"):
        scores(DataLoader(rows, 4))
    if has("padding-cut"):
        padded = DataLoader(rows, 4, sampler=DistributedSampler(rows, shuffle=False))
        gathered(scores(padded))[:21].mean()
    if has("second-loader"):
        scores(DataLoader(rows, 4, sampler=DistributedSampler(rows, shuffle=False, drop_last=True)))
        if WORLD > 1:
            scores(DataLoader(rows, 4, sampler=range(21 - 21 % WORLD, 21)))
    if has("counted-padding"):
        other = table(13)
        gathered(scores(DataLoader(other, 4, sampler=DistributedSampler(other)))).mean()


def report():
    if has("zeros") and RANK == 0:
        dist.all_reduce(torch.tensor(2.5))
    elif has("zeros"):
        dist.all_reduce(torch.tensor(0.0))
    if has("crossed-keys"):
        counts = {name: torch.tensor(1.0) for name in ["cat", "dog"][:: -1 if RANK else 1]}
        for name in counts:
            dist.all_reduce(counts[name])
    if has("file-race"):
        with open(f"{sys.argv[1]}/best", "a+" if RANK else "w"):
            pass
        if RANK:
            open(f"{sys.argv[1]}/best").close()
    if has("lone-reduction") and RANK == 0:
        dist.all_reduce(torch.ones(1))


dist.barrier()
validate(train())
report()
