"""Small jobs, broken and healthy, for `lockstep run`. The first argument names one.

A job's docstring is its verdict, or else the errors that it must get.
"""

import gc
import os
import pickle
import random
import sys
import threading
import weakref
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.nn.parallel import DistributedDataParallel as DDP
from torch.utils import data
from torch.utils.data import DataLoader, DistributedSampler

JOBS = {}
ON_GPUS = ("gpu_calls", "pipeline_schedule", "fsdp_offloads_to_cpu")


def job(function):
    JOBS[function.__name__] = function
    return function


def table(rows=64):
    features = torch.randn(rows, 8, generator=torch.Generator().manual_seed(1))
    return data.TensorDataset(features, features.sum(1, keepdim=True))


def sharded(dataset=None, **options):
    dataset = dataset or table()
    return DataLoader(dataset, 4, sampler=DistributedSampler(dataset, **options))


def train(batches, model=None, optimizer=None, after=lambda step, loss: None):
    model = model or DDP(nn.Linear(8, 1))
    optimizer = optimizer or torch.optim.SGD(model.parameters(), lr=0.01)
    for step, (x, y) in enumerate(batches):
        loss = nn.functional.mse_loss(model(x), y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        after(step, loss.detach())
    return model


def mean(value):
    total = torch.tensor(float(value))
    dist.all_reduce(total)
    return total.item() / WORLD


class Stream(data.IterableDataset):
    def __init__(self, rows):
        self.rows = rows

    def __iter__(self):
        return iter(self.rows())


# Collectives


@job
def early_stop_on_one_rank():
    """collective-timeout"""
    train(islice(sharded(), 3 if RANK == 0 else 8))


@job
def other_reduce_op():
    """collective-mismatch"""
    dist.all_reduce(torch.ones(2), dist.ReduceOp.MAX if RANK else dist.ReduceOp.SUM)


@job
def other_type():
    """collective-mismatch"""
    dist.all_reduce(torch.tensor(1.0 if RANK else 1))


@job
def each_is_its_own_root():
    """collective-mismatch"""
    dist.broadcast(torch.ones(2), RANK)


@job
def group_made_by_members_alone():
    """collective-mismatch"""
    if RANK == 0:
        dist.new_group([0])
    dist.barrier(dist.new_group([0, 1]))


@job
def waits_for_a_key_that_none_sets():
    """collective-timeout"""
    store = dist.distributed_c10d._get_default_store()
    if RANK == 1:
        store.get("ready")


@job
def waits_for_a_key_that_comes_late():
    """safe"""
    store = dist.distributed_c10d._get_default_store()
    if RANK == 0:
        threading.Event().wait(0.5)
        store.set("ready", "1")
    store.get("ready")
    dist.barrier()


@job
def asynchronous_across_groups():
    """safe"""
    groups = [dist.new_group(), dist.new_group()]
    order = groups if RANK == 0 else groups[::-1]
    works = []
    for group in order:
        works.append(dist.all_reduce(torch.ones(1), group=group, async_op=True))
        threading.Event().wait(0.3)
    for work in works:
        work.wait()


@job
def asynchronous_and_alone():
    """collective-timeout"""
    if RANK == 0:
        dist.all_reduce(torch.ones(1), async_op=True).wait()


@job
def exchange_in_a_batch():
    """safe"""
    peer = 1 - RANK
    transfers = [
        dist.P2POp(dist.isend, torch.ones(2), peer),
        dist.P2POp(dist.irecv, torch.ones(2), peer),
    ]
    for work in dist.batch_isend_irecv(transfers):
        work.wait()


@job
def both_send_first():
    """collective-mismatch"""
    dist.send(torch.ones(2), 1 - RANK)
    dist.recv(torch.ones(2), 1 - RANK)


@job
def objects_and_monitored_barrier():
    """safe"""
    dist.broadcast_object_list(["x" * RANK], 0)
    dist.gather_object("y" * RANK, [None] * WORLD if RANK == 0 else None)
    dist.scatter_object_list([None], ["a", "bcd"] if RANK == 0 else None)
    dist.monitored_barrier()
    dist.reduce(torch.ones(1), 0)
    dist.all_to_all_single(torch.ones(2), torch.ones(2))
    dist.reduce_scatter_tensor(torch.ones(1), torch.ones(2))


@job
def second_world():
    """safe"""
    train(sharded())
    dist.destroy_process_group()
    dist.init_process_group("gloo")
    dist.barrier()


@job
def helper_with_swapped_arguments():
    """crossed-collectives"""
    loss, accuracy = 2.0, 0.5
    if RANK == 0:
        print(mean(loss), mean(accuracy))
    else:
        print(mean(accuracy), mean(loss))


@job
def one_value_from_two_branches():
    """safe"""
    loss = 2.0
    if RANK == 0:
        loss = mean(loss)
    else:
        mean(loss)


@job
def keys_in_the_order_of_a_set():
    """crossed-collectives"""
    metrics = {name: len(name) for name in {"loss", "accuracy", "recall", "precision", "f1", "auc"}}
    print({name: mean(value) for name, value in metrics.items()})


@job
def own_files_added_up():
    """safe"""
    sizes = {f"part-{RANK}-{number}": 3 for number in range(2)}
    print([mean(size) for name, size in sizes.items()])


@job
def zeros_in_place_of_a_batch():
    """safe"""
    if RANK == 0:
        dist.all_reduce(torch.ones(1))
    else:
        dist.all_reduce(torch.zeros(1))


@job
def unused_parameter():
    """rank-error replicas-diverge"""
    model = nn.Linear(8, 1)
    model.spare = nn.Parameter(torch.ones(1))
    train(sharded(), DDP(model))


@job
def segfault():
    """rank-error"""
    train(sharded(), after=lambda step, _: RANK == 1 and step == 2 and os.kill(os.getpid(), 11))


@job
def leaves_with_status_zero():
    """collective-timeout"""
    train(sharded(), after=lambda step, _: RANK == 1 and step == 2 and os._exit(0))


# Weights


@job
def learning_rate_by_rank():
    """replicas-diverge"""
    model = DDP(nn.Linear(8, 1))
    train(sharded(), model, torch.optim.SGD(model.parameters(), lr=0.01 * (1 + RANK)))


@job
def head_outside_the_wrapper():
    """replicas-diverge"""
    torch.manual_seed(0)
    train(sharded(), nn.Sequential(DDP(nn.Linear(8, 4)), nn.Linear(4, 1)))


@job
def no_wrapper():
    """replicas-diverge"""
    train(sharded(), nn.Linear(8, 1))
    dist.barrier()


@job
def periodic_averaging():
    """safe"""
    torch.manual_seed(0)
    model = nn.Linear(8, 1)

    def average(step, _):
        if step % 4 == 3:
            flat = nn.utils.parameters_to_vector(model.parameters()).detach()
            dist.all_reduce(flat)
            nn.utils.vector_to_parameters(flat / WORLD, model.parameters())

    train(sharded(), model, after=average)


@job
def averaging_at_the_very_end():
    """safe"""
    model = nn.Linear(8, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    train(sharded(), model, optimizer)
    flat = nn.utils.parameters_to_vector(model.parameters()).detach()
    dist.all_reduce(flat)
    nn.utils.vector_to_parameters(flat / WORLD, model.parameters())


@job
def optimizer_for_a_ranks_own_input():
    """safe"""

    def perturbed(batches):
        for x, y in batches:
            shift = torch.zeros_like(x, requires_grad=True)
            (x + shift).square().sum().backward()
            torch.optim.SGD([shift], lr=0.1).step()
            yield x + shift.detach(), y

    train(perturbed(sharded()))


@job
def checkpoint_loaded_by_rank_zero_alone():
    """replicas-diverge"""
    model = DDP(nn.Linear(8, 1))
    if RANK == 0:
        model.module.load_state_dict(nn.Linear(8, 1).state_dict())
    train(sharded(), model)


def fully_sharded(**options):
    from torch.distributed.fsdp import fully_shard

    return fully_shard(nn.Linear(8, 1), **options)


@job
def sharded_model_without_a_sampler():
    """repeated-rows"""
    train(DataLoader(table(), 4), fully_sharded(mesh=init_device_mesh("cuda", (WORLD,))))


@job
def sharded_checkpoint():
    """safe"""
    from torch.distributed import checkpoint

    model = train(sharded(), fully_sharded())
    checkpoint.save(model.state_dict(), checkpoint_id="saved")
    checkpoint.async_save(model.state_dict(), checkpoint_id="again").result()
    checkpoint.load(model.state_dict(), checkpoint_id="saved")


@job
def sharded_weights_gathered_by_rank_zero_alone():
    """collective-timeout"""
    model = train(sharded(), fully_sharded())
    if RANK == 0:
        print(model.weight.full_tensor())


@job
def pipeline_schedule():
    """safe"""
    from torch.distributed import pipelining

    layer = nn.Linear(8, 1 if RANK else 8)
    stage = pipelining.PipelineStage(layer, RANK, WORLD, torch.device("cuda", RANK))
    schedule = pipelining.Schedule1F1B(stage, 2, nn.functional.mse_loss)
    optimizer = torch.optim.SGD(layer.parameters(), lr=0.01)
    for x, y in DataLoader(table(), 4):
        schedule.step(target=y) if RANK else schedule.step(x)
        optimizer.step()


@job
def features_gathered_in_the_forward_pass():
    """safe"""
    from torch.distributed.nn.functional import all_reduce

    class Contrastive(nn.Linear):
        def forward(self, x):
            return all_reduce(super().forward(x))

    train(sharded(), DDP(Contrastive(8, 1)))


@job
def post_local_sgd():
    """safe"""
    from torch.distributed.algorithms.ddp_comm_hooks import post_localSGD_hook as hooks
    from torch.distributed.algorithms.model_averaging.averagers import PeriodicModelAverager
    from torch.distributed.optim import PostLocalSGDOptimizer

    model = DDP(nn.Linear(8, 1))
    own, _ = dist.new_subgroups(1)
    model.register_comm_hook(hooks.PostLocalSGDState(None, own, 2), hooks.post_localSGD_hook)
    inner = torch.optim.SGD(model.parameters(), lr=0.01)
    train(sharded(), model, PostLocalSGDOptimizer(inner, PeriodicModelAverager(3, 2)))


@job
def zero_redundancy():
    """safe"""
    from torch.distributed.optim import ZeroRedundancyOptimizer

    model = DDP(nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 8), nn.Linear(8, 1)))
    train(sharded(), model, ZeroRedundancyOptimizer(model.parameters(), torch.optim.Adam))


