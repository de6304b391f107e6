import itertools
import json
import pickle
import random
from collections import Counter

import pytest
from torch.utils.data import DataLoader

import lockstep
from lockstep.torch import ExactBatchSampler

# Saved states count rows in this order. If these fail, users' checkpoints resume on wrong rows.
STORED_STATE = {"version": 1, "length": 20, "shuffle": True, "seed": 7, "epoch": 3, "rows_done": 8}
STORED_REST = [[15, 4, 13, 7], [6, 14, 19, 10], [18, 11, 1, 5]]
FIRST_OF_TEN_BILLION = [2460525845, 4420662234, 4449855530, 1999519143]


def job(length, batch_size, world_size, **options):
    return [
        ExactBatchSampler(length, batch_size, rank=rank, world_size=world_size, **options)
        for rank in range(world_size)
    ]


def order(length, seed=0, epoch=0):
    sampler = ExactBatchSampler(length, length, seed=seed)
    sampler.set_epoch(epoch)
    return next(iter(sampler))


def test_batches_are_those_that_check_judges():
    for length, world_size, least, accum in itertools.product(range(60), (1, 3), (1, 3), (1, 2)):
        options = {"min_batch_size": least, "grad_accum": accum}
        samplers = job(length, 4, world_size, **options)
        ranks = [list(sampler) for sampler in samplers]
        checked = lockstep.check(
            strategy="exact", rows=length, batch_size=4, world_size=world_size, **options
        )
        sizes = [[size for size, count in runs for _ in range(count)] for runs in checked.batches]
        assert [[len(batch) for batch in rank] for rank in ranks] == sizes
        assert [len(sampler) for sampler in samplers] == checked.steps
        rows = [row for rank in ranks for batch in rank for row in batch]
        assert len(set(rows) & set(range(length))) == len(rows) == length - checked.unread


def test_any_chain_of_resumes_reads_each_row_once():
    draw = random.Random(1)
    for _ in range(200):
        length, state, rows = draw.randrange(400), None, []
        for last in (False, False, False, True):
            samplers = job(length, draw.randint(2, 9), 1 if last else draw.randint(1, 5), seed=5)
            for sampler in samplers:
                if state is not None:
                    sampler.load_state_dict(json.loads(json.dumps(state)))
                sampler.set_epoch(2)
            steps = len(samplers[0]) if last else draw.randint(0, len(samplers[0]))
            # Each is run to its end, as prefetch may do.
            rows += [
                row for sampler in samplers for batch in list(sampler)[:steps] for row in batch
            ]
            state = samplers[0].state_dict(steps)
            assert all(sampler.state_dict(steps) == state for sampler in samplers)
        assert sorted(rows) == list(range(length))


def test_a_resume_shortens_one_pass_even_with_workers():
    sampler = ExactBatchSampler(20, 4, seed=7)
    sampler.load_state_dict(STORED_STATE)
    loader = DataLoader(range(20), batch_sampler=sampler, num_workers=1, persistent_workers=True)
    assert (sampler.epoch, len(loader)) == (3, 3)
    assert [batch.tolist() for batch in loader] == STORED_REST
    assert sampler.state_dict(3)["rows_done"] == 20
    assert len(list(loader)) == 5
    sampler.load_state_dict(STORED_STATE)
    sampler.set_epoch(4)
    assert len(loader) == 5


def resumed_at_batch_7(**options):
    sampler = ExactBatchSampler(200, 10, rank=0, world_size=2)
    sampler.load_state_dict(sampler.state_dict(7))
    return sampler, DataLoader(range(200), batch_sampler=sampler, **options)


LOADERS = [{}, {"num_workers": 2}, {"num_workers": 2, "persistent_workers": True}]


@pytest.mark.parametrize("options", LOADERS)
@pytest.mark.parametrize("names_epoch", [False, True])
def test_a_peek_does_not_end_a_resumed_pass(options, names_epoch):
    sampler, loader = resumed_at_batch_7(**options)
    next(iter(loader))
    if names_epoch:
        sampler.set_epoch(0)
    assert [len(loader) for _ in loader] == [3, 3, 3]
    assert sampler.state_dict(3)["rows_done"] == 200
    assert sum(1 for _ in loader) == 10


@pytest.mark.parametrize("options", LOADERS)
@pytest.mark.parametrize("length_first", [False, True])
@pytest.mark.parametrize("done", [7, 9, 10])
def test_a_loop_that_never_runs_the_sampler_out_gets_whole_epochs(options, length_first, done):
    sampler, loader = resumed_at_batch_7(**options)
    sampler.load_state_dict(sampler.state_dict(done - 7))
    lengths = []
    for _ in range(3):
        length = len(sampler) if length_first else None
        batches = iter(loader)
        lengths.append(
            len([next(batches) for _ in range(length if length_first else len(sampler))])
        )
    assert lengths == [10 - done, 10, 10]


def test_a_peek_at_the_one_batch_left_is_forgiven_by_set_epoch():
    sampler, loader = resumed_at_batch_7()
    sampler.load_state_dict(sampler.state_dict(2))
    next(iter(loader))
    sampler.set_epoch(0)
    assert sum(1 for _ in loader) == 1


def test_the_order_is_fixed_for_ever_and_needs_no_table():
    sampler = ExactBatchSampler(10**10, 4, rank=0, world_size=8)
    assert len(sampler) == 312_500_000
    assert next(iter(sampler)) == FIRST_OF_TEN_BILLION


def test_each_seed_and_epoch_has_its_own_order():
    orders = {tuple(order(50, seed, epoch)) for seed in range(10) for epoch in range(10)}
    assert len(orders) == 100
    assert list(ExactBatchSampler(5, 3, shuffle=False)) == [[0, 1, 2], [3, 4]]


def chi_square(counts, cells):
    expected = counts.total() / cells
    return sum(count**2 / expected for count in counts.values()) - counts.total()


def test_the_shuffle_is_even():
    # The bounds are about five standard deviations above the means, 23 and 255.
    assert chi_square(Counter(tuple(order(4, seed)) for seed in range(6000)), 24) < 65
    rows = order(100_000)
    for gap in (1, 2, 256, 512):
        pairs = zip(rows, rows[gap:], strict=False)
        assert chi_square(Counter((a // 6250, b // 6250) for a, b in pairs), 256) < 370


def test_it_pickles_with_its_place():
    sampler = ExactBatchSampler(20, 4, seed=7)
    sampler.load_state_dict(STORED_STATE)
    assert list(pickle.loads(pickle.dumps(sampler))) == STORED_REST


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"length": 21},
        {"seed": 8},
        {"shuffle": False},
        {"rows_done": 21},
        {"epoch": None},
    ],
)
def test_a_foreign_state_is_refused(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        ExactBatchSampler(20, 4, seed=7).load_state_dict({**STORED_STATE, **change})


@pytest.mark.parametrize(
    "change",
    [
        {"rank": 2},
        {"length": -1},
        {"batch_size": 1.5},
        {"batch_size": 2**40},
        {"min_batch_size": 5},
    ],
)
def test_bad_arguments_are_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        ExactBatchSampler(**{"length": 9, "batch_size": 4, "rank": 0, "world_size": 2, **change})


def test_more_steps_than_the_pass_has_cannot_be_saved():
    with pytest.raises(ValueError, match="steps_done must be at most 5"):
        ExactBatchSampler(20, 4).state_dict(6)


def test_the_rank_is_not_guessed_under_a_launcher(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(ValueError, match="no process group"):
        ExactBatchSampler(20, 4)
