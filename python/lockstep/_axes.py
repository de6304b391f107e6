"""A sweep's axes, as --vary writes them."""

import json

from lockstep._request import to_json


def axis_text(key: str, values: object) -> str:
    if isinstance(values, range) and values and values.step > 0:
        return f"{key}={values[0]}..{values[-1]}:{values.step}"  # Never listed: it may be huge.
    listed = json.loads(to_json(values))
    items = listed if isinstance(listed, list) else [listed]
    return f"{key}={','.join(item if isinstance(item, str) else to_json(item) for item in items)}"
