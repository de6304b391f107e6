"""Writes shards whose rows are numbered in the column `id`."""

import io
import json
import tarfile
from itertools import accumulate

import pyarrow
import pyarrow.parquet


def write_shard(path, ids):
    if path.suffix == ".parquet":
        table = pyarrow.table({"id": pyarrow.array(ids, "int64"), "x": [[n / 2, n] for n in ids]})
        pyarrow.parquet.write_table(table, path, row_group_size=10)
    elif path.suffix == ".tar":
        with tarfile.open(path, "w") as archive:
            for number in ids:
                for extension in ("id", "txt"):
                    member = tarfile.TarInfo(f"{number:05}.{extension}")
                    member.size = len(str(number))
                    archive.addfile(member, io.BytesIO(str(number).encode()))
    else:
        path.write_text("".join(f"{json.dumps({'id': number})}\n" for number in ids))


def write_shards(folder, kind, sizes):
    """Returns a glob of them."""
    folder.mkdir(exist_ok=True)
    for index, (size, end) in enumerate(zip(sizes, accumulate(sizes), strict=True)):
        write_shard(folder / f"{index:03}.{kind}", range(end - size, end))
    return f"{folder}/*.{kind}"
