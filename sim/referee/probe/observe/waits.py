"""Reports what a rank issues and what it waits for. The referee deduces hangs from the two."""

import contextlib
import itertools
import threading
import weakref
from collections.abc import Iterator
from typing import Any

import torch.distributed as dist
from torch._C._distributed_c10d import Store

from .. import frames
from ..channel import send
from ..patching import Function, around

issued = [0]
_numbers = itertools.count()
_helper_threads: set[threading.Thread] = set()
_works: "weakref.WeakKeyDictionary[Any, int]" = weakref.WeakKeyDictionary()
_collections: list[list[Any]] = []
_latest_work: list[Any] = [None]


def waits_alone() -> bool:
    """Whether this rank can issue nothing while this thread waits."""
    thread = threading.current_thread()
    if thread is not threading.main_thread():
        _helper_threads.add(thread)
        return False
    return not any(helper.is_alive() for helper in _helper_threads)


def issue(group: int, kind: str, *, waits: bool, **fields: Any) -> int:
    """This comes before the operation itself, since gloo aborts the process on some mismatches."""
    number = next(_numbers)
    issued[0] = number + 1
    fields.update(frames.site(), waits=waits, blocks=waits_alone() and waits)
    send("issue", number=number, group=group, kind=kind, **fields)
    return number


def remember(boxed_work: Any, number: int) -> None:
    # The caller gets this same Python object, provided that it is still alive by then.
    work = _latest_work[0] = dist.Work.unbox(boxed_work)
    _works[work] = number
    for works in _collections:
        works.append(work)


@contextlib.contextmanager
def collecting() -> Iterator[list[Any]]:
    """Gives a list of the operations that are begun meanwhile, and not waited for."""
    _collections.append([])
    try:
        yield _collections[-1]
    finally:
        _collections.pop()


def _report_wait(work: Any, *, blocks: bool = True) -> None:
    if work in _works:
        send("wait", number=_works[work], blocks=waits_alone() and blocks, **frames.site())


def _watch_store() -> None:
    def wait_for(original: Function, store: Any, keys: Any, *rest: Any) -> Any:
        names = [keys] if isinstance(keys, str) else list(keys)
        missing = [name for name in names if not store.check([name])]
        if missing and not rest and waits_alone():
            send("store_wait", key=missing[0], **frames.site())
        result = original(store, keys, *rest)
        for name in names:
            send("store_got", key=name)
        return result

    def write(original: Function, store: Any, keys: Any, *rest: Any) -> Any:
        waits_alone()
        for key in [keys] if isinstance(keys, str) else keys:
            send("store_set", key=key)
        result = original(store, keys, *rest)
        if result is not None:  # `add` and `compare_set` read too.
            send("store_got", key=keys)
        return result

    @around(Store, "check")
    def check(original: Function, store: Any, keys: list[str]) -> Any:
        are_set = original(store, keys)
        for key in keys if are_set else ():
            send("store_got", key=key)
        return are_set

    for name in ("get", "wait", "multi_get"):
        around(Store, name)(wait_for)
    for name in ("set", "add", "append", "compare_set", "multi_set"):
        around(Store, name)(write)


def install() -> None:
    @around(dist.Work, "wait")
    def wait(original: Function, work: Any, *timeout: Any, **keywords: Any) -> Any:
        _report_wait(work, blocks=not timeout and not keywords)
        return original(work, *timeout, **keywords)

    @around(dist.Work, "get_future")
    def get_future(original: Function, work: Any) -> Any:
        _report_wait(work)
        return original(work)

    _watch_store()
