"""Follows the last batch of an evaluation, which holds its padding, to see whether that is cut.

Whatever is computed from the batch carries its mark. The referee checks the sizes of the cuts.
"""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch
from torch.overrides import (
    TorchFunctionMode,
    _get_current_function_mode_stack,
    _pop_mode,
    _push_mode,
)

from ..channel import orders
from ..patching import Function, after_import, around
from ..tags import Tags
from . import fingerprints, model_calls, passes

MOST_REPORTS = 256
_CUTS = {"__getitem__", "narrow", "index_select", "masked_select", "unique", "resize_"}
_SPLITS = {"split", "tensor_split", "split_with_sizes"}
_MASKS = {"mul", "mul_", "__mul__", "__rmul__", "__imul__", "__and__", "logical_and", "dot"}
_MASKS |= {"where", "masked_fill", "masked_fill_", "__matmul__"}
_SCATTERS = {"__setitem__", "index_copy_", "index_put_"}
_EXITS = {"tolist", "numpy", "__array__", "unbind", "__reduce_ex__", "untyped_storage"}


@dataclass(frozen=True)
class Mark:
    source: passes.Pass
    is_gathered: bool = False


_marks: Tags[Mark] = Tags()
_reported: set[str] = set()
_following: list[passes.Pass] = []


def _report(source: passes.Pass, **fields: Any) -> None:
    key = f"{source.log.path}{fields}"
    if key not in _reported and len(_reported) < MOST_REPORTS:
        _reported.add(key)
        source.log.write(**fields)


def _mark_among(tensors: list[torch.Tensor]) -> Mark | None:
    marks = filter(None, (_marks.get(each) or _marks.get(each._base) for each in tensors))
    return max(marks, key=lambda mark: mark.is_gathered, default=None)


def _masked_rows(mask: torch.Tensor) -> int:
    """How many of its last rows a mask of zeros and ones treats unlike its first."""
    if mask.ndim == 0 or mask.numel() != len(mask) or not ((mask == 0) | (mask == 1)).all():
        return 0
    flags = mask.flatten().bool().tolist()
    others = len(flags) - flags.count(flags[0]) if flags else 0
    return others if flags[len(flags) - others :] == [not flags[0]] * others else 0


def _see(name: str, mark: Mark, args: Any, inputs: list[torch.Tensor], result: Any) -> None:
    first, removed = inputs[0], 0
    rows = len(first) if first.ndim else 0
    if name in _SPLITS and len(result) == 2:
        result = result[0]
    if name in _CUTS | _SPLITS and isinstance(result, torch.Tensor) and result.ndim:
        removed = rows - len(result)
        if isinstance(args[-1], slice) and isinstance(args[-1].stop, int) and removed == 0:
            _report(mark.source, keeps=args[-1].stop)
    elif name in _MASKS:
        removed = max(_masked_rows(each) for each in inputs if each.numel())
    elif name in _SCATTERS and mark.is_gathered and len(inputs) > 2 and inputs[1].ndim == 1:
        removed = len(inputs[1]) - len(torch.unique(inputs[1]))
    elif name in _EXITS and rows:
        _report(mark.source, leaves_torch=rows, gathered=mark.is_gathered)
    if removed > 0:
        _report(mark.source, cut=removed, gathered=mark.is_gathered)


class _Follower(TorchFunctionMode):
    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "")
        with torch._C.DisableTorchFunction():
            inputs = _tensors([*args, *(kwargs or {}).values()]) if name != "__get__" else args[:1]
            if mark := _mark_among(inputs):
                if all(type(each) is torch.Tensor and each.numel() for each in inputs):
                    _see(name, mark, args, inputs, result)
                changed = [inputs[0], inputs[0]._base] if name in _SCATTERS | {"copy_"} else []
                for each in _tensors([result, *changed]):
                    _marks.set(each, mark)
        return result


def _tensors(values: Any) -> list[torch.Tensor]:
    found = []
    for each in values:
        if isinstance(each, torch.Tensor):
            found.append(each)
        elif isinstance(each, list | tuple) and each and not isinstance(each[0], int | float):
            found += _tensors(each)
    return found


def _set_follower(is_on: bool) -> None:
    """It lies below any mode of the script's own, which may be entered and left meanwhile."""
    others = [_pop_mode() for _ in _get_current_function_mode_stack()]  # type: ignore[no-untyped-call]
    others = [mode for mode in others if not isinstance(mode, _Follower)]
    for mode in [_Follower()] * is_on + others[::-1]:
        _push_mode(mode)  # type: ignore[no-untyped-call]


def _see_output(_: torch.nn.Module, output: Any) -> Any:
    last = passes.state.used_last
    if last in _following and last.latest and last.latest.number == last.delivered - 1:
        for each in fingerprints.tensors_in(output):
            _marks.set(each, _marks.get(each) or Mark(last))
    return output


def see_last_batch(source: passes.Pass) -> None:
    if source.trains or source in _following or not source.pending or orders.world_size == 1:
        return
    for each in source.pending[-1].held():
        _marks.set(each, Mark(source))
    if not _following:
        _set_follower(True)
        model_calls.on_output.append(_see_output)
    _following.append(source)


def _stop_in_training() -> None:
    last = passes.state.used_last
    if _following and (last is None or last.trains):
        _following.clear()
        _reported.clear()
        model_calls.on_output.remove(_see_output)
        _set_follower(False)


def see_collective(kind: str, function: str, tensors: list[torch.Tensor]) -> None:
    if "gather" not in kind or not _following:
        return
    if "object" in function:
        _report(_following[-1], gathers_objects=True)
    elif mark := _mark_among(tensors):
        for each in _tensors([tensors, [each._base for each in tensors]]):
            _marks.set(each, Mark(mark.source, is_gathered=True))


def _accelerator(module: ModuleType) -> None:
    @around(module.Accelerator, "gather_for_metrics")
    def gather(original: Function, self: Any, *args: Any, **keywords: Any) -> Any:
        loader = self.gradient_state.active_dataloader
        if self.gradient_state.end_of_dataloader and loader.remainder > 0 and passes.state.current:
            passes.state.current[-1].log.write(trimmed=True)
        return original(self, *args, **keywords)


def install() -> None:
    model_calls.on_batch.append(_stop_in_training)
    after_import("accelerate.accelerator", _accelerator)
