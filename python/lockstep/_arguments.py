"""Checks on the arguments that are not scenario keys."""

import operator
from collections.abc import Mapping
from typing import Any

INT64_MAX = 2**63 - 1


def whole_number(name: str, value: Any, least: int = 0, most: int = INT64_MAX) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    number = operator.index(value)
    if not least <= number <= most:
        limit = f"at least {least}" if number < least else f"at most {most}"
        raise ValueError(f"{name} must be {limit}, not {number}")
    return number


def checked_seed(seed: Any) -> int:
    """The range is that of `torch.manual_seed`."""
    return whole_number("seed", seed, -INT64_MAX - 1, 2**64 - 1)


def require_same_order(state: Mapping[str, Any], order: Mapping[str, Any], owner: str) -> None:
    """`order` has the settings that fix the order of the rows. A state must match all of them."""
    for name, mine in order.items():
        if state.get(name) != mine:
            raise ValueError(
                f"the state was saved with {name}={state.get(name)!r}, "
                f"but this {owner} has {name}={mine!r}, so other rows would count as done"
            )
