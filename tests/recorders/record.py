"""Runs the tables' scenarios on the installed libraries, and prints the rows that differ."""

import argparse
import gc
import importlib
import importlib.metadata
import json
import logging
import multiprocessing
import os
import random
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from tables import Fields, Scenario

ROOT = Path(__file__).resolve().parents[2]

# For each table, its recorder and the libraries that it records. A recorder is a module with
# `record(scenario)` and `draw(rng, table)`.
RECORDERS = {
    "loaders/torch-sampler": ("torch_loaders", ["torch"]),
    "loaders/torch-iterable": ("torch_loaders", ["torch"]),
    "loaders/hf-datasets": ("datasets_loaders", ["datasets"]),
    "loaders/hf-datasets-shuffled": ("datasets_loaders", ["datasets"]),
    "loaders/accelerate": ("accelerate_loaders", ["accelerate"]),
    "loaders/accelerate-shard": ("accelerate_loaders", ["accelerate", "datasets"]),
    "loaders/accelerate-shard-few": ("accelerate_loaders", ["accelerate", "datasets"]),
    "loaders/accelerate-dispatch": ("accelerate_dispatch", ["accelerate"]),
    "loaders/webdataset": ("webdataset_loaders", ["webdataset"]),
    "loaders/webdataset-batched": ("webdataset_loaders", ["webdataset"]),
    "loaders/webdataset-batched-more": ("webdataset_loaders", ["webdataset"]),
    "loaders/webdataset-resampled": ("webdataset_resampled", ["webdataset"]),
    "runtime/wrappers": ("plain_loop", ["torch"]),
    "runtime/wrappers-more": ("plain_loop", ["torch"]),
    "runtime/trainers": ("trainers", ["lightning", "transformers", "accelerate", "torch"]),
    "runtime/trainers-more": ("trainers", ["lightning", "transformers", "accelerate", "torch"]),
}
TABLES = {Path(path).name: path for path in RECORDERS}

# The libraries read these as they are imported.
ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "GLOO_SOCKET_IFNAME": "lo",
    "HF_HUB_OFFLINE": "1",
    "OMP_NUM_THREADS": "1",
    "TORCH_FR_BUFFER_SIZE": "100000",
}

# `drawn` is random. Once ranks have parted, timing decides how far their `collectives` get, and
# which of these endings each one meets.
NOT_COMPARED = {"drawn", "collectives"}
RACING_ENDINGS = {"exit 0", "a collective failed", "aborted"}


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def comparable(key: str, value: Any) -> Any:
    return set(value or []) - RACING_ENDINGS if key == "endings" else value


def differences(row: Fields, recorded: Fields) -> list[str]:
    return [
        f"{key}: the table has {compact(row.get(key))}, the library gave {compact(value)}"
        for key, value in recorded.items()
        if key not in NOT_COMPARED and comparable(key, row.get(key)) != comparable(key, value)
    ]


def record_one(recorder: ModuleType, scenario: Scenario) -> Fields:
    """An error that the recorder does not know is a result too, and the table goes on."""
    try:
        fields: Fields = recorder.record(scenario)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    finally:
        # A loader that raised is left in a cycle, which later workers must not inherit.
        gc.collect()
    return fields


def rows_to_run(name: str, recorder: ModuleType, options: argparse.Namespace) -> list[Fields]:
    if options.draw:
        rng = random.Random(f"{name} {options.seed}")
        return [{"scenario": recorder.draw(rng, name)} for _ in range(options.draw)]
    lines = (ROOT / f"tests/data/{TABLES[name]}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines[: options.rows]]


def record_table(name: str, recorder: ModuleType, options: argparse.Namespace) -> None:
    """Exits with 1 if a row differs."""
    rows = rows_to_run(name, recorder, options)
    path = ROOT / f"build/recorded/{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    differing = 0
    gc.freeze()  # Later collections pass over the libraries' own objects.
    with path.open("w", buffering=1) as output:
        for number, row in enumerate(rows, start=1):
            recorded = record_one(recorder, row["scenario"])
            print(compact({"scenario": row["scenario"], **recorded}), file=output)
            if not options.draw and (found := differences(row, recorded)):
                differing += 1
                print(f"  line {number}: {compact(row['scenario'])}", *found, sep="\n    ")
    summary = f"{len(rows)} drawn" if options.draw else f"{differing} of {len(rows)} rows differ"
    print(f"  {summary}; wrote {path.relative_to(ROOT)}")
    sys.exit(1 if differing else 0)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    known = f"The tables are: {' '.join(TABLES)}"
    parser = argparse.ArgumentParser(prog="./dev record", description=__doc__, epilog=known)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="default: all")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--rows", type=positive, metavar="N", help="only the first N of each")
    source.add_argument("--draw", type=positive, metavar="N", help="N new scenarios instead")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for --draw (default: 0)")
    options = parser.parse_intermixed_args()
    for name in options.tables:
        if name not in TABLES:
            parser.error(f"{name} has no recorder. {known}")
    return options


def main() -> int:
    options = parse_options()
    os.environ.update(ENVIRONMENT)
    if "RECORD_VERBOSE" not in os.environ:
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)
    failed = False
    for name in options.tables or TABLES:
        module, libraries = RECORDERS[TABLES[name]]
        versions = [f"{library} {importlib.metadata.version(library)}" for library in libraries]
        print(f"{name}: {', '.join(versions)}")
        # Libraries are imported here, once. Each table then runs in a fork, because accelerate
        # keeps its set-up in globals that the next table's ranks would inherit.
        arguments = (name, importlib.import_module(module), options)
        process = multiprocessing.get_context("fork").Process(target=record_table, args=arguments)
        process.start()
        process.join()
        failed |= process.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
