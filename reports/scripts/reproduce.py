"""A small job on CPU that ends as lockstep predicts. Its last word is `outcome: ...`.

Run it with `python`, which starts torchrun on loopback, or with torchrun and a process for each
rank in BATCHES. It exits 0 if the job ends, even having drifted, and 1 if it is stuck or crashes.
"""

import os
import signal
import sys
import time
from contextlib import nullcontext
from datetime import timedelta

# SETTINGS

WORLD_SIZE = len(BATCHES[0])
if "RANK" not in os.environ:
    torchrun = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={WORLD_SIZE}"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    print(f"predicted: {PREDICTED}. {VERDICT}", flush=True)
    os.execv(sys.executable, [*torchrun, *loopback, __file__])
if int(os.environ["WORLD_SIZE"]) != WORLD_SIZE:
    sys.exit(f"this script needs --nproc-per-node={WORLD_SIZE}")
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.algorithms.join import Join


class Crash(Exception):
    pass


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        norm = nn.BatchNorm1d(8) if BATCH_NORM else nn.Identity()
        self.layers = nn.Sequential(nn.Linear(4, 8), norm, nn.Tanh(), nn.Linear(8, 1))
        self.register_buffer("statistic", torch.zeros(1))
        # Its gradient is the rank's epoch, so the all-reduce shows which epochs were paired.
        self.probe = nn.Parameter(torch.zeros(()))

    def forward(self, rows, epoch):
        if len(rows) < NEEDS_ROWS:
            raise Crash(f"a batch of {len(rows)} rows, and the model needs {NEEDS_ROWS}")
        return self.layers(rows).mean() + self.probe * epoch


def load(rank, epoch):
    """Stands for the loader: the size of each batch that it yields."""
    if LOADER_ERROR:
        raise Crash(LOADER_ERROR)
    if rank in STALLED_RANKS:
        time.sleep(TIMEOUT_S)
        raise TimeoutError("the loader never answers")
    runs = BATCHES[min(epoch, len(BATCHES) - 1)][rank]
    return [size for size, count in runs for _ in range(count)]


def run_batch(model, size, epoch, syncs):
    """Returns the mean epoch of the ranks that it met in a collective."""
    if MODE == "eval":
        metrics = torch.full((64,), float(epoch))
        dist.all_reduce(metrics)
        return metrics[0].item() / WORLD_SIZE
    if MODE == "predict":
        return epoch
    model.module.probe.grad = None
    with nullcontext() if syncs else model.no_sync():
        model(torch.randn(size, 4), epoch).backward()
    return epoch if JOIN else model.module.probe.grad.item()  # Join pairs with zeros by design.


def run_job(rank, model, optimizer, store):
    steps = 0
    for epoch in range(EPOCHS):
        sizes = load(rank, epoch)
        with Join([model]) if JOIN else nullcontext():
            for batch, size in enumerate(sizes, 1):
                updates = batch % GRAD_ACCUM == 0 or (FLUSH_ACCUM and batch == len(sizes))
                met = run_batch(model, size, epoch, syncs=updates or not NO_SYNC)
                if abs(met - epoch) > 0.01 and store.add("drifted", 1) == 1:
                    say(f"rank {rank}, in epoch {epoch}, averaged with another epoch")
                if updates:
                    optimizer.step()
                    optimizer.zero_grad()
                    steps += 1
                    if steps == MAX_STEPS:
                        return
        if EPOCH_END == "barrier":
            dist.barrier()
        if EPOCH_END == "allreduce":
            dist.all_reduce(torch.ones(1))


def replay(rank, store):
    """Makes the calls in TRACES. Each kind has its own group, so unlike calls never pair up."""
    kinds = {call for trace in TRACES for call in trace} - {"next-epoch", "compute", "spin", "exit"}
    timeout = timedelta(seconds=TIMEOUT_S)
    groups = {kind: dist.new_group(timeout=timeout) for kind in sorted(kinds)}
    epoch = -1
    for call in TRACES[rank]:
        if call == "next-epoch":
            epoch += 1
            sizes = iter(load(rank, epoch))
        elif call == "compute":
            if (size := next(sizes)) < SMALLEST_BATCH:
                raise Crash(f"a batch of {size} rows, and the model needs {SMALLEST_BATCH}")
        elif call == "spin":
            raise TimeoutError("it goes round the data for ever, without an optimizer step")
        elif call in groups:
            earliest = torch.tensor(epoch)
            dist.all_reduce(earliest, dist.ReduceOp.MIN, groups[call])
            mixes_values = call.startswith(("own-", "gradient-", "eval-"))
            if mixes_values and earliest != epoch and store.add("drifted", 1) == 1:
                say(f"rank {rank}, in epoch {epoch}, averaged with another epoch")


def say(line):
    os.write(1, f"{line}\n".encode())  # In one piece, since all ranks share the terminal.


def main():
    store, rank, _ = next(dist.rendezvous("env://"))
    model = Net()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    # Wait for all, so that a slow start does not count against the short time-out.
    store.set(f"ready {rank}", "")
    store.wait([f"ready {peer}" for peer in range(WORLD_SIZE)])
    timeout = timedelta(seconds=TIMEOUT_S)
    dist.init_process_group("gloo", store=store, rank=rank, world_size=WORLD_SIZE, timeout=timeout)
    if MODE == "train" and not TRACES:
        model = nn.parallel.DistributedDataParallel(
            model,
            broadcast_buffers=BROADCAST_BUFFERS,
            find_unused_parameters=FIND_UNUSED_PARAMETERS,
        )
    # torchrun ends all ranks when one dies. Let the others first say what they saw.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

    try:
        if TRACES:
            replay(rank, store)
        else:
            run_job(rank, model, optimizer, store)
    except (Crash, ValueError, RuntimeError, TimeoutError) as error:
        # A failed collective raises RuntimeError. Only the first failure is the cause.
        outcome = "crashed" if isinstance(error, (Crash, ValueError)) else "stuck"
        if store.add("failed", 1) == 1:
            say(f"rank {rank}: {error}\noutcome: {outcome}")
        return 1
    if store.add("finished", 1) == WORLD_SIZE:
        say(f"outcome: {'drifted' if store.add('drifted', 0) else 'completed'}")
    return 0


if __name__ == "__main__":
    os._exit(main())  # An orderly exit could wait on the very collective that is stuck.
