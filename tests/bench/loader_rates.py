"""Prints one ratio about ExactLoader, in one process, with shuffling on: loader_rates.py MEASURE"""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import numpy
import pyarrow
import pyarrow.parquet
import webdataset
from torch.utils.data import DataLoader

from lockstep.torch import ExactLoader

BATCH, WINDOW = 64, 1000


def parquet_files(shards: int = 16, rows: int = 4000) -> list[str]:
    """An id and 64 tokens in each row, and 1,000 rows in each row group."""
    for shard in range(shards):
        tokens = numpy.random.default_rng(shard).integers(50_000, size=(rows, 64))
        table = pyarrow.table(
            {"id": range(shard * rows, (shard + 1) * rows), "tokens": list(tokens)}
        )
        pyarrow.parquet.write_table(table, FOLDER / f"{shard:02}.parquet", row_group_size=1000)
    return sorted(map(str, FOLDER.glob("*.parquet")))


def tar_files(shards: int = 40, rows: int = 1000) -> list[str]:
    """An id and 4 kB in each row."""
    for shard in range(shards):
        with webdataset.TarWriter(str(FOLDER / f"{shard:02}.tar")) as file:
            for row in range(shard * rows, (shard + 1) * rows):
                file.write({"__key__": str(row), "id": str(row).encode(), "bin": bytes(4096)})
    return sorted(map(str, FOLDER.glob("*.tar")))


def exact(files: list[str], **keywords: Any) -> ExactLoader:
    return ExactLoader(files, BATCH, **{"shuffle_window": WINDOW, **keywords})


def hf_stream(files: list[str]) -> Iterable[Any]:
    rows = datasets.load_dataset(
        "parquet", data_files=files, split="train", streaming=True, cache_dir=str(FOLDER / "cache")
    )
    return DataLoader(rows.shuffle(0, buffer_size=WINDOW).with_format("torch"), BATCH)


def web_stream(files: list[str]) -> Iterable[Any]:
    return DataLoader(webdataset.WebDataset(files, shardshuffle=100, seed=0).shuffle(WINDOW), BATCH)


def seconds(loader: Iterable[Any]) -> float:
    start = time.perf_counter()
    for _ in loader:
        pass
    return time.perf_counter() - start


def bytes_read_by(loader: Iterable[Any]) -> int:
    def so_far() -> int:
        return int(Path("/proc/self/io").read_text().split()[1])

    before = so_far()
    seconds(loader)
    return so_far() - before


def parquet() -> float:
    files = parquet_files()
    return seconds(hf_stream(files)) / seconds(exact(files))


def tar() -> float:
    files = tar_files()
    return seconds(web_stream(files)) / seconds(exact(files))


def sequential() -> float:
    """The worse of the formats, where each of two ranks has twenty windows and blocks, or more."""

    def share(files: list[str]) -> float:
        seconds(islice(exact(files), 1))  # The first batch imports modules.
        read = sum(
            bytes_read_by(exact(files, rank=rank, world_size=2, shuffle_window=900))
            for rank in range(2)
        )
        return sum(Path(file).stat().st_size for file in files) / read

    return min(share(parquet_files()), share(tar_files(41)))


def resume() -> float:
    """A window that is as long as a block touches two."""
    files = tar_files()
    first, second = exact(files, shuffle_window=999), exact(files, shuffle_window=999)
    seconds(islice(first, len(first) * 9 // 10))
    second.load_state_dict(first.state_dict())
    return 2 * Path(files[0]).stat().st_size / bytes_read_by(islice(second, 1))


class Blank:
    def __init__(self, shards: int, row_bytes: int) -> None:
        self.rows, self._row_bytes = [1000] * shards, row_bytes

    def read(self, shard: int, start: int, stop: int) -> list[bytes]:
        return [bytes(self._row_bytes) for _ in range(start, stop)]


def planning() -> float:
    """From the counts to the first batch, with the start of the eight workers."""
    data, start = Blank(10**6, 1), time.perf_counter()
    batches = iter(ExactLoader(data, BATCH, num_workers=8, rank=4095, world_size=4096))
    next(batches)
    return 1 / (time.perf_counter() - start)


def memory() -> float:
    tracemalloc.start()
    seconds(ExactLoader(Blank(100, 10_000), BATCH, shuffle_window=5000))
    return 5000 * 10_000 / tracemalloc.get_traced_memory()[1]


def mixing(loader: Iterable[Any]) -> float:
    """How many thousands of neighbouring rows a batch draws on."""
    return float(numpy.mean([len({int(row) // 1000 for row in batch["id"]}) for batch in loader]))


def shuffles() -> str:
    """The table in docs/reference/exact-loader.md."""
    tables, tars = parquet_files(), tar_files()
    lines = [f"datasets {mixing(hf_stream(tables)):.1f}, WebDataset {mixing(web_stream(tars)):.1f}"]
    for window in (1000, 4000, 10_000, 40_000):
        ours = [f"{mixing(exact(files, shuffle_window=window)):.1f}" for files in (tables, tars)]
        lines.append(f"window {window}: Parquet {ours[0]}, tar {ours[1]}")
    return "\n".join(lines)


if __name__ == "__main__":
    measure: Callable[[], object] = globals()[sys.argv[1]]
    with TemporaryDirectory() as name:
        FOLDER = Path(name)
        print(measure())
