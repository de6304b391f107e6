from pathlib import Path

import torch

from torchrun import torchrun

JOB = Path(__file__).with_name("ddp_job.py")


def test_a_killed_job_resumes_on_another_world_size_and_trains_on_each_row_once(tmp_path):
    killed = torchrun(2, JOB, tmp_path, "8")
    assert "SIGKILL" in killed.stderr
    assert torch.load(tmp_path / "checkpoint.pt")["sampler"]["rows_done"] == 6 * 2 * 4

    resumed = torchrun(3, JOB, tmp_path)
    assert resumed.returncode == 0, resumed.stderr
    times_trained = torch.load(tmp_path / "checkpoint.pt")["model"]["weights"]
    torch.testing.assert_close(times_trained, torch.ones(101))
