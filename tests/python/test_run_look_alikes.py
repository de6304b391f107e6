"""Faults beside the healthy jobs that resemble them."""

import ast
from pathlib import Path

import pytest

import lockstep

FOLDER = Path(__file__).parent / "jobs"
SCRIPTS = {"look_alikes.py": [], "frameworks.py": [], "resumes.py": [{"after_steps": 5}]}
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
    errors = [finding.id for finding in result.findings if finding.severity == "error"]
    assert sorted(errors or [result.verdict]) == sorted(JOBS[script, job].split()), str(result)
