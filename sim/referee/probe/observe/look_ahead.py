"""Says how many batches a library has fetched ahead, and not yet handed to the loop."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from ..patching import Function, after_import, around
from . import passes


def _positions() -> dict[passes.Pass, int]:
    return {each: each.delivered for each in passes.state.current}


def _hold_back(library: str, batches: int, before: dict[passes.Pass, int]) -> list[passes.Pass]:
    """Returns the passes that have delivered since `before`, which are those of this library."""
    moved = [each for each in passes.state.current if each.delivered > before.get(each, 0)]
    for each in moved:
        each.look_ahead[library] = batches
    return moved


def _one_ahead(original: Function, loader: Any) -> Iterator[Any]:
    name, before = type(loader).__name__, _positions()
    own: list[Any] = []
    for batch in original(loader):
        own = _hold_back(name, 1, before) or own
        yield batch
        before = _positions()
    for each in own if name.endswith("Together") else ():
        each.log.write(stopped_together=True)


def _lightning(module: ModuleType) -> None:
    def fetch(original: Function, fetcher: Any) -> Any:
        before = _positions()
        result = original(fetcher)
        _hold_back("lightning", len(fetcher.batches), before)
        return result

    for name in ("__iter__", "__next__"):
        around(module._PrefetchDataFetcher, name)(fetch)


def install() -> None:
    after_import(
        "accelerate.data_loader",
        lambda module: around(module.DataLoaderShard, "__iter__")(_one_ahead),
    )
    after_import(
        "lockstep._stop_together", lambda module: around(module._Together, "__iter__")(_one_ahead)
    )
    for package in ("lightning.pytorch", "pytorch_lightning"):
        after_import(f"{package}.loops.fetchers", _lightning)
