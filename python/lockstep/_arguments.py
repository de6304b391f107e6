"""Checks on the arguments that are not scenario keys."""

import operator
from typing import Any

MOST = 2**63 - 1


def whole(name: str, value: Any, least: int = 0, most: int = MOST) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    number = operator.index(value)
    if not least <= number <= most:
        limit = f"at least {least}" if number < least else f"at most {most}"
        raise ValueError(f"{name} must be {limit}, not {number}")
    return number
