"""`run` in front of the line that launches a job."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import lockstep
from verdicts import summary

JOB = Path(__file__).parent / "jobs/launched.py"

# On 32 ranks, half have an eleventh batch.
LIMITED = """\
import sys, torch, torch.distributed as dist
dist.init_process_group("gloo")
own = range(dist.get_rank(), 1296, dist.get_world_size())
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

class Rows(torch.utils.data.IterableDataset):
    def __iter__(self):
        return (torch.tensor([row / 1296]) for row in own)

for step, x in enumerate(torch.utils.data.DataLoader(Rows(), 4)):
    if step == int(sys.argv[1]):
        break
    model(x).sum().backward()
    optimizer.step()
"""


@pytest.fixture
def run(workplace):
    if workplace["no_sandbox"]:
        pytest.skip("this system forbids the sandbox")
    shutil.copy(JOB, "job.py")
    return lambda line, **keywords: lockstep.run(
        *line.split(), **{"inject": "none", "logs": "logs"} | keywords, **workplace
    )


def script(name, *lines):
    Path(name).write_text("\n".join(["#!/bin/bash", *lines, ""]))
    return name


@pytest.mark.parametrize(
    "launcher",
    [
        "torchrun --nproc_per_node=3 --master_port 29511",
        "python -m torch.distributed.launch --nproc-per-node 3",
        "accelerate launch --multi_gpu --num_processes 3",
        "accelerate launch --num_processes 3",
        "deepspeed --num_gpus 3",
        "srun -n 3 --gpus-per-node 3 python -u",
    ],
)
def test_a_launcher_gives_the_shape_and_the_environment(launcher, run, needs):
    needs(*{"deepspeed"} & set(launcher.split()))
    result = run(f"SETTING=on {launcher} job.py --fault")
    assert (summary(result), result.world_size) == ("collective-timeout", 3), str(result)
    assert "SETTING on LOCAL 2" in Path("logs/rank-2.log").read_text()


def test_every_flag_of_torchrun_may_come_before_a_script(run, workplace):
    flags = "--nnodes=1:2 --nproc_per_node gpu --rdzv-endpoint node0:1 --master_port=1 --standalone"
    ran = subprocess.run(
        ["lockstep", "run", *flags.split(), "-t", "3", "--format", "json", "job.py"],
        capture_output=True,
        text=True,
    )
    assert json.loads(ran.stdout)["world_size"] == 4, ran.stderr


def test_a_slurm_script_is_rehearsed_small_and_judged_at_its_own_size(run):
    sbatch = script(
        "job.sbatch",
        "#SBATCH --nodes=4 --ntasks-per-node=1",
        "#SBATCH --gres=gpu:8  # A whole node.",
        "set -euo pipefail",
        "module load cuda",
        'head=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -1)',
        "srun torchrun --nnodes $SLURM_NNODES --nproc-per-node $(nvidia-smi -L | wc -l) \\",
        '  --rdzv-backend c10d --rdzv-endpoint $head:29500 job.py "$@"',
        "scancel $SLURM_JOB_ID",
    )
    result = run(f"{sbatch} --rows 128")
    assert (result.verdict, result.world_size, result.asked_world_size) == ("safe", 8, 32), str(
        result
    )
    # These rows fill a batch on each of 8 ranks, and on none of 32.
    result = run(f"{sbatch} --rows 24", world_size=2)
    assert summary(result) == "empty-pass" and result.findings[0].world_size == 32, str(result)


def test_srun_starts_a_task_for_each_rank(run):
    sbatch = script(
        "job.sbatch",
        "#SBATCH -N 2 --ntasks-per-node=8 --gpus-per-node=8",
        "export WORLD_SIZE=$SLURM_NTASKS",
        "srun bash -c 'SETTING=task$SLURM_PROCID python job.py'",
    )
    result = run(sbatch, nnodes=2, nproc_per_node=2)
    assert (result.verdict, result.world_size, result.asked_world_size) == ("safe", 4, 16), str(
        result
    )
    assert "SETTING task3 LOCAL 1" in Path("logs/rank-3.log").read_text()


@pytest.mark.parametrize("last", ["", "--fault"])
def test_each_launch_is_judged_with_the_files_of_the_steps_before(last, run):
    # The stand-ins come with PyTorch, which this library imports when it is itself half loaded.
    Path("prepare.py").write_text('import accelerate\nopen("data", "w")')
    shell = script(
        "steps.sh",
        "set -e",
        "python prepare.py",
        "torchrun --nproc-per-node 2 job.py --needs data --makes model",
        f"torchrun --nproc-per-node 2 job.py --needs model {last}",
    )
    result = run(f"bash {shell}")
    assert (summary(result), result.launches) == ("collective-timeout" if last else "safe", 2), str(
        result
    )
    assert not Path("data").exists()


def test_a_script_that_launches_its_own_ranks_gets_as_many(run):
    Path("own.py").write_text(
        "import torch\n"
        "def work(rank):\n"
        "    torch.distributed.init_process_group('gloo', 'tcp://a:1', rank=rank, world_size=3)\n"
        "    torch.distributed.barrier()\n"
        "if __name__ == '__main__':\n"
        "    torch.multiprocessing.spawn(work, nprocs=3)\n"
    )
    for line in ("own.py", "python own.py"):
        result = run(line)
        assert (result.verdict, result.world_size) == ("safe", 3), str(result)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["echo nothing to do"], "without reaching torchrun"),
        (["set -e", "no-such-tool", "torchrun job.py"], "no-such-tool: command not found"),
        (["torchrun --nproc-per-node 2 --no-python ls"], "not a Python script"),
        (["torchrun --nproc-per-node 2 missing.py"], "missing.py"),
    ],
)
def test_a_command_that_launches_no_job_is_unknown(lines, words, run):
    result = run(script("job.sh", *lines))
    assert result.verdict == "unknown" and words in " ".join(str(result).split()), str(result)


def test_a_command_that_does_not_exist_is_refused(run):
    with pytest.raises(ValueError, match="no script or command 'torchrn'"):
        run("torchrn job.py")


def test_a_sweep_and_a_gate_take_a_launch_line(run):
    line = "torchrun --nproc-per-node {ranks} job.py --rows 4"
    swept = lockstep.sweep(run=line, vary={"ranks": [2, 4]}, inject="none", threads=1)
    assert swept.counts == {"empty-pass": 1}, str(swept)
    Path("job.toml").write_text(f'run = "script"\ncommand = "{line.format(ranks=2)} --fault"\n')
    assert lockstep.gate("job.toml", run_commands=True).cases[0].verdict == "unsafe"


def test_a_jobs_own_limit_on_steps_holds_at_its_own_size(run):
    Path("limited.py").write_text(LIMITED)
    line = "torchrun --nproc-per-node 32 limited.py"
    assert run(f"{line} 3", world_size=2).verdict == "safe"
    assert run(f"{line} 1000", world_size=2).verdict == "unsafe"
