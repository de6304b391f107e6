"""A rehearsal leaves no trace."""

import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lockstep

BEGIN = "import os, shutil, socket, sys, torch.distributed as dist\ndist.init_process_group()\n"


@pytest.fixture(autouse=True)
def sandboxed(has_sandbox, tmp_path, monkeypatch):
    if not has_sandbox:
        pytest.skip("this system forbids the sandbox")
    monkeypatch.chdir(tmp_path)


def script(body):
    Path("job.py").write_text(f"{BEGIN}{body}\ndist.barrier()")
    return "job.py"


DESTROYS = """\
if dist.get_rank() == 0:
    assert open("snapshot.pt").read() == "a month of training"
    open("snapshot.pt", "w").write("a toy")
    shutil.rmtree("old")
    open(os.path.expanduser("~/note"), "w").close()
dist.barrier()
assert open("snapshot.pt").read() == "a toy" and not os.path.exists("old")
"""


@pytest.mark.parametrize("as_user", [[], ["unshare", "--map-user=1000", "--map-group=1000"]])
def test_the_users_files_are_as_they_were(as_user, tmp_path, monkeypatch):
    if subprocess.run([*as_user, "true"]).returncode != 0:
        pytest.skip("this system forbids user namespaces")
    for folder in ("old", "home"):
        Path(folder).mkdir()
    for name in ("snapshot.pt", "old/first.pt"):
        Path(name).write_text("a month of training")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    ran = subprocess.run(
        [*as_user, "lockstep", "run", script(DESTROYS)], capture_output=True, text=True
    )
    assert ran.returncode == 0 and "snapshot.pt" in ran.stdout, ran
    assert (
        Path("snapshot.pt").read_text() == Path("old/first.pt").read_text() == "a month of training"
    )
    assert os.listdir("home") == []


def test_a_mount_below_the_working_directory_is_seen_and_kept():
    Path("data").mkdir()
    Path("snapshot.pt").write_text("kept")
    script('assert open("data/rows").read()\nopen("data/new", "w")\nopen("snapshot.pt", "w")')
    steps = "mount -t tmpfs none data && echo 1 >data/rows && lockstep run job.py && ls data"
    if subprocess.run(["unshare", "-Urm", "true"]).returncode != 0:
        pytest.skip("this system forbids user namespaces")
    ran = subprocess.run(["unshare", "-Urm", "sh", "-c", steps], capture_output=True, text=True)
    assert ran.stdout.startswith("SAFE") and ran.stdout.endswith("\nrows\n"), ran
    assert Path("snapshot.pt").read_text() == "kept"


def test_a_server_on_loopback_hears_nothing_without_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        job = script(f"socket.create_connection({server.getsockname()})")
        assert "--network" in lockstep.run(job).doubts[0].message
        with pytest.raises(BlockingIOError):
            server.accept()
        lockstep.run(job, network=True).assert_safe()
        server.accept()[0].close()


def test_two_runs_at_once_share_no_port():
    job = script(
        'if dist.get_rank() == 0:\n    held = socket.create_server(("127.0.0.1", 29500))\n'
        '    __import__("time").sleep(3)'
    )
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(lockstep.run, [job, job]))
