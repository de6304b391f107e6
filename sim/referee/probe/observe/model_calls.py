"""Sees each forward and backward pass, and so which batch a rank is at."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch

from .. import frames, source
from ..channel import in_rank, orders
from ..patching import Function, around
from ..tags import Tags
from . import fingerprints, passes, unreached

MOST_SPARE_CALLS = 8

on_batch: list[Callable[[], None]] = []  # Called as a new batch reaches a model.
on_new_model: list[Callable[[torch.nn.Module], None]] = []
on_output: list[Callable[[torch.nn.Module, Any], Any]] = []  # May replace any module's output.
on_backward: list[Callable[[Any, Any], None]] = []  # Gets the roots and their gradients.


@dataclass
class State:
    forwards: int = 0  # Those with gradients that follow a backward pass, or begin the job.
    backwards: int = 0
    awaits_backward: bool = False
    model_is_training: bool = True
    site: dict[str, Any] = field(default_factory=dict)  # Of the latest of `forwards`.
    callers: list[tuple[str, int]] = field(default_factory=list)
    # Hashes of the first input since the last optimizer step, and of its batch.
    inputs: tuple[int, int] | None = None
    hashes_inputs: bool = False
    spare_calls: int = 0


class _Thread(threading.local):
    depth = 0


_models: Tags[bool] = Tags()
state = State()
thread = _Thread()


def in_forward() -> bool:
    return thread.depth > 0


def position(users: list[FrameType]) -> dict[str, Any]:
    """Where the rank is in its training."""
    if now := passes.state.training:
        return {"epoch": now.epoch, "batch": now.used}
    places = [(frame.f_code.co_filename, frame.f_lineno or 0) for frame in users]
    file, loop = next(
        ((each[0], found) for each in state.callers if (found := source.loop_around(*each))),
        ("", None),
    )
    has_left = loop is not None and not any(
        name == file and loop.lineno <= line <= (loop.end_lineno or 0) for name, line in places
    )
    return {"forwards": state.forwards, "left_loop": has_left}


def _use(inputs: list[torch.Tensor]) -> None:
    """Finds the batches that a forward pass is run on."""
    known = {id(each) for each in inputs} | {id(each._base) for each in inputs}
    current, learns = passes.state.current, torch.is_grad_enabled()
    is_first = learns and not state.awaits_backward
    before = [each.used for each in current]
    fed = [each for each in current if each.use_own(known)]
    # Training may join the batches of several loaders.
    for each in [] if fed else current if learns else current[-1:]:
        each.use_derived(follows_backward=is_first)
    new = [each for each, used in zip(current, before, strict=True) if each.used > used]
    is_between_passes = not (fed or new) and (not current or current[-1].ended)
    if is_between_passes and current and state.spare_calls < MOST_SPARE_CALLS:
        state.spare_calls += 1
        current[-1].log.write(called_after_end=True)
    if learns:
        waiting = passes.state.with_gradients
        last = passes.state.used_last
        waiting += fed or new or ([last] if last else [])
        waiting[:] = dict.fromkeys(waiting)
    if is_first:
        users = frames.users_frames()
        unreached.see(users)
        state.callers = [(frame.f_code.co_filename, frame.f_lineno or 0) for frame in users]
        state.site = frames.place_of(users[0]) if users else {}
        state.forwards += 1
        state.awaits_backward = True
    if new or (is_first and is_between_passes and passes.state.used_last is None):
        state.spare_calls = 0
        passes.state.batches += 1
        for hook in on_batch:
            hook()


def _see_inputs(inputs: list[torch.Tensor]) -> None:
    last = passes.state.used_last
    stands_for_rows = not last and (orders.keeps_history or not passes.state.steps)
    if state.inputs is None and (state.hashes_inputs or stands_for_rows):
        batch = last.latest.held() if last and last.latest else []
        state.inputs = (
            fingerprints.of_tensors(inputs),
            fingerprints.of_tensors(batch) if batch else 0,
        )


def end_step() -> tuple[int, int] | None:
    current = passes.state.current
    if current and not current[-1].used and not state.backwards:
        with torch.enable_grad():  # The job makes its gradients without autograd.
            _use([])
    passes.state.learn()
    inputs, state.inputs, state.awaits_backward = state.inputs, None, False
    return inputs


def _call(original: Function, module: Any, /, *args: Any, **keywords: Any) -> Any:
    if thread.depth == 0:
        if passes.thread.fetching or next(module.parameters(), None) is None or not in_rank():
            return original(module, *args, **keywords)
        if torch._C._current_graph_task_id() == -1:
            with torch._C.DisableTorchFunction():
                inputs = fingerprints.tensors_in(args) + fingerprints.tensors_in(keywords)
                _use(inputs)
                if torch.is_grad_enabled():
                    _see_inputs(inputs)
            state.model_is_training = module.training
        if _models.get(module) is None:
            _models.set(module, True)
            for see in on_new_model:
                see(module)
    elif not on_output:
        return original(module, *args, **keywords)
    thread.depth += 1
    try:
        output = original(module, *args, **keywords)
    finally:
        thread.depth -= 1
    for hook in on_output[:]:
        output = hook(module, output)
    return output


def install() -> None:
    around(torch.nn.Module, "_call_impl")(_call)

    @around(torch.autograd, "backward")
    def backward(original: Function, /, *args: Any, **keywords: Any) -> Any:
        if in_rank() and torch._C._current_graph_task_id() == -1:
            if not state.awaits_backward and not thread.depth:  # The model is a plain function.
                with torch.enable_grad():
                    _use([])
            if state.model_is_training:
                passes.state.learn()
            state.backwards += 1
            state.awaits_backward = False
        roots = args[0] if args else keywords["tensors"]
        for hook in on_backward if in_rank() else ():
            hook(roots, args[1] if len(args) > 1 else keywords.get("grad_tensors"))
        return original(*args, **keywords)
