"""The sandbox's part inside a rank: it does for the script what an overlay cannot do."""

import contextlib
import ctypes
import errno
import mmap
import os
import shutil
import time
import weakref
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from ..channel import unseen
from ..confinement import confine, listed_paths
from ..patching import Function, after_import, around

LARGEST_COPIED_MAP = 1 << 20

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
_began = [time.time()]
_Map = mmap.mmap
_WRITABLE, _IN_PLACE, _NO_RESERVE = mmap.PROT_READ | mmap.PROT_WRITE, 0x10, 0x4000


def has_layer() -> bool:
    return bool(listed_paths("mounts"))


def is_on() -> bool:
    return has_layer() or bool(listed_paths("writable"))


def _real_mount(path: Any) -> str:
    folder = os.path.realpath(os.path.dirname(os.path.abspath(os.fsdecode(path)))) + "/"
    return max(
        (each for each in listed_paths("mounts") if folder.startswith(each.rstrip("/") + "/")),
        key=len,
        default="",
    )


def crosses_real_disks(error: OSError) -> bool:
    """Whether a rename or a link that failed with EXDEV would do so outside the sandbox too."""
    paths = [error.filename, error.filename2]
    return None not in paths and len(set(map(_real_mount, paths))) > 1


def _rename(original: Function, src: Any, dst: Any, **folders: Any) -> None:
    """An overlay cannot rename a folder of the user's, nor move a file to another overlay."""
    try:
        return original(src, dst, **folders)  # type: ignore[no-any-return]
    except OSError as error:
        if error.errno != errno.EXDEV or any(folders.values()) or crosses_real_disks(error):
            raise
    with unseen():
        _move_by_copying(original, src, dst)


def _move_by_copying(original: Function, src: Any, dst: Any) -> None:
    source = os.fsdecode(src).rstrip("/")
    copy = f"{os.fsdecode(dst).rstrip('/')}.lockstep-{os.getpid()}"
    is_folder = os.path.isdir(source) and not os.path.islink(source)
    if is_folder:
        shutil.copytree(source, copy, symlinks=True)
    else:
        shutil.copy2(source, copy, follow_symlinks=False)
    try:
        original(copy, dst)
    except OSError:
        source = copy
        raise
    finally:
        shutil.rmtree(source) if is_folder else os.remove(source)


def _map_privately(descriptor: int, length: int, *, access: int, offset: int) -> mmap.mmap:
    """As for ACCESS_COPY, but the file may be larger than the machine's memory."""
    return _Map(descriptor, length, mmap.MAP_PRIVATE | _NO_RESERVE, _WRITABLE, offset=offset)


@contextlib.contextmanager
def _mapping_privately() -> Iterator[None]:
    vars(mmap)["mmap"] = _map_privately
    try:
        yield
    finally:
        vars(mmap)["mmap"] = _Map


def _numpy(numpy: ModuleType) -> None:
    """np.memmap opens its file for writing by default, and an overlay then copies all of it into
    memory. So a large file of the user's is mapped privately until the script writes to it."""
    private: weakref.WeakKeyDictionary[Any, tuple[str, int]] = weakref.WeakKeyDictionary()

    @around(numpy.memmap, "__new__")
    def map_file(
        original: Function,
        kind: Any,
        filename: Any,
        dtype: Any = "uint8",
        mode: str = "r+",
        *args: Any,
        **keywords: Any,
    ) -> Any:
        if mode in ("r+", "readwrite") and isinstance(filename, str | os.PathLike):
            status = os.stat(filename)
            if status.st_size > LARGEST_COPIED_MAP and status.st_ctime < _began[0]:
                with _mapping_privately(), contextlib.suppress(ValueError):
                    array = original(kind, filename, dtype, "c", *args, **keywords)
                    start = array.offset - array.offset % mmap.ALLOCATIONGRANULARITY
                    private[array._mmap], array.mode = (array.filename, start), "r+"
                    return array
        return original(kind, filename, dtype, mode, *args, **keywords)

    @around(numpy.memmap, "__setitem__")
    def write(original: Function, array: Any, where: Any, value: Any) -> None:
        if array._mmap is not None and array._mmap in private:
            path, start = private.pop(array._mmap)
            address = ctypes.addressof(ctypes.c_char.from_buffer(array._mmap))
            value = numpy.array(value)  # It may be a view of pages that `+=` has changed.
            with open(path, "r+b") as file:
                flags = mmap.MAP_SHARED | _IN_PLACE
                _libc.mmap(address, len(array._mmap), _WRITABLE, flags, file.fileno(), start)
        original(array, where, value)


def install() -> None:
    if has_layer():
        for name in ("rename", "replace"):
            around(os, name)(_rename)
    if is_on():
        after_import("numpy", _numpy)


def begin() -> None:
    _began[0] = time.time()
    if has_layer():
        confine()
