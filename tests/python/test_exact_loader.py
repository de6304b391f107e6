import json
import random
import subprocess
import sys
from itertools import islice

import pytest
import torch
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import lockstep
from lockstep.torch import ExactBatchSampler, ExactLoader, ShardError, stop_together
from shards import write_shard, write_shards

KINDS = ["parquet", "tar", "jsonl"]


class Numbers:
    def __init__(self, rows):
        self.rows, self.asked = rows, 0

    def read(self, shard, start, stop):
        self.asked += stop - start
        return range(sum(self.rows[:shard]) + start, sum(self.rows[:shard]) + stop)


def ids(loader, batches=None):
    return [
        [int(row) for row in (batch["id"] if isinstance(batch, dict) else batch)]
        for batch in islice(loader, batches)
    ]


def flat(batches):
    return sorted(row for batch in batches for row in batch)


def saved(loader, *steps):
    return json.loads(json.dumps(loader.state_dict(*steps)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("num_workers", [0, 2])
def test_ranks_take_equal_steps_and_each_row_once(kind, num_workers, tmp_path):
    data = write_shards(tmp_path, kind, [31, 0, 5, 67])
    ranks = [
        ids(
            ExactLoader(data, 4, num_workers=num_workers, rank=rank, world_size=3, shuffle_window=8)
        )
        for rank in range(3)
    ]
    assert [len(batches) for batches in ranks] == [9, 9, 9]
    assert flat(sum(ranks, [])) == list(range(103))


@pytest.mark.parametrize("seed", range(200))
def test_any_chain_of_resumes_reads_each_row_once(seed):
    draw = random.Random(seed)
    data = Numbers([draw.randrange(60) for _ in range(draw.randrange(1, 6))])
    window, state, read = draw.randrange(1, 40), None, []
    for steps in [*(draw.randrange(5) for _ in range(draw.randrange(4))), None]:
        world_size, batch_size, least = draw.randint(1, 4), draw.randint(2, 6), draw.randint(1, 2)
        shape = {
            "world_size": world_size,
            "min_batch_size": least,
            "grad_accum": draw.randint(1, 3),
        }
        loaders = [
            ExactLoader(data, batch_size, rank=rank, seed=seed, shuffle_window=window, **shape)
            for rank in range(world_size)
        ]
        for loader in loaders if state else ():
            loader.load_state_dict(state)
        if loaders[0].epoch > 0:
            break
        ranks = [ids(loader, steps) for loader in loaders]
        state, dropped = saved(loaders[0]), world_size * least - 1
        assert len(set(map(len, ranks))) == 1
        assert all(saved(loader) == state for loader in loaders)
        assert all(least <= len(batch) <= batch_size for batches in ranks for batch in batches)
        read += sum(ranks, [])
        if loaders[0].epoch > 0:
            break
    assert len(set(flat(read))) == len(flat(read)) >= sum(data.rows) - dropped


@pytest.mark.parametrize("steps", [1, 5])
def test_on_the_same_shape_a_resume_gives_the_same_batches(steps):
    first, second, whole = (
        ExactLoader(Numbers([50, 51]), 4, num_workers=3, rank=1, world_size=2) for _ in range(3)
    )
    before = ids(first, steps)
    second.load_state_dict(saved(first))
    assert len(second) == len(whole)
    assert before + ids(second) == ids(whole)


def test_a_loop_that_fetches_ahead_says_what_it_trained_on():
    first, second = (ExactLoader(Numbers([40]), 4) for _ in range(2))
    before = ids(first, 5)
    second.load_state_dict(saved(first, 3))
    assert flat(before[:3] + ids(second)) == list(range(40))


def test_epochs_follow_each_other_and_a_peek_changes_nothing():
    loader, other = (ExactLoader(range(40), 4) for _ in range(2))
    next(iter(loader))
    first, second = ids(loader), ids(loader)
    assert (loader.epoch, first) == (2, ids(other))
    assert first != second
    loader.set_epoch(1)
    assert ids(loader) == second


def test_a_pass_that_is_broken_off_goes_on_until_an_epoch_is_named():
    loader, whole = (ExactLoader(range(400), 4) for _ in range(2))
    first = ids(whole)
    assert [batch for _ in range(10) for batch in ids(loader, 10)] == first
    ids(loader, 3)
    loader.set_epoch(1)
    assert ids(loader) == ids(whole)


@pytest.mark.parametrize("batches", [0, 6, 10])
@pytest.mark.parametrize("earlier", ["open", "broken off", "loaded"])
def test_a_peek_changes_no_state(batches, earlier):
    loader, resumed = (ExactLoader(range(100), 10) for _ in range(2))
    loop = iter(loader)
    for _ in range(batches):
        next(loop)
    state = saved(loader)
    if earlier == "broken off":
        loop.close()
    elif earlier == "loaded":
        loader = resumed
        loader.load_state_dict(state)
    next(iter(loader))
    assert saved(loader) == state
    if earlier == "open":
        assert len(list(loop)) == 10 - batches and loader.epoch == 1


def test_a_loop_of_peeks_is_warned_of():
    loader = ExactLoader(range(100), 10)
    with pytest.warns(UserWarning, match="gives that batch again"):
        for _ in range(5):
            next(iter(loader))


def test_predict_reads_every_row_and_training_says_what_it_drops():
    def read(**keywords):
        loaders = [ExactLoader(range(1003), 1, rank=n, world_size=8, **keywords) for n in range(8)]
        return [len(each) for each in loaders], flat(sum(map(ids, loaders), []))

    with pytest.warns(UserWarning, match="leaves 3 of 1003 rows unread"):
        assert len(read()[1]) == 1000
    model = lockstep.check(
        strategy="exact-stream", rows=1003, world_size=8, batch_size=1, mode="predict"
    )
    assert read(mode="predict") == (model.steps, list(range(1003)))


def test_a_prediction_resumes_on_another_shape_and_a_preview_costs_it_nothing():
    def loaders(ranks):
        return [
            ExactLoader(range(23), 1, rank=n, world_size=ranks, mode="predict")
            for n in range(ranks)
        ]

    first, second = loaders(3), loaders(5)
    before = [batch for each in first for batch in ids(each, 2)]
    for each in second:
        each.load_state_dict(saved(first[0]))
        ids(each, 2)
    assert flat(before + sum(map(ids, second), [])) == list(range(23))


def test_a_stored_state_keeps_its_meaning():
    loader = ExactLoader(Numbers([5, 7]), 3, seed=1, shuffle_window=4)
    loader.load_state_dict(
        {
            "version": 1,
            "seed": 1,
            "shuffle_window": 4,
            "shards": 2,
            "fingerprint": "4cac8caac648c94550174323e3ecd6f9",
            "epoch": 0,
            "stages": [[2, 1, 2, 1, 1, 1]],
        }
    )
    assert ids(loader) == [[7, 5, 9], [0, 2, 1], [4, 3]]


def test_a_late_resume_reads_one_window_for_its_first_batch():
    first, data = ExactLoader(Numbers([500] * 10), 10, shuffle_window=100), Numbers([500] * 10)
    ids(first, 475)
    second = ExactLoader(data, 10, shuffle_window=100)
    second.load_state_dict(saved(first))
    next(iter(second))
    assert data.asked == 100


def test_appended_shards_wait_for_the_next_epoch(tmp_path):
    first = ExactLoader(write_shards(tmp_path, "parquet", [20, 20]), 4)
    before = ids(first, 3)
    second = ExactLoader(write_shards(tmp_path, "parquet", [20, 20, 9]), 4)
    second.load_state_dict(saved(first))
    assert flat(before + ids(second)) == list(range(40))
    assert flat(ids(second)) == list(range(49))


@pytest.mark.parametrize(
    ("rows", "keywords", "change", "cause"),
    [
        ([20, 21], {}, {}, "other data"),
        ([20], {}, {}, "other data"),
        ([20, 20], {"seed": 1}, {}, "seed=0"),
        ([20, 20], {"shuffle_window": 5}, {}, "shuffle_window=10000"),
        ([20, 20], {}, {"version": 3}, "version is 3"),
        ([20, 20], {}, {"stages": [[1, 1, 4, 1, 1, 11]]}, "damaged"),
        ([20, 20], {}, {"stages": [[1]]}, "damaged"),
    ],
)
def test_a_state_of_another_pass_is_refused(rows, keywords, change, cause):
    first = ExactLoader(Numbers([20, 20]), 4)
    ids(first, 2)
    with pytest.raises(ValueError, match=cause):
        ExactLoader(Numbers(rows), 4, **keywords).load_state_dict(saved(first) | change)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("harm", ["missing", "truncated", "shorter", "longer"])
def test_a_harmed_shard_is_named(kind, harm, tmp_path):
    loader = ExactLoader(write_shards(tmp_path, kind, [30, 30]), 4, num_workers=1)
    shard = tmp_path / f"001.{kind}"
    if harm == "missing":
        shard.unlink()
    elif harm == "truncated":
        shard.write_bytes(shard.read_bytes()[: shard.stat().st_size // 2])
    else:
        write_shard(shard, range(29 if harm == "shorter" else 31))
    with pytest.raises(ShardError, match=shard.name):
        ids(loader)


def test_a_parquet_batch_is_a_dict_of_tensors(tmp_path):
    write_shards(tmp_path, "parquet", [4])
    (batch,) = ExactLoader(tmp_path, 4, shuffle=False, columns=["x"])
    assert list(batch) == ["x"]
    torch.testing.assert_close(batch["x"].float(), torch.tensor([[n / 2, n] for n in range(4)]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_manifest_spares_the_count_and_is_held_to_it(kind, tmp_path):
    data, manifest = write_shards(tmp_path / "data", kind, [25, 12]), tmp_path / "rows.json"
    manifest.write_text(json.dumps(lockstep.count(data).to_dict()))
    assert flat(ids(ExactLoader(data, 4, manifest=manifest))) == list(range(37))
    write_shards(tmp_path / "data", kind, [25, 11])
    stale = ExactLoader(data, 4, manifest=manifest)
    with pytest.raises(ShardError, match=f"001.{kind}"):
        ids(stale)


@pytest.mark.parametrize("kind", ["parquet", "tar"])
def test_workers_read_from_s3(kind, tmp_path, bucket):
    import fsspec

    write_shards(tmp_path, kind, [25, 12])
    fsspec.filesystem("s3").put(f"{tmp_path}/", bucket, recursive=True)
    assert flat(ids(ExactLoader(f"{bucket}/*.{kind}", 4, num_workers=2))) == list(range(37))


def test_the_batches_are_those_that_check_predicts():
    def make_loader(rank, world_size):
        return ExactLoader(
            Numbers([500, 501]), 10, rank=rank, world_size=world_size, min_batch_size=2
        )

    real = lockstep.check_loader(
        make_loader, 4, rows=1001, row_ids=lambda batch: batch, batch_norm=True
    )
    model = lockstep.check(
        strategy="exact-stream", rows=[500, 501], batch_size=10, world_size=4, batch_norm=True
    )
    real.assert_safe()
    assert (real.steps, real.unread) == (model.steps, model.unread)


def test_stop_together_saves_the_state_of_the_batch_that_it_handed_out():
    first, second = (stop_together(ExactLoader(range(40), 4)) for _ in range(2))
    before = ids(first, 3)
    second.load_state_dict(first.state_dict())
    assert flat(before + ids(second)) == list(range(40))


def test_stop_together_asks_on_this_ranks_own_gpu(monkeypatch):
    from lockstep._stop_together import _device_for

    monkeypatch.setattr(torch.distributed, "get_backend", lambda _: "nccl")
    monkeypatch.setenv("LOCAL_RANK", "2")
    in_use = {}
    for name, answer in {"is_available": True, "device_count": 4, "current_device": 0}.items():
        monkeypatch.setattr(torch.cuda, name, lambda answer=answer: answer)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda index: in_use.get(index, 0))
    assert _device_for(None) == torch.device("cuda:2")
    in_use[3] = 1000
    assert _device_for(None) == torch.device("cuda:3")


def test_lightning_predicts_on_it():
    import lightning

    class Module(lightning.LightningModule):
        def predict_step(self, batch):
            return batch

    trainer = lightning.Trainer(accelerator="cpu", barebones=True)
    assert flat(ids(trainer.predict(Module(), ExactLoader(range(9), 4, mode="predict")))) == list(
        range(9)
    )


def test_fabric_takes_it_and_keeps_a_resumed_epoch():
    import lightning

    first, second = (ExactLoader(range(40), 4) for _ in range(2))
    ids(first), ids(first, 3)
    second.load_state_dict(saved(first))
    prepared = lightning.Fabric(accelerator="cpu", devices=1).setup_dataloaders(second)
    assert ids(prepared) == ids(first) and ids(prepared) == ids(first)


def under_accelerate(sampler):
    from accelerate.data_loader import prepare_data_loader

    prepare_data_loader(
        DataLoader(range(40), batch_sampler=sampler), None, 2, 0, even_batches=False
    )


def under_lightning(sampler):
    import lightning

    class Module(lightning.LightningModule):
        def training_step(self, batch):
            pass

        def configure_optimizers(self):
            pass

    trainer = lightning.Trainer(accelerator="cpu", max_epochs=1, barebones=True)
    trainer.fit(Module(), DataLoader(range(40), batch_sampler=sampler))


def under_torchdata(sampler):
    list(StatefulDataLoader(range(40), batch_sampler=sampler))


@pytest.mark.parametrize("use", [under_accelerate, under_lightning, under_torchdata])
def test_the_sampler_names_the_loader_where_it_would_go_wrong(use):
    with pytest.raises(ValueError, match="Use lockstep.torch.ExactLoader"):
        use(ExactBatchSampler(40, 4))


SWEEPS_THEN_FORKS = """
import lockstep
from torch.utils.data import DataLoader

def sweep(*_):
    vary = {"rows": range(100, 20_000)}
    return lockstep.sweep(strategy="exact", batch_size=8, vary=vary, threads=4).points

assert sweep() == 19_900
assert list(DataLoader(range(2), num_workers=2, collate_fn=sweep)) == [19_900] * 2
"""


def test_workers_that_are_forked_after_a_sweep_can_sweep_too():
    subprocess.run([sys.executable, "-c", SWEEPS_THEN_FORKS], check=True, timeout=120)


def test_stop_together_sets_the_epoch_of_a_sampler_inside_a_batch_sampler():
    data = torch.utils.data
    sampler = data.DistributedSampler(range(8), 1, 0)
    loader = data.DataLoader(range(8), batch_sampler=data.BatchSampler(sampler, 2, False))
    stop_together(loader).set_epoch(3)
    assert sampler.epoch == 3


def test_one_column_may_be_named_by_itself(tmp_path):
    loader = ExactLoader(write_shards(tmp_path, "parquet", [4]), 4, columns="id", shuffle=False)
    assert {name: each.tolist() for name, each in next(iter(loader)).items()} == {
        "id": [0, 1, 2, 3]
    }
