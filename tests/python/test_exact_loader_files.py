"""ExactLoader reads the files and rows that `count` counts, or refuses as `count` does."""

import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import torch

import lockstep
from lockstep.torch import ExactLoader, ShardError
from shards import write_shard, write_shards
from test_exact_loader import KINDS, flat, ids, saved


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d").mkdir()


def put(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, range):
        write_shard(path, content)
    elif isinstance(content, dict):
        pyarrow.parquet.write_table(pyarrow.table(content), path)
    else:
        path.write_bytes(content)


def tar_of(*names):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name in names:
            archive.addfile(tarfile.TarInfo(name))
    return data.getvalue()


def rows_of(data, **keywords):
    return [
        row
        for rows in ExactLoader(data, 4, collate_fn=list, shuffle=False, **keywords)
        for row in rows
    ]


LINES = b'{"id": 0}\n{"id": 1}\n'
SAME_ROWS = {
    "spark": (
        {"d/a.parquet": range(3), "d/_temporary/0/a.parquet": range(3), "d/_SUCCESS": b""},
        "d",
        3,
    ),
    "zstd": ({"d/a.jsonl": LINES, "d/b.jsonl.zst": pyarrow.compress(LINES, "zstd", True)}, "d", 4),
    "lz4": ({"d/a.jsonl.lz4": pyarrow.compress(LINES, "lz4", True)}, "d", 2),
    "braces": ({f"d/s-00{n}.tar": range(2) for n in range(3)}, "d/s-{000..001}.tar", 4),
    "list": ({"d/a.jsonl": LINES, "d/b.jsonl": LINES}, "d/a.jsonl,d/b.jsonl", 4),
    "json lines named json": ({"d/a.json": LINES, "d/stats.json": b'{"n": 2}'}, "d", 2),
    "utf-16 and bare returns": ({"d/a.jsonl": '{"id": 0}\r\r{"id": 1}'.encode("utf-16")}, "d", 2),
    "no extension": ({"d/000000_0": {"id": [1, 2]}}, "d", 2),
    "csv": ({"d/a.csv": b'id;text\r\n1;"a\nb"\r\n\r\n2;c\r\n'}, "d", 2),
    "a key that comes back": ({"d/a.tar": tar_of("a.txt", "b.txt", "a.txt")}, "d", 3),
}
SAME_REFUSAL = {
    "delta": ({"d/a.parquet": range(3), "d/_delta_log/0.json": b"{}"}, "d", "Delta Lake"),
    "json array": ({"d/a.json": b'[{"id": 0}, {"id": 1}]'}, "d/a.json", "one JSON document"),
    "two values": ({"d/a.jsonl": b"{} {}\n"}, "d", "2 JSON values"),
    "two formats": ({"d/a.parquet": range(3), "d/a.tar": range(3)}, "d", "two kinds"),
    "member twice": ({"d/a.tar": tar_of("a.txt", "a.txt")}, "d", "in its sample twice"),
    "joined tars": ({"d/a.tar": tar_of("a.txt") + tar_of("b.txt")}, "d", "follows its end marker"),
    "cut parquet": ({"d/a.parquet": b"PAR1 and no more"}, "d", "truncated"),
    "gap in braces": ({"d/s-0.tar": range(2)}, "d/s-{0..1}.tar", "s-1.tar: No such file"),
}


def laid_out(files, data, is_remote):
    for path, content in files.items():
        put(path, content)
    if not is_remote:
        return data
    import fsspec

    root = f"memory://{Path.cwd().name}"
    fsspec.filesystem("memory").put("d", f"{root}/d", recursive=True)
    return ",".join(f"{root}/{part}" for part in data.split(","))


@pytest.mark.parametrize("is_remote", [False, True])
@pytest.mark.parametrize("case", SAME_ROWS)
def test_the_loader_and_count_find_the_same_rows(case, is_remote):
    files, data, rows = SAME_ROWS[case]
    data = laid_out(files, data, is_remote)
    assert len(rows_of(data)) == sum(file.rows for file in lockstep.count(data).files) == rows


