"""The Hugging Face Trainer, with an ExactLoader as its `train_dataset`."""

import json
import math
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from transformers import TrainerCallback
from transformers.trainer_callback import ExportableState
from transformers.trainer_utils import get_last_checkpoint

from lockstep._stream.loader import ExactLoader
from lockstep._stream.states import batches_done_in

__all__ = ["ExactLoaderMixin"]


class _RestOfTheJob:
    """All the batches that are left, of however many epochs. The Trainer works out the length of an
    epoch once, and a resumed epoch has another, so it is given them as one."""

    def __init__(self, loader: ExactLoader, batches: int) -> None:
        self._loader, self._batches = loader, batches

    def __len__(self) -> int:
        return self._batches

    def __iter__(self) -> Iterator[Any]:
        return islice((batch for _ in count() for batch in self._loader), self._batches)


def _callback_for(loader: ExactLoader) -> Any:
    class ExactLoaderState(TrainerCallback, ExportableState):
        """Puts the loader's state in each checkpoint, and tells the Trainer where epochs end."""

        def __init__(self) -> None:
            self.epoch = loader.epoch

        def state(self) -> dict[str, Any]:
            return {"args": {}, "attributes": {}, "loader": loader.state_dict()}

        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            now = loader.state_dict()
            taken = batches_done_in(now) if now["epoch"] == loader.epoch else 0
            state.epoch = loader.epoch + taken / max(len(loader), 1)
            if self.epoch < loader.epoch:
                control.should_log |= args.logging_strategy == "epoch"
                control.should_evaluate |= args.eval_strategy == "epoch"
                control.should_save |= args.save_strategy == "epoch"
            self.epoch = loader.epoch

    return ExactLoaderState()


class ExactLoaderMixin:
    """Put it before Trainer, as in `class MyTrainer(ExactLoaderMixin, Trainer)`.

    The loader's own batch size, workers and `collate_fn` apply, and not those of the arguments.
    """

    args: Any
    train_dataset: Any

    def train(
        self, resume_from_checkpoint: str | bool | None = None, *args: Any, **keywords: Any
    ) -> Any:
        trainer: Any = super()
        loader, settings = self.train_dataset, self.args
        if not isinstance(loader, ExactLoader):
            raise ValueError("ExactLoaderMixin needs an ExactLoader as train_dataset")
        steps_done, folder = 0, resume_from_checkpoint
        if folder is True:
            folder = get_last_checkpoint(settings.output_dir)  # type: ignore[no-untyped-call]
        if folder:
            state = json.loads(Path(str(folder), "trainer_state.json").read_text())
            if "ExactLoaderState" not in state["stateful_callbacks"]:
                raise ValueError(f"{folder} was not saved with an ExactLoader")
            loader.load_state_dict(state["stateful_callbacks"]["ExactLoaderState"]["loader"])
            steps_done = state["global_step"]

        given = settings.max_steps, settings.ignore_data_skip
        accumulation = settings.gradient_accumulation_steps
        if settings.max_steps > 0:
            batches = max(settings.max_steps - steps_done, 0) * accumulation
        elif settings.num_train_epochs % 1:
            raise ValueError("with an ExactLoader, give whole epochs or else max_steps")
        else:
            batches = loader.batches_left(int(settings.num_train_epochs))
        if loader.batches_left(loader.epoch + 2) == 0:
            raise ValueError("the ExactLoader has too few rows for a batch on every rank")
        if steps_done + batches == 0:
            raise ValueError(
                f"the ExactLoader has already done {loader.epoch} epochs: make a new one"
            )
        self._exact_batches = _RestOfTheJob(loader, batches)
        settings.max_steps = steps_done + math.ceil(batches / accumulation)
        settings.ignore_data_skip = True
        callback = _callback_for(loader)
        trainer.add_callback(callback)
        try:
            return trainer.train(resume_from_checkpoint, *args, **keywords)
        finally:
            settings.max_steps, settings.ignore_data_skip = given
            trainer.remove_callback(callback)

    def get_train_dataloader(self) -> Any:
        return getattr(self, "_exact_batches", self.train_dataset)
