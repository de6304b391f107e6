"""One file that the dataset opens raises an error, in whichever process fetches that batch."""

import errno
import os

from torch.utils.data import get_worker_info

from ..channel import orders
from ..observe import files, rows
from . import has_struck, is_ordered, strike


def _fail(path: str) -> None:
    order, worker = orders.strike, get_worker_info()
    if has_struck() or order["rank"] != orders.rank or order["loader"] != rows.state.loader:
        return
    is_its_worker = (worker.id if worker else 0) == order["worker"]
    if is_its_worker and rows.state.fetches >= order["fetch"]:
        # A worker of a later epoch is a new process, and does not know what an earlier one did.
        mark = os.path.join(orders.folder, "unreadable")
        if not os.path.exists(mark):
            os.mkdir(mark)
            strike()
            raise OSError(errno.EIO, os.strerror(errno.EIO), path)


def begin() -> None:
    if is_ordered("unreadable-file"):
        files.on_dataset_read.append(_fail)