@pytest.mark.parametrize("is_remote", [False, True])
@pytest.mark.parametrize("case", SAME_REFUSAL)
def test_the_loader_and_count_refuse_alike(case, is_remote):
    files, data, cause = SAME_REFUSAL[case]
    data = laid_out(files, data, is_remote)
    with pytest.raises(ValueError, match=cause):
        lockstep.count(data)
    with pytest.raises(ShardError, match=cause):
        rows_of(data)


def test_linked_folders_and_saved_datasets_are_read():
    import datasets

    put("elsewhere/a.parquet", range(3))
    Path("d/linked").symlink_to("../elsewhere")
    assert flat(ids(ExactLoader("d", 2))) == [0, 1, 2]
    datasets.Dataset.from_dict({"id": range(7)}).save_to_disk("saved", num_shards=2)
    datasets.load_from_disk("saved").map(lambda row: row)
    assert flat(ids(ExactLoader("saved", 2))) == list(range(7))


def test_a_csv_row_is_its_text_by_heading():
    put("d/a.csv", b'id,text,text\n1,"a,b",c\n2\n')
    assert rows_of("d") == [
        {"id": "1", "text": "a,b", "text.2": "c"},
        {"id": "2", "text": "", "text.2": ""},
    ]


@pytest.mark.parametrize("data", ["train", "train/*.jsonl", "t*/**/*.jsonl"])
@pytest.mark.parametrize("place", ["d", "moved/away"])
def test_a_shard_that_only_the_manifest_has_is_missed(data, place):
    for name in ("train/a", "train/b", "valid/c"):
        put(f"d/{name}.jsonl", range(2))
    lockstep.count("d", out="rows.json")
    Path("d/valid/c.jsonl").unlink()
    Path(place).parent.mkdir(exist_ok=True)
    Path("d").rename(place)
    data = Path(place, data).absolute()
    assert len(rows_of(data, manifest="rows.json")) == 4
    Path(place, "train/a.jsonl").unlink()
    with pytest.raises(ShardError, match="train/a.jsonl, which is missing"):
        ExactLoader(data, 4, manifest="rows.json")
    assert len(rows_of(f"{place}/train/b.jsonl", manifest="rows.json")) == 2


@pytest.mark.parametrize("kind", KINDS)
def test_a_shard_that_was_counted_as_empty_is_looked_at_again(kind):
    data = write_shards(Path("d"), kind, [5, 0])
    lockstep.count(data, out="rows.json")
    earlier = ExactLoader(data, 4)
    put(f"d/001.{kind}", range(3))
    for read in (lambda: ids(earlier), lambda: ExactLoader(data, 4, manifest="rows.json")):
        with pytest.raises(ShardError, match=f"001.{kind} has 3 rows"):
            read()


def days(*numbers, root="d"):
    for day in numbers:
        put(f"{root}/day={day}/part-0.parquet", range(10 * day, 10 * day + 10))
    return [f"{root}/day={day}/part-0.parquet" for day in numbers]


def test_a_state_knows_shards_by_their_paths_below_the_root():
    first = ExactLoader(days(1, 2, 3, 4), 4)
    before = ids(first, 3)
    with pytest.raises(ValueError, match="other data"):
        ExactLoader(days(2, 3, 4, 5), 4).load_state_dict(saved(first))
    moved_and_grown = ExactLoader(days(1, 2, 3, 4, 5, root="elsewhere"), 4)
    moved_and_grown.load_state_dict(saved(first))
    assert flat(before + ids(moved_and_grown)) == list(range(10, 50))


