import subprocess
from pathlib import Path

import torch

LOOPBACK = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


def train(world_size, *arguments):
    job = Path(__file__).with_name("ddp_job.py")
    command = ["torchrun", f"--nproc-per-node={world_size}", *LOOPBACK, job, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_a_killed_job_resumes_on_another_world_size_and_trains_on_each_row_once(tmp_path):
    killed = train(2, tmp_path, "8")
    assert "SIGKILL" in killed.stderr
    assert torch.load(tmp_path / "checkpoint.pt")["sampler"]["rows_done"] == 6 * 2 * 4

    resumed = train(3, tmp_path)
    assert resumed.returncode == 0, resumed.stderr
    times_trained = torch.load(tmp_path / "checkpoint.pt")["model"]["weights"]
    torch.testing.assert_close(times_trained, torch.ones(101))
