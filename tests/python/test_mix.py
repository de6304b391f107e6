import json
import pickle
import random
import tracemalloc
from collections import Counter
from itertools import islice

import pyarrow
import pyarrow.parquet
import pytest
import torch

import lockstep
from lockstep.torch import ExactLoader, Mix
from shards import write_shards


class Tagged:
    """Shards whose rows are (tag, number)."""

    def __init__(self, tag, rows):
        self.tag, self.rows = tag, rows

    def read(self, shard, start, stop):
        return [(self.tag, sum(self.rows[:shard]) + row) for row in range(start, stop)]


def loader_of(mix, batch_size=4, **keywords):
    return ExactLoader(mix, batch_size, collate_fn=list, **keywords)


def rows_of(loader, batches=None):
    return [row for batch in islice(loader, batches) for row in batch]


def saved(loader):
    return json.loads(json.dumps(loader.state_dict()))


def draw_mix(draw):
    """Returns a mix, the sizes of its sources, and their exact shares of an epoch."""
    sources, sizes = [], []
    for tag in range(draw.randint(1, 5)):
        shards = [
            draw.randint(1, draw.choice([2, 40])),
            *draw.choices(range(20), k=draw.randrange(3)),
        ]
        is_indexed = draw.random() < 0.3
        sizes.append(sum(shards))
        sources.append(
            [(tag, n) for n in range(sum(shards))] if is_indexed else Tagged(tag, shards)
        )
    weights = [draw.uniform(0.1, 1), *(draw.choice([0, 1, draw.random()]) for _ in sources[1:])]
    rows = draw.choice([None, draw.randint(8, 120)])
    shares = [(rows or sum(sizes)) * weight / sum(weights) for weight in weights]
    return Mix(sources, weights=weights, rows=rows), sizes, shares


@pytest.mark.filterwarnings("ignore:the Mix never reads")
@pytest.mark.parametrize("seed", range(60))
def test_a_source_repeats_no_row_until_it_has_given_them_all(seed):
    draw = random.Random(seed)
    mix, sizes, shares = draw_mix(draw)
    loader = loader_of(mix, draw.randint(1, 9), seed=seed, shuffle_window=draw.randint(1, 60))
    epochs = [rows_of(loader) for _ in range(3)]
    for tag, (size, share) in enumerate(zip(sizes, shares, strict=True)):
        for epoch in epochs:
            count, given = sum(row[0] == tag for row in epoch), 0
            assert abs(count - share) < 1
            for position, row in enumerate(epoch, 1):
                given += row[0] == tag
                assert abs(given - count * position / len(epoch)) < 2
        own = [number for epoch in epochs for each, number in epoch if each == tag]
        rounds = [own[start : start + size] for start in range(0, len(own), size)]
        assert all(len(set(each)) == len(each) and max(each) < size for each in rounds)


@pytest.mark.filterwarnings("ignore:the Mix never reads")
@pytest.mark.parametrize("seed", range(100))
def test_any_chain_of_resumes_reads_the_rows_of_an_unbroken_job(seed):
    draw = random.Random(seed)
    mix, _, _ = draw_mix(draw)
    order = {"seed": seed, "shuffle_window": draw.randint(1, 60), "shuffle": seed % 10 > 0}
    unbroken = loader_of(mix, **order)
    state, read, dropped = None, [[], []], [0, 0]
    while True:
        world_size, batch_size = draw.randint(1, 4), draw.randint(2, 6)
        loaders = [
            loader_of(mix, batch_size, rank=rank, world_size=world_size, **order)
            for rank in range(world_size)
        ]
        for loader in loaders if state else ():
            loader.load_state_dict(state)
        epoch, steps = loaders[0].epoch, draw.randint(2, 9)
        if epoch == 2:
            break
        ranks = [list(islice(loader, steps)) for loader in loaders]
        assert len(set(map(len, ranks))) == 1
        read[epoch] += [row for batches in ranks for batch in batches for row in batch]
        dropped[epoch] = world_size - 1
        state = saved(loaders[0])
        assert all(saved(loader) == state for loader in loaders)
    for rows, most_dropped in zip(read, dropped, strict=True):
        expected = Counter(rows_of(unbroken))
        assert not Counter(rows) - expected
        assert len(rows) >= expected.total() - most_dropped


def test_workers_share_the_rows_and_resume_with_the_same_batches():
    mix = Mix([Tagged(0, [50, 31]), Tagged(1, [5])], weights=[2, 1], rows=90)
    first, second, whole = (loader_of(mix, num_workers=2) for _ in range(3))
    before = rows_of(first, 5)
    second.load_state_dict(saved(first))
    expected = rows_of(whole)
    assert before + rows_of(second) == expected
    assert sorted(expected) == sorted(rows_of(loader_of(pickle.loads(pickle.dumps(mix)))))


def test_each_round_and_each_source_has_its_own_order():
    rows = rows_of(loader_of(Mix([Tagged(0, [30]), Tagged(1, [30])], weights=[1, 1], rows=120)))
    one, other = ([number for tag, number in rows if tag == wanted] for wanted in (0, 1))
    assert len({tuple(each) for each in (one[:30], one[30:], other[:30], range(30))}) == 4


