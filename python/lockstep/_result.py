"""What every verb returns."""

import json
from dataclasses import dataclass
from typing import Any

from lockstep import _native


class Record(dict[str, Any]):
    """A JSON object whose fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field {name!r}; there are {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


@dataclass(frozen=True)
class Rendered:
    """An answer that has left the process which computed it."""

    forms: dict[str, str]

    def render(self, form: str, _verb: str, /) -> str:
        return self.forms[form]


class Result:
    """Has the fields of the program's JSON as attributes, and prints as its text report."""

    verdict: str

    def __init__(self, verb: str, answer: _native.Answer | Rendered) -> None:
        self._verb = verb
        self._answer = answer
        self._fields: Record = json.loads(self._render("json"), object_hook=Record)

    def assert_safe(self) -> None:
        """Fails a test with the whole report, unless the verdict is safe. Unknown is not."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(str(self))

    def to_dict(self) -> dict[str, Any]:
        """The program's JSON, as plain data."""
        fields: dict[str, Any] = json.loads(self._render("json"))
        return fields

    def __bool__(self) -> bool:
        """So that a bare `assert check(...)` cannot pass an unsafe job. A count has no verdict."""
        return bool(self._fields.get("verdict", "safe") == "safe")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._fields, name)

    def __reduce__(self) -> tuple[type["Result"], tuple[str, Rendered]]:
        forms = {form: self._render(form) for form in ("json", "text", "html")}
        return Result, (self._verb, Rendered(forms))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def _render(self, form: str) -> str:
        return self._answer.render(form, self._verb)

    def _repr_html_(self) -> str:
        return self._render("html")

    def __repr__(self) -> str:
        return self._render("text").rstrip("\n")
