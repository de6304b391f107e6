"""Faults beside the healthy jobs that resemble them. One sweep runs them all, to import once."""

import ast
import csv
import functools
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "jobs"
SCRIPTS = {
    "look_alikes.py": [],
    "frameworks.py": [],
    "resumes.py": ["--restarts", '[{"after_steps":5}]'],
}
JOBS = {
    (script, node.name): ast.get_docstring(node)
    for script in SCRIPTS
    for node in ast.parse((FOLDER / script).read_text()).body
    if isinstance(node, ast.FunctionDef)
    and [ast.unparse(each) for each in node.decorator_list] == ["job"]
}
NEEDS_SANDBOX = "writes_elsewhere"


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory, has_sandbox):
    @functools.cache
    def of_script(script):
        jobs = [
            job for file, job in JOBS if file == script and (has_sandbox or job != NEEDS_SANDBOX)
        ]
        command = [
            "lockstep",
            "sweep",
            "--run",
            f"{FOLDER / script} {{job}} {{out}}",
            *SCRIPTS[script],
        ]
        command += ["--vary", "job=" + ",".join(jobs), *([] if has_sandbox else ["--no-sandbox"])]
        ran = subprocess.run(
            [*command, "--format", "csv"],
            cwd=tmp_path_factory.mktemp("jobs"),
            capture_output=True,
            text=True,
        )
        assert ran.returncode == 1, ran.stderr
        rows = csv.DictReader(ran.stdout.splitlines())
        return {row["job"]: row["errors"] or row["verdict"] for row in rows}

    return of_script


@pytest.mark.parametrize("script, job", JOBS)
def test_a_job_gets_its_verdict(script, job, verdicts, has_sandbox):
    if job == NEEDS_SANDBOX and not has_sandbox:
        pytest.skip("this system forbids the sandbox")
    assert verdicts(script)[job] == JOBS[script, job]
