from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

version: str

class Answer:
    is_bad_input: bool
    notes: list[str]
    def render(self, format: str, verb: str, /) -> str: ...

def run(verb: str, request: str, /) -> Answer: ...
def fuzz_function(request: str, ask: Callable[[str], tuple[bool, str]], /) -> Answer: ...
def fuzz_loader(
    request: str,
    judge: Callable[[list[int]], tuple[list[tuple[str, str]], str]],
    replay: Callable[[list[int]], str],
    /,
) -> Answer: ...
def keep_imports(is_on: bool, /) -> None: ...
def key_table() -> str: ...
def list_files(words: list[str], folder: str, store: object, /) -> list[str]: ...

class Shard:
    format: str
    def __init__(self, name: str, remote: object, keys: str, /) -> None: ...
    def count(self) -> tuple[int, bool]: ...
    def next_rows(self) -> list[Any]: ...

class Ending(Enum):
    finished = 0
    raised = 1
    unending = 2
    unobserved = 3

class RowIds(Enum):
    none = 0
    positions = 1
    arbitrary = 2

class ObservedRank:
    def __init__(
        self,
        sizes: Sequence[int],
        rows: Sequence[Sequence[int]],
        length: int | None,
        ending: Ending,
        detail: str,
        /,
    ) -> None: ...

class Scope:
    world_size: int
    batches: int | None
    rows: int | None

def observation_scope(request: str, /) -> Scope: ...
def judge_loader(
    request: str,
    ids: RowIds,
    rows_from_dataset: bool,
    whole: Sequence[ObservedRank],
    before: Sequence[ObservedRank],
    after: Sequence[ObservedRank],
    resumed_world_size: int,
    model_parallel: int,
    /,
) -> Answer: ...

class ExactPass:
    steps: int
    def __init__(
        self,
        length: int,
        rows_done: int,
        rank: int,
        world_size: int,
        batch_size: int,
        min_batch_size: int,
        grad_accum: int,
        shuffle: bool,
        seed: int,
        epoch: int,
        /,
    ) -> None: ...
    def rows_done_after(self, steps: int, /) -> int: ...
    def batches(self, first: int, end: int, /) -> list[list[int]]: ...

class StreamOrder:
    def __init__(
        self, block_rows: Sequence[int], window: int, seed: int | None, epoch: int, /
    ) -> None: ...
    def window_at(self, position: int, /) -> tuple[int, int]: ...
    def blocks_in(self, start: int, end: int, /) -> list[tuple[int, int, int]]: ...
    def places_of(self, start: int, end: int, /) -> list[int]: ...

class MixOrder:
    shares: list[int]
    def __init__(
        self, source_rows: Sequence[int], weights: Sequence[float], rows: int | None, /
    ) -> None: ...
    def sources_in(self, start: int, end: int, /) -> list[int]: ...
    def given_before(self, position: int, /) -> list[int]: ...
    def round_part(
        self, source: int, epoch: int, start: int, end: int, /
    ) -> tuple[int, int, int]: ...
    def window_of(self, source: int, window: int, /) -> int: ...
    @staticmethod
    def seed_of(source: int, seed: int, /) -> int: ...

class StreamPlan:
    steps: int
    dropped: int
    @staticmethod
    def of(rows: int, shape: tuple[int, int, int, int, int, int], /) -> StreamPlan: ...
    def resumed(self, steps: int, shape: tuple[int, int, int, int, int, int], /) -> StreamPlan: ...
    def batch_size(self, step: int, rank: int, /) -> int: ...
    def stretches(self, rank: int, worker: int, steps: int, /) -> list[tuple[int, int]]: ...
