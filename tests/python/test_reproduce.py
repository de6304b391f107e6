import ast
import json
import random
import subprocess
import sys

import pytest

import lockstep


def scripts(*scenarios):
    lines = "\n".join(json.dumps(scenario) for scenario in scenarios)
    command = ["lockstep", "reproduce", "-", "--format=json"]
    output = subprocess.run(command, input=lines, capture_output=True, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def settings(script):
    assignments = (node for node in ast.parse(script).body if isinstance(node, ast.Assign))
    literal = (node for node in assignments if not isinstance(node.value, ast.Call | ast.IfExp))
    return {ast.unparse(node.targets[0]): ast.literal_eval(node.value) for node in literal}


def explicit(*steps, **keys):
    batches = [[[4, count]] for count in steps]
    return {"strategy": "explicit", "batches": batches, "batch_size": 4, **keys}


HUGE = {"strategy": "tzrec-legacy", "world_size": 1024, "batch_size": 512}


@pytest.mark.parametrize(
    ("outcome", "scenario"),
    [
        ("stuck", explicit(10**12, 10**12 + 1)),
        ("crashed", {**HUGE, "rows": 1024 * (512 * 10**6 + 1), "batch_norm": True}),
        ("drifted", explicit(3, 4, epochs=2, max_steps=6)),
        ("completed", explicit(5, 7, grad_accum=4, sync="step")),
        ("stuck", explicit(5, 7, grad_accum=4, trainer="lightning")),
        ("stuck", explicit(10**9, 10**9 + 1, mode="predict", wrapper="fsdp")),
        ("drifted", explicit(3, 4, max_steps=10**6, trainer="hf-trainer")),
        ("completed", explicit(5, 7, grad_accum=4, trainer="hf-trainer")),
    ],
)
def test_a_script_ends_as_predicted(outcome, scenario, tmp_path):
    (result,) = scripts(scenario)
    assert result["outcome"] == outcome
    (tmp_path / "job.py").write_text(result["script"])
    ran = subprocess.run(
        [sys.executable, tmp_path / "job.py"], capture_output=True, text=True, timeout=300
    )
    assert ran.stdout.startswith(f"predicted: {outcome}")
    assert ran.stdout.endswith(f"outcome: {outcome}\n"), ran.stderr
    assert ran.returncode == (outcome in ("stuck", "crashed"))


def test_a_long_job_becomes_a_short_one_with_the_same_outcome():
    draw = random.Random(2)
    scenarios = []
    for _ in range(400):
        steps = draw.randint(300, 400)
        scenario = explicit(
            *(steps + draw.choice([0, 0, 0, 1, 2, 30]) for _ in range(draw.randint(1, 9))),
            grad_accum=draw.choice([1, 2, 4, 50]),
            flush_accum=draw.random() < 0.3,
            sync=draw.choice(["batch", "step"]),
            batch_norm=draw.random() < 0.5,
            epochs=draw.choice([1, 1, 2, 9]),
            epoch_end=draw.choice(["none", "barrier"]),
            max_steps=draw.choice([None, None, draw.randint(1, 700)]),
        )
        if draw.random() < 0.3:
            draw.choice(scenario["batches"]).append([1, 1])
        scenarios.append(scenario)
    lengths = []
    for scenario, result in zip(scenarios, scripts(*scenarios), strict=True):
        made = settings(result["script"])
        assert made["PREDICTED"] == lockstep.simulate(scenario).outcome
        lengths.append(max(sum(count for _, count in rank) for rank in made["BATCHES"][0]))
    assert sum(length > 200 for length in lengths) <= 4


def test_shuffled_shards_come_in_an_order_that_fails():
    job = {"strategy": "hf-datasets", "rows": [8, 8, 4, 4], "world_size": 2, "batch_size": 4}
    given, shuffled = scripts(job, {**job, "variant": "split", "shuffle_shards": True})
    assert (given["outcome"], shuffled["outcome"]) == ("completed", "stuck")


def test_names_never_become_code():
    plain = {"strategy": "torch-sampler", "rows": [9], "batch_size": 2}
    named, unnamed = scripts({**plain, "sources": ['"""\nimport this\\']}, plain)
    assert named["script"] == unnamed["script"]


def test_an_outcome_that_a_loop_cannot_show_is_refused():
    throttled = {"session_counts": "per-worker", "session_rate": 1, "num_workers": 8}
    (result,) = scripts({"strategy": "reference", "rows": [64], "batch_size": 2, **throttled})
    assert "cannot show read sessions" in result["error"]
