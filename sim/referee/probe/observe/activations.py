"""Sees activations travel between ranks, and which parameters they are then given to.

Autograd numbers its nodes as it makes them, so the graph says what was used after which exchange.
"""

import bisect
from dataclasses import dataclass
from typing import Any

import torch
from torch.distributed.tensor import DTensor

from .. import frames
from ..channel import in_rank, send_once
from ..patching import edit_arguments
from ..tags import Tags
from . import model_calls

MOST_EXCHANGES = 4096


@dataclass
class Exchange:
    node: int  # The number of the next node of the graph.
    kind: str
    ranks: list[int]
    is_floating: bool
    feeds_layers: bool  # A layer that comes after it is given other ranks' activations.
    site: dict[str, Any]


# How activations reached a parameter: "routed" by all-to-all or send, or after a "gather".
reached: Tags[str] = Tags()
partners: list[int] = []  # The ranks with which a DTensor claims that this one shares its input.
_exchanges: list[Exchange] = []  # Since the last backward pass.
_in_backward: list[Exchange] = []  # Those of the forward pass that is being taken back.
_used: list[torch.Tensor] = []  # The parameters of the latest graph.
_transfers: list[list[int]] = []


def _between_layers(ranks: list[int]) -> None:
    send_once("exchanges", ranks=ranks, between_layers=True)


def _route_all(ranks: list[int]) -> None:
    """This rank is a stage of a pipeline."""
    _between_layers(ranks)
    send_once("routes")
    for parameter in _used:
        reached.set(parameter, "routed")


def see_collective(
    kind: str, wrapper: str, ranks: list[int], tensors: list[torch.Tensor], in_backward: bool
) -> None:
    is_floating = any(each.is_floating_point() for each in tensors)
    in_model = in_backward or model_calls.in_forward()
    if is_floating and in_model:
        send_once("exchanges", ranks=ranks, between_layers=False)
    if kind in ("send", "recv"):
        if is_floating and ranks not in _transfers:
            _transfers.append(ranks)
        if is_floating and in_backward:
            _route_all(ranks)
    elif in_backward or len(_exchanges) >= MOST_EXCHANGES:
        return
    elif kind == "all_to_all" or (is_floating and model_calls.state.awaits_backward):
        node = torch._C._autograd._get_sequence_nr()
        # A plain all-reduce may be of a statistic, as in a hand-made SyncBatchNorm.
        feeds = kind == "all_to_all" or (in_model and (kind != "all_reduce" or bool(wrapper)))
        _exchanges.append(Exchange(node, kind, ranks, is_floating, feeds, frames.site()))


def forward_site() -> dict[str, Any]:
    """In a backward pass, the line whose forward pass made the present node."""
    node = torch._C._current_autograd_node()
    made = node._sequence_nr() if node else -2
    own = [each.site for each in _in_backward if each.node == made + 1]
    return own[0] if own else model_calls.state.site


def _leaves(roots: Any) -> list[tuple[int, torch.Tensor]]:
    """Each tensor that needs a gradient, with the number of a node that uses it."""
    nodes = [each.grad_fn for each in ([roots] if isinstance(roots, torch.Tensor) else roots)]
    seen, found = set(nodes), []
    while nodes:
        node = nodes.pop()
        if node is None:
            continue
        for inner, _ in node.next_functions:
            if inner is not None and hasattr(inner, "variable"):
                found.append((node._sequence_nr(), inner.variable))
            elif inner is not None and inner not in seen:
                seen.add(inner)
                nodes.append(inner)
    return found


def _mark_parameters(uses: list[tuple[int, torch.Tensor]]) -> None:
    """Tokens go to their experts by one or more all-to-alls, and come back by the next."""
    uses.sort(key=lambda use: use[0])
    starts = [bisect.bisect_left(uses, each.node, key=lambda use: use[0]) for each in _exchanges]
    sent_at = None
    for exchange, start in zip(_exchanges, starts, strict=True):
        if start < len(uses) and exchange.feeds_layers:
            _between_layers(exchange.ranks)
        if exchange.kind == "all_gather":
            for _, parameter in uses[start:]:
                reached.set(parameter, reached.get(parameter) or "gather")
        elif exchange.kind == "all_to_all" and sent_at is None:
            sent_at = start
        elif exchange.kind == "all_to_all" and exchange.is_floating and start > (sent_at or 0):
            send_once("routes")
            model_calls.state.hashes_inputs = True
            for _, parameter in uses[sent_at:start]:
                reached.set(parameter, "routed")
            sent_at = None


def _see_backward(roots: Any, gradients: Any) -> None:
    if _exchanges or _transfers:
        leaves = _leaves(roots)
        uses = [use for use in leaves if isinstance(use[1], torch.nn.Parameter)]
        _used[:] = [parameter for _, parameter in uses]
        _mark_parameters(uses)
        given = gradients if isinstance(gradients, list | tuple) else [gradients]
        # A stage's gradients come from the next one, or go on to the one before.
        if len(uses) < len(leaves) or any(each is not None for each in given):
            for ranks in _transfers:
                _route_all(ranks)
    _in_backward[:] = _exchanges
    _exchanges.clear()


def install() -> None:
    model_calls.on_backward.append(_see_backward)

    @edit_arguments(DTensor, "from_local")
    def from_local(arguments: dict[str, Any]) -> None:
        mesh = arguments.get("device_mesh")
        if partners or mesh is None or not (model_calls.in_forward() and in_rank()):
            return
        for axis, placement in enumerate(arguments.get("placements") or ()):
            if placement.is_replicate() and mesh.size(axis) > 1:
                partners[:] = torch.distributed.get_process_group_ranks(mesh.get_group(axis))
                model_calls.state.hashes_inputs = True

    DTensor.from_local = staticmethod(DTensor.from_local)  # type: ignore[method-assign]
