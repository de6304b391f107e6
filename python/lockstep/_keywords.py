"""The keywords' types, for editors and type checkers. Written by `./dev python` from keys.def."""

from collections.abc import Iterable
from os import PathLike
from typing import Literal, SupportsIndex, TypedDict

Whole = SupportsIndex | None
Wholes = SupportsIndex | str | Iterable[SupportsIndex | str] | None
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


class PolicyKeywords(TypedDict, total=False):
    allow: str | Iterable[str] | None
    deny: str | Iterable[str] | None
    budget: Whole


class LoopKeywords(PolicyKeywords, total=False):
    batch_size: Whole
    mode: Literal["train", "eval", "predict"] | None
    trainer: Literal["plain", "lightning", "hf-trainer"] | None
    wrapper: Literal["ddp", "fsdp", "fsdp2", "deepspeed", "horovod"] | None
    reshard_after_forward: bool | None
    find_unused_parameters: bool | None
    sync_batch_norm: bool | None
    eval_collective: Literal["none", "reduce", "gather"] | None
    limit_batches: Whole | float
    declared_steps: Wholes
    batch_norm: bool | None
    needs_rows: Whole
    grad_accum: Whole
    global_batch: Whole
    flush_accum: bool | None
    sync: Literal["batch", "step", "non-ddp"] | None
    has_buffers: bool | None
    broadcast_buffers: bool | None
    pipeline: bool | None
    join: bool | None
    stop_together: bool | None
    coverage: Literal["once", "trim", "sample"] | None
    max_unread: Whole
    max_repeated: Whole
    seed: Whole
    faults: bool | None
    fault_kinds: Iterable[Literal["stall", "slow-link", "throttle", "kill"]] | None
    epochs: Whole
    epoch_end: Literal["none", "barrier", "allreduce"] | None
    max_steps: Whole
    prefetch: Whole
    read_ms: Whole | float
    compute_ms: Whole | float
    compute_ms_per_row: Whole | float
    timeout_s: Whole | float
    session_counts: Literal["off", "per-worker", "rank0", "per-rank"] | None
    session_ready_s: Whole | float
    session_rate: Whole | float
    session_retries: Whole
    session_fails: Whole
    session_ttl_s: Whole | float
    session_refresh_s: Whole | float
    checkpoint_every: Whole
    restarts: Iterable[object] | None
    checkpoint_rule: (
        Literal[
            "consumed",
            "by-name",
            "first-key",
            "step-count",
            "fetched",
            "since-resume",
            "carried-over",
        ]
        | None
    )
    shuffle_buffer: Whole
    endless: bool | None
    batch_cost_size: Whole
    row_cost: Wholes
    keep_rate: Whole | float


class JobKeywords(LoopKeywords, total=False):
    strategy: str | None
    variant: str | None
    rows: Wholes
    sources: Iterable[str] | None
    data: Paths | Iterable[Paths] | None
    manifest: str | PathLike[str] | None
    source_per: Literal["file", "folder", "entry"] | None
    rows_column: str | None
    csv_separator: str | None
    csv_header: bool | None
    begins_empty: bool | None
    batches: Iterable[object] | None
    batches_by_epoch: Iterable[object] | None
    world_size: Whole
    num_workers: Whole
    drop_last: bool | None
    min_batch_size: Whole
    epoch_rows: Whole
    epoch_batches: Whole
    num_nodes: Whole
    num_canonical_nodes: Whole
    part_rows: Whole
    mix_weights: Iterable[SupportsIndex | float] | None
    mix_rows: Whole
    shuffle_shards: bool | None
    checkpoint: Iterable[object] | None


class RingOnlyKeywords(TypedDict, total=False):
    elements: Wholes
    scheme: (
        Literal["balanced", "aligned", "gloo", "openmpi", "nccl", "baidu", "ceil", "truncate"]
        | None
    )
    element_bytes: Whole
    tile: Whole
    calls: Whole
    signal_reset: Literal["subtract", "zero", "none"] | None
    agree: bool | None


class RingKeywords(PolicyKeywords, RingOnlyKeywords, total=False):
    world_size: Whole
    seed: Whole


class AnyKeywords(JobKeywords, RingOnlyKeywords, total=False):
    pass
