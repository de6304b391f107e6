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
TRAINER = HERE / "trainer_job.py"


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
        lockstep.run(TIMED, width, steps, logs=logs, full_passes=True, inject="none").assert_safe()
        return float(torchrun(TIMED, width, steps)) / float(Path(logs, "rank-0.log").read_text())


def peak_gib(work: Callable[[], object]) -> float:
    """By how much the machine's available memory falls meanwhile."""

    def available_gib() -> float:
        return int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) / 2**20

    before = least = available_gib()
    with ThreadPoolExecutor() as pool:
        result = pool.submit(work)
        while not result.done():
            least = min(least, available_gib())
            time.sleep(0.05)
    result.result()
    return before - least


def many_ranks() -> float:
    return 8 / peak_gib(lambda: lockstep.run(EXAMPLE, "--rows", 1024, world_size=64).assert_safe())


def run_trainer(size: str) -> None:
    lockstep.run(TRAINER, "{out}", size).assert_safe()


def events() -> float:
    quiet = seconds(lambda: lockstep.run(EXAMPLE, "--rows", 96, inject="none").assert_safe())
    return quiet / seconds(lambda: lockstep.run(EXAMPLE, "--rows", 96).assert_safe())


def survey() -> float:
    """The share of the causal models of transformers that can be made small, and stepped."""
    with TemporaryDirectory() as logs:
        job = HERE / "causal_models.py"
        lockstep.run(job, world_size=1, inject="none", timeout=36_000, logs=logs)
        lines = [line.split() for line in Path(logs, "rank-0.log").read_text().splitlines()]
    outcomes = [words[1] for words in lines if words[1:2] in (["stepped"], ["failed"])]
    if ["done"] not in lines:
        raise RuntimeError("the survey did not reach its last model")
    return outcomes.count("stepped") / len(outcomes)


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
    "large": lambda: seconds(lambda: run_trainer("toy")) / seconds(lambda: run_trainer("7b")),
    "large_memory": lambda: 4 / peak_gib(lambda: run_trainer("7b")),
    "events": events,
    "survey": survey,
    "loader_cases": loader_cases,
}

if __name__ == "__main__":
    print(MEASURES[sys.argv[1]]())
