"""Runs each benchmark beside its baseline and prints the ratios: compare.py BUILD [NAME...]"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measure import Build, Cost, median_cost, output

HERE = Path(__file__).parent


def planner_model(workload: str) -> float:
    return float(output(sys.executable, HERE / "planner_model.py", workload))


def check_small(build: Build) -> float:
    return build.rate("check_small") / planner_model("sweep")


def year_of(build: Build, loader: str) -> float:
    rows = ",".join(str(10**7 + 7919 * day) for day in range(365))
    shape = "--world-size 1024 --num-workers 8 --batch-size 1024 --batch-norm"
    command = f"check --strategy {loader} {shape} --rows {rows}"
    return planner_model("year") / build.cost(*command.split()).cpu_s


def check_year(build: Build) -> float:
    return year_of(build, "reference")


def check_year_hf(build: Build) -> float:
    return year_of(build, "hf-datasets")


def check_rows(build: Build) -> float:
    return build.rate("check_year/1000000") / build.rate("check_year/1")


def simulate_steps(build: Build) -> float:
    baseline = build.folder / "tests/bench/loop_model"
    rate = float(output(baseline, "1024", "4", "2000").rsplit("=", 1)[1])
    return build.rate("simulate_steps") / rate


def sweep_small(build: Build) -> float:
    return build.rate("sweep_small") / planner_model("sweep")


def sweep_small_hf(build: Build) -> float:
    return build.rate("sweep_small_hf") / planner_model("sweep")


def sweep_threads(build: Build) -> float:
    return build.rate("sweep_millions/2/real_time") / build.rate("sweep_millions/1/real_time")


def advise_year(build: Build) -> float:
    rows = ",".join(str(10**7 + 7919 * day) for day in range(365))
    shape = "--world-size 1024 --num-workers 8 --batch-size 1024 --needs-rows 1000"
    loaders = ("tzrec-legacy", "hf-datasets", "webdataset")
    commands = [f"advise --strategy {loader} {shape} --rows {rows}" for loader in loaders]
    return 1 / max(build.cost(*command.split()).cpu_s for command in commands)


def fuzz_cases(build: Build) -> float:
    return build.rate("fuzz_campaign/2/real_time") / 2000


def fuzz_threads(build: Build) -> float:
    return build.rate("fuzz_campaign/2/real_time") / build.rate("fuzz_campaign/1/real_time")


def count_parquet(build: Build) -> float:
    python = build.folder.parent / "bench/bin/python"
    shard = (HERE / "../../examples/data/shard-0.parquet").read_bytes()
    with TemporaryDirectory() as folder:
        for index in range(10_000):
            Path(folder, f"{index:05}.parquet").write_bytes(shard)
        seconds = float(output(python, HERE / "count_with_pyarrow.py", folder).split()[0])
        return seconds / build.cost("count", folder).wall_s


def beside_wc(build: Build, name: str, line: str) -> float:
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(line * (200_000_000 // len(line)))
        return median_cost("wc", "-l", path).wall_s / build.cost("count", path).wall_s


def count_jsonl(build: Build) -> float:
    return beside_wc(build, "a.jsonl", json.dumps({"id": 7, "text": "a word " * 20}) + "\n")


def count_csv(build: Build) -> float:
    return beside_wc(build, "a.csv", f'7,"{"a word, " * 20}"\n')


def scenario_cost(build: Build, verb: str, **keys: object) -> Cost:
    with TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps({"strategy": "reference", "batch_size": 8} | keys))
        return build.cost(verb, path, "--format", "json", runs=1)


def simulate_memory(build: Build) -> float:
    shape = {"world_size": 131_072, "num_workers": 8}
    return 2048 / scenario_cost(build, "simulate", rows=[131_072 * 8 * 16], **shape).peak_mib


def tenfold(cost_at: Callable[[int], Cost]) -> float:
    """Above 1, ten times the job takes under ten times the time, and the memory."""
    small, large = cost_at(1), cost_at(10)
    return 10 / max(large.cpu_s / small.cpu_s, large.peak_mib / small.peak_mib)


def scale_sources(build: Build) -> float:
    return tenfold(
        lambda n: scenario_cost(build, "check", rows=[f"9973x{n * 10**5}"], world_size=16)
    )


def scale_ranks(build: Build) -> float:
    return tenfold(
        lambda n: scenario_cost(build, "simulate", rows=[n * 8 * 10**6], world_size=n * 1000)
    )


def scale_steps(build: Build) -> float:
    return tenfold(lambda n: scenario_cost(build, "simulate", rows=[n * 8 * 10**6], world_size=64))


def scale_keys(build: Build) -> float:
    def resumed(n: int) -> Cost:
        state = {f"s{key // 10}:{key % 10 * 100}": key % 10 * 100 + 9 for key in range(n * 50_000)}
        return scenario_cost(build, "check", rows=[f"1000x{n * 5000}"], checkpoint=state)

    return tenfold(resumed)


PRODUCTION_JOBS = [
    "--rows 16384000000 --world-size 4096 --batch-size 8 "
    '--restarts [{"after_steps":200000,"world_size":3072}]',
    "--rows 10000x10000 --world-size 1024 --num-workers 4 --batch-size 8",
    "--rows 1000x1000001 --world-size 4096 --num-workers 4 --batch-size 8",
    "--rows 100000x100000 --world-size 1024 --num-workers 8 --batch-size 64",
]
PRODUCTION_LOADERS = [
    "reference",
    "exact",
    "exact-stream",
    "tzrec-legacy",
    "tzrec-csv",
    "torch-sampler",
    "torch-iterable",
    "hf-datasets",
    "webdataset",
    "accelerate",
    "accelerate --variant dispatch",
    "accelerate --variant shard",
    "megatron",
    "merlin",
    "mosaic-streaming --num-nodes 128",
    "nemo-tarred --variant asr-scatter",
    "qlora-pipe",
]


def within(build: Build, command: str, seconds: float) -> float:
    """Above 1, the command takes under so many seconds, and under 1 GiB."""
    cost = build.cost(*command.split(), runs=1)
    return min(seconds / cost.wall_s, 1024 / cost.peak_mib)


def production_check(build: Build) -> float:
    commands = [
        f"check --strategy {loader} {job}"
        for loader in PRODUCTION_LOADERS
        for job in PRODUCTION_JOBS
    ]
    return min(within(build, command, 2) for command in commands)


def production_ring(build: Build) -> float:
    return within(build, "ring --elements 1000003 --world-size 4096", 10)


def production_hang(build: Build) -> float:
    shape = "--world-size 4096 --num-workers 4 --batch-size 8"
    return within(build, f"simulate --strategy webdataset --rows 10000x16385 {shape}", 2)


def production_sizes(build: Build) -> float:
    """accelerate's dispatch is left out: it takes over half an hour."""
    job = "--rows 1e8 --world-size 4096 --num-workers 8 --batch-size 64 --batch-norm"
    loaders = [each for each in PRODUCTION_LOADERS if "dispatch" not in each]
    commands = [f"sweep --every-row-count --strategy {loader} {job}" for loader in loaders]
    return min(within(build, command, 10) for command in commands)


