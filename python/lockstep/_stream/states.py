"""A pass's place as a dict that survives JSON, and back."""

import hashlib
from collections.abc import Mapping
from typing import Any

from lockstep._arguments import require_same_order, whole_number
from lockstep._stream.progress import MODES, Progress, Shape, Stage
from lockstep._stream.sources import Source

VERSION = 2


class States:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._fingerprints: dict[tuple[int, int], str] = {}

    def fingerprint(self, shards: int, version: int = VERSION) -> str:
        """Of the first so many shards' names and rows."""
        if (shards, version) not in self._fingerprints:
            names = self._source.base_names if version == 1 else self._source.names
            text = repr((names(shards), self._source.block_rows_of_first(shards)))
            self._fingerprints[shards, version] = hashlib.sha256(text.encode()).hexdigest()[:32]
        return self._fingerprints[shards, version]

    def write(self, place: Progress, order: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "version": VERSION,
            **order,
            "shards": place.shards,
            "fingerprint": self.fingerprint(place.shards),
            "epoch": place.epoch,
            "stages": [_stage_as_list(stage) for stage in place.stages if stage.taken],
        }

    def read(self, state: Mapping[str, Any], order: Mapping[str, Any]) -> Progress:
        """`order` has the settings that the state must have been saved with."""
        version = state.get("version") if isinstance(state, Mapping) else None
        if version not in (1, VERSION) or "stages" not in state:
            raise ValueError(
                f"this is no state of an ExactLoader of version 1 or {VERSION}: "
                f"its version is {version!r}"
            )
        require_same_order(state, order, "loader")
        shards, mine = whole_number("the state's shards", state.get("shards")), len(self._source)
        if shards > mine or state.get("fingerprint") != self.fingerprint(shards, version):
            why = self._source.why_state_differs(shards)
            raise ValueError(f"the state was saved for other data: {why}")
        epoch = whole_number("the state's epoch", state.get("epoch"))
        place = Progress(
            epoch, shards, sum(self._source.block_rows_of_first(shards)), _stages(state["stages"])
        )
        if place.stages and place.taken > place.plan().steps:
            raise ValueError("the state is damaged: it counts more batches than its pass has")
        return place


def batches_done_in(state: Mapping[str, Any]) -> int:
    """The batches that each rank had taken in the state's epoch, on all its shapes."""
    return sum(taken for _, taken in _stages(state["stages"]))


def _stage_as_list(stage: Stage) -> list[int]:
    *sizes, mode = stage.shape
    return [*sizes, stage.taken, mode]


def _stage_of(numbers: Any) -> Stage:
    """A state of version 1 has no mode, and was saved in training."""
    sizes, taken, mode = numbers[:5], numbers[5], numbers[6] if len(numbers) > 6 else 0
    shape = Shape._make([*map(int, sizes), whole_number("a mode", mode, 0, len(MODES) - 1)])
    return Stage(shape, whole_number("a stage", taken))


def _stages(listed: Any) -> tuple[Stage, ...]:
    try:
        return tuple(map(_stage_of, listed))
    except (TypeError, IndexError) as error:
        raise ValueError(f"the state is damaged: its stages are {listed!r:.200}") from error
