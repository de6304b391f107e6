"""What a DataLoader's own settings say about the rows that it is meant to read."""

from collections.abc import Iterator
from typing import Any

from torch.utils.data import ConcatDataset, DistributedSampler, IterableDataset, Sampler, Subset

from . import fingerprints

_INNER = (
    "batch_sampler",
    "sampler",
    "_sampler",
    "dataset",
    "pipeline",
    "_ex_iterable",
    "ex_iterable",
)


def parts(value: Any, depth: int = 6) -> Iterator[Any]:
    """The samplers, streams and pipeline stages inside a loader, outermost first."""
    for name in _INNER if depth else ():
        inner = getattr(value, "__dict__", {}).get(name)
        for part in inner if name == "pipeline" and isinstance(inner, list) else [inner]:
            if part is not None:
                yield part
                yield from parts(part, depth - 1)


def _selection(dataset: Any) -> Any:
    if isinstance(dataset, Subset):
        return sorted(map(int, dataset.indices)), _selection(dataset.dataset)
    return (
        [_selection(part) for part in dataset.datasets] if isinstance(dataset, ConcatDataset) else 0
    )


def _is_exact_loader(loader: Any) -> bool:
    return type(loader.dataset).__module__.startswith("lockstep.")


def _strategy(loader: Any, inner: list[Any]) -> list[str]:
    """The strategy and variant of `lockstep check` that this loader looks like."""
    named = {type(part).__name__: part for part in reversed(inner)}
    packages = {base.__module__.partition(".")[0] for part in inner for base in type(part).__mro__}
    if shard := named.get("BatchSamplerShard"):
        even = "even" if shard.even_batches else "uneven"
        return ["accelerate", "split-batches" if shard.split_batches else even]
    if "IterableDatasetShard" in named:
        return ["accelerate", "iterable"]
    if "ExactBatchSampler" in named:
        return ["exact"]
    if _is_exact_loader(loader):
        return ["exact-stream"]
    for part in inner:
        if isinstance(part, DistributedSampler):
            return ["torch-sampler", "truncate" if part.drop_last else "pad"]
    if not isinstance(loader.dataset, IterableDataset):
        return ["torch-iterable"]
    if "webdataset" in packages:
        return ["webdataset"]
    return ["hf-datasets" if "datasets" in packages else "torch-iterable"]


def _shuffles(part: Any) -> bool:
    name = type(part).__name__
    if "RandomSampler" in name or "Shuffle" in name:
        return True
    has_epochs = isinstance(part, Sampler) and hasattr(part, "set_epoch")
    return getattr(part, "__dict__", {}).get("shuffle", has_epochs) is True


def _shuffles_shards(dataset: Any, names: set[str]) -> bool:
    stages = getattr(dataset, "pipeline", None)
    if isinstance(stages, list):  # WebDataset shuffles shards before it opens them.
        words = [str(stage) for stage in stages]
        opens = next(
            (
                n
                for n, word in enumerate(words)
                if "url_opener" in word or "tarfile" in word or "URLOpener" in word
            ),
            0,
        )
        return any("shuffle" in word for word in words[:opens])
    return any("Shuffle" in name for name in names)


def of_loader(loader: Any) -> dict[str, Any]:
    inner = list(parts(loader))
    names = {type(part).__name__ for part in inner}
    settings = [getattr(part, "__dict__", {}) for part in inner]
    is_stream = isinstance(loader.dataset, IterableDataset)
    facts: dict[str, Any] = {
        "stream": is_stream,
        "strategy": _strategy(loader, inner),
        "workers": loader.num_workers,
        "batch_size": next((each["batch_size"] for each in settings if "batch_size" in each), None),
        "drop_last": any(
            each.get("drop_last") is True for each in settings if "batch_size" in each
        ),
        "replaces": any(each.get("replacement") is True for each in settings)
        or "ResampledShards" in names
        or "ResampledShardList" in names,
        "shuffles": any(map(_shuffles, inner)),
        # Such a sampler is meant to read the whole dataset once, so no reference run need ask it.
        "reads_all": any(
            type(part) is DistributedSampler and part.dataset is loader.dataset for part in inner
        )
        and not isinstance(loader.dataset, Subset | ConcatDataset),
        "shuffles_shards": is_stream and _shuffles_shards(loader.dataset, names),
    }
    if _is_exact_loader(loader):
        progress = loader.dataset.progress
        facts["batch_size"] = progress.shape.batch_size
        # The script sees only the loader around this one, and may stop at that one's length.
        facts["length"] = progress.batches_of(loader.dataset.rank) - progress.taken
    if not isinstance(facts["batch_size"], int):
        del facts["batch_size"]
    if not is_stream and hasattr(loader.dataset, "__len__"):
        facts["total"] = len(loader.dataset)
        facts["selection"] = fingerprints.digest_of(_selection(loader.dataset))
    return facts


def shard_rows(loader: Any) -> list[int]:
    """The rows of each shard of a WebDataset or a `datasets` stream. This reads them all."""
    for part in parts(loader):
        if type(part).__name__ == "SimpleShardList":
            from webdataset.tariterators import tarfile_samples

            return [sum(1 for _ in tarfile_samples([{"url": url}])) for url in part.urls]
        if type(part).__module__ == "datasets.iterable_dataset":
            count = part.num_shards
            return [sum(1 for _ in part.shard(count, index)) for index in range(count)]
    return []
