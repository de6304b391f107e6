"""Counts of what only Python can read: an object store, and Arrow files."""

import json

import fsspec
import pytest

import lockstep
from shards import write_shards

SIZES = [30, 7, 19]


def rows(result):
    return [file.rows for file in result.files]


@pytest.mark.parametrize("kind", ["parquet", "tar", "jsonl"])
def test_an_object_store_gives_a_manifest_that_the_program_reads(kind, bucket, tmp_path):
    write_shards(tmp_path / "data", kind, SIZES)
    store = fsspec.filesystem("s3")
    store.put(f"{tmp_path}/data/", f"{bucket}/", recursive=True)
    store.pipe(f"{bucket}/_SUCCESS", b"")
    manifest = tmp_path / "rows.csv"

    counted = lockstep.count(bucket, out=manifest)
    assert rows(counted) == rows(lockstep.count(f"{bucket}/*")) == SIZES
    assert all(file.path.startswith("s3://") for file in counted.files)
    assert lockstep.check(strategy="exact", manifest=manifest, batch_size=4).scenario.rows == SIZES

    lockstep.count(verify=manifest).assert_safe()
    store.copy(counted.files[0].path, counted.files[1].path)
    store.rm(counted.files[2].path)
    changed = lockstep.count(verify=manifest).changed
    assert [(file.listed, file.rows) for file in changed] == [(7, 30), (19, None)]


def test_only_the_footer_of_parquet_is_read(bucket, monkeypatch):
    import numpy
    import pyarrow.parquet
    import s3fs.core

    with fsspec.open(f"{bucket}/big.parquet", "wb") as file:
        pyarrow.parquet.write_table(pyarrow.table({"x": numpy.random.rand(10**6)}), file)
    fetched, fetch = [], s3fs.core.S3File._fetch_range
    monkeypatch.setattr(
        s3fs.core.S3File,
        "_fetch_range",
        lambda file, start, end: fetched.append(end - start) or fetch(file, start, end),
    )
    assert rows(lockstep.count(f"{bucket}/big.parquet")) == [10**6]
    assert 0 < sum(fetched) < 100_000


def test_an_index_spares_the_shards(bucket):
    fsspec.filesystem("s3").pipe(
        f"{bucket}/sizes.json", json.dumps({"a.tar": 5, "b.tar": 6}).encode()
    )
    assert [(file.path, file.rows) for file in lockstep.count(bucket).files] == [
        (f"{bucket}/a.tar", 5),
        (f"{bucket}/b.tar", 6),
    ]


def test_what_cannot_be_counted_is_named(bucket):
    with pytest.raises(ValueError, match="no data file matches"):
        lockstep.count(f"{bucket}/*.parquet")
    fsspec.filesystem("s3").pipe(f"{bucket}/cut.parquet", b"PAR1 and no more")
    with pytest.raises(ValueError, match="cut.parquet cannot be counted"):
        lockstep.count(bucket)


def test_saved_datasets_are_counted_without_their_caches(tmp_path):
    import datasets

    data = datasets.Dataset.from_dict({"x": list(range(25))})
    datasets.DatasetDict(train=data).save_to_disk(tmp_path, num_shards={"train": 3})
    datasets.load_from_disk(tmp_path / "train").map(lambda row: {"y": row["x"]})
    assert any((tmp_path / "train").glob("cache-*.arrow"))
    assert rows(lockstep.count(tmp_path / "train")) == [9, 8, 8]
    with pytest.raises(ValueError, match="holds the splits train"):
        lockstep.count(tmp_path)


def test_the_manifest_never_replaces_data(tmp_path):
    data = tmp_path / "a.csv"
    data.write_text("x\n1\n")
    with pytest.raises(ValueError, match="left as it was"):
        lockstep.count(data, out=data)
    assert data.read_text() == "x\n1\n"


def test_an_entry_may_be_a_generator(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n2\n")
    assert rows(lockstep.count(tmp_path.glob("*.csv"))) == [2]
