"""A fuzz campaign on the user's own loader."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from lockstep import _native
from lockstep._axes import named_axis_text
from lockstep._check_loader import TooFewBatches, check_loader, check_resume
from lockstep._keywords import LoopKeywords, Whole
from lockstep._request import request
from lockstep._result import Record, Result
from lockstep._row_ids import listed_ids

USUAL_AFTER_STEPS = range(1, 9)


class _Job(Record):
    """An axis may have any name, even that of a dict's method, such as `items`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)


def _values(name: str, given: object) -> Sequence[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    values = given if isinstance(given, range) and given.step > 0 else list(given)
    if not values:
        raise ValueError(f"{name} has no values")
    return values


def fuzz_loader(
    make_loader: Callable[[Record], Iterable[Any]],
    *,
    row_ids: Callable[[Any], object] | None = None,
    all_ids: Iterable[Hashable] | None = None,
    resume: bool = False,
    cases: Whole = None,
    seconds: float | None = None,
    seed: Whole = None,
    batch_rows: Callable[[Any], int] | None = None,
    timeout: float = 60,
    allow: str | Iterable[str] | None = None,
    deny: str | Iterable[str] | None = None,
    **axes: object,
) -> Result:
    """Draws jobs from the axes, judges the loader on each, and shrinks each distinct failure.

    An axis is a range, a list or one value, under any name. `make_loader(job)` gets `job.rank`,
    `job.world_size` and each other axis by its name. A case is judged as `check_loader` does, or
    with `resume` as `check_resume` does, and an axis that is a keyword of theirs is given to them.
    """
    if not callable(make_loader):
        raise ValueError("make_loader must be a function of a job, not a loader")
    if "world_size" not in axes:
        raise ValueError("world_size is required: a number, or an axis such as range(1, 9)")
    if not resume and axes.keys() & {"after_steps", "new_world_size"}:
        raise ValueError("after_steps and new_world_size need resume=True")
    if resume:
        axes.setdefault("after_steps", USUAL_AFTER_STEPS)
    values = {name: _values(name, given) for name, given in axes.items()}
    policy = {
        name: ids if isinstance(ids, str) else list(ids)
        for name, ids in (("allow", allow), ("deny", deny))
        if ids is not None
    }
    every_id = None if all_ids is None else listed_ids(all_ids, "all_ids")
    function = getattr(make_loader, "__name__", "")
    function = function if function.isidentifier() else "make_loader"

    def point(place: list[int]) -> dict[str, Any]:
        return {
            name: each[index] for (name, each), index in zip(values.items(), place, strict=True)
        }

    def check(job: dict[str, Any]) -> Result:
        def for_rank(rank: int, world_size: int) -> Iterable[Any]:
            return make_loader(_Job(job, rank=rank, world_size=world_size))

        shared = {"world_size", "rows", "model_parallel", *LoopKeywords.__annotations__}
        keywords = {name: job[name] for name in shared & job.keys()}
        keywords |= {"row_ids": row_ids, "all_ids": every_id, "batch_rows": batch_rows}
        keywords |= {"timeout": timeout, **policy}
        if resume:
            restart = {name: job.get(name) for name in ("after_steps", "new_world_size")}
            try:
                return check_resume(for_rank, **keywords, **restart)  # type: ignore[arg-type]
            except TooFewBatches:
                pass
        return check_loader(for_rank, **keywords)

    def judge(place: list[int]) -> tuple[list[tuple[str, str]], str]:
        result = check(point(place))
        errors = [(each.id, each.message) for each in result.findings if each.severity == "error"]
        return errors, result.doubts[0].message if result.verdict == "unknown" else ""

    def replay(place: list[int]) -> str:
        words = [f"{name}={value!r}" for name, value in (point(place) | policy).items()]
        by_name = {"row_ids": row_ids, "all_ids": all_ids, "batch_rows": batch_rows}
        words += [f"{name}={name}" for name, given in by_name.items() if given is not None]
        words += ["resume=True"] if resume else []
        return f"lockstep.fuzz_loader({function}, {', '.join(words)})"

    vary = [named_axis_text(name, each) for name, each in values.items()]
    asked = request(None, {"seed": seed}, vary=vary, cases=cases, seconds=seconds, subject=function)
    return Result("fuzz", _native.fuzz_loader(asked, judge, replay))
