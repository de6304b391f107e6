"""Prints one ratio about `run` or a campaign on the user's code: script_rates.py MEASURE"""

import os
import socket
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import output

import lockstep

HERE = Path(__file__).parent
EXAMPLE = HERE / "../../examples/train.py"
STREAM = HERE / "../data/scripts/ddp_stream.py"
TIMED = HERE / "timed_job.py"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def torchrun(*words: str | Path) -> str:
    os.environ.update(GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1")
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = ["--master-addr", "127.0.0.1", "--master-port", str(free.getsockname()[1])]
    return output(
        sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *place, *words
    )


def hang() -> float:
    with TemporaryDirectory() as out:
        healthy = seconds(lambda: torchrun(STREAM, "--out", out, "--fixed"))
    return healthy / seconds(lambda: lockstep.run(STREAM, "--out", "{out}").findings[0])


def seconds_a_point(threads: int) -> float:
    """The difference between two sweeps leaves out the imports."""

    def sweep_of(points: int) -> float:
        command, rows = f"{EXAMPLE} --rows {{rows}}", range(96, 96 + 8 * points, 8)
        return seconds(
            lambda: lockstep.sweep(run=command, vary={"rows": rows}, threads=threads).assert_safe()
        )

    return (sweep_of(42) - sweep_of(2)) / 40


def watched(width: str, steps: str) -> float:
    with TemporaryDirectory() as logs:
        lockstep.run(TIMED, width, steps, logs=logs).assert_safe()
        return float(torchrun(TIMED, width, steps)) / float(Path(logs, "rank-0.log").read_text())


def many_ranks() -> float:
    def available_gib() -> float:
        return int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) / 2**20

    before = least = available_gib()
    with ThreadPoolExecutor() as pool:
        result = pool.submit(lockstep.run, EXAMPLE, "--rows", 1024, world_size=64)
        while not result.done():
            least = min(least, available_gib())
            time.sleep(0.05)
    result.result().assert_safe()
    return 8 / (before - least)


def loader_cases() -> float:
    from torch.utils.data import DataLoader, DistributedSampler

    def make_loader(job: lockstep._result.Record) -> DataLoader[int]:
        rows = list(range(job.rows))
        sampler = DistributedSampler[int](rows, job.world_size, job.rank)  # type: ignore[arg-type]
        return DataLoader(rows, job.batch_size, sampler=sampler)  # type: ignore[arg-type]

    def campaign() -> None:
        lockstep.fuzz_loader(
            make_loader,
            rows=range(32, 200),
            world_size=range(1, 9),
            batch_size=range(1, 17),
            row_ids=lambda batch: batch,
            cases=1000,
        ).assert_safe()

    return 1000 / seconds(campaign) / 100


MEASURES: dict[str, Callable[[], float]] = {
    "hang": hang,
    "small": lambda: 1 / seconds_a_point(threads=1),
    "sweep": lambda: 1 / seconds_a_point(threads=2) / 2,
    "watched": lambda: watched("512", "200"),
    "watched_tiny": lambda: watched("8", "2000"),
    "many_ranks": many_ranks,
    "loader_cases": loader_cases,
}

if __name__ == "__main__":
    print(MEASURES[sys.argv[1]]())