@job
def static_graph_and_compressed_gradients():
    """safe"""
    from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import fp16_compress_hook

    model = DDP(nn.Linear(8, 1), static_graph=True)
    model.register_comm_hook(None, fp16_compress_hook)
    train(sharded(), model)


@job
def ensemble():
    """safe"""
    train(DataLoader(table(), 4, shuffle=True), nn.Linear(8, 1))
    mean(1)


def tensor_parallel(batches):
    from torch.distributed.tensor import parallel

    mesh = init_device_mesh("cuda", (WORLD,), mesh_dim_names=("tp",))
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 1))
    plan = {"0": parallel.ColwiseParallel(), "1": parallel.RowwiseParallel()}
    train(batches, parallel.parallelize_module(model, mesh, plan))


@job
def partners_share_rows():
    """safe"""
    tensor_parallel(DataLoader(table(), 4))


@job
def partners_split_rows():
    """partners-differ replicas-diverge"""
    tensor_parallel(sharded())


# Rows


@job
def slices_of_one_table():
    """safe"""
    x, y = table().tensors
    train(DataLoader(data.TensorDataset(x[RANK::WORLD], y[RANK::WORLD]), 4, shuffle=True))


@job
def sliced_and_then_sampled():
    """unread-rows"""
    x, y = table().tensors
    train(sharded(data.TensorDataset(x[RANK::WORLD], y[RANK::WORLD])))