def production_threads(build: Build) -> float:
    job = "--strategy hf-datasets --rows 1000x1000001 --batch-size 8 --vary world_size=4001..4048"
    return 1024 / build.cost(*f"sweep {job} --threads 12".split(), runs=1).peak_mib


def wheel_start(build: Build) -> float:
    """The time that the tarball's program takes to start, over that of the wheel's."""
    dist, python = build.folder.parent / "dist", build.folder.parent / "python-3.12/bin/python"
    with TemporaryDirectory() as folder:
        output("tar", "-xf", next(dist.glob("*.tar.gz")), "--strip-components=1", "-C", folder)
        pip = ["-m", "pip", "install", "--root-user-action=ignore", "--no-index", "-f", str(dist)]
        output(python, *pip, "--target", f"{folder}/wheel", "torch-lockstep")
        starts = 'for _ in $(seq 200); do "$0" --version; done'
        tarball, wheel = (
            median_cost("sh", "-c", starts, f"{folder}/{place}/lockstep").wall_s
            for place in ("bin", "wheel/bin")
        )
        return tarball / wheel


def sampler_indices(build: Build) -> float:
    python = build.folder.parent / "python/bin/python"
    rate = HERE / "sampler_rate.py"
    return float(output(python, rate, "exact")) / float(output(python, rate, "torch"))


