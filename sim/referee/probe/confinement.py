"""Uses Landlock to keep the job's processes from writing outside the folders that it may change."""

import ctypes
import errno
import functools
import os
import struct

from .channel import SESSION

_libc = ctypes.CDLL(None, use_errno=True)


@functools.cache
def listed_paths(name: str) -> list[str]:
    """A list that sandbox.cpp has left. It is empty if there is no sandbox."""
    try:
        with open(os.path.join(SESSION, name), "rb") as file:
            return [os.fsdecode(path) for path in file.read().split(b"\0")[:-1]]
    except FileNotFoundError:
        return []


def confine() -> None:
    """Has Landlock keep this process from writing outside some folders. Under a layer, that guards
    the disks that are mounted later, as by autofs. Without one, it guards all the user's files."""
    if not listed_paths("writable"):
        return
    create_ruleset, add_rule, restrict_self, path_beneath, no_new_privileges = 444, 445, 446, 1, 38
    version = _libc.syscall(create_ruleset, None, 0, 1)
    # The rights to write, to remove, make and move entries of any kind, and to truncate.
    changes = 0b1_1111_1111_0010 | (version >= 2) << 13 | (version >= 3) << 14
    rules = _libc.syscall(create_ruleset, struct.pack("Q", changes), 8, 0)
    for folder in (*listed_paths("writable"), SESSION, "/dev", "/proc"):
        opened = os.open(folder, os.O_PATH)
        _libc.syscall(add_rule, rules, path_beneath, struct.pack("=Qi", changes, opened), 0)
        os.close(opened)
    _libc.prctl(no_new_privileges, 1, 0, 0, 0)
    if _libc.syscall(restrict_self, rules, 0) != 0:
        raise OSError(ctypes.get_errno(), "Landlock cannot confine the script")
    os.close(rules)


def was_confined(error: OSError) -> bool:
    """Whether Landlock refused a change that the permissions allow."""
    if error.errno != errno.EACCES or not isinstance(error.filename, str | os.PathLike):
        return False
    path = os.path.abspath(error.filename)
    return os.access(path if os.path.exists(path) else os.path.dirname(path), os.W_OK)
