"""Arrow files, which only pyarrow reads."""

from collections.abc import Iterator
from typing import Any

from lockstep._files.listing import DataFile


def record_batches(file: DataFile) -> Iterator[Any]:
    try:
        import pyarrow.ipc
    except ImportError as error:
        raise ImportError(f"Arrow files need the extra `data`: {error}") from error

    with file.open() if file.is_remote else pyarrow.memory_map(file.path) as opened:
        has_footer = opened.read(6) == b"ARROW1"
        opened.seek(8 if has_footer else 0)
        yield from pyarrow.ipc.open_stream(opened)
