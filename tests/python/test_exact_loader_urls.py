"""ExactLoader and `count` on servers that listen on loopback."""

import http.server
import threading
from pathlib import Path

import fsspec
import pytest

import lockstep
from lockstep.torch import ExactLoader, ShardError
from shards import write_shards
from test_exact_loader import KINDS, flat, ids


@pytest.fixture
def server(tmp_path):
    """It wants a signature, fails every third request, and gives ranges only if it is told to."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            file = tmp_path / path.lstrip("/")
            self.server.asked += 1
            if self.server.asked % 3 == 0:
                return self.send_error(503)
            if query != "signature=secret" or not file.is_file():
                return self.send_error(404 if query == "signature=secret" else 403)
            body, wanted = file.read_bytes(), self.server.has_ranges and self.headers["Range"]
            self.send_response(206 if wanted else 200)
            if wanted:
                first, last = map(int, wanted.removeprefix("bytes=").split("-"))
                self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
                body = body[first : last + 1]
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_HEAD(self):
            self.send_error(403)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.url = 0, f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("has_ranges", [True, False])
def test_signed_urls_are_read_from_a_server_that_falters(kind, has_ranges, server, tmp_path):
    write_shards(tmp_path, kind, [12, 3])
    server.has_ranges = has_ranges
    data = f"{server.url}/00{{0..1}}.{kind}?signature=secret"
    assert flat(ids(ExactLoader(data, 4))) == list(range(15))
    counted = lockstep.count(data)
    assert [file.rows for file in counted.files] == [12, 3] and "secret" not in str(counted)


def test_a_refusal_gives_its_cause_and_no_signature(server):
    with pytest.raises(ShardError, match="a.tar cannot be listed.*403") as refusal:
        ExactLoader(f"{server.url}/a.tar?signature=stale", 4)
    assert "stale" not in str(refusal.value)


def test_a_url_keeps_its_host(tmp_path):
    from fsspec.implementations.local import LocalFileSystem
    from fsspec.utils import infer_storage_options

    class OnAHost(LocalFileSystem):
        """As with hdfs and ftp, its paths do not hold the host."""

        protocol = "onahost"
        _get_kwargs_from_urls = staticmethod(
            lambda url: {"host": infer_storage_options(url).get("host")}
        )
        _strip_protocol = classmethod(lambda _, url: infer_storage_options(url)["path"])

        def __init__(self, host=None):
            assert host == "node7"
            super().__init__()

    fsspec.register_implementation("onahost", OnAHost, clobber=True)
    write_shards(tmp_path, "parquet", [12, 3])
    data = f"onahost://me:password@node7{tmp_path}/*.parquet"
    assert flat(ids(ExactLoader(data, 4, num_workers=1))) == list(range(15))
    assert lockstep.count(data).files[0].path == f"onahost://me@node7{tmp_path}/000.parquet"


def test_a_cache_is_used_and_new_objects_are_seen(bucket, tmp_path, monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "simplecache", {"cache_storage": f"{tmp_path}/cache"})
    write_shards(tmp_path, "tar", [12, 3])
    other_client = fsspec.filesystem("s3", skip_instance_cache=True)
    for shard, rows in enumerate([12, 15]):
        other_client.put(f"{tmp_path}/00{shard}.tar", f"{bucket}/00{shard}.tar")
        for data in (f"{bucket}/*.tar", f"simplecache::{bucket}/*.tar"):
            assert flat(ids(ExactLoader(data, 4))) == list(range(rows))
    assert len(list(Path(tmp_path, "cache").iterdir())) == 2
