import ast
import inspect
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lockstep
from lockstep import _keywords

EXAMPLES = Path(__file__).parents[2] / "examples"
ONE_ROW = {"strategy": "tzrec-legacy", "rows": [8193], "batch_size": 1024, "batch_norm": True}


@pytest.mark.parametrize(
    ("verb", "scenario", "options", "flags"),
    [
        ("check", ONE_ROW, {}, []),
        ("check", ONE_ROW, {"allow": "small-batch"}, ["--allow=small-batch"]),
        ("check", {"rows": [9], "batch_size": 2}, {}, []),
        ("plan", {"rows": [13, 13], "world_size": 2, "batch_size": 4}, {"rank": 1}, ["--rank=1"]),
        ("simulate", ONE_ROW, {"seeds": 3}, ["--seeds=3"]),
        ("ring", {"elements": 27, "world_size": 4, "scheme": "truncate"}, {}, []),
        ("fuzz", {"strategy": "exact"}, {"cases": 50}, ["--cases=50"]),
        ("advise", ONE_ROW, {}, []),
        (
            "sweep",
            ONE_ROW,
            {"vary": {"world_size": range(1, 9, 2), "drop_last": (True, False), "mode": ["eval"]}},
            ["--vary=world_size=1..7:2", "--vary=drop_last=true,false", "--vary=mode=eval"],
        ),
    ],
)
def test_a_verb_answers_as_the_program_does(verb, scenario, options, flags, tmp_path):
    def program(form):
        command = ["lockstep", verb, tmp_path / "job.json", f"--format={form}", *flags]
        return subprocess.run(command, capture_output=True, text=True).stdout

    (tmp_path / "job.json").write_text(json.dumps(scenario))
    result = getattr(lockstep, verb)(**scenario, **options)
    assert result.to_dict() == json.loads(program("json"))
    assert f"{result}\n" == program("text")
    assert result._repr_html_() == program("html")


def test_fields_are_attributes():
    result = lockstep.check(**ONE_ROW)
    assert (result.verdict, result.findings[0].id, result.steps) == ("unsafe", "small-batch", [9])
    assert result.scenario == ONE_ROW
    with pytest.raises(AttributeError, match="there are schema, verdict"):
        _ = result.outcome


@pytest.mark.parametrize("scenario", [ONE_ROW, {"rows": 8, "batch_size": 4}])
def test_only_safe_passes(scenario):
    result = lockstep.check(scenario)
    assert not result
    with pytest.raises(AssertionError, match=result.verdict.upper()):
        result.assert_safe()
    lockstep.check(result, strategy="exact").assert_safe()


def test_values_are_taken_as_people_pass_them():
    plain = lockstep.check(strategy="exact", rows=[5, 7], batch_size=4, batch_norm=True).to_dict()
    for rows in [(5, 7), np.array([5, 7]), [np.int32(5), 7], range(5, 8, 2), iter([5, 7])]:
        keys = {"batch_size": np.int64(4), "batch_norm": np.True_, "world_size": None}
        assert lockstep.check(strategy="exact", rows=rows, **keys).to_dict() == plain
    from_file = lockstep.check(EXAMPLES / "uneven-shards.toml")
    files = sorted((EXAMPLES / "data").glob("*.parquet"))
    assert lockstep.check(from_file, data=files).steps == from_file.steps


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"batch_size": "8"}, "batch_size must be a whole number, not '8'"),
        ({"batch_size": 1.5}, "batch_size must be a whole number, not 1.5"),
        ({"batch_size": True}, "batch_size must be a whole number, not true"),
        ({"world_size": 2**70}, "over the limit of 2\\^20"),
        ({"worldsize": 2}, "world_size"),
        ({"allow": ["smal-batch"]}, "small-batch"),
        ({"rows": object()}, "expected a number"),
        ({"read_ms": float("nan")}, "float"),
    ],
)
def test_bad_input_has_the_programs_message(keys, message):
    with pytest.raises(ValueError, match=message):
        lockstep.check(**{**ONE_ROW, **keys})


def test_a_sweep_with_invalid_points_is_not_safe():
    assert not lockstep.sweep(strategy="exact", rows=64, vary={"batch_size": range(3)})


def test_the_keywords_types_are_those_of_the_key_table():
    writer = runpy.run_path(str(Path(__file__).parents[2] / "python/write_keywords.py"))
    written = ast.parse(writer["module_text"]())
    assert ast.dump(ast.parse(inspect.getsource(_keywords))) == ast.dump(written), (
        "run ./dev python"
    )


def python(code):
    command = [sys.executable, "-c", f"import lockstep, sys\n{code}"]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_torch_and_numpy_are_not_imported():
    code = (
        "lockstep.check_loader(lambda *_: [[1, 2]], 2); print({'torch', 'numpy'} & {*sys.modules})"
    )
    assert python(code) == "set()\n"


@pytest.mark.parametrize(
    "call",
    [
        "sweep(strategy='exact', batch_size=8, vary={'rows': range(1, 10**15)}, threads=2)",
        "fuzz(cases=10**15)",
        "fuzz(lockstep.plan, cases=10**15)",
        "simulate(strategy='exact', rows=10**15, batch_size=1, budget=10**18)",
    ],
)
def test_an_endless_call_releases_the_gil_and_answers_ctrl_c(call):
    code = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    lockstep.{call}
except KeyboardInterrupt:
    print(lockstep.check(strategy='exact', rows=8, batch_size=4).verdict)
"""
    assert python(code) == "safe\n"


def test_gate_count_and_reproduce_are_the_programs(tmp_path):
    examples = Path(__file__).parents[2] / "examples"
    assert lockstep.gate(examples / "healthy").passed == 20
    assert not lockstep.gate(examples / "uneven-shards.toml")
    with pytest.raises(ValueError, match=r"missing\.toml"):
        lockstep.gate(tmp_path / "missing.toml")

    (tmp_path / "a.csv").write_text("1\n2\n")
    counted = lockstep.count(tmp_path, csv_header=False)
    assert counted
    assert str(counted) == f"name,rows\n{tmp_path}/a.csv,2"

    hang = lockstep.reproduce(examples / "uneven-shards.toml")
    assert (hang.outcome, "torch.distributed" in hang.script) == ("stuck", True)