def test_a_state_of_version_1_resumes():
    loader = ExactLoader(days(1, 2), 4)
    loader.load_state_dict(
        json.loads((Path(__file__).parents[1] / "data/state-1/loader.json").read_text())
    )
    assert ids(loader) == [[22, 25, 13, 24], [20, 28, 27, 17], [11, 12, 16, 26]]


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_partition_columns_come_from_the_folders_below_the_data(kind):
    put(f"lr=1/day=1/city=a%2Fb/0.{kind}", range(1))
    put(f"lr=1/day=2/city=__HIVE_DEFAULT_PARTITION__/0.{kind}", range(1, 2))
    expected = [{"id": 0, "day": 1, "city": "a/b"}, {"id": 1, "day": 2, "city": None}]
    for data in ("lr=1", f"lr=1/*/*/*.{kind}", ["lr=1/day=1", "lr=1/day=2"]):
        assert rows_of(data, columns=["id", "day", "city"]) == expected
        assert "lr" not in rows_of(data)[0]
    assert next(iter(ExactLoader("lr=1", 2, shuffle=False)))["day"].tolist() == [1, 2]


@pytest.mark.parametrize("with_manifest", [False, True])
@pytest.mark.parametrize(
    ("later", "odd"),
    [
        ({"target": [1], "meta": [{"a": 1}]}, "label, target"),
        ({"label": [1], "meta": [{"b": 1}]}, "meta.a, meta.b"),
    ],
)
def test_a_renamed_column_is_named(later, odd, with_manifest):
    put("d/0.parquet", {"id": [0], "label": [1], "meta": [{"a": 1}]})
    put("d/1.parquet", {"id": [1], **later})
    lockstep.count("d", out="rows.json")
    keywords = {"manifest": "rows.json"} if with_manifest else {}
    with pytest.raises(ShardError, match=odd):
        rows_of("d", **keywords)
    assert rows_of("d", columns=["id"], **keywords) == [{"id": 0}, {"id": 1}]


def test_rows_of_json_with_other_keys_are_named():
    put("d/a.jsonl", b'{"id": 0}\n{"id": 1, "label": 2}\n')
    with pytest.raises(ShardError, match="a.jsonl has .*label"):
        list(ExactLoader("d", 2))


def test_json_lines_and_parquet_give_the_same_batch():
    table = {
        "ids": [[1, 2, 3], [4, 5, 6]],
        "ragged": [[], [2]],
        "x": [0.1, 2.0],
        "text": ["a", None],
    }
    put("d/a.parquet", table)
    put("a.jsonl", "\n".join(map(json.dumps, pyarrow.table(table).to_pylist())).encode())
    (mine,), (theirs,) = (ExactLoader(data, 2, shuffle=False) for data in ("a.jsonl", "d"))
    assert str(mine) == str(theirs)
    assert torch.equal(mine["ids"], torch.tensor(table["ids"]))


LARGE_ROWS = """
import pyarrow
from lockstep.torch import ExactLoader
loader, peak, seen = ExactLoader("d", 8, shuffle_window=WINDOW), 0, []
for batch in loader:
    assert [len(image) for image in batch["image"]] == [220_000] * len(batch["id"])
    peak, seen = max(peak, pyarrow.total_allocated_bytes()), seen + batch["id"].tolist()
    if len(seen) == 2048:
        break
assert len(set(seen)) == 2048
print(loader.state_dict()["shuffle_window"], pyarrow.default_memory_pool().max_memory() >> 20)
"""


def test_large_rows_get_a_window_by_bytes_and_may_pass_2_gib():
    for shard in range(10):
        rows = {"id": range(1000 * shard, 1000 * shard + 1000), "image": [bytes(220_000)] * 1000}
        pyarrow.parquet.write_table(pyarrow.table(rows), f"d/{shard}.parquet", compression="zstd")

    def window_and_mebibytes(window):
        code = LARGE_ROWS.replace("WINDOW", str(window))
        return map(int, subprocess.check_output([sys.executable, "-c", code]).split())

    window, held = window_and_mebibytes(None)
    assert window == 1024 and held < 1.5 * 215
    window, held = window_and_mebibytes(10_000)
    assert 2048 < held < 1.5 * 2100


def test_a_state_brings_its_window():
    first, second = ExactLoader(days(1, 2), 4, shuffle_window=3), ExactLoader(days(1, 2), 4)
    ids(first, 2)
    second.load_state_dict(saved(first))
    assert ids(second) == ids(first) and ids(second) == ids(first)
