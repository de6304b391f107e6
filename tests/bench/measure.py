"""How compare.py runs things and reads their cost."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    """Of a whole process."""

    cpu_s: float
    wall_s: float
    peak_mib: float


@dataclass(frozen=True)
class Build:
    folder: Path

    def rate(self, benchmark: str) -> float:
        """Items a second in one Google Benchmark."""
        program = self.folder / "tests/bench/lockstep_bench"
        report = output(program, "--benchmark_format=json", f"--benchmark_filter=^{benchmark}$")
        return float(json.loads(report)["benchmarks"][0]["items_per_second"])

    def cost(self, *arguments: str | Path, runs: int = 5) -> Cost:
        """Of the program."""
        return median_cost(self.folder / "bin/lockstep", *arguments, runs=runs)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def cost(*command: str | Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise RuntimeError(f"{command[0]} reached no verdict: exit status {process.returncode}")
    wall_s = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, wall_s, usage.ru_maxrss / 1024)


def median_cost(*command: str | Path, runs: int = 5) -> Cost:
    return sorted((cost(*command) for _ in range(runs)), key=lambda run: run.wall_s)[runs // 2]
