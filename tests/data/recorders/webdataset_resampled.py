"""Records WebDataset's resampled mode on real tar files, with real worker processes.

    python webdataset_resampled.py > ../loaders/webdataset-resampled.jsonl

Recorded with webdataset 1.0.2. Ranks share nothing, so they run one after another. The library
seeds its draws from the clock: `drawn` holds the counts of one run, and differs in the next.
"""

import os
import random
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import webdataset as wds
from tables import Batches, Scenario, print_line, row_counts, shard_rows, size_runs

SCENARIOS = 80


def scenarios() -> Iterator[Scenario]:
    draw = random.Random(0)
    for _ in range(SCENARIOS):
        rows = [draw.randint(0, 9) for _ in range(draw.randint(0, 5))] + [draw.randint(1, 9)]
        length = draw.choice([["epoch_rows"], ["limit_batches"], ["epoch_rows", "limit_batches"]])
        yield {
            "strategy": "webdataset",
            "variant": "resampled",
            "rows": rows,
            "world_size": draw.randint(1, 3),
            "num_workers": draw.choice([0, 0, 2, 3]),
            "batch_size": draw.randint(1, 5),
            "drop_last": draw.random() < 0.3,
            **{key: draw.randint(1, 20) for key in length},
        }


def write_shards(rows: list[int], folder: Path) -> list[str]:
    paths = [str(folder / f"{index}.tar") for index in range(len(rows))]
    for path, shard in zip(paths, shard_rows(rows), strict=True):
        with wds.TarWriter(path) as tar:
            for row in shard:
                tar.write({"__key__": str(row), "txt": ""})
    return paths


def read(scenario: Scenario, paths: list[str], rank: int) -> Batches:
    os.environ.update(RANK=str(rank), WORLD_SIZE=str(scenario["world_size"]))
    dataset = wds.WebDataset(
        paths, resampled=True, shardshuffle=False, nodesplitter=wds.split_by_node
    ).map(lambda sample: int(sample["__key__"]))
    if "epoch_rows" in scenario:
        dataset = dataset.with_epoch(scenario["epoch_rows"])
    loader = wds.WebLoader(
        dataset,
        batch_size=scenario["batch_size"],
        drop_last=scenario["drop_last"],
        num_workers=scenario["num_workers"],
    )
    if "limit_batches" in scenario:
        loader = loader.slice(scenario["limit_batches"])
    return [batch.tolist() for batch in loader]


def main() -> None:
    warnings.simplefilter("ignore")
    for scenario in scenarios():
        with tempfile.TemporaryDirectory() as folder:
            paths = write_shards(scenario["rows"], Path(folder))
            ranks = [read(scenario, paths, rank) for rank in range(scenario["world_size"])]
        print_line(
            scenario,
            batches=[size_runs(batches) for batches in ranks],
            drawn=row_counts(scenario, ranks),
        )


if __name__ == "__main__":
    main()
