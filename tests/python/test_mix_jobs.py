"""Whole training jobs on a Mix of Packed corpora."""

import random
from itertools import count
from pathlib import Path

import pytest
import torch

import lockstep
from lockstep.torch import ExactLoader, Mix, Packed
from test_packed import write

JOBS, EXAMPLES = Path(__file__).parent / "jobs", Path(__file__).parents[2] / "examples"


def assert_no_row_is_lost_or_repeated(result):
    result.assert_safe()
    assert {(each["unread"], each["repeated"]) for each in result.to_dict()["passes"]} == {(0, 0)}
    assert result.to_dict()["resume"] == {"skipped": 0, "reread": 0}


def test_the_pretraining_example_resumes_on_three_ranks(workplace):
    draw = random.Random(0)
    for corpus, documents in [("web", 70), ("code", 12)]:
        texts = [
            " ".join(f"w{draw.randrange(28)}" for _ in range(draw.randint(5, 60)))
            for _ in range(documents)
        ]
        write(Path(corpus, "0.parquet"), texts, column="text", row_group_size=10)
    restarts = [{"after_steps": 6, "world_size": 3}]
    result = lockstep.run(
        EXAMPLES / "pretrain.py", nproc_per_node=2, restarts=restarts, **workplace
    )
    assert_no_row_is_lost_or_repeated(result)
    assert (result.checks.rows.status, result.checks.resume.status) == ("passed", "passed")


@pytest.mark.nightly
@pytest.mark.parametrize("trainer", ["lightning", "accelerate", "trainer"])
def test_under_a_trainer_two_epochs_resume_on_three_ranks(trainer, tmp_path, workplace):
    """An epoch reads part of the first corpus, and goes round the second more than once."""
    tokens = count(1)
    corpora = [
        write(tmp_path / name, [[next(tokens) for _ in range(n % 9)] for n in range(documents)])
        for name, documents in [("web.parquet", 110), ("code.parquet", 14)]
    ]
    result = lockstep.run(
        JOBS / "exact_loader.py",
        trainer,
        "+".join(map(str, corpora)),
        nproc_per_node=2,
        restarts=[{"after_steps": 7, "world_size": 3}],
        **workplace,
    )
    assert_no_row_is_lost_or_repeated(result)


@pytest.fixture
def model():
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    sizes = {"vocab_size": 32, "hidden_size": 16, "intermediate_size": 16}
    return LlamaForCausalLM(LlamaConfig(num_hidden_layers=1, num_attention_heads=2, **sizes))


@pytest.fixture
def loader():
    """Four batches, in which the second corpus goes round twice."""
    corpora = [
        Packed([{"doc": document}] * times, column="doc", length=8)
        for document, times in [([3, 4, 5, 6], 8), ([7, 8], 8)]
    ]
    return ExactLoader(Mix(corpora, weights=[1, 1], rows=8), 2)


def test_the_trainer_takes_the_batches_as_they_are(model, loader, tmp_path):
    from transformers import Trainer, TrainingArguments

    from lockstep.transformers import ExactLoaderMixin

    class ExactTrainer(ExactLoaderMixin, Trainer):
        pass

    arguments = TrainingArguments(
        tmp_path, use_cpu=True, num_train_epochs=1, logging_steps=1, save_strategy="no"
    )
    trainer = ExactTrainer(model, arguments, train_dataset=loader)
    trainer.train()
    steps = [each for each in trainer.state.log_history if "loss" in each]
    assert [each["epoch"] for each in steps] == [0.25, 0.5, 0.75, 1]
    assert steps[-1]["loss"] < steps[0]["loss"]
    assert not model.config.use_cache  # With a cache, the model would ignore the boundaries.


def test_lightning_takes_the_batches_as_they_are(model, loader):
    import lightning

    losses = []

    class Module(lightning.LightningModule):
        def training_step(self, batch):
            losses.append(model(**batch, use_cache=False).loss)
            return losses[-1]

        def configure_optimizers(self):
            return torch.optim.SGD(model.parameters(), lr=0.1)

    lightning.Trainer(accelerator="cpu", max_epochs=2, barebones=True).fit(Module(), loader)
    assert len(losses) == 8 and losses[-1] < losses[0]


def test_accelerate_takes_the_batches_as_they_are(model, loader):
    from accelerate import Accelerator

    model, prepared = Accelerator(cpu=True).prepare(model, loader)
    losses = [model(**batch, use_cache=False).loss for batch in prepared]
    assert len(losses) == 4 and all(map(torch.isfinite, losses))
