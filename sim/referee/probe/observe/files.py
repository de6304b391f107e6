"""Reports what a rank does with files, and the locks and waits that put such actions in order."""

import fcntl
import glob
import os
import pathlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch

from .. import frames, source
from ..channel import SESSION, orders, send, thread, unseen
from ..patching import Function, after_import, around, edit_arguments
from . import rows, waits

# Audit events, with their action and the argument that is a folder's descriptor.
_ACTIONS = {
    "os.mkdir": ("make_folder", 2),
    "os.remove": ("remove", 1),
    "os.rmdir": ("remove", 1),
    "shutil.rmtree": ("remove", 1),
    "os.truncate": ("write", 2),
    "os.chmod": ("touch", 2),
    "os.utime": ("touch", 3),
}
# These keep caches, wherever those lie, and see to it that several processes can share them.
_CACHES = (
    *("/datasets/", "/huggingface_hub/", "/triton/", "/torch/_inductor/", "/torch/hub.py"),
    *("/filelock/", "/matplotlib/", "/evaluate/", "/transformers/dynamic_module_utils.py"),
    *("/torch/utils/cpp_extension.py", "/numba/", "/tiktoken/", "/wandb/", "/triton_"),
    "/lockstep/_stream/packing/manifest.py",
)
_EXPORTS = ("save_to_disk", "to_json", "to_csv", "to_parquet")
_CODE = (".py", ".pyc", ".so")
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", frames.STANDARD_LIBRARY)

on_dataset_read: list[Callable[[str], None]] = []
_reads: set[str] = set()  # Since the rank's latest collective.
_issued = [0]


def _is_cache_code() -> bool:
    found = False
    for frame in frames.stack():
        file = frame.f_code.co_filename
        if frames.is_users(file):
            break
        if frame.f_code.co_name in _EXPORTS:
            return False
        found |= any(part in file for part in _CACHES)
    return found


def _resolved(path: Any, action: str) -> str:
    """Empty for a path that is none of the job's."""
    if not orders.pid or thread.is_unseen or not isinstance(path, str | bytes | os.PathLike):
        return ""
    name = os.path.abspath(os.fsdecode(path))
    is_own = name.startswith(SESSION) and not name.startswith(f"{SESSION}/out")
    is_system = name.startswith(_SYSTEM) and not name.startswith("/dev/shm/")
    if is_own or "__pycache__" in name or (action == "read" and name.endswith(_CODE)):
        return ""
    if is_system or (action == "read" and frames.is_installed(name)):
        return ""
    if action in ("remove", "rename"):  # These act on a link itself.
        return os.path.join(os.path.realpath(os.path.dirname(name)), os.path.basename(name))
    return os.path.realpath(name)


def _report(action: str, path: Any, to: Any = None) -> None:
    if not (name := _resolved(path, action)):
        return
    with unseen():  # Reading the source opens files too.
        if action == "read" and not _is_new_read(name):
            return
        fields = {"cache": action != "read" and _is_cache_code(), **frames.site()}
    if action != "read":
        _reads.discard(name)
    send("file", rank=orders.rank, action=action, path=name, to=_resolved(to, action), **fields)


def _is_new_read(name: str) -> bool:
    if rows.state.fetches >= 0:
        rows.state.opens_file = True
        for hook in on_dataset_read:
            hook(name)
    elif _is_waiting():
        if not os.path.lexists(name):
            return False
        send("file", rank=orders.rank, action="find", path=name)
    if _issued != waits.issued:
        _issued[:] = waits.issued
        _reads.clear()
    is_new = name not in _reads
    _reads.add(name)
    return is_new


def _is_waiting() -> bool:
    """Whether the caller looks for a file over and over."""
    for frame in frames.stack():
        file = frame.f_code.co_filename
        if frames.is_users(file):
            return source.waits_in_a_loop(file, frame.f_lineno or 0)
        if frame.f_code.co_name == "_find_and_load":
            break
    return False


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "open":
        flags = args[2]
        if not flags & (os.O_WRONLY | os.O_RDWR):
            if "rmtree" not in sys._getframe(1).f_code.co_name:
                _report("read", args[0])
        else:
            overwrites = flags & os.O_TRUNC or flags & os.O_WRONLY and not flags & os.O_EXCL
            _report("write" if overwrites and not flags & os.O_APPEND else "append", args[0])
    elif event in _ACTIONS:
        action, folder = _ACTIONS[event]
        if args[folder : folder + 1] in ((), (None,), (-1,)):
            _report(action, args[0])
    elif event in ("os.listdir", "os.scandir"):
        _look_for(os.fspath, args[0] if isinstance(args[0], str | os.PathLike) else ".")
    elif event == "os.rename":
        _report("rename", args[0], args[1])
    elif event in ("os.link", "os.symlink"):
        _report("make_link", args[1])


def _look_for(original: Function, path: Any = ".", *args: Any, **keywords: Any) -> Any:
    found = original(path, *args, **keywords)
    if found and orders.pid and not thread.is_unseen:
        with unseen():
            is_waiting = frames.called_by_user() and _is_waiting()
        if is_waiting:
            _report("find", os.path.dirname(found[0]) if original.__name__ == "glob" else path)
    return found


def _lock(original: Function, file: Any, operation: int, *args: Any) -> Any:
    descriptor = file if isinstance(file, int) else file.fileno()
    path = os.readlink(f"/proc/self/fd/{descriptor}")
    if operation & fcntl.LOCK_UN:
        _report("unlock", path)
    result = original(file, operation, *args)
    if not operation & fcntl.LOCK_UN:
        _report("lock", path)
    return result


def _soft_locks(module: ModuleType) -> None:
    @around(module.SoftFileLock, "_acquire")
    def acquire(original: Function, lock: Any) -> None:
        original(lock)
        if lock.is_locked:
            _report("lock", lock.lock_file)

    edit_arguments(module.SoftFileLock, "_release")(
        lambda arguments: _report("unlock", arguments["self"].lock_file)
    )


def _safetensors(module: ModuleType) -> None:
    def see(action: str, position: int) -> Function:
        def call(original: Function, /, *args: Any, **keywords: Any) -> Any:
            _report(action, args[position] if len(args) > position else keywords.get("filename"))
            return original(*args, **keywords)

        return call

    around(module, "serialize_file")(see("write", 1))
    around(module, "safe_open")(see("read", 0))


def install() -> None:
    sys.addaudithook(_audit)
    # These open their files in C++ and Rust, where no audit event is raised.
    edit_arguments(torch, "save")(lambda arguments: _report("write", arguments["f"]))
    after_import("safetensors", _safetensors)
    for owner, names in (
        (os.path, ("exists", "isfile", "isdir")),
        (pathlib.Path, ("exists", "is_file", "is_dir")),
        (glob, ("glob",)),
    ):
        for name in names:
            around(owner, name)(_look_for)
    for name in ("flock", "lockf"):
        around(fcntl, name)(_lock)
    after_import("filelock", _soft_locks)
