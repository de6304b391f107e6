"""A sweep's axes, as --vary writes them."""

import json
from collections.abc import Iterable, Mapping

from lockstep._request import to_json


def axis_text(key: str, values: object) -> str:
    if isinstance(values, range) and values and values.step > 0:
        return f"{key}={values[0]}..{values[-1]}:{values.step}"  # Never listed: it may be huge.
    listed = json.loads(to_json(values))
    items = listed if isinstance(listed, list) else [listed]
    return f"{key}={','.join(item if isinstance(item, str) else to_json(item) for item in items)}"


def named_axis_text(name: str, values: object) -> str:
    """The same for an axis of any name, whose values are whole numbers or else any text."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return f"{name}={values}"
    if isinstance(values, range):
        return axis_text(name, values)
    items = [
        each if hasattr(each, "__index__") and not isinstance(each, bool) else str(each)
        for each in values
    ]
    return f"{name}={','.join(map(to_json, items))}"


def vary_option(vary: Mapping[str, object] | None, *, has_script: bool) -> list[str]:
    """A script's axes may have any name. Other axes are scenario keys."""
    if not isinstance(vary, Mapping | None):
        raise ValueError("vary must map keys to values, as in {'world_size': range(1, 9)}")
    as_text = named_axis_text if has_script else axis_text
    return [as_text(name, values) for name, values in (vary or {}).items()]
