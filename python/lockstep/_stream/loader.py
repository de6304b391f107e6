"""A loader of sharded data that keeps ranks in step, loses no row, and resumes on any shape."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from torch.utils.data import DataLoader, DistributedSampler

from lockstep._arguments import checked_seed, whole_number
from lockstep._callers import frame_of
from lockstep._place import place_in_job
from lockstep._stream.accelerate import Schedulers, allow_uneven_gathers
from lockstep._stream.agreement import Agreement
from lockstep._stream.lightning import exempt_from_rebuild, renew_length
from lockstep._stream.open_data import source_of
from lockstep._stream.position import Iteration, Position, calls_next
from lockstep._stream.progress import MODES, Progress, Shape
from lockstep._stream.states import States
from lockstep._stream.worker import Batches

PEEKS_BEFORE_WARNING = 5


class _Epochs(DistributedSampler[Any]):
    """Loops call `loader.sampler.set_epoch`, and frameworks leave a sampler of this class alone."""

    def __init__(self, loader: "ExactLoader") -> None:
        self._loader = loader

    def set_epoch(self, epoch: int) -> None:
        # Fabric counts the passes of this process, and so would name epoch 0 after a resume.
        if not frame_of("lightning.fabric.wrappers", "lightning_fabric.wrappers"):
            self._loader.set_epoch(epoch)

    def __iter__(self) -> Iterator[Any]:
        raise TypeError(
            "an ExactLoader cannot be built again from its parts, as skip_first_batches does. "
            "Resume it with load_state_dict, or with accelerator.register_for_checkpointing"
        )


class ExactLoader(DataLoader[Any]):
    """Every rank gets as many batches, no row is padded, and a pass resumes on any cluster.

    `data` is paths, folders, globs or fsspec URLs, as for `lockstep.count`; or a map-style dataset;
    or an object with `rows`, a count for each shard, and `read(shard, start, stop)`; or a
    Packed or a Mix.

    Blocks are read in a shuffled order, and rows are shuffled within windows of `shuffle_window`.
    `transform` gets each row, and `collate_fn` each batch of rows. `rank` and `world_size` default
    to those of the process group when a pass begins. With `mode="predict"` every row is read, even
    if some ranks then have one batch fewer.
    """

    batch_size: int

    def __init__(
        self,
        data: Any,
        batch_size: int,
        *,
        num_workers: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        shuffle_window: int | None = None,
        min_batch_size: int = 1,
        grad_accum: int = 1,
        mode: str = "train",
        columns: Sequence[str] | None = None,
        transform: Callable[[Any], Any] | None = None,
        collate_fn: Callable[[list[Any]], Any] | None = None,
        manifest: str | os.PathLike[str] | None = None,
    ) -> None:
        batch_size = whole_number("batch_size", batch_size, 1, 2**31)
        num_workers = whole_number("num_workers", num_workers, 0, 1024)
        self._min_batch_size = whole_number("min_batch_size", min_batch_size, 0, batch_size)
        self._grad_accum = whole_number("grad_accum", grad_accum, 1, 2**31)
        if mode not in MODES:
            raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
        self._mode, self._given_place = mode, (rank, world_size)
        if rank is not None and world_size is not None:
            place_in_job(rank, world_size)
        self._seed = checked_seed(seed) % 2**64 if shuffle else None
        self._given_window = self._window = (
            None if shuffle_window is None else whole_number("shuffle_window", shuffle_window, 1)
        )
        self._transform, self._collate_fn = transform, collate_fn

        self._agreement = Agreement(world_size)
        try:
            self._source = source_of(data, columns, manifest)
        except Exception as error:
            facts = {"data": f"none that it can read ({error})"}
            self._agreement.publish(lambda: facts)
            raise
        self._states, self._schedulers = States(self._source), Schedulers()
        self._position = Position(self._whole_pass(0))
        self._peeks = 0
        rows: Any = range(self._position.start.rows)
        super().__init__(rows, batch_size, sampler=_Epochs(self), num_workers=num_workers)
        self._agreement.publish(self._facts)
        exempt_from_rebuild(ExactLoader)

    @property
    def epoch(self) -> int:
        """The epoch of the next pass."""
        return self._position.start.epoch + self._position.has_ended

    @property
    def _is_accelerate_prepared(self) -> bool:
        """accelerate's `prepare` asks this, and then leaves the loader as it is."""
        allow_uneven_gathers()
        return True

    @_is_accelerate_prepared.setter
    def _is_accelerate_prepared(self, _: bool) -> None:
        """`prepare` marks all that it returns."""

    def set_epoch(self, epoch: int) -> None:
        """Begins that epoch. Naming the one that was just resumed keeps its place."""
        position = self._position
        if whole_number("epoch", epoch) == position.start.epoch and (
            position.was_loaded or not position.has_ended
        ):
            position.resumed_at_epoch_end |= position.has_ended
            position.has_ended = False
            position.rewind()
        else:
            self._position = Position(self._whole_pass(epoch))

    def __len__(self) -> int:
        """The batches of the whole pass: those that are done, and those that are left."""
        self._schedulers.note_length()
        return self._batches_done() + self._batches_to_come()

    def batches_left(self, until_epoch: int) -> int:
        """From the start of the next pass to that of a later epoch."""
        if until_epoch <= self.epoch:
            return 0
        in_an_epoch = self._whole_pass(0).on(self._shape()).batches_of(self._rank())
        return self._batches_to_come() + in_an_epoch * (until_epoch - self.epoch - 1)

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        """In training it goes on where the last iterator was broken off, unless that peeked."""
        self._agreement.publish(self._facts)
        self._agreement.wait()
        before = position = self._position
        if self._mode != "train" and not position.has_ended and not position.open_loops:
            position.rewind()
        start = self._next_start()
        if position.has_ended:
            position = self._position = Position(self._whole_pass(self.epoch))
        frame = inspect.currentframe()
        one_batch_is_a_peek = (
            before.open_loops > 0 or position.batches_done > 0 or calls_next(frame and frame.f_back)
        )
        del frame
        iteration = Iteration(position, start)
        try:
            with self._schedulers.stepping_once():
                for batch in self._batches(start, position):
                    self._agreement.compare_again()
                    iteration.hand_out()
                    if iteration.is_loop:
                        self._peeks = 0
                    yield batch
        except GeneratorExit:
            if not iteration.is_loop:
                self._end_peek(position, before, one_batch_is_a_peek)
            raise
        finally:
            iteration.close()
        iteration.end_pass()
        self._peeks = 0

    def _end_peek(self, position: Position, before: Position, is_certain: bool) -> None:
        """A loop that ended after one batch may have trained on it, so a state counts that."""
        if is_certain:
            position.after_first_batch = None
            if self._position is position:
                self._position = before
        self._peeks += 1
        if self._peeks == PEEKS_BEFORE_WARNING:
            warnings.warn(
                "ExactLoader takes an iterator that gives one batch for a peek, and so gives that "
                "batch again. To train on it, keep one iterator and call next on that",
                stacklevel=2,
            )

    def _batches(self, start: Progress, position: Position) -> Iterator[Any]:
        if position.resumed_at_epoch_end:
            return iter(())
        self._source.check_empty_shards()
        if dropped := start.plan().dropped:
            warnings.warn(
                f"ExactLoader leaves {dropped} of {start.rows} rows unread in each such pass: they "
                'are too few for a batch on every rank. mode="predict" reads them all',
                stacklevel=3,
            )
        batches = Batches(
            self._source,
            start,
            self._rank(),
            self._window_rows(),
            self._seed,
            self._transform,
            self._collate_fn,
        )
        return iter(
            DataLoader(
                batches,
                None,
                num_workers=self.num_workers,
                collate_fn=batches.collate,
                worker_init_fn=self.worker_init_fn,
            )
        )

    def state_dict(self, steps_done: int | None = None) -> dict[str, Any]:
        """The same on every rank. A loop that fetches ahead gives the batches that it has trained
        on since this pass was started or resumed."""
        handed = self._position.batches_handed_out
        done = handed if steps_done is None else whole_number("steps_done", steps_done, 0, handed)
        window = None if self._seed is None else self._window_rows()
        return self._states.write(
            self._position.progress_to_save(done), {"seed": self._seed, "shuffle_window": window}
        )

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Goes on from the first row that was not handed out, on any shape."""
        order = {"seed": self._seed}
        if self._seed is not None and self._given_window is not None:
            order["shuffle_window"] = self._given_window
        start = self._states.read(state, order)
        if self._seed is not None:
            self._window = whole_number(
                "the state's shuffle_window", state.get("shuffle_window"), 1
            )
        self._position = Position(
            start if start.stages else self._whole_pass(start.epoch),
            has_ended=bool(start.stages) and start.taken == start.plan().steps,
            was_loaded=True,
        )
        renew_length(self)

    def _facts(self) -> dict[str, Any]:
        """What every rank must have alike."""
        fingerprint = self._states.fingerprint(len(self._source))[:12]
        return {
            "data": f"{self._source.summary()} (fingerprint {fingerprint})",
            **self._shape()._asdict(),
            "mode": self._mode,
            "shuffle": self._seed is not None,
            "seed": self._seed,
            "shuffle_window": self._given_window,
        }

    def _window_rows(self) -> int:
        self._window = self._window or self._source.usual_window()
        return self._window

    def _rank(self) -> int:
        return place_in_job(*self._given_place)[0]

    def _shape(self) -> Shape:
        return Shape(
            place_in_job(*self._given_place)[1],
            max(self.num_workers, 1),
            self.batch_size,
            self._min_batch_size,
            self._grad_accum,
            MODES.index(self._mode),
        )

    def _next_start(self) -> Progress:
        position = self._position
        start = self._whole_pass(self.epoch) if position.has_ended else position.next_start
        return start.on(self._shape())

    def _batches_done(self) -> int:
        return sum(taken for _, taken in self._next_start().stages)

    def _batches_to_come(self) -> int:
        if self._position.resumed_at_epoch_end and not self._position.has_ended:
            return 0
        start = self._next_start()
        return start.batches_of(self._rank()) - start.taken

    def _whole_pass(self, epoch: int) -> Progress:
        shards = len(self._source)
        return Progress(epoch, shards, sum(self._source.block_rows_of_first(shards)))
