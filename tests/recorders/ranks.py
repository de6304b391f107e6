"""Runs a job on forked ranks that talk over gloo, and reports how each one ended."""

import itertools
import json
import multiprocessing
import os
import pickle
import resource
import signal
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from tables import Fields, Scenario

# How long a rank waits in a collective, and how long a whole job may take.
TIMEOUT_SECONDS = float(os.environ.get("RECORD_TIMEOUT", "2"))
DEADLINE_SECONDS = 60 + 10 * TIMEOUT_SECONDS

KINDS = {"broadcast": "bcast", "gather": "gather", "reduce": "reduce", "barrier": "barrier"}
GLOO_ERRORS = ("gloo", "Timed out", "by peer", "pair closure")

Job = Callable[[Scenario], Any]


class NeverEnds(Exception):
    """Raised by a job that can tell that it would go on for ever."""


@dataclass
class Rank:
    ending: str
    collectives: str = ""
    result: Any = None


def flight_record() -> str:
    """This rank's collectives so far, as `kind:elements`, with `*n` for repeats."""
    dump = torch._C._distributed_c10d._dump_fr_trace_json(True, False)  # type: ignore[attr-defined]
    calls = []
    for entry in json.loads(dump).get("entries", []):
        name = entry["profiling_name"]
        kind = next((short for word, short in KINDS.items() if word in name), name)
        elements = sum(torch.Size(size).numel() for size in entry["input_sizes"])
        calls.append(kind if kind == "barrier" else f"{kind}:{elements}")
    runs = [(call, len(list(run))) for call, run in itertools.groupby(calls)]
    return " ".join(call if count == 1 else f"{call}*{count}" for call, count in runs)


def ending_of(error: Exception) -> str:
    text = str(error)
    if isinstance(error, NeverEnds):
        return "never ended"
    if "more than 1 value per channel" in text:
        return "raised in BatchNorm"
    if isinstance(error, RuntimeError) and any(words in text for words in GLOO_ERRORS):
        return "a collective failed"
    return f"raised {type(error).__name__}: " + text.partition("\n")[0]


def rank_main(job: Job, scenario: Scenario, rank: int, timeout: float, ready: Barrier) -> Rank:
    world_size = scenario["world_size"]
    os.environ.update(
        RANK=str(rank),
        LOCAL_RANK=str(rank),
        WORLD_SIZE=str(world_size),
        LOCAL_WORLD_SIZE=str(world_size),
        MASTER_ADDR="127.0.0.1",
    )
    ready.wait()
    # The ranks meet in a file, and the libraries then use the group that they find.
    dist.init_process_group(
        "gloo",
        init_method=Path("store").absolute().as_uri(),
        rank=rank,
        world_size=world_size,
        timeout=timedelta(seconds=timeout),
    )
    try:
        result = job(scenario)
    except Exception as error:
        return Rank(ending_of(error), flight_record())
    return Rank("exit 0", flight_record(), result)


def run_ranks(job: Job, scenario: Scenario, timeout: float = TIMEOUT_SECONDS) -> list[Rank]:
    """A rank leaves as soon as its job ends, so its peers find the connection closed."""
    fork = multiprocessing.get_context("fork")
    ready = fork.Barrier(scenario["world_size"])

    def start(rank: int, folder: str) -> None:
        os.chdir(folder)
        # Trainers chatter, and gloo aborts on some mismatches.
        if "RECORD_VERBOSE" not in os.environ:
            for output in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), output)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        report = rank_main(job, scenario, rank, timeout, ready)
        Path(f"{rank}.pickle").write_bytes(pickle.dumps(report))

    with tempfile.TemporaryDirectory() as folder:
        processes = [fork.Process(target=start, args=(r, folder)) for r in range(ready.parties)]
        for process in processes:
            process.start()
        deadline = time.monotonic() + DEADLINE_SECONDS
        ranks = []
        for rank, process in enumerate(processes):
            process.join(max(deadline - time.monotonic(), 0))
            report = Path(folder, f"{rank}.pickle")
            if process.is_alive():
                process.kill()
                process.join()
                ranks.append(Rank("killed at the deadline"))
            elif report.exists():
                ranks.append(pickle.loads(report.read_bytes()))
            else:
                aborted = process.exitcode == -signal.SIGABRT
                ranks.append(Rank("aborted" if aborted else f"died with {process.exitcode}"))
        return ranks


def record_job(job: Job, scenario: Scenario) -> Fields:
    """Exit codes are not enough: Lightning swallows the failure of one of its broadcasts."""
    ranks = run_ranks(job, scenario)
    endings = [rank.ending for rank in ranks]
    collectives = [rank.collectives for rank in ranks]
    return {
        "completes": set(endings) == {"exit 0"} and len(set(collectives)) == 1,
        "backend": "gloo",
        "endings": endings,
        "collectives": [text[:1500] for text in collectives],
    }
