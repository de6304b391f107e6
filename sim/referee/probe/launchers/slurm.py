"""sbatch, srun and scontrol. Nothing is ever submitted, requeued or cancelled."""

import argparse
import os
import re
import shlex
import subprocess
import time
from typing import NoReturn

from ..shared_files import read_if_there
from . import command, handover

JOB_ID = "1"
# The flags of sbatch and srun that take no value. Each of the others takes one.
_SWITCHES = [
    "-l",
    "--label",
    "-u",
    "--unbuffered",
    "-v",
    "--verbose",
    "-Q",
    "--quiet",
    "-W",
    "--wait",
    "-H",
    "--hold",
    "-O",
    "--overcommit",
    "-K",
    "-k",
    "-s",
    "--kill-on-bad-exit",
    "--no-kill",
    "--exclusive",
    "--oversubscribe",
    "--overlap",
    "--exact",
    "--pty",
    "--parsable",
    "--requeue",
    "--no-requeue",
    "--contiguous",
    "--test-only",
    "--multi-prog",
    "-E",
    "--preserve-env",
    "--spread-job",
    "--no-container-mount-home",
    "--container-mount-home",
    "--container-writable",
    "--container-remap-root",
    "--no-container-remap-root",
    "--get-user-env",
    "--nice",
    "--propagate",
    "--use-min-nodes",
    "--x11",
]


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """The flags, and the command that follows them."""
    count = 0
    while count < len(words) and words[count].startswith("-") and words[count] != "--":
        flag = words[count]
        has_value = "=" in flag or (flag[1] != "-" and len(flag) > 2)
        count += 1 if has_value or flag in _SWITCHES else 2
    return words[:count], words[count + (words[count : count + 1] == ["--"]) :]


def _last_number(text: str | None) -> int:
    """As in `--nodes=2-4` and `--gpus=a100:8`."""
    found = re.search(r"(?:^|[-:])(\d+)$", text or "")
    return int(found[1]) if found else 0