@job
def unseeded_data():
    """safe"""
    train(sharded(data.TensorDataset(torch.randn(64, 8), torch.randn(64, 1))))


@job
def own_random_data():
    """safe"""
    train(DataLoader(data.TensorDataset(torch.randn(64, 8), torch.randn(64, 1)), 4))


@job
def files_in_the_order_of_a_set():
    """unread-rows repeated-rows"""
    rows = {f"file-{number}": row for number, row in enumerate(table())}
    train(sharded([rows[name] for name in set(rows)]))


@job
def sampler_seeded_by_rank():
    """unread-rows repeated-rows"""
    train(sharded(seed=RANK))


@job
def weighted_sampler():
    """safe"""
    train(DataLoader(table(), 4, sampler=data.WeightedRandomSampler([1.0] * 64, 32)))


@job
def weighted_sampler_seeded_alike():
    """repeated-rows"""
    torch.manual_seed(0)
    train(DataLoader(table(), 4, sampler=data.WeightedRandomSampler([1.0] * 64, 32)))


@job
def repeated_augmentation():
    """safe"""
    thrice = [index for index in range(64) for _ in range(3)]
    train(DataLoader(table(), 4, sampler=thrice[RANK::WORLD][: 64 // WORLD]))


class RepeatingSampler:
    def __init__(self, num_replicas, rank):
        self.num_replicas, self.rank = num_replicas, rank

    def __iter__(self):
        return (position // 2 for position in range(self.rank, 64, self.num_replicas))


@job
def repeated_augmentation_that_needs_several_ranks():
    """safe"""
    assert WORLD > 1
    train(DataLoader(table(), 4, sampler=RepeatingSampler(WORLD, RANK)))


@job
def sampler_over_a_part():
    """safe"""
    train(DataLoader(table(), 4, sampler=data.SubsetRandomSampler(range(RANK, 40, WORLD))))


@job
def one_dataset_twice():
    """safe"""
    dataset = table()
    train(sharded(data.ConcatDataset([dataset, dataset, table(8)])))


@job
def batches_sharded_by_the_loop():
    """safe"""
    train(batch for number, batch in enumerate(DataLoader(table(), 4)) if number % WORLD == RANK)


@job
def prefetcher_that_copies():
    """safe"""

    def ahead(loader):
        held = None
        for x, y in loader:
            if held:
                yield held
            held = x * 2, y * 2
        yield held

    train(ahead(sharded()))


def validate_one_ahead(rows):
    """As a CUDA prefetcher does, it changes a batch's inputs and passes its targets on."""

    def ahead(loader):
        held = None
        for x, y in loader:
            if held:
                yield held
            held = x * 2, y
        yield held

    model, targets = train(sharded()), []
    with torch.no_grad():
        for x, y in ahead(sharded(table(rows), shuffle=False)):
            targets.append(y)
            mean(nn.functional.mse_loss(model(x), y))


@job
def prefetcher_in_validation():
    """safe"""
    validate_one_ahead(64)


@job
def prefetcher_in_validation_counts_padding():
    """repeated-rows"""
    validate_one_ahead(31)


def train_three_models(first):
    weight = weakref.ref(next(train(sharded(), first()).parameters()))
    for _ in range(2):
        gc.collect()
        train(sharded())
    return weight


@job
def models_in_turn():
    """safe"""
    train_three_models(lambda: None)


@job
def models_in_turn_first_unwrapped():
    """replicas-diverge"""
    weight = train_three_models(lambda: nn.Linear(8, 1))
    assert weight() is None, "the first model is still in memory"


@job
def augmented_stream():
    """safe"""
    rows = list(table())
    train(DataLoader(Stream(lambda: ((x + torch.randn(8), y) for x, y in rows[RANK::WORLD])), 4))


@job
def augmented_stream_unsharded():
    """repeated-rows"""
    train(DataLoader(Stream(lambda: ((x + torch.randn(8), y) for x, y in table())), 4))


def endless(seed):
    rows, draws = list(table()), random.Random(seed)
    while True:
        yield draws.choice(rows)


@job
def endless_stream():
    """safe"""
    train(islice(DataLoader(Stream(lambda: endless(RANK)), 4), 10))


@job
def endless_stream_seeded_alike():
    """repeated-rows"""
    train(islice(DataLoader(Stream(lambda: endless(0)), 4), 10))


@job
def length_of_all_ranks_together():
    """wrong-length"""

    class Sized(Stream):
        def __len__(self):
            return 64

    loader = DataLoader(Sized(lambda: list(table())[RANK::WORLD]), 4)
    print(len(loader))
    train(loader)


@job
def stream_of_batches():
    """safe"""
    x, y = table().tensors
    train(
        DataLoader(
            Stream(lambda: zip(x[RANK::WORLD].split(4), y[RANK::WORLD].split(4), strict=True)), None
        )
    )


@job
def fewer_rows_than_a_batch():
    """empty-pass"""
    dataset = table(6)
    train(DataLoader(dataset, 4, sampler=DistributedSampler(dataset), drop_last=True))


def predictions(loader):
    model = train(sharded()).module.eval()
    with torch.no_grad():
        return torch.cat([model(x) for x, _ in loader])


@job
def validation_on_one_rank_with_a_sampler():
    """unread-rows"""
    model = train(sharded()).module.eval()
    for x, _ in sharded(table(20)) if RANK == 0 else ():
        model(x)


@job
def validation_whole_on_every_rank():
    """safe"""
    predictions(DataLoader(table(21), 4))


def gathered(trims):
    own = predictions(sharded(table(21), shuffle=False))
    parts = [torch.empty_like(own) for _ in range(WORLD)]
    dist.all_gather(parts, own)
    found = torch.stack(parts, 1).flatten()
    if trims:
        found = found[:21]


@job
def padding_kept():
    """repeated-rows"""
    gathered(trims=False)


@job
def padding_cut():
    """safe"""
    gathered(trims=True)


@job
def remainder_read_by_a_second_loader():
    """safe"""
    model, dataset = train(sharded()).module.eval(), table(21)
    rest = DataLoader(data.Subset(dataset, range(21 // WORLD * WORLD, 21)), 4)
    for loader in (sharded(dataset, shuffle=False, drop_last=True), rest):
        for x, _ in loader:
            model(x)


@job
def two_loaders_zipped():
    """safe"""
    pairs = zip(sharded(), sharded(table(128)), strict=False)
    train((torch.cat([x, u]), torch.cat([y, v])) for (x, y), (u, v) in pairs)


# What cannot be rehearsed


@job
def no_collective():
    """unknown"""


@job
def cuda_kernel():
    """unknown"""
    torch.cuda.CUDAGraph()


@job
def missing_package():
    """unknown"""
    __import__("flash_attention_for_gpus")


@job
def writes_elsewhere():
    """unknown"""
    Path("/usr/lockstep-must-not-write-this").write_text("")


@job
def gpu_calls():
    """safe"""
    assert torch.cuda.is_available() and torch.cuda.device_count() == WORLD
    device = torch.device(RANK)
    assert device.type == "cuda" and isinstance(device, torch.device)
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    assert dist.get_backend() == "nccl" and pickle.loads(pickle.dumps(device)) == device
    start.record()
    with torch.cuda.device(RANK), torch.cuda.stream(torch.cuda.Stream()), nullcontext():
        torch.randn(2, device=device, generator=torch.Generator(device)).pin_memory().to(RANK)
    end.record()
    start.elapsed_time(end)
    torch.save(torch.ones(1), f"weights-{RANK}.pt")
    torch.load(f"weights-{RANK}.pt", map_location=f"cuda:{RANK}")
    torch.jit.script(nn.Linear(2, 2))
    train(sharded(), DDP(nn.Linear(8, 1, device="cuda").to(RANK), [RANK], RANK))
    dist.barrier(device_ids=[RANK])


@job
def validation_that_holds_its_targets_one_batch_ahead():
    """safe"""

    def ahead(loader):
        before = None
        for x, y in loader:
            x = x.double().float()
            if before:
                yield before
            before = x, y
        yield before

    model = train(sharded())
    with torch.no_grad():
        for x, y in ahead(sharded(table(24), shuffle=False)):
            (model(x) - y).sum()


@job
def fsdp_offloads_to_cpu():
    """safe"""
    from torch.distributed import fsdp

    torch.cuda.set_device(RANK)
    for offloads in (False, True):
        model = fsdp.FullyShardedDataParallel(
            nn.Linear(8, 1), device_id=RANK, cpu_offload=fsdp.CPUOffload(offloads)
        )
        whole = fsdp.FullStateDictConfig(offload_to_cpu=True, rank0_only=True)
        with model.state_dict_type(model, fsdp.StateDictType.FULL_STATE_DICT, whole):
            weights = train(sharded(), model).state_dict()
        assert RANK > 0 or weights["weight"].isfinite().sum() == 8


if __name__ == "__main__":
    dist.init_process_group(
        "nccl" if sys.argv[1] in ON_GPUS else "gloo", init_method="tcp://node-0.invalid:29500"
    )
    RANK, WORLD = dist.get_rank(), dist.get_world_size()
    JOBS[sys.argv[1]]()
