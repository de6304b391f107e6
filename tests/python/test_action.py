import os
import shutil
import subprocess
import sys
from pathlib import Path

import lockstep
from github_action import run_action

ROOT = Path(__file__).parents[2]
WHEELS = ROOT / "build/python-wheel"


def test_a_hang_fails_the_job_on_the_line_of_the_script(workplace):
    Path("my jobs").mkdir()
    shutil.copy(ROOT / "examples/train.py", "my jobs")
    Path("my jobs/a.toml").write_text('run = "script"\ncommand = "train.py"\nworld_size = 4\n')
    ran = run_action(ROOT, wheel=next(WHEELS.glob("*.whl")), paths="'my jobs'")

    line = Path("my jobs/train.py").read_text().splitlines().index("    loss.backward()") + 1
    assert ran.status == 1, ran.err
    assert f"::error file=my jobs/train.py,line={line},title=lockstep%3A collective-" in ran.out
    assert ran.summary.startswith("## lockstep gate: FAILED: 1 of 1 case")
    assert "loss.backward()" in ran.summary


def test_without_a_wheel_it_downloads_a_release(workplace, tmp_path, monkeypatch):
    fake = Path("gh")
    fake.write_text(f'#!/bin/bash\necho "$@" >asked\ncp {WHEELS}/*.whl "${{!#}}"\n')
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    inputs = {"repository": "a/b", "paths": ROOT / "examples/healthy", "python": "bare/bin/python"}
    run_action(ROOT, **inputs)
    assert Path("asked").read_text().startswith(f"release download v{lockstep.__version__} ")
    ran = run_action(ROOT, version="v1", **inputs)

    assert (ran.status, "::error" in ran.out) == (0, False), ran.err
    assert Path("asked").read_text().startswith("release download v1 --repo a/b")
    assert "PASSED: 20 cases" in ran.summary


def test_inputs_are_never_code_and_no_paths_is_no_pass(workplace):
    assert run_action(ROOT, wheel=WHEELS, paths="$(touch made)").status == 2
    assert not Path("made").exists()
    assert run_action(ROOT, wheel=WHEELS, paths=" ").status == 2