def _flags(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for names in (
        *(("-N", "--nodes"), ("-n", "--ntasks"), ("--ntasks-per-node", "--tasks-per-node")),
        *(("-G", "--gpus"), ("--gpus-per-node",), ("--gpus-per-task",), ("--gres",)),
        *(("-c", "--cpus-per-task"), ("-J", "--job-name"), ("-a", "--array"), ("-D", "--chdir")),
        *(("--export",), ("--wrap",)),
    ):
        parser.add_argument(*names)
    return parser.parse_known_args(words)[0]


def _allocate(flags: argparse.Namespace) -> None:
    """Sets Slurm's variables. Flags that are not given keep what an allocation has set."""
    known = os.environ
    nodes = _last_number(flags.nodes) or int(known.get("SLURM_NNODES", 1))
    tasks = _last_number(flags.ntasks)
    nodes = min(nodes, tasks or nodes)
    per_node = _last_number(flags.ntasks_per_node) or -(-tasks // nodes)
    asks_tasks = per_node > 0 or "SLURM_NTASKS" in known
    per_node = per_node or int(known.get("SLURM_NTASKS_PER_NODE", 1))
    gres = next((each for each in (flags.gres or "").split(",") if each.startswith("gpu")), "")
    gpus = _last_number(flags.gpus_per_node) or _last_number(gres) or bool(gres)
    gpus = gpus or _last_number(flags.gpus) // nodes or _last_number(flags.gpus_per_task) * per_node
    names = f"node[0-{nodes - 1}]" if nodes > 1 else "node0"
    values = {
        **dict.fromkeys(("JOB_ID", "JOBID"), JOB_ID),
        **dict.fromkeys(("NNODES", "JOB_NUM_NODES"), nodes),
        **dict.fromkeys(("NODELIST", "JOB_NODELIST"), names),
        **dict.fromkeys(("PROCID", "LOCALID", "NODEID"), 0),
        **dict.fromkeys(("NTASKS", "NPROCS") * asks_tasks, nodes * per_node),
        **dict.fromkeys(("NTASKS_PER_NODE",) * asks_tasks, per_node),
        **dict.fromkeys(("GPUS_ON_NODE", "GPUS_PER_NODE") * bool(gpus), int(gpus)),
        "TASKS_PER_NODE": f"{per_node}(x{nodes})" if nodes > 1 else per_node,
        "CPUS_PER_TASK": flags.cpus_per_task,
        "CPUS_ON_NODE": _last_number(flags.cpus_per_task) * per_node or None,
        "GPUS": flags.gpus,
        "GPUS_PER_TASK": flags.gpus_per_task,
        "JOB_NAME": flags.job_name,
        "ARRAY_TASK_ID": flags.array and re.split(r"\D", flags.array)[0],
        "ARRAY_JOB_ID": flags.array and JOB_ID,
    }
    known.update({f"SLURM_{name}": str(each) for name, each in values.items() if each is not None})
    known.setdefault("SLURMD_NODENAME", "node0")
    known.setdefault("SLURM_SUBMIT_DIR", os.getcwd())
    known.setdefault("SLURM_JOB_NAME", "job")
    if gpus:
        known["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(gpus)))
    exported = (each.partition("=") for each in (flags.export or "").split(","))
    known.update((name, value) for name, equals, value in exported if equals)
    if flags.chdir:
        os.chdir(flags.chdir)


def _directives(script: str) -> list[str]:
    """Slurm reads them up to the first command."""
    words = []
    with open(script, errors="replace") as file:
        for line in file:
            if line.startswith("#SBATCH"):
                words += shlex.split(line.removeprefix("#SBATCH"), comments=True)
            elif line.strip() and not line.lstrip().startswith("#"):
                break
    return words


def _become(words: list[str]) -> NoReturn:
    os.execvp(words[0], words)


def sbatch(words: list[str]) -> int:
    if "SLURM_JOB_ID" in os.environ or "LOCKSTEP_COMMAND" not in os.environ:
        print(f"Submitted batch job {JOB_ID}")  # A job that submits its successor.
        return 0
    given, script = _split(words)
    flags = _flags([*(_directives(script[0]) if script else ()), *given])
    script[:1] = map(os.path.abspath, script[:1])
    _allocate(flags)
    if not script:
        _become(["bash", "-c", flags.wrap or "exit 1"])
    _become(command.interpreter_of(script[0]) + script)


def _start_task(words: list[str], rank: int, per_node: int) -> "subprocess.Popen[bytes]":
    own = {"PROCID": rank, "LOCALID": rank % per_node, "NODEID": rank // per_node}
    environment = os.environ | {f"SLURM_{name}": str(value) for name, value in own.items()}
    environment["SLURMD_NODENAME"] = f"node{rank // per_node}"
    if gpus := _last_number(os.getenv("SLURM_GPUS_PER_TASK")):
        first = rank % per_node * gpus
        environment["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(first, first + gpus)))
    return subprocess.Popen(words, env=environment)


def srun(words: list[str]) -> int:
    """Runs the first task. Only if that is a rank are the others needed, and the referee says."""
    given, words = _split(words)
    if "LOCKSTEP_COMMAND" not in os.environ:
        _become(words)
    _allocate(_flags(given))
    nodes, per_node = int(os.environ["SLURM_NNODES"]), os.getenv("SLURM_NTASKS_PER_NODE", "1")
    tasks = str(nodes * int(per_node))
    os.environ.update(SLURM_NTASKS=tasks, SLURM_NPROCS=tasks, SLURM_STEP_ID="0", LOCKSTEP_TASK="1")
    os.environ["SLURM_STEP_NODELIST"] = os.environ["SLURM_NODELIST"]
    if os.path.isfile(words[0]) and not os.access(words[0], os.X_OK):
        words = command.interpreter_of(words[0]) + words
    running = [_start_task(words, 0, 1)]
    while running[0].poll() is None:
        if len(running) == 1 and (shape := read_if_there(handover.path_of("tasks"))):
            os.remove(handover.path_of("tasks"))
            running += [_start_task(words, n, shape["per_node"]) for n in range(1, shape["ranks"])]
        time.sleep(0.01)
    return max(abs(each.wait()) for each in running)


def scontrol(words: list[str]) -> int:
    if words[:1] == ["show"] and words[1:2] in (["hostnames"], ["hostname"]):
        names = words[2] if len(words) > 2 else os.getenv("SLURM_JOB_NODELIST", "")
        many = re.fullmatch(r"node\[0-(\d+)]", names)
        print(*([f"node{n}" for n in range(int(many[1]) + 1)] if many else [names]), sep="\n")
    return 0
