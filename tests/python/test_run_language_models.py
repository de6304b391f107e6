"""Fine-tuning and pretraining jobs, from their own launch lines and at their own sizes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lockstep
from verdicts import line_with, lines_of, summary

LLM = Path(__file__).parents[1] / "data/scripts/llm"
RESTART = [{"after_steps": 6}]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = shutil.copytree(LLM, tmp_path_factory.mktemp("llm") / "job")
    subprocess.run([sys.executable, "mkdata.py"], cwd=folder, check=True)
    return folder


@pytest.fixture
def run(prepared, workplace, monkeypatch):
    if workplace["no_sandbox"]:
        pytest.skip("these jobs write in their own folder")
    monkeypatch.chdir(prepared)
    return lambda line, **keywords: lockstep.run(*line.split(), **keywords, **workplace)


@pytest.mark.parametrize(
    ("bug", "code"),
    [("", ""), ("save", "save_model"), ("sample", "model.generate"), ("eval", ".evaluate()")],
)
def test_a_slurm_script_that_tunes_a_70b_model(bug, code, run, needs):
    needs("trl", "peft")
    result = run(f"MODEL=m70b BUG={bug} job.sbatch")
    assert result.verdict == ("unsafe" if bug else "safe"), str(result)
    assert not bug or line_with(LLM / "sft.py", code) in lines_of(result), str(result)


@pytest.mark.parametrize("bug", ["", "save"])
@pytest.mark.parametrize(
    "line",
    [
        "accelerate launch --config_file fsdp.yaml trainer.py",
        "deepspeed --num_gpus 2 trainer.py --deepspeed zero3.json",
    ],
)
def test_a_save_on_one_rank_hangs_a_sharded_trainer(line, bug, run, needs):
    needs(line.split()[0])
    result = run(f"BUG={bug} {line}")
    assert result.verdict == ("unsafe" if bug else "safe"), str(result)
    assert not bug or line_with(LLM / "trainer.py", "save_model") in lines_of(result), str(result)


@pytest.mark.parametrize("bug", ["", "--bug"])
def test_a_small_model_stops_generating_at_another_length_on_each_rank(bug, run):
    result = run(f"rollout.py --model m7b {bug}")
    assert result.verdict == ("unsafe" if bug else "safe"), str(result)
    assert not bug or line_with(LLM / "rollout.py", "model.generate") in lines_of(result)
    assert any(each.startswith("a small Llama") for each in result.stand_ins)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "safe"),
        ("--model-first", "safe"),
        pytest.param("--together --steps 1000", "safe", marks=pytest.mark.nightly),
        ("--model-first --bug rank0data", "resume-repeats-rows resume-skips-rows"),
        ("--model-first --bug buffer", "resume-repeats-rows resume-skips-rows"),
        ("--bug nodata", "resume-repeats-rows resume-skips-rows"),
        ("--bug nosplit", "repeated-rows"),
    ],
)
def test_the_resume_of_a_packed_stream(flags, expected, run, needs):
    needs("torchdata")
    result = run(f"pretrain.py {flags}", restarts=RESTART, inject="none")
    assert summary(result) == expected, str(result)
    assert result.checks.resume.status == ("failed" if "resume" in expected else "passed")


def test_the_popular_families_are_made_small(workplace, tmp_path):
    families = "llama mistral mixtral qwen2 qwen3 qwen3_moe gemma2 phi3 gpt2 gpt_neox deepseek_v3"
    families += " recurrent_gemma"  # It runs only with all of its layers.
    job = LLM.parents[2] / "bench/causal_models.py"
    result = lockstep.run(
        job,
        *families.split(),
        world_size=1,
        inject="none",
        logs=tmp_path,
        timeout=2400,
        **workplace,
    )
    printed = (tmp_path / "rank-0.log").read_text().splitlines()
    assert {f"{family} stepped" for family in families.split()} <= set(printed), printed
    assert sum(each.startswith("a small") for each in result.stand_ins) == len(families.split())