def test_the_order_that_saved_states_count_in_stays_as_it_is():
    mix = Mix([Tagged("a", [4, 4]), Tagged("b", [3])], weights=[0.6, 0.4], rows=10)
    loader = loader_of(mix, seed=1)
    orders = [" ".join(f"{tag}{number}" for tag, number in rows_of(loader)) for _ in range(2)]
    assert orders == ["a0 b1 a4 b2 a3 a6 b0 a2 b0 a5", "a1 b2 a7 b1 a7 a4 b1 a0 b0 a2"]


def test_a_mix_is_a_source_too():
    inner = Mix([Tagged(0, [9]), Tagged(1, [6])], weights=[3, 1], rows=4)
    rows = rows_of(loader_of(Mix([inner, Tagged(2, [7, 17])], weights=[1, 1], rows=48)))
    assert Counter(rows) == {
        (tag, number): times
        for tag, size, times in [(0, 9, 2), (1, 6, 1), (2, 24, 1)]
        for number in range(size)
    }


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_files_make_the_same_batches_whichever_way_they_are_collated(kind, tmp_path):
    one, other = (
        write_shards(tmp_path / "a", "parquet", [25]),
        write_shards(tmp_path / "b", kind, [9]),
    )
    mix = Mix([one, other], weights=[1, 1])
    batches = ExactLoader(mix, 5, columns=["id"])
    assert torch.cat([batch["id"] for batch in batches]).tolist() == [
        row["id"] for row in rows_of(loader_of(mix, 5, columns=["id"]))
    ]


def test_sources_with_other_columns_are_not_collated_silently(tmp_path):
    sources = [write_shards(tmp_path / kind, kind, [9]) for kind in ("parquet", "jsonl")]
    with pytest.raises(lockstep.torch.ShardError, match="source . of the Mix has the fields"):
        list(ExactLoader(Mix(sources, weights=[1, 1]), 4))


def test_a_worker_holds_one_window_however_many_sources_there_are():
    class Blank:
        rows = [300]

        def read(self, shard, start, stop):
            return [bytes(10_000) for _ in range(start, stop)]

    loader = loader_of(Mix([Blank()] * 50, weights=range(1, 51), rows=4000), shuffle_window=1000)
    next(iter(loader))
    tracemalloc.start()
    assert sum(map(len, loader)) == 4000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * 1000 * 10_000


def test_a_huge_epoch_is_planned_as_check_plans_it():
    sizes, weights, shape = [10**12, 1000], [0.999, 0.001], {"world_size": 4096, "batch_size": 8}
    mix = Mix([range(size) for size in sizes], weights=weights, rows=10**15)
    loader = ExactLoader(mix, rank=4095, **shape)
    result = lockstep.check(
        strategy="exact-stream", rows=sizes, mix_weights=weights, mix_rows=10**15, **shape
    )
    assert result.to_dict()["steps"][0] == len(loader)
    assert [each["times_per_epoch"] for each in result.to_dict()["mix"]] == [999, 10**9]
    assert len(next(iter(loader))) == 8


@pytest.mark.parametrize(
    ("sources", "keywords", "cause"),
    [
        ([range(3)] * 2, {"weights": [1, -0.1]}, "weight of source 1 is negative"),
        ([range(3)] * 2, {"weights": [float("nan"), 1]}, "weight of source 0 is not finite"),
        ([range(3)] * 2, {"weights": [1, float("inf")]}, "weight of source 1 is not finite"),
        ([range(3)] * 2, {"weights": [0, 0]}, "weight is above 0"),
        ([range(3)] * 2, {"weights": [1]}, "a weight for each source"),
        ([range(3)] * 2, {"weights": ["1", "2"]}, "a list of numbers"),
        ([range(3)] * 2, {"weights": [1, 1], "rows": 0}, "rows must be at least 1"),
        ([range(3), range(0)], {"weights": [1, 1]}, "source 1 is above 0, but that source has no"),
        ("ab", {"weights": [1, 1]}, "sources must be a list"),
    ],
)
def test_a_bad_mix_is_refused_with_its_cause(sources, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        ExactLoader(Mix(sources, **keywords), 2)


def test_a_source_that_is_never_read_is_named():
    with pytest.warns(UserWarning, match=r"never reads the sources at \[1\]") as caught:
        ExactLoader(Mix([range(9), range(9), range(9)], weights=[1, 1e-9, 0]), 2)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("change", [{"weights": [1, 2]}, {"rows": 30}, {"sizes": [20, 21]}])
def test_a_state_of_another_mix_is_refused(change):
    def loader(sizes=(20, 20), weights=(1, 1), rows=40):
        return ExactLoader(Mix([range(size) for size in sizes], weights=weights, rows=rows), 4)

    with pytest.raises(ValueError, match="the same sources, weights and rows"):
        loader(**change).load_state_dict(loader().state_dict())


@pytest.mark.parametrize(
    ("other", "dtype"), [("b.parquet", torch.float32), ("b.jsonl", torch.float64)]
)
def test_a_column_has_one_dtype_whichever_sources_a_batch_draws_on(other, dtype, tmp_path):
    table = pyarrow.table({"id": range(20), "x": pyarrow.array([0.5] * 20, "float32")})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    pyarrow.parquet.write_table(table.select(["x", "id"]), tmp_path / "b.parquet")
    (tmp_path / "b.jsonl").write_text('{"id": 20, "x": 0.5}\n' * 20)
    batches = list(ExactLoader(Mix([tmp_path / "a.parquet", tmp_path / other], weights=[9, 1]), 4))
    assert {batch["x"].dtype for batch in batches} == {dtype}
    assert all(batch["x"].tolist() == [0.5] * 4 for batch in batches)
