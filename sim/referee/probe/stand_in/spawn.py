"""Scripts that start their own ranks. Their processes are forked, so that they keep the probe.

A process that the script means to spawn imports the user's modules afresh, as it really would.
"""

import faulthandler
import io
import multiprocessing.context
import multiprocessing.popen_fork
import multiprocessing.spawn
import os
import pickle
import random
import signal
import sys
import time
from typing import Any

import torch
import torch.multiprocessing

from .. import frames
from ..channel import in_rank, orders, send, wait_to_be_killed
from ..observe import errors, passes
from ..patching import Function, around, edit_arguments
from . import shape

STACK_SIGNAL = signal.SIGRTMIN + 4
RANK_VARIABLES = ("RANK", "LOCAL_RANK", "GROUP_RANK", "ROLE_RANK", "TORCHELASTIC_RUN_ID")

on_end: list[Function] = []  # Called in an adopted rank once its function has returned.
_adopted = [False]


def become(rank: int, *, adopted: bool) -> None:
    """Makes this process a rank, with its own output, and a seed of its own that repeats."""
    orders.rank, orders.pid, _adopted[0] = rank, os.getpid(), adopted
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    output = os.open(os.path.join(orders.folder, f"rank-{rank}.log"), flags, 0o600)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    stacks = os.open(os.path.join(orders.folder, f"stack-{rank}"), flags, 0o600)
    faulthandler.register(STACK_SIGNAL, stacks, all_threads=False)
    faulthandler.enable(stacks, all_threads=False)
    send("start", rank=rank, adopted=adopted)


def seed(rank: int) -> None:
    number = random.Random(f"{orders.seed}/{rank}").getrandbits(32)
    random.seed(number)
    torch.default_generator.manual_seed(number)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(number)


def begin() -> None:
    seed(orders.rank)


def _require_launcher() -> None:
    """Only rank 0's copy of a script goes on to start ranks."""
    if orders.rank != 0:
        wait_to_be_killed()


def adopt(rank: int) -> None:
    """A child that joins a process group is a rank, however the script started it."""
    if in_rank():
        send("meets")
        return
    _require_launcher()
    become(rank, adopted=True)


def _as_if_spawned(value: Any) -> Any:
    """Pickles a value, imports the script again but for its main block, and unpickles it."""
    shared: list[Any] = []

    class Sender(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            # Only a real spawn can pickle these, and the new process shares them with its parent.
            if (
                not isinstance(part, torch.Tensor)
                and "multiprocessing" not in type(part).__module__
            ):
                return None
            shared.append(part)
            return len(shared) - 1

    class Receiver(pickle.Unpickler):
        def persistent_load(self, number: Any) -> Any:
            return shared[number]

    Sender(pickled := io.BytesIO()).dump(value)
    main = sys.modules["__main__"]
    for name, module in list(sys.modules.items()):
        if frames.is_users(vars(module).get("__file__") or "<none>") and module is not main:
            del sys.modules[name]
    sys.modules["__main__"] = type(main)("__main__")
    where = {"init_main_from_name": main.__spec__.name} if main.__spec__ else {}
    if where.get("init_main_from_name", "").endswith("__main__"):
        sys.modules["__main__"] = main
    multiprocessing.spawn.prepare(where or {"init_main_from_path": main.__file__})
    return Receiver(io.BytesIO(pickled.getvalue())).load()


def _run_spawned(index: int, is_fork: bool, function: Function, *args: Any) -> None:
    for name in RANK_VARIABLES:
        if os.environ.get(name) == orders.environment.get(name):
            os.environ.pop(name, None)
    become(index, adopted=True)
    seed(index)
    if not is_fork:
        function, args = _as_if_spawned((function, args))
    function(index, *args)


def install() -> None:
    contexts: Any = multiprocessing.context
    for process in (contexts.SpawnProcess, contexts.ForkServerProcess):
        process._Popen = staticmethod(multiprocessing.popen_fork.Popen)
        process._after_fork = staticmethod(contexts.ForkProcess._after_fork)

    @edit_arguments(
        sys.modules["torch.multiprocessing.spawn"], "start_processes", torch.multiprocessing
    )
    def start_processes(arguments: dict[str, Any]) -> None:
        if torch.distributed.is_initialized():  # These are a rank's helpers.
            return
        shape.launch_if_alone(arguments.get("nprocs", 1), "nprocs")
        _require_launcher()
        shape.require(arguments.get("nprocs", 1), "nprocs")
        passes.state.spawns += 1
        given = (arguments["fn"], *arguments.get("args", ()))
        arguments.update(fn=_run_spawned, args=(arguments.get("start_method") == "fork", *given))

    @around(sys.modules["torch.multiprocessing.spawn"], "_wrap")
    def wrap(original: Function, function: Function, *rest: Any) -> None:
        original(lambda *args: _watch(function, *args), *rest)

    @around(multiprocessing.process.BaseProcess, "run")
    def run(original: Function, process: Any) -> None:
        _watch(original, process)

    def _watch(function: Function, *args: Any) -> None:
        try:
            function(*args)
        except Exception as error:
            if not (_adopted[0] and in_rank()):
                raise
            errors.report_error(error)
            wait_to_be_killed()
        if _adopted[0] and in_rank():
            for hook in on_end:
                hook()
            _adopted[0] = False
            time.sleep(0.1)  # Its peers may still be reading what it sent last.

    @around(multiprocessing.popen_fork.Popen, "poll")
    def poll(original: Function, child: Any, *args: Any) -> Any:
        was_running = child.returncode is None
        status = original(child, *args)
        if was_running and status is not None:
            send("reaped", child=child.pid, status=status)
        return status
