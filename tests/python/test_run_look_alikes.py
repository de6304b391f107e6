"""Faults beside the healthy jobs that resemble them."""

import ast
from pathlib import Path

import pytest

import lockstep
from verdicts import summary

FOLDER = Path(__file__).parent / "jobs"
SCRIPTS = {
    "look_alikes.py": [],
    "frameworks.py": [],
    "long_passes.py": [],
    "events.py": [],
    "resumes.py": [{"after_steps": 5}],
}
JOBS = {
    (script, node.name): ast.get_docstring(node)
    for script in SCRIPTS
    for node in ast.parse((FOLDER / script).read_text()).body
    if isinstance(node, ast.FunctionDef)
    and [ast.unparse(each) for each in node.decorator_list] == ["job"]
}


@pytest.mark.parametrize("script, job", JOBS)
def test_a_job_gets_its_verdict(script, job, workplace):
    if job == "writes_elsewhere" and workplace["no_sandbox"]:
        pytest.skip("this system forbids the sandbox")
    result = lockstep.run(FOLDER / script, job, "{out}", restarts=SCRIPTS[script], **workplace)
    assert summary(result) == " ".join(sorted(JOBS[script, job].split())), str(result)


def test_a_pass_that_max_steps_cuts_off_is_still_judged_to_its_end(workplace):
    example = FOLDER.parents[2] / "examples/train.py"
    stream = FOLDER / "long_passes.py", "uneven_stream", "{out}"
    for words, ranks in (([example], 4), (stream, 2)):
        result = lockstep.run(*words, world_size=ranks, max_steps=3, **workplace)
        assert result.findings[0].id == "unequal-steps" and result.outcome == "stuck", str(result)


def test_a_finding_in_a_short_pass_gives_the_real_batch(workplace):
    job = "one_batch_more_at_the_end_of_two_million_rows"
    result = lockstep.run(FOLDER / "long_passes.py", job, "{out}", world_size=2, **workplace)
    text = " ".join(str(result).split())
    assert "at or after batch 125,001" in text and "batch 125,001 of epoch 1" in text, text
