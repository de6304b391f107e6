"""Runs the steps of action.yml as a runner would, for the inputs that a workflow gives it."""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import yaml


def run_action(folder, **given):
    action = yaml.safe_load(Path(folder, "action.yml").read_text())
    assert given.keys() <= action["inputs"].keys()
    inputs = {name: each.get("default", "") for name, each in action["inputs"].items()} | given

    def filled(text):
        return re.sub(r"\$\{\{ inputs\.(\w+).*?\}\}", lambda found: str(inputs[found[1]]), text)

    with TemporaryDirectory() as temp:
        summary = Path(temp, "summary")
        summary.touch()
        runner = {
            "RUNNER_TEMP": temp,
            "GITHUB_ACTION_PATH": str(folder),
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_WORKSPACE": os.getcwd(),
        }
        for step in action["runs"]["steps"]:
            own = {name: filled(text) for name, text in step["env"].items()}
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            ran = subprocess.run(
                command, env=os.environ | runner | own, capture_output=True, text=True
            )
            if ran.returncode:
                break
        return SimpleNamespace(
            status=ran.returncode, out=ran.stdout, err=ran.stderr, summary=summary.read_text()
        )
