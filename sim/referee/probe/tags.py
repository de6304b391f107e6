"""Attaches values to tensors and modules without changing them or keeping them alive."""

import weakref
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Tags(Generic[Value]):
    def __init__(self) -> None:
        self._tags: dict[int, tuple[Any, Value]] = {}

    def get(self, tensor: Any) -> Value | None:
        entry = self._tags.get(id(tensor))
        return entry[1] if entry else None

    def set(self, tensor: Any, value: Value | None) -> None:
        key, tags = id(tensor), self._tags
        if value is None:
            tags.pop(key, None)
        else:
            tags[key] = weakref.ref(tensor, lambda _: tags.pop(key, None)), value
