"""Runs each benchmark beside its baseline and prints the ratios: compare.py BUILD [NAME...]"""

import json
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Build:
    folder: Path

    def rate(self, benchmark: str) -> float:
        """Items a second in one Google Benchmark, the best of three."""
        program = self.folder / "tests/bench/lockstep_bench"
        flags = [f"--benchmark_filter=^{benchmark}$", "--benchmark_repetitions=3"]
        report = json.loads(output(program, "--benchmark_format=json", *flags))
        runs = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]
        return max(float(run["items_per_second"]) for run in runs)

    def cpu_seconds(self, *arguments: str) -> float:
        """Of a whole process of the program, the best of ten."""
        return min(cpu_seconds(self.folder / "bin/lockstep", *arguments) for _ in range(10))


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    status = subprocess.run(command, check=False, stdout=subprocess.DEVNULL).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if status not in (0, 1):
        raise RuntimeError(f"{command[0]} reached no verdict: exit status {status}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def planner_model(workload: str) -> float:
    return float(output(sys.executable, HERE / "planner_model.py", workload))


def check_small(build: Build) -> float:
    return build.rate("check_small") / planner_model("sweep")


def check_year(build: Build) -> float:
    rows = ",".join(str(10**7 + 7919 * day) for day in range(365))
    shape = "--world-size 1024 --num-workers 8 --batch-size 1024 --batch-norm"
    command = f"check --strategy reference {shape} --rows {rows}"
    return planner_model("year") / build.cpu_seconds(*command.split())


def check_rows(build: Build) -> float:
    return build.rate("check_year/1000000") / build.rate("check_year/1")


def simulate_steps(build: Build) -> float:
    baseline = build.folder / "tests/bench/loop_model"
    rates = (float(output(baseline, "1024", "4", "2000").rsplit("=", 1)[1]) for _ in range(3))
    return build.rate("simulate_steps") / max(rates)


def sweep_small(build: Build) -> float:
    return build.rate("sweep_small") / planner_model("sweep")


def sweep_threads(build: Build) -> float:
    return build.rate("sweep_millions/2/real_time") / build.rate("sweep_millions/1/real_time")


def advise_year(build: Build) -> float:
    rows = ",".join(str(10**7 + 7919 * day) for day in range(365))
    shape = "--world-size 1024 --num-workers 8 --batch-size 1024 --needs-rows 1000"
    loaders = ("tzrec-legacy", "hf-datasets", "webdataset")
    commands = [f"advise --strategy {loader} {shape} --rows {rows}" for loader in loaders]
    return 1 / max(build.cpu_seconds(*command.split()) for command in commands)


def fuzz_cases(build: Build) -> float:
    return build.rate("fuzz_campaign/2/real_time") / 2000


def fuzz_threads(build: Build) -> float:
    return build.rate("fuzz_campaign/2/real_time") / build.rate("fuzz_campaign/1/real_time")


@dataclass(frozen=True)
class Comparison:
    measure: Callable[[Build], float]
    work: str
    beside: str


COMPARISONS = [
    Comparison(check_small, "check, small scenarios", "planner_model.py sweep"),
    Comparison(check_year, "check, 365 sources on 1,024 x 8, a process", "planner_model.py year"),
    Comparison(check_rows, "the same, a million times the rows", "the same"),
    Comparison(simulate_steps, "simulate, 1,024 x 4 for 2,000 steps", "loop_model.cpp"),
    Comparison(fuzz_cases, "fuzz, every oracle, two threads", "2,000 cases a second"),
    Comparison(fuzz_threads, "fuzz on two threads", "one thread"),
    Comparison(sweep_small, "sweep, small scenarios", "planner_model.py sweep"),
    Comparison(sweep_threads, "sweep, 3 million points on two threads by the clock", "one thread"),
    Comparison(advise_year, "advise, 365 sources on 1,024 x 8, the slowest loader", "one second"),
]


def main() -> None:
    build, wanted = Build(Path(sys.argv[1])), sys.argv[2:]
    for comparison in COMPARISONS:
        name = comparison.measure.__name__
        if not wanted or any(part in name for part in wanted):
            ratio = comparison.measure(build)
            print(f"{name:<16}{ratio:>8.2f}x  {comparison.work}, beside {comparison.beside}")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
