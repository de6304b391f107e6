"""Saves and loads a loader's state, wherever in it that is kept."""

import inspect
from typing import Any

from lockstep._data_loader import PARTS, parts_of_loader


class NoState(ValueError):
    """The caller's mistake, and so not a finding about the loader."""


def has_state(part: object) -> bool:
    return hasattr(part, "state_dict") and hasattr(part, "load_state_dict")


def _state_holder(loader: object) -> Any:
    """The loader, or the first of its parts, that has state_dict and load_state_dict."""
    for part in (loader, *parts_of_loader(loader)):
        if has_state(part):
            return part
    raise NoState(
        f"neither the loader nor its {', '.join(PARTS)} has state_dict and load_state_dict"
    )


def save_state(loader: object, steps_done: int) -> object:
    state_dict = _state_holder(loader).state_dict
    try:
        inspect.signature(state_dict).bind()
    except TypeError:
        return state_dict(steps_done)
    return state_dict()


def load_state(loader: object, state: object) -> None:
    _state_holder(loader).load_state_dict(state)
