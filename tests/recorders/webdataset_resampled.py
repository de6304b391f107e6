"""Records WebDataset's resampled mode on real tar files, with real worker processes.

The library seeds its draws from the clock: `drawn` holds the counts of one run, and differs in
the next.
"""

import random

import webdataset as wds
from tables import Batches, Fields, Scenario, batch_runs, draw_loader, row_counts
from torch_loaders import read
from webdataset_loaders import as_rank, open_rows, tar_files


def read_rank(scenario: Scenario, paths: list[str], rank: int) -> Batches:
    with as_rank(scenario, rank):
        dataset = open_rows(paths, resampled=True)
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
        return read(loader)


def record(scenario: Scenario) -> Fields:
    with tar_files(scenario["rows"]) as paths:
        ranks = [read_rank(scenario, paths, rank) for rank in range(scenario["world_size"])]
    return {"batches": batch_runs(ranks), "drawn": row_counts(scenario, ranks)}


def draw(rng: random.Random, table: str) -> Scenario:
    scenario = draw_loader(rng, "webdataset", "resampled")
    # With no row at all, or no length, a pass would never end.
    scenario["rows"].append(rng.randint(1, 9))
    length = rng.choice([["epoch_rows"], ["limit_batches"], ["epoch_rows", "limit_batches"]])
    return scenario | {key: rng.randint(1, 20) for key in length}
