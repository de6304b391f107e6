import functools
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

import lockstep

# The `lockstep` command and torchrun are those of this environment, activated or not.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--nightly", action="store_true", help="run whole grids, not samples of them")
    parser.addoption(
        "--script-python",
        default=sys.executable,
        help="run scripts on this interpreter, which may have DeepSpeed or another PyTorch",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--nightly"):
        items[:] = [item for item in items if not item.get_closest_marker("nightly")]


@pytest.fixture(scope="session", autouse=True)
def shared_imports():
    with lockstep.keep_imports():
        yield


@pytest.fixture(scope="session")
def has_sandbox():
    """`false` is no interpreter, so the run ends as soon as the sandbox has been tried."""
    with pytest.raises(ValueError) as refusal:
        lockstep.run(__file__, python="false")
    return "--no-sandbox" not in str(refusal.value)


@pytest.fixture
def workplace(tmp_path, monkeypatch, has_sandbox, pytestconfig):
    """An empty working directory, and the keywords with which scripts can be run here."""
    monkeypatch.chdir(tmp_path)
    return {"no_sandbox": not has_sandbox, "python": pytestconfig.getoption("--script-python")}


@pytest.fixture(scope="session")
def needs(pytestconfig):
    """Skips the test unless the scripts' interpreter has these libraries."""

    @functools.cache
    def has(library):
        code = f"import importlib.util as u; exit(not u.find_spec('{library}'))"
        return subprocess.call([pytestconfig.getoption("--script-python"), "-c", code]) == 0

    def require(*libraries):
        for library in libraries:
            if not has(library):
                pytest.skip(f"{library} is not installed")

    return require


@pytest.fixture
def bucket(monkeypatch):
    """The URL of a new bucket, on an S3 server that listens on loopback."""
    import fsspec
    from moto.server import ThreadedMotoServer

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    address = "http://{}:{}".format(*server.get_host_and_port())
    monkeypatch.setitem(
        fsspec.config.conf, "s3", {"endpoint_url": address, "key": "a", "secret": "b"}
    )
    name = f"rows-{uuid.uuid4().hex}"
    fsspec.filesystem("s3").mkdir(name)
    yield f"s3://{name}"
    server.stop()
