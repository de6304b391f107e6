"""Prints the seconds that pyarrow takes to sum the rows in a folder's Parquet footers."""

import sys
import time
from pathlib import Path

import pyarrow.parquet  # type: ignore[import-not-found, import-untyped, unused-ignore]

if __name__ == "__main__":
    start = time.perf_counter()
    paths = sorted(Path(sys.argv[1]).iterdir())
    rows = sum(pyarrow.parquet.read_metadata(path).num_rows for path in paths)
    print(time.perf_counter() - start, rows)
