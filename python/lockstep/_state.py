"""Saves and loads a loader's state, wherever in it that is kept."""

import inspect
from typing import Any

PARTS = ("batch_sampler", "sampler", "dataset")


class NoState(ValueError):
    """The caller's mistake, and so not a finding about the loader."""


def keeper(loader: object) -> Any:
    """The loader, or the first of its parts, that has state_dict and load_state_dict."""
    for part in (loader, *(getattr(loader, name, None) for name in PARTS)):
        if hasattr(part, "state_dict") and hasattr(part, "load_state_dict"):
            return part
    raise NoState(
        f"neither the loader nor its {', '.join(PARTS)} has state_dict and load_state_dict"
    )


def save_state(loader: object, steps_done: int) -> object:
    state_dict = keeper(loader).state_dict
    try:
        inspect.signature(state_dict).bind()
    except TypeError:
        return state_dict(steps_done)
    return state_dict()


def load_state(loader: object, state: object) -> None:
    keeper(loader).load_state_dict(state)
