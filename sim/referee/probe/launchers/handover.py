"""How the processes of a command talk to the referee: by files, which any of them can reach."""

import functools
import hashlib
import json
import os
import shutil
import sys
import time
import uuid
from dataclasses import asdict, dataclass, field
from typing import Any, NoReturn

from ..channel import SESSION
from ..shared_files import write_whole

STARTUP = os.path.join(SESSION, "startup")  # The folder of our sitecustomize.py.
TOOLS = os.path.join(SESSION, "bin")


@dataclass
class Launch:
    """launch/command_run.cpp reads these."""

    style: str  # Whose variables the ranks get: "torchrun", "deepspeed", "task" or "own".
    python: str = ""
    script: str = ""
    is_module: bool = False
    args: list[str] = field(default_factory=list)
    nodes: int = 1
    per_node: int = 0  # 0 if the command does not say.
    rank: int = 0  # A task is one rank, and the referee waits for all of them.
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    folder: str = field(default_factory=os.getcwd)


@functools.cache
def context() -> dict[str, Any]:
    """What the referee has said about this run of the command."""
    with open(os.environ["LOCKSTEP_COMMAND"], "rb") as file:
        return dict(json.load(file))


def path_of(name: str) -> str:
    return os.path.join(context()["folder"], name)


def node_gpus() -> int:
    """The GPUs that the command's processes are told of."""
    visible = [each for each in os.getenv("CUDA_VISIBLE_DEVICES", "").split(",") if each]
    return len(visible) or int(os.getenv("SLURM_GPUS_ON_NODE") or context().get("gpus") or 2)


def _request(kind: str, **fields: Any) -> None:
    """Returns once the referee has answered. If the job fails, it ends the command instead."""
    name = path_of(f"{time.time_ns()}-{uuid.uuid4().hex}")
    sys.stdout.flush()
    write_whole(f"{name}.request", {"is": kind, **fields})
    while not os.path.exists(f"{name}.answer"):
        time.sleep(0.01)


def hand_over(launch: Launch) -> None:
    paths = launch.environment.get("PYTHONPATH", "").split(os.pathsep)
    own = os.pathsep.join(path for path in paths if path != STARTUP)
    environment = launch.environment | {"PYTHONPATH": own}
    for name in ("BASH_ENV", "LOCKSTEP_COMMAND", "LOCKSTEP_TASK", *["PYTHONPATH"] * (not own)):
        environment.pop(name, None)
    gpus = int(environment.get("SLURM_GPUS_ON_NODE", 0))
    _request("launch", **asdict(launch) | {"environment": environment, "gpus": gpus})


def give_up(why: str) -> NoReturn:
    _request("cannot", why=why)
    os._exit(1)


def start_over() -> None:
    """Returns only if the command cannot be run again."""
    _request("start_over")


def memo_path(*key: Any) -> str:
    """For what one run of the command has learnt, and the next can use."""
    return os.path.join(context()["job_folder"], hashlib.sha256(repr(key).encode()).hexdigest())


def of_python_words(style: str, python: str, words: list[str]) -> Launch | None:
    """The launch of `python WORDS`. There is none for `-c`, or for a script on standard input."""
    words = list(words)
    while words and words[0].startswith("-") and words[0] != "-":
        flag = words.pop(0)
        if flag in ("-W", "-X"):
            del words[:1]
        elif not flag.startswith(("--", "-W", "-X")) and ("c" in flag or "m" in flag):
            letters, _, attached = flag.partition("m")
            if "c" in letters or not (words := [attached] * bool(attached) + words):
                return None
            return Launch(style, python, words[0], True, words[1:])
    return (
        Launch(style, python, words[0], False, words[1:]) if words[:1] not in ([], ["-"]) else None
    )


def of_command(style: str, words: list[str]) -> Launch:
    """What a launcher is about to start must be Python, or a script in Python."""
    program = shutil.which(words[0]) or words[0]
    launch = None
    if os.path.basename(program).startswith("python"):
        launch = of_python_words(style, program, words[1:])
    elif os.path.isfile(program):
        with open(program, "rb") as file:
            if b"python" in file.readline(512):
                launch = Launch(style, sys.executable, program, False, words[1:])
    return launch or give_up(f"The launcher starts {words[0]}, which is not a Python script.")
