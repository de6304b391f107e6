"""A rehearsal leaves no trace."""

import os
import select
import shlex
import socket
import subprocess
import sys
import tempfile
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


SAVES = """\
import torch
if dist.get_rank() == 0:
    assert open("shared/old/last.pt").read() == "kept"
    torch.save({}, "shared/old/last.pt")
    torch.save({}, "shared/new.pt")
    os.rename("shared/old", "shared/older")
    os.replace("own", "shared/old")
    shutil.rmtree("shared/older")
    assert sorted(os.listdir("shared")) == ["new.pt", "old"] and os.listdir("shared/old") == ["a"]
    assert not os.access("closed", os.W_OK) or os.getuid() == 0
"""


@pytest.mark.parametrize("user", [0, 1234])
def test_folders_of_another_group_are_written_and_renamed(user):
    if os.getuid() != 0:
        pytest.skip("only root can set up another user")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in ("shared/old/last.pt", "own/a", "closed/b"):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text("kept")
        setup = f"chown -R {user}:1234 . && chown -R 77:4321 shared closed && chmod -R g+ws shared"
        subprocess.run(setup, shell=True, check=True)
        as_user = ["setpriv", f"--reuid={user}", "--regid=1234", "--groups=4321"]
        if subprocess.run([*as_user, sys.executable, "-c", "import torch"]).returncode != 0:
            pytest.skip("this environment is closed to other users")
        command = [*as_user, "env", f"HOME={folder}", "USER=u", "lockstep", "run", script(SAVES)]
        ran = subprocess.run(command, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert Path("shared/old/last.pt").read_text() == "kept" and os.listdir("shared") == ["old"]


def test_a_script_cannot_kill_a_process_outside():
    with subprocess.Popen(["sleep", "600"]) as bystander:
        result = lockstep.run(script(f"os.kill({bystander.pid}, 9)"))
        assert bystander.poll() is None
        bystander.kill()
    assert result.verdict == "unknown" and "not its own" in result.doubts[0].message


MAPS = """\
import numpy
tokens = numpy.memmap("tokens.bin", dtype="uint16")
assert tokens[-1] == 0 and len(tokens) == 50 << 30
if dist.get_rank() == 0:
    numpy.memmap("scores.bin")[5:7] += 1
    print("." * (40 << 20), "the end")
dist.barrier()
assert numpy.memmap("scores.bin")[4:7].tolist() == [0, 1, 1]
"""


def test_neither_a_mapped_file_nor_output_fills_the_machine():
    for name, size in {"tokens.bin": 100 << 30, "scores.bin": 4 << 20}.items():
        with open(name, "wb") as file:
            file.truncate(size)
    result = lockstep.run(script(MAPS), logs="logs")
    result.assert_safe()
    assert result.written == ["scores.bin"] and not any(Path("scores.bin").read_bytes())
    output = Path("logs/rank-0.log").read_bytes()
    assert len(output) < 17 << 20 and output.endswith(b"the end\n")


LATE_MOUNT = """\
import time
print("waiting", flush=True)
while not os.path.exists("/mnt/late/rows"):
    time.sleep(0.05)
open("/mnt/late/rows", "w")
"""


def test_a_disk_that_is_mounted_later_is_seen_and_kept():
    if subprocess.run(["unshare", "-Urm", "true"]).returncode != 0:
        pytest.skip("this system forbids user namespaces")
    script(LATE_MOUNT)
    steps = """
        mount -t tmpfs none /mnt && mount --make-shared /mnt && mkdir /mnt/late
        TMPDIR=$PWD lockstep run --timeout 60 job.py &
        until grep -qs waiting lockstep-*/runs/*/rank-0.log; do sleep 0.05; done
        mount -t tmpfs none /mnt/late && echo kept >/mnt/late/rows
        wait; cat /mnt/late/rows"""
    ran = subprocess.run(["unshare", "-Urm", "sh", "-c", steps], capture_output=True, text=True)
    assert ran.stdout.startswith("UNKNOWN") and ran.stdout.endswith("\nkept\n"), ran
    assert "PermissionError" in ran.stdout


def without_namespaces(*words):
    """As in Docker, though here a limit refuses them."""
    if subprocess.run(["unshare", "-Ur", "true"]).returncode != 0:
        return subprocess.run(["lockstep", "run", *words], capture_output=True, text=True)
    steps = "echo 0 >/proc/sys/user/max_user_namespaces && exec setpriv --bounding-set=-all "
    steps += shlex.join(["lockstep", "run", *words])
    return subprocess.run(["unshare", "-Ur", "sh", "-c", steps], capture_output=True, text=True)


TRIES_EVERYTHING = """\
import contextlib, tempfile
port, bystander = int(sys.argv[2]), int(sys.argv[3])
for attempt in (
    lambda: open("snapshot.pt", "w"),
    lambda: os.remove("snapshot.pt"),
    lambda: os.truncate("snapshot.pt", 0),
    lambda: os.chmod("snapshot.pt", 0),
    lambda: os.utime("snapshot.pt", (1, 1)),
    lambda: socket.create_connection(("127.0.0.1", port)),
    lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"metric", ("127.0.0.1", port)),
    lambda: os.kill(bystander, 9),
):
    with contextlib.suppress(OSError):
        attempt()
open(f"{sys.argv[1]}/{dist.get_rank()}.pt", "w").close()
tempfile.mkdtemp()
"""


def test_without_namespaces_a_script_still_changes_and_reaches_nothing():
    Path("snapshot.pt").write_text("kept")
    before = os.stat("snapshot.pt")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen(["sleep", "600"]) as bystander,
    ):
        datagrams.bind(server.getsockname())
        port = str(server.getsockname()[1])
        ran = without_namespaces(script(TRIES_EVERYTHING), "{out}", port, str(bystander.pid))
        is_alive = bystander.poll() is None
        bystander.kill()
        assert select.select([server, datagrams], [], [], 0)[0] == [] and is_alive
    assert ran.stdout.startswith("SAFE"), ran
    after = os.stat("snapshot.pt")
    assert (after.st_ctime_ns, Path("snapshot.pt").read_text()) == (before.st_ctime_ns, "kept")


def test_without_namespaces_a_refused_write_is_unknown_and_names_the_out_folder():
    ran = without_namespaces("torchrun", "--nproc-per-node=2", script('open("last.pt", "w")'))
    assert ran.stdout.startswith("UNKNOWN") and "{out}" in ran.stdout, ran
    assert not Path("last.pt").exists()
