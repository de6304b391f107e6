"""FSDP, DeepSpeed and Join really run under accelerate, the Trainer and Fabric."""

import importlib.util
from pathlib import Path

import pytest

import lockstep

GPU = Path(__file__).parents[1] / "data/scripts/gpu"
needs_deepspeed = pytest.mark.skipif(
    not importlib.util.find_spec("deepspeed"), reason="DeepSpeed is not installed"
)


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("accelerate_cases.py join", None),
        ("accelerate_cases.py fsdp1", 26),
        ("accelerate_cases.py fsdp2", 26),
        ("accelerate_cases.py fsdp2-healthy", None),
        ("trainer_fsdp.py fsdp", 13),
        ("trainer_fsdp.py fsdp healthy", None),
        ("fabric_fsdp.py", None),
        pytest.param("trainer_fsdp.py deepspeed", 13, marks=needs_deepspeed),
        pytest.param("trainer_fsdp.py deepspeed healthy", None, marks=needs_deepspeed),
    ],
)
def test_a_job_hangs_only_where_it_would_on_gpus(command, line, workplace):
    script, *args = command.split()
    result = lockstep.run(GPU / script, *args, **workplace)
    assert result.verdict == ("unsafe" if line else "safe"), result
    assert line is None or result.findings[0].sites[0].line == line


def test_without_deepspeed_its_job_is_unknown(workplace, monkeypatch, tmp_path):
    Path("deepspeed.py").write_text("raise ImportError('not here')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert lockstep.run(GPU / "trainer_fsdp.py", "deepspeed", **workplace).verdict == "unknown"
