import io
import json
import pickle
import random
import shutil
import tarfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pyarrow
import pyarrow.parquet
import pytest
import torch

import lockstep
from lockstep.torch import ExactLoader, Mix, Packed, ShardError

TOKENS = pyarrow.list_(pyarrow.int32())


def write(path, documents, kind=None, column="doc", **options):
    path.parent.mkdir(exist_ok=True)
    table = pyarrow.table({column: pyarrow.array(documents, kind)})
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path, **options)
    elif path.suffix == ".arrow":
        with pyarrow.ipc.new_stream(str(path), table.schema) as file:
            file.write_table(table, 3)
    else:
        path.write_text("".join(json.dumps({column: each}) + "\n" for each in documents))
    return path


def numbers_in(text):
    return [int(word) for word in text.split()]


def rows_of(batches):
    """Each row as its tokens, its positions and its labels."""
    return [
        tuple(map(tuple, row))
        for batch in batches
        for row in zip(
            *(batch[name].tolist() for name in ("input_ids", "position_ids", "labels")), strict=True
        )
    ]


def packed_by_hand(documents, length):
    """The rows of one block, made a token at a time."""
    rows = [[]]
    for document in documents:
        position = 0
        for token in (each for each in document or () if each is not None):
            if len(rows[-1]) == length:
                rows.append([])
                position = 0
            rows[-1].append((token, position, token if position else -100))
            position += 1
    if rows[-1]:
        rows[-1] += [(0, position, -100) for position in range(length - len(rows[-1]))]
    return [tuple(zip(*row, strict=True)) for row in rows if row]


def draw_corpus(draw, folder, length, tokens):
    """Writes a corpus whose tokens all differ. Returns it packed, and the rows it must have."""
    suffix = draw.choice(["parquet", "parquet", "arrow", "jsonl"])
    is_text, rows = draw.random() < 0.3, []
    for shard in range(draw.randint(1, 3)):
        documents = [[next(tokens)]] if shard == 0 else [None]
        for size in draw.choices([0, 1, 3, length, 3 * length + 1], k=draw.randrange(12)):
            documents.append([next(tokens) for _ in range(size)] if draw.random() < 0.9 else None)
            if documents[-1] and not is_text and draw.random() < 0.1:
                documents[-1].insert(draw.randrange(size), None)
        group = draw.randint(1, 8) if suffix == "parquet" else len(documents)
        for start in range(0, len(documents), group):
            rows += packed_by_hand(documents[start : start + group], length)
        if is_text:
            documents = [None if each is None else " ".join(map(str, each)) for each in documents]
        kind = draw.choice([TOKENS, pyarrow.large_list(pyarrow.uint64())])
        write(
            folder / f"{shard}.{suffix}",
            documents,
            pyarrow.string() if is_text else kind,
            row_group_size=group,
            write_statistics=draw.random() < 0.7,
        )
    manifest = draw.choice([None, folder.parent / "tokens.json"])
    for _ in range(2 if manifest else 1):  # The second has its counts from the manifest.
        packed = Packed(
            folder,
            column="doc",
            length=length,
            tokenize=numbers_in if is_text else None,
            manifest=manifest,
        )
    return packed, rows


@pytest.mark.parametrize("seed", range(60))
def test_rows_are_those_of_packing_by_hand(seed, tmp_path):
    draw = random.Random(seed)
    length, tokens = draw.randint(1, 9), count(1)
    packed, expected = draw_corpus(draw, tmp_path / "data", length, tokens)
    assert (len(packed), packed.tokens) == (len(expected), next(tokens) - 1)
    transform = draw.choice([None, dict])
    loader = ExactLoader(
        packed, 3, shuffle=False, shuffle_window=draw.randint(1, 20), transform=transform
    )
    assert rows_of(loader) == expected


@pytest.mark.parametrize("seed", range(40))
def test_a_mix_of_packed_corpora_gives_each_token_once_across_restarts(seed, tmp_path):
    draw = random.Random(seed)
    length, tokens = draw.randint(2, 9), count(1)
    corpora = [draw_corpus(draw, tmp_path / name, length, tokens) for name in "abc"]
    times = [1, draw.randint(1, 3), draw.randint(1, 6)]
    weights = [n * len(rows) for n, (_, rows) in zip(times, corpora, strict=True)]
    mix = Mix([packed for packed, _ in corpora], weights=weights, rows=sum(weights))
    window, state, read = draw.randint(1, 30), None, []
    for steps in [*draw.choices([2, 3], k=draw.randrange(4)), None]:
        # One rank ends the epoch, since several may have too few rows left for a batch on each.
        shape = {"world_size": draw.randint(1, 3) if steps else 1, "batch_size": draw.randint(2, 4)}
        if steps and sum(weights) - len(read) <= steps * shape["world_size"] * shape["batch_size"]:
            continue
        ranks = []
        for rank in range(shape["world_size"]):
            loader = ExactLoader(mix, rank=rank, seed=seed, shuffle_window=window, **shape)
            if state:
                loader.load_state_dict(state)
            ranks.append(list(islice(loader, steps)))
        assert len(set(map(len, ranks))) == 1
        read += [row for batches in ranks for row in rows_of(batches)]
        state = json.loads(json.dumps(loader.state_dict()))
    assert Counter(read) == {
        row: n for n, (_, rows) in zip(times, corpora, strict=True) for row in rows
    }


