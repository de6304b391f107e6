"""The columns that Hive, Spark and pyarrow keep in folder names, as in `day=3/part-0.parquet`."""

import posixpath
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from lockstep._files.listing import DataFile, absolute, split_pattern

NULL = "__HIVE_DEFAULT_PARTITION__"


def partitions_of(files: list[DataFile], words: Sequence[str]) -> list[dict[str, Any]]:
    """For each file, the folders that lie just above it and below what the words have in common."""
    paths = {file.path for file in files}
    tops = [_top(word, paths).rstrip("/") + "/" for word in words]
    root = posixpath.commonprefix(tops).rfind("/") + 1
    found = []
    for file in files:
        folders = absolute(file.path)[root:].split("/")[-2::-1]
        named = list(takewhile(re.compile(r"[^=]+=").match, folders))[::-1]
        found.append(
            {unquote(key): value for key, _, value in (each.partition("=") for each in named)}
        )

    keys = dict.fromkeys(key for each in found for key in each)
    columns = {key: _typed([each.get(key, NULL) for each in found]) for key in keys}
    return [{key: values[index] for key, values in columns.items()} for index in range(len(files))]


def _top(word: str, files: set[str]) -> str:
    """The folder that a word names, or in which its file or its pattern begins."""
    folder, pattern, _ = split_pattern(word)
    path = posixpath.join(folder, pattern)
    is_folder = path not in files and not re.search(r"[*?[{,]", pattern)
    return absolute(path if is_folder else folder)


def _typed(texts: list[str]) -> list[Any]:
    """Whole numbers, if all of them are, as pyarrow takes them."""
    are_numbers = all(text == NULL or re.fullmatch(r"-?[0-9]{1,18}", text) for text in texts)
    return [None if text == NULL else int(text) if are_numbers else unquote(text) for text in texts]
