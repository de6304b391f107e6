"""Jobs that are written for GPUs: their sharding really runs, and NCCL's rules apply."""

import re
from pathlib import Path

import pytest

import lockstep
from verdicts import lines_of, summary

GPU = Path(__file__).parents[1] / "data/scripts/gpu"
NCCL_FAULTS = {
    "bad_cpu_tensor": "wrong-device",
    "bad_no_set_device": "wrong-device",
    "bad_object_no_set_device": "wrong-device",
    "bad_global_rank": "wrong-device",
    "bad_cpu_model": "wrong-device",
    "bad_noncontiguous": "unsupported-call",
    "bad_bor": "unsupported-call",
    "bad_monitored_barrier": "unsupported-call",
    "bad_sparse": "unsupported-call",
    "bad_async_save": "unsupported-call",
    "bad_irecv_first": "collective-mismatch",
}
NCCL_CASES = sorted(set(re.findall(r'"((?:bad|ok)_\w+)"', (GPU / "nccl_cases.py").read_text())))


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("accelerate_cases.py join", None),
        ("accelerate_cases.py fsdp1", 26),
        ("accelerate_cases.py fsdp2", 26),
        ("accelerate_cases.py fsdp2-healthy", None),
        ("trainer_fsdp.py fsdp", 13),
        ("trainer_fsdp.py fsdp healthy", None),
        ("trainer_fsdp.py deepspeed", 13),
        ("trainer_fsdp.py deepspeed healthy", None),
        ("fabric_fsdp.py", None),
        ("fsdp2_divide_factor.py", None),
        ("spawn_case.py", 4),
    ],
)
def test_a_job_fails_only_where_it_would_on_gpus(command, line, workplace, needs):
    script, *args = command.split()
    needs(*{"deepspeed"} & set(args))
    result = lockstep.run(GPU / script, *args, **workplace)
    assert result.verdict == ("unsafe" if line else "safe"), str(result)
    assert line is None or line in lines_of(result), str(result)


@pytest.mark.parametrize("case", NCCL_CASES)
def test_a_call_is_judged_by_the_rules_of_nccl(case, workplace):
    shape = {"nnodes": 2, "nproc_per_node": 1} if case == "bad_global_rank" else {}
    result = lockstep.run(GPU / "nccl_cases.py", case, **shape, **workplace)
    assert summary(result) == NCCL_FAULTS.get(case, "safe"), str(result)
    warnings = {each.id for each in result.findings if each.severity == "warning"}
    assert ("group-order" in warnings) == (case == "bad_two_groups"), str(result)


def test_a_global_rank_is_a_right_device_on_one_node(workplace):
    lockstep.run(GPU / "nccl_cases.py", "bad_global_rank", **workplace).assert_safe()


def test_without_deepspeed_its_job_is_unknown(workplace, monkeypatch, tmp_path):
    Path("deepspeed.py").write_text("raise ImportError('not here')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert lockstep.run(GPU / "trainer_fsdp.py", "deepspeed", **workplace).verdict == "unknown"