def test_a_row_has_positions_and_labels(tmp_path):
    data = write(tmp_path / "a.parquet", [[5, 6, 7], [], None, [8, 9, 10, 11]])
    packed = pickle.loads(pickle.dumps(Packed(data, column="doc", length=5, pad=1)))
    (batch,) = ExactLoader(packed, 2, shuffle=False, num_workers=1)
    assert {name: values.tolist() for name, values in batch.items()} == {
        "input_ids": [[5, 6, 7, 8, 9], [10, 11, 1, 1, 1]],
        "position_ids": [[0, 1, 2, 0, 1], [0, 1, 0, 1, 2]],
        "labels": [[-100, 6, 7, -100, 9], [-100, 11, -100, -100, -100]],
    }
    assert {values.dtype for values in batch.values()} == {torch.int64}


def test_datasets_and_tar_files_are_packed_too(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for key, text in enumerate([b"1 2", b"3"]):
            member = tarfile.TarInfo(f"{key}.doc")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    for packed in [
        Packed(tmp_path / "a.tar", column="doc", length=2, tokenize=numbers_in),
        Packed([{"doc": torch.tensor([1, 2])}, {"doc": [3]}], column="doc", length=2),
        Packed(
            [{"doc": [1, 2]}, {"doc": [3]}],
            column="doc",
            length=2,
            tokenize=lambda ids: {"input_ids": ids},
        ),
    ]:
        assert rows_of(ExactLoader(packed, 2, shuffle=False)) == packed_by_hand([[1, 2], [3]], 2)


def test_a_footer_gives_the_tokens_without_a_read(tmp_path, monkeypatch):
    data = write(tmp_path / "a.parquet", [[1, None, 2], [], None, [3]], TOKENS, row_group_size=3)
    monkeypatch.delattr(pyarrow.parquet.ParquetFile, "iter_batches")
    assert Packed(data, column="doc", length=2).tokens == 3


class Tokenizer:
    def __init__(self, **changes):
        self.calls, self._changes = [], changes

    def __call__(self, text):
        self.calls.append(text)
        return self._changes.get(text, [len(text), 1])


def texts(folder, shards=1, **keywords):
    for shard in range(shards):
        if not (folder / f"data/{shard}.parquet").exists():
            write(folder / f"data/{shard}.parquet", [f"w{n}" for n in range(100)])
    keywords = {
        "length": 4,
        "manifest": folder / "tokens.json",
        "tokenize": Tokenizer(),
        **keywords,
    }
    return Packed(f"{folder}/data/*.parquet", column="doc", **keywords)


def test_text_is_counted_once_by_all_ranks_and_for_any_length(tmp_path):
    tokenize = Tokenizer()
    with ThreadPoolExecutor() as ranks:
        texts(tmp_path, manifest=None)  # This writes the shard.
        made = ranks.map(
            lambda length: texts(tmp_path, tokenize=tokenize, length=length), [2, 4, 8]
        )
        assert list(map(len, made)) == [100, 50, 25]
    assert tokenize.calls.count("w99") == 1


def test_a_manifest_moves_with_its_data_and_takes_new_shards(tmp_path):
    (tmp_path / "here").mkdir()
    state = ExactLoader(texts(tmp_path / "here"), 5).state_dict()
    moved, tokenize = shutil.move(tmp_path / "here", tmp_path / "there"), Tokenizer()
    ExactLoader(texts(moved, shards=2, tokenize=tokenize), 5).load_state_dict(state)
    assert tokenize.calls.count("w99") == 1
    (moved / "data/1.parquet").unlink()
    with pytest.raises(ShardError, match="lists .*1.parquet, which is missing"):
        texts(moved)


def test_a_manifest_among_the_data_is_not_taken_for_data(tmp_path):
    write(tmp_path / "a.jsonl", [[1, 2, 3]])
    for _ in range(2):
        assert Packed(tmp_path, column="doc", length=2, manifest=tmp_path / "n.json").tokens == 3


def test_a_manifest_of_rows_keeps_them_beside_the_tokens(tmp_path):
    texts(tmp_path, manifest=None)
    manifest = tmp_path / "tokens.json"
    manifest.write_text(json.dumps(lockstep.count(tmp_path / "data").to_dict()))
    assert texts(tmp_path).tokens == 200
    assert json.loads(manifest.read_text())["tokens"]["version"] == 1
    assert len(ExactLoader(tmp_path / "data", 10, manifest=manifest)) == 10
    assert texts(tmp_path, shards=2).tokens == 400


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("path,rows\n", "cannot be read as JSON"),
        ('{"a.tar": 3}', "neither by Packed nor"),
        ('{"tokens": {"version": 2}}', "has version 2, but this release reads 1"),
        ('{"tokens": {"version": 1, "columns": {"doc": {"a": {"tokens": [1]}}}}}', "is damaged"),
    ],
)
def test_another_file_is_never_overwritten(content, cause, tmp_path):
    (tmp_path / "tokens.json").write_text(content)
    with pytest.raises(ValueError, match=cause):
        texts(tmp_path)
    assert (tmp_path / "tokens.json").read_text() == content


