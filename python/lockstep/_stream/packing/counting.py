"""Finds how many tokens each block has: in a manifest, in a footer, or else by reading it."""

import time
from collections.abc import Iterator
from typing import Any

from lockstep._files.listing import DataFile
from lockstep._stream.files import Shard
from lockstep._stream.open_data import files_named, paths_in, reader_class_of, source_of
from lockstep._stream.packing.documents import Documents, Tokenize
from lockstep._stream.packing.manifest import ShardTokens, TokenManifest
from lockstep._stream.partitions import partitions_of
from lockstep._stream.sources import BlockSource, Manifest, ShardError

COUNTED_AT_ONCE = 256
FIRST_DOCUMENTS = 16  # So many of a shard are tokenized again, to notice another tokenizer.
SECONDS_BETWEEN_SAVES = 60  # A count that is interrupted goes on from its last save.


def counted_documents(
    data: Any, column: str, tokenize: Tokenize, manifest: Manifest
) -> tuple[Documents, list[ShardTokens]]:
    """Opens the data, and gives the counts of each of its shards."""
    words = paths_in(data)
    if words is None:
        source = source_of(data, None, manifest)
        assert isinstance(source, BlockSource)
        documents = Documents(source, column, tokenize)
        return documents, [_count(documents, shard) for shard in range(len(source))]

    files = files_named(words)

    def opened(known: list[ShardTokens | None]) -> Documents:
        shards = [
            Shard(file, None, partition, None if counts is None else counts.documents)
            for file, partition, counts in zip(
                files, partitions_of(files, words), known, strict=True
            )
        ]
        kind = reader_class_of(shards)
        source = kind(shards, None if kind.format == "tar" else [column])
        documents = Documents(source, column, tokenize)
        _require_same_tokenizer(documents, files, known, manifest)
        return documents

    if manifest is None:
        documents = opened([None] * len(files))
        return documents, [_count(documents, shard) for shard in range(len(files))]

    kept = TokenManifest(manifest, column)
    kept.require_listed_files(files, words)
    if None in kept.counts_of(files):
        with kept.locked():
            if None in (known := kept.counts_of(files)):
                _count_the_rest(opened(known), files, kept)
    known = kept.counts_of(files)
    return opened(known), [counts for counts in known if counts is not None]


def _count_the_rest(documents: Documents, files: list[DataFile], manifest: TokenManifest) -> None:
    saved_at = time.monotonic()
    for shard, counts in enumerate(manifest.counts_of(files)):
        if counts is None:
            manifest.add(files[shard], _count(documents, shard))
        if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
            manifest.save()
            saved_at = time.monotonic()
    manifest.save()


def _count(documents: Documents, shard: int) -> ShardTokens:
    blocks = documents.source.blocks_in_shard(shard)
    in_blocks = [documents.source.block_rows[block] for block in blocks]
    if (by_footer := _tokens_by_footer(documents, shard)) is not None:
        return ShardTokens(in_blocks, by_footer)
    tokens, checksums = [], []
    for block in blocks:
        total = checksum = 0
        for piece in documents.pieces(block, COUNTED_AT_ONCE):
            total, checksum = total + len(piece.tokens), piece.added_to(checksum)
        tokens.append(total)
        checksums.append(checksum)
    return ShardTokens(in_blocks, tokens, checksums, _first_checksum(documents, shard))


def _tokens_by_footer(documents: Documents, shard: int) -> list[int] | None:
    source: Any = documents.source
    if documents.tokenize is not None or source.format != "Parquet":
        return None
    from lockstep._stream.packing.columns import tokens_by_footer

    with source.shards[shard].named(), source.opened(source.shards[shard]) as (file, _):
        return tokens_by_footer(documents.column, file)


def _first_checksum(documents: Documents, shard: int) -> int | None:
    """The checksum of the first documents of a shard that give any tokens."""
    if documents.tokenize is None:
        return None
    checksums: Iterator[int] = (
        piece.added_to(0)
        for block in documents.source.blocks_in_shard(shard)
        for piece in documents.pieces(block, FIRST_DOCUMENTS)
        if len(piece.tokens)
    )
    return next(checksums, 0)


def _require_same_tokenizer(
    documents: Documents, files: list[DataFile], known: list[ShardTokens | None], manifest: Manifest
) -> None:
    """Tries three shards now. Every block is checked in full when it is read for training."""
    counted = [(shard, each) for shard, each in enumerate(known) if each and any(each.tokens)]
    for place in sorted({0, len(counted) // 2, len(counted) - 1}) if counted else ():
        shard, counts = counted[place]
        if counts.first_checksum != _first_checksum(documents, shard):
            raise ShardError(
                f"{files[shard].name} gives other tokens than {manifest} has counted, so the "
                "tokenizer or the file has changed. Name a new manifest to count again"
            )