def in_python(name: str, script: str, measure: str) -> Callable[[Build], float]:
    """A ratio that a script prints, in the environment that has PyTorch."""

    def ratio(build: Build) -> float:
        return float(output(build.folder.parent / "python/bin/python", HERE / script, measure))

    ratio.__name__ = name
    return ratio


def of_scripts(name: str, measure: str) -> Callable[[Build], float]:
    return in_python(name, "script_rates.py", measure)


def of_loader(measure: str) -> Callable[[Build], float]:
    return in_python(f"loader_{measure}", "loader_rates.py", measure)


def of_explain(measure: str) -> Callable[[Build], float]:
    return in_python(f"explain_{measure}", "explain_rates.py", measure)


def of_packing(measure: str) -> Callable[[Build], float]:
    return in_python(f"pack_{measure}", "packing_rates.py", measure)


@dataclass(frozen=True)
class Comparison:
    measure: Callable[[Build], float]
    work: str
    beside: str
    rounds: int = 5  # A machine's speed drifts, so each measures both sides afresh.


COMPARISONS = [
    Comparison(check_small, "check, small scenarios", "planner_model.py sweep"),
    Comparison(check_year, "check, 365 sources on 1,024 x 8, a process", "planner_model.py year"),
    Comparison(check_year_hf, "the same with hf-datasets", "planner_model.py year"),
    Comparison(check_rows, "the same, a million times the rows", "the same"),
    Comparison(simulate_steps, "simulate, 1,024 x 4 for 2,000 steps", "loop_model.cpp"),
    Comparison(fuzz_cases, "fuzz, every oracle, two threads", "2,000 cases a second"),
    Comparison(fuzz_threads, "fuzz on two threads", "one thread", rounds=15),
    Comparison(sweep_small, "sweep, small scenarios", "planner_model.py sweep"),
    Comparison(sweep_small_hf, "the same with hf-datasets", "planner_model.py sweep"),
    Comparison(sweep_threads, "sweep, 3 million points on two threads", "one thread", rounds=15),
    Comparison(advise_year, "advise, 365 sources on 1,024 x 8, the slowest loader", "one second"),
    Comparison(count_parquet, "count, 10,000 Parquet files", "pyarrow"),
    Comparison(count_jsonl, "count, 200 MB of JSON Lines", "wc -l"),
    Comparison(count_csv, "count, 200 MB of quoted CSV", "wc -l"),
    Comparison(of_explain("logs"), "explain, a log of 500 MB", "grep -c", rounds=3),
    Comparison(of_explain("memory"), "the same, its memory", "a log of 5 MB", rounds=1),
    Comparison(of_explain("dumps"), "explain, 1,024 dumps of 2,000", "torchfrtrace", rounds=1),
    Comparison(simulate_memory, "simulate, memory for 131,072 x 8", "2 GiB"),
    Comparison(scale_sources, "check, ten times the sources", "ten times the cost"),
    Comparison(scale_ranks, "simulate, ten times the ranks", "ten times the cost"),
    Comparison(scale_steps, "simulate, ten times the steps", "ten times the cost"),
    Comparison(scale_keys, "check, ten times the checkpoint keys", "ten times the cost"),
    Comparison(production_check, "check, the slowest large job of any loader", "2 s and 1 GiB", 3),
    Comparison(production_ring, "ring, 4,096 ranks", "10 s and 1 GiB", 3),
    Comparison(production_hang, "simulate, a hang on 4,096 x 4", "2 s and 1 GiB", 3),
    Comparison(production_sizes, "sweep, every row count on 4,096 x 8", "10 s and 1 GiB", 3),
    Comparison(production_threads, "sweep, memory for 10^6 shards on 12 threads", "1 GiB", 3),
    Comparison(wheel_start, "the start of the wheel's program", "the tarball's", rounds=3),
    Comparison(sampler_indices, "ExactBatchSampler", "DistributedSampler in BatchSampler"),
    Comparison(
        of_scripts("script_hang", "hang"),
        "run, to explain a hang",
        "torchrun on the healthy job",
        rounds=3,
    ),
    Comparison(
        of_scripts("script_small", "small"),
        "run, a small job, after the imports",
        "one second",
        rounds=3,
    ),
    Comparison(
        of_scripts("script_watched", "watched"),
        "run, the steps of a small model",
        "torchrun",
        rounds=3,
    ),
    Comparison(
        of_scripts("script_tiny", "watched_tiny"),
        "the same with one tiny layer",
        "torchrun",
        rounds=3,
    ),
    Comparison(
        of_scripts("script_ranks", "many_ranks"), "run, memory for 64 ranks", "8 GiB", rounds=3
    ),
    Comparison(
        of_scripts("script_large", "large"),
        "run, a 7B config and 500,000 rows under FSDP",
        "a toy model and 256 rows",
        rounds=3,
    ),
    Comparison(
        of_scripts("script_memory", "large_memory"), "the same, its memory", "4 GiB", rounds=1
    ),
    Comparison(
        of_scripts("script_events", "events"), "run, with every rare event", "--inject none"
    ),
    Comparison(
        of_scripts("script_survey", "survey"),
        "causal models that are made small and stepped",
        "all whose default config builds",
        rounds=1,
    ),
    Comparison(
        of_scripts("script_sweep", "sweep"),
        "sweep --run, two threads",
        "two runs a second",
        rounds=3,
    ),
    Comparison(
        of_scripts("loader_cases", "loader_cases"),
        "fuzz_loader, no workers",
        "100 cases a second",
        rounds=3,
    ),
    Comparison(
        of_loader("parquet"), "ExactLoader, rows of Parquet", "datasets' streaming", rounds=3
    ),
    Comparison(of_loader("tar"), "ExactLoader, rows of tar", "WebDataset", rounds=3),
    Comparison(of_loader("sequential"), "bytes read in a pass", "the size of the data", rounds=1),
    Comparison(of_loader("resume"), "bytes read to resume", "the blocks of one window", rounds=1),
    Comparison(
        of_loader("planning"), "10^6 shards on 4,096 x 8, to a batch", "one second", rounds=3
    ),
    Comparison(of_loader("memory"), "a worker's peak memory", "one window of rows", rounds=1),
    Comparison(of_packing("tokens"), "a Mix of Packed, tokens", "datasets' usual recipe", 3),
    Comparison(of_packing("tokens_tuned"), "the same", "datasets packing in Arrow", 3),
    Comparison(of_packing("planning"), "10^12 tokens in 100 sources, to a plan", "one second", 3),
    Comparison(of_packing("memory"), "a worker's peak memory, 100 sources", "one source", 1),
    Comparison(of_packing("memory_small_pages"), "the same, pages of 64 KiB", "one source", 1),
]


def main() -> None:
    build, wanted = Build(Path(sys.argv[1])), sys.argv[2:]
    for comparison in COMPARISONS:
        name = comparison.measure.__name__
        if not wanted or any(part in name for part in wanted):
            ratios = [comparison.measure(build) for _ in range(comparison.rounds)]
            spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"{name:<18}{median(ratios):>8.2f}x {spread:<21}", end="")
            print(f"{comparison.work}, beside {comparison.beside}")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
