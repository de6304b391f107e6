"""Files at a URL, through fsspec, in the form in which the C++ lists and reads them."""

import errno
import io
import os
import posixpath
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

try:
    import fsspec
except ImportError as error:
    raise ImportError(f"URLs need the extra `data`: {error}") from error

RETRY_SECONDS = (0.1, 0.3, 1, 3, 6)  # Seconds before each further try.
MOST_READ_AHEAD = 8 << 20
Result = TypeVar("Result")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int | None:
    """The HTTP status behind an error, if there is one."""
    statuses = (getattr(each, "status", None) for each in _causes(error))
    return next((status for status in statuses if isinstance(status, int)), None)


def _is_transient(error: BaseException) -> bool:
    if (status := _status(error)) is not None:
        return status in (408, 429) or status >= 500
    return any(
        isinstance(each, ConnectionError | TimeoutError)
        or getattr(each, "errno", None) in (errno.EBUSY, errno.EIO, errno.EREMOTEIO)
        or type(each).__name__ in ("ServerDisconnectedError", "ClientPayloadError", "error_temp")
        for each in _causes(error)
    )


def with_retries(request: Callable[[], Result]) -> Result:
    """Makes the request again if a server is busy or a connection breaks."""
    for pause in RETRY_SECONDS:
        try:
            return request()
        except Exception as error:
            if not _is_transient(error):
                raise
        time.sleep(pause)
    try:
        return request()
    except FileNotFoundError as error:  # fsspec says this of any failed request over HTTP.
        raise OSError(str(error.__cause__ or error)) from error


class RemoteFile(io.RawIOBase):
    """Reads ranges of the file. If the server gives no ranges, it reads from a local copy."""

    _file: Any = None

    def __init__(self, url: str) -> None:
        self._system, self._path = fsspec.core.url_to_fs(url)
        self._held, self._held_from, self._position = b"", 0, 0
        self._is_copy = False
        with_retries(self._open)
        if getattr(self._file, "size", 0) is None or not self._file.seekable():
            self._download()
        self.size: int = getattr(self._file, "size", None) or self._file.seek(0, os.SEEK_END)

    def _open(self) -> None:
        self._file = self._system.open(self._path, "rb", cache_type="none")

    def _download(self) -> None:
        with tempfile.NamedTemporaryFile() as copy:
            with_retries(lambda: self._system.get_file(self._path, copy.name))
            self._file, self._is_copy = open(copy.name, "rb"), True  # noqa: SIM115

    def _fetch(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        try:
            fetched: bytes = self._file.read(length)
        except ValueError:  # This is how fsspec says that the server ignores ranges.
            if self._is_copy:
                raise
            self._download()
            return self._fetch(offset, length)
        return fetched

    def read_at(self, offset: int, length: int) -> bytes:
        """Fetches ever further ahead for as long as the reads go forward in short strides."""
        length, skipped = min(length, self.size - offset), offset - self._held_from
        if length > 0 and not 0 <= skipped <= len(self._held) - length:
            goes_on = 0 < skipped <= 2 * len(self._held)
            ahead = min(2 * len(self._held), MOST_READ_AHEAD) if goes_on else 0
            wanted = min(max(length, ahead), self.size - offset)
            self._held = with_retries(lambda: self._fetch(offset, wanted))
            self._held_from, skipped = offset, 0
        return self._held[skipped : skipped + max(length, 0)]

    def read(self, size: int | None = -1) -> bytes:
        data = self.read_at(self._position, self.size if size is None or size < 0 else size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        super().close()


class RemoteStore:
    """The files below one URL. Its paths are URLs too, less the `ending` that all of them have."""

    def __init__(self, folder: str, pattern: str, ending: str) -> None:
        self._ending = ending
        self._system = fsspec.core.url_to_fs(posixpath.join(folder, pattern) + ending)[0]
        self._system.invalidate_cache()
        self._is_web = "http" in folder.rpartition("::")[2].partition("://")[0]
        self._kinds = {folder: "folder"}
        self._listings: dict[str, list[tuple[str, bool]]] = {}
        if "{" in pattern and "/" not in pattern and not self._is_web:
            self._list_if_allowed(folder)

    def _list_if_allowed(self, folder: str) -> None:
        """One listing spares a request for each name of a brace range."""
        try:
            self.children(folder)
        except OSError:
            return

    def _path(self, url: str) -> str:
        return str(fsspec.core.url_to_fs(url + self._ending)[1])

    def kind(self, url: str) -> str:
        if url not in self._kinds:
            self._kinds[url] = self._ask_kind(url)
        return self._kinds[url]

    def _ask_kind(self, url: str) -> str:
        try:
            about = with_retries(lambda: self._system.info(self._path(url)))
        except FileNotFoundError as error:
            if self._is_web and _status(error) != 404:
                raise OSError(str(error.__cause__)) from error
            return "missing"
        is_folder = about["type"] == "directory" or about.get("mimetype") == "text/html"
        return "folder" if is_folder and not (self._is_web and self._ending) else "file"

    def children(self, folder: str) -> list[tuple[str, bool]]:
        if folder not in self._listings:
            path = self._path(folder).rstrip("/")
            try:
                listed = with_retries(
                    lambda: self._system.ls(path + "/" * self._is_web, detail=True)
                )
            except FileNotFoundError:
                listed = []
            named = {each["name"].rstrip("/"): each["type"] == "directory" for each in listed}
            named.pop(path, None)  # Some stores keep an empty object to mark a folder.
            self._listings[folder] = [
                (posixpath.basename(name), is_folder)
                for name, is_folder in named.items()
                if not (self._is_web and "?" in name)
            ]
            for name, is_folder in self._listings[folder]:
                self._kinds[posixpath.join(folder, name)] = "folder" if is_folder else "file"
        return self._listings[folder]

    def open(self, url: str) -> RemoteFile | None:
        return RemoteFile(url + self._ending) if self.kind(url) == "file" else None
