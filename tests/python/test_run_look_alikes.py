"""Faults beside the healthy jobs that resemble them. One sweep runs them all, to import once."""

import ast
import csv
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent / "jobs/look_alikes.py"
JOBS = {
    node.name: ast.get_docstring(node)
    for node in ast.parse(SCRIPT.read_text()).body
    if isinstance(node, ast.FunctionDef) and node.decorator_list
}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory, has_sandbox):
    jobs = [name for name in JOBS if has_sandbox or name != "writes_elsewhere"]
    command = ["lockstep", "sweep", "--run", f"{SCRIPT} {{job}} {{out}}", "--format", "csv"]
    command += ["--vary", "job=" + ",".join(jobs), *([] if has_sandbox else ["--no-sandbox"])]
    ran = subprocess.run(
        command, cwd=tmp_path_factory.mktemp("jobs"), capture_output=True, text=True
    )
    assert ran.returncode == 1, ran.stderr
    return {
        row["job"]: row["errors"] or row["verdict"]
        for row in csv.DictReader(ran.stdout.splitlines())
    }


@pytest.mark.parametrize("job", JOBS)
def test_a_job_gets_its_verdict(job, verdicts, has_sandbox):
    if job == "writes_elsewhere" and not has_sandbox:
        pytest.skip("this system forbids the sandbox")
    assert verdicts[job] == JOBS[job]