def test_a_changed_tokenizer_is_refused_by_the_manifest_and_by_a_state(tmp_path):
    state = ExactLoader(texts(tmp_path), 5).state_dict()
    with pytest.raises(ShardError, match="tokenizer or the file has changed"):
        texts(tmp_path, tokenize=Tokenizer(w0=[7, 7]))
    for other in [{"tokenize": Tokenizer(w99=[7, 7])}, {"length": 5}]:
        with pytest.raises(ValueError, match="the same tokenizer and length"):
            ExactLoader(texts(tmp_path, manifest=None, **other), 5).load_state_dict(state)


@pytest.mark.parametrize(("tokens", "how"), [([7], "fewer"), ([7, 7], "other"), ([7] * 3, "more")])
def test_a_block_with_other_tokens_than_were_counted_is_an_error(tokens, how, tmp_path):
    texts(tmp_path)
    loader = ExactLoader(texts(tmp_path, tokenize=Tokenizer(w99=tokens)), 5, shuffle_window=3)
    with pytest.raises(ShardError, match=f"0.parquet has a block with {how} tokens than the 200"):
        list(loader)


def test_a_block_that_was_counted_as_empty_is_checked_too(tmp_path):
    data = write(tmp_path / "a.parquet", [[1, 2], []], TOKENS, row_group_size=1)
    loader = ExactLoader(Packed(data, column="doc", length=2), 1)
    write(data, [[1, 2], [3]], TOKENS, row_group_size=1)
    with pytest.raises(ShardError, match="more tokens than the 0"):
        list(loader)


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
@pytest.mark.parametrize(
    ("documents", "keywords", "cause"),
    [
        ([[1]], {"column": "ids"}, "(has no|lacks the) column '?ids"),
        (["a"], {}, "give `tokenize`"),
        ([[0.5]], {}, "whole numbers"),
        ([3], {}, "whole numbers"),
        (["a"], {"tokenize": str.split}, r"tokenize gave \['a'\], which is not"),
        (["a"], {"tokenize": lambda _: [[1]]}, "tokenize gave"),
        (["a"], {"tokenize": lambda text: {}[text]}, "cannot be packed: KeyError"),
    ],
)
def test_bad_documents_are_refused_with_the_shard(suffix, documents, keywords, cause, tmp_path):
    data = write(tmp_path / f"a.{suffix}", documents)
    with pytest.raises(ShardError, match=f"a.{suffix}.*{cause}"):
        Packed(data, **{"column": "doc", "length": 4, **keywords})


def test_misuse_is_refused_with_its_cause():
    short, long = (Packed([{"doc": [1] * 20}], column="doc", length=n) for n in (2, 4))
    with pytest.raises(ValueError, match=r"rows of \[2, 4\] tokens"):
        list(ExactLoader(Mix([short, long], weights=[1, 1]), 4))
    with pytest.raises(ValueError, match="pack each source first"):
        Packed(Mix([short], weights=[1]), column="doc", length=2)
    with pytest.raises(ValueError, match=r"give Mix\(sources"):
        ExactLoader([short, long], 4)
    with pytest.raises(ValueError, match="length must be at least 1"):
        Packed([{"doc": [1]}], column="doc", length=0)


def test_transformers_takes_the_positions_as_document_boundaries():
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    sizes = {"vocab_size": 32, "hidden_size": 16, "intermediate_size": 16}
    model = LlamaForCausalLM(
        LlamaConfig(num_hidden_layers=1, num_attention_heads=2, use_cache=False, **sizes)
    )
    documents = [{"doc": [3, 4, 5]}, {"doc": [6, 7, 8, 9, 10, 11]}]
    (batch,) = ExactLoader(Packed(documents, column="doc", length=6), 2, shuffle=False)
    alone = [torch.tensor([ids]) for ids in ([3, 4, 5], [6, 7, 8], [9, 10, 11])]
    outputs, packed = [model(ids, labels=ids) for ids in alone], model(**batch)
    logits = torch.cat([each.logits[0] for each in outputs])
    torch.testing.assert_close(packed.logits.flatten(0, 1)[:9], logits)
    torch.testing.assert_close(packed.loss, sum(each.loss for each in outputs) / 3)
