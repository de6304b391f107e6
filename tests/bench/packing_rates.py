"""Prints one ratio about Mix and Packed, in one process: packing_rates.py MEASURE

The figures behind the ratio go to standard error.
"""

import json
import os
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import numpy
import pyarrow
import pyarrow.parquet
import torch
from torch.utils.data import DataLoader

from lockstep.torch import ExactLoader, Mix, Packed

LENGTH, BATCH, WEIGHTS = 4096, 8, [0.7, 0.3]


def write_corpus(name: str, shards: int, documents: int = 4000, **options: Any) -> str:
    """Documents of 20 to 2,000 tokens from a vocabulary of 50,000, in row groups of 1,000."""
    (FOLDER / name).mkdir()
    draw = numpy.random.default_rng(shards)
    for shard in range(shards):
        ends = draw.integers(20, 2000, documents).cumsum()
        tokens = draw.integers(50_000, size=ends[-1], dtype="int32")
        table = pyarrow.table({"input_ids": pyarrow.ListArray.from_arrays([0, *ends], tokens)})
        path = FOLDER / name / f"{shard}.parquet"
        pyarrow.parquet.write_table(table, path, row_group_size=1000, **options)
    return f"{FOLDER}/{name}/*.parquet"


def exact(corpora: list[str]) -> Iterable[Any]:
    sources = [Packed(each, column="input_ids", length=LENGTH) for each in corpora]
    return ExactLoader(Mix(sources, weights=WEIGHTS), BATCH)


def pack_lists(documents: dict[str, Any]) -> dict[str, Any]:
    """The usual recipe. It drops the rest of each call's tokens, and makes no labels."""
    tokens = list(chain.from_iterable(documents["input_ids"]))
    starts = range(0, len(tokens) - LENGTH + 1, LENGTH)
    return {"input_ids": [tokens[start : start + LENGTH] for start in starts]}


def pack_arrow(documents: Any) -> Any:
    """The same, tuned so that no token becomes a Python object."""
    tokens = documents["input_ids"].combine_chunks().flatten()
    whole = tokens[: len(tokens) // LENGTH * LENGTH]
    return pyarrow.table({"input_ids": pyarrow.FixedSizeListArray.from_arrays(whole, LENGTH)})


def streams(corpora: list[str]) -> list[Any]:
    options = {"split": "train", "streaming": True, "cache_dir": str(FOLDER / "cache")}
    return [datasets.load_dataset("parquet", data_files=each, **options) for each in corpora]


def usual_recipe(corpora: list[str]) -> Iterable[Any]:
    """It has its own collate_fn, since with_format("torch") is ten times slower on lists."""

    def collate(rows: list[Any]) -> dict[str, Any]:
        return {"input_ids": torch.tensor([row["input_ids"] for row in rows])}

    documents = datasets.interleave_datasets(streams(corpora), WEIGHTS, seed=0)
    return DataLoader(documents.map(pack_lists, batched=True), BATCH, collate_fn=collate)


def tuned_recipe(corpora: list[str]) -> Iterable[Any]:
    """The fastest form that we found. It packs each corpus in Arrow, and then interleaves."""
    features = datasets.Features({"input_ids": datasets.List(datasets.Value("int32"), LENGTH)})
    packed = [
        each.with_format("arrow").map(pack_arrow, batched=True, features=features)
        for each in streams(corpora)
    ]
    rows = datasets.interleave_datasets(packed, WEIGHTS, seed=0)
    batches: Iterable[Any] = rows.with_format("torch").iter(BATCH)
    return batches


def times_faster_than(recipe: Callable[[list[str]], Iterable[Any]]) -> float:
    """By CPU time, from the paths to the last batch of an epoch of 40 million tokens."""
    corpora, rates = [write_corpus("web", 7), write_corpus("code", 3)], []
    for make in (exact, recipe):
        next(iter(make(corpora)))  # The first batch imports modules.
        start = time.process_time()
        tokens = sum(int(batch["input_ids"].numel()) for batch in make(corpora))
        rates.append(tokens / (time.process_time() - start))
        print(f"{make.__name__}: {rates[-1] / 1e6:.1f} million tokens a second", file=sys.stderr)
    return rates[0] / rates[1]


def tokens() -> float:
    return times_faster_than(usual_recipe)


def tokens_tuned() -> float:
    return times_faster_than(tuned_recipe)


def planning() -> float:
    """100 sources have 10 files of 10^9 tokens each, in row groups of 10^7. Only the manifests are
    that large: the files are small, and no row is read. This times the way from the paths to the
    length of a pass that was saved on 4,096 ranks of 8 workers and is resumed on 4,000."""
    write_corpus("one", 1, 10)
    counts = {"documents": [10**4] * 100, "tokens": [10**7] * 100}
    for source in range(100):
        names = [f"{source}/{shard}.parquet" for shard in range(10)]
        (FOLDER / str(source)).mkdir()
        for name in names:
            os.link(FOLDER / "one/0.parquet", FOLDER / name)
        section = {"version": 1, "columns": {"input_ids": dict.fromkeys(names, counts)}}
        (FOLDER / f"{source}.json").write_text(json.dumps({"tokens": section}))

    def packed(source: int) -> Packed:
        folder = FOLDER / str(source)
        return Packed(folder, column="input_ids", length=LENGTH, manifest=f"{folder}.json")

    packed(0)  # The first imports modules.
    start = time.process_time()
    sources = [packed(source) for source in range(100)]
    opened = time.process_time()
    loader = ExactLoader(
        Mix(sources, weights=range(1, 101)), BATCH, num_workers=8, rank=3999, world_size=4000
    )
    loader.load_state_dict(loader.state_dict() | {"stages": [[4096, 8, BATCH, 1, 1, 1000, 0]]})
    batches, end = len(loader), time.process_time()
    print(
        f"{sum(each.tokens for each in sources):.0e} tokens, {batches} batches: "
        f"{opened - start:.2f} s to open the sources, {end - opened:.2f} s to plan",
        file=sys.stderr,
    )
    return 1 / (end - start)


def peak_bytes_with(sources: int) -> int:
    """The most that Python and Arrow hold over two windows, of the default 4,096 rows each."""
    packed = Packed(f"{FOLDER}/web/*.parquet", column="input_ids", length=LENGTH)
    loader = ExactLoader(Mix([packed] * sources, weights=[1] * sources), BATCH)
    tracemalloc.start()
    in_arrow = max(pyarrow.total_allocated_bytes() for _ in islice(loader, 2 * 4096 // BATCH))
    peak: int = tracemalloc.get_traced_memory()[1] + in_arrow
    tracemalloc.stop()
    print(f"with {sources} in the mix: {peak / 2**20:.0f} MiB", file=sys.stderr)
    return peak


def memory(**options: Any) -> float:
    write_corpus("web", 10, **options)
    return peak_bytes_with(1) / peak_bytes_with(100)


def memory_small_pages() -> float:
    return memory(data_page_size=64 << 10, use_dictionary=False)


if __name__ == "__main__":
    torch.set_num_threads(1)
    measure: Callable[[], object] = globals()[sys.argv[1]]
    with TemporaryDirectory() as name:
        FOLDER = Path(name)
        print(measure())
