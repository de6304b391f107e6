"""Sorts a rank's parameters into sets that can be compared between ranks, and sums each."""

import weakref
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.parallel import DistributedDataParallel

from ..channel import note, send, send_once
from ..patching import Function, around
from ..tags import Tags
from . import activations, fingerprints, layouts, model_calls

MOST_SETS = 4096
FEW_ELEMENTS = 8  # A loss or a count. A collective of no more cannot have changed a larger set.


@dataclass(eq=False)
class WeightSet:
    """All of one wrapper's parameters with one layout, or else a single parameter."""

    number: int
    parameters: list[torch.Tensor]
    is_wrapped: bool
    latest: int = 0
    reached: str | None = None
    is_reduced: bool = False

    def checksum(self) -> int:
        return fingerprints.checksum(self.parameters) if self.parameters else self.latest

    def release_if_unused(self) -> None:
        """Frees the parameters if the job has let go of them, and keeps their last sum."""
        last_sum = self.checksum()
        first, rest = weakref.ref(self.parameters[0]), self.parameters[1:]
        self.parameters = []
        if (still_used := first()) is None:
            self.latest = last_sum
        else:
            self.parameters = [still_used, *rest]


_sets: list[WeightSet] = []
_set_of: Tags[WeightSet] = Tags()
_labels: Tags[str] = Tags()
_alike: Counter[int] = Counter()
_moved = [0]  # The elements of the script's own collectives, since the last optimizer step.
# The tensors that the script has all-reduced since then, by address.
# They are kept alive, so that no other tensor gets the same address.
_reduced: dict[tuple[int, int], tuple[torch.Tensor, list[int]]] = {}


def _release_unused() -> None:
    """A job may train many models in turn, as a search or cross-validation does."""
    for each in _sets:
        if each.parameters:
            each.release_if_unused()


def _declare(parameters: list[torch.Tensor], layout: layouts.Layout | None) -> None:
    if len(_sets) == MOST_SETS:
        note("too_many_weights")
        return
    own = WeightSet(len(_sets), parameters, layout is not None)
    _sets.append(own)
    for each in parameters:
        _set_of.set(each, own)
    label = "" if layout else _labels.get(parameters[0]) or ""
    shapes = [tuple(getattr(each, "ds_shape", each.shape)) for each in parameters]
    likeness = fingerprints.digest_of(layout and (layout.wrapper, layout.shard), label, shapes)
    _alike[likeness] += 1
    own.latest = own.checksum()
    send(
        "weights",
        number=own.number,
        name=fingerprints.digest_of(likeness, _alike[likeness]),
        label=label or f"a parameter of shape {list(shapes[0])}",
        wrapper=layout.wrapper if layout else "",
        holders=layout.holders if layout else [],
        first=own.latest,
    )


def sets_of(parameters: Iterable[torch.Tensor]) -> list[WeightSet]:
    """An optimizer may also fit a rank's own tensors, such as an attack on its batch."""
    trained = [each for each in parameters if isinstance(each, torch.nn.Parameter)]
    by_layout: dict[layouts.Layout, list[torch.Tensor]] = {}
    new = [each for each in dict.fromkeys(trained) if each.requires_grad and not _set_of.get(each)]
    if new:
        _release_unused()
    for each in new:
        if layout := layouts.of(each):
            by_layout.setdefault(layout, []).append(each)
        else:
            _declare([each], None)
    for layout, members in by_layout.items():
        _declare(members, layout)
    return list(dict.fromkeys(filter(None, map(_set_of.get, trained))))


def _address(tensor: torch.Tensor | None) -> tuple[int, int] | None:
    is_plain = tensor is not None and type(tensor) is torch.Tensor and not tensor.is_sparse
    return (tensor.data_ptr(), tensor.numel()) if tensor is not None and is_plain else None


def see_collective(kind: str, ranks: list[int], tensors: list[torch.Tensor]) -> None:
    _moved[0] += sum(each.numel() for each in tensors)
    for each in tensors if kind == "all_reduce" and len(_reduced) < MOST_SETS else ():
        if address := _address(each):
            _reduced[address] = each, ranks


def changes(sets: list[WeightSet]) -> list[tuple[int, int]]:
    """The sums of those sets that a collective has changed since they were last summed."""
    found = []
    for each in sets if _moved[0] else ():
        may_differ = _moved[0] > FEW_ELEMENTS or _moved[0] >= each.parameters[0].numel()
        if may_differ and (now := each.checksum()) != each.latest:
            found.append((each.number, now))
    return found


def see_gradients(sets: list[WeightSet]) -> None:
    """Reports what has been learnt of the parameters that no wrapper knows."""
    for each in (each for each in sets if not each.is_wrapped):
        parameter = each.parameters[0]
        if not each.is_reduced and (found := _reduced.get(_address(parameter.grad) or (0, 0))):
            each.is_reduced = True
            send("weights_reduced", number=each.number, holders=found[1])
            send_once("trains_together", ranks=found[1])
        if (how := activations.reached.get(parameter)) != each.reached:
            each.reached = how
            send("weights_reached", number=each.number, how=how)
    _reduced.clear()


def sums(sets: list[WeightSet]) -> list[tuple[int, int]]:
    for each in sets:
        each.latest = each.checksum()
    return [(each.number, each.latest) for each in sets]


def end_step() -> None:
    _moved[0] = 0


def finish() -> None:
    if _sets:
        send("last_weights", sums=sums(_sets))


def _label(model: torch.nn.Module) -> None:
    for name, parameter in model.named_parameters():
        if _labels.get(parameter) is None:
            _labels.set(parameter, f"{type(model).__name__}.{name}")


def install() -> None:
    model_calls.on_new_model.append(_label)

    @around(DistributedDataParallel, "__init__")
    def wrap(original: Function, self: Any, *args: Any, **keywords: Any) -> None:
        original(self, *args, **keywords)
        own = [
            parameter
            for name, parameter in self.module.named_parameters()
            if parameter.requires_grad and name not in self.parameters_to_ignore
        ]
        if own:
            _release_unused()
            _declare(own, layouts.replicated("DDP", self.process_group))
