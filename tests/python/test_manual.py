"""Follows each page of the manual from top to bottom, in a folder that looks like the checkout.

| block | what happens |
|---|---|
| any that begins `# NAME.EXT` | it is saved as that file. A workflow's jobs are run as well |
| `console` | each command must print what is shown. A line of just `...` stands for any lines |
| `diff` | it is applied to the file that it names |
| `python` | it is run, with the names of `readers_names` |
| `cpp` | it is compiled. `.ci/install` runs the one that uses only core, with its `cmake` |
| `sh` | it builds or installs, so it belongs to `./dev` or the scripts in `.ci` |
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from github_action import run_action
from shards import write_shards

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def shell(command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(["bash", "-ec", command], text=True, **pipes)


def compare_transcripts(block):
    for transcript in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", transcript, maxsplit=1)
        ran = shell(command)
        parts = re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE)
        is_shown = re.fullmatch("(.*\n)*".join(map(re.escape, parts)), ran.stdout)
        assert is_shown and (shown or ran.returncode == 0), f"{command} prints:\n{ran.stdout}"


def apply_diff(block):
    heading, changes = block.split("\n", 1)
    file = Path(heading.removeprefix("--- "))
    for hunk in changes.split("@@\n"):
        old, new = (
            "".join(line[1:] for line in hunk.splitlines(True) if line[0] != other)
            for other in "+-"
        )
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))


def run_workflow(file):
    for job in yaml.safe_load(file.read_text())["jobs"].values():
        (step,) = (step for step in job["steps"] if step.get("uses", "").startswith("./"))
        ran = run_action(step["uses"], **step["with"])
        assert ran.status == 0, ran.out + ran.err


def run_gitlab_job(file):
    (job,) = yaml.safe_load(file.read_text()).values()
    ran = shell("\n".join(["python -m venv venv", ". venv/bin/activate", *job["script"]]))
    assert ran.returncode == 0, ran.stdout


def save(name, block):
    file = Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(block)
    if name.startswith(".github/workflows"):
        run_workflow(file)
    elif name == ".gitlab-ci.yml":
        run_gitlab_job(file)


def readers_names():
    """What the snippets take the reader to have: data, a model, and a loop's own functions."""
    import torch
    from transformers import TrainingArguments

    class Model(torch.nn.Linear):
        def forward(self, **batch):
            return {"loss": self.weight.sum()}

    write_shards(Path("data"), "parquet", [100, 30])
    return {
        "arguments": TrainingArguments("out", use_cpu=True, num_train_epochs=1, report_to=[]),
        "checkpoint": {},
        "epochs": 2,
        "model": Model(1, 1),
        "save": lambda state: None,
        "train": lambda batch: None,
    }


def is_ours_to_run(line):
    verbs = re.findall(r"^  ([a-z]+) ", shell(f"{ROOT}/dev help").stdout, re.MULTILINE)
    return line.split()[0] == "./dev" and line.split()[1] in verbs


@pytest.fixture
def checkout(workplace, monkeypatch):
    Path("build").mkdir()
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(ROOT / "action.yml", ".")
    Path("build/dist").symlink_to(ROOT / "build/python-wheel")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{ROOT}/build/release/bin")
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("OMPI_MCA_oob_tcp_if_include", "lo")


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.stem)
def test_a_reader_can_follow(page, checkout, has_sandbox, monkeypatch):
    code = "".join(block for _, block in blocks_of(page))
    if not has_sandbox and re.search(r"lockstep[ .]run|--run", code):
        pytest.skip("this system forbids the sandbox")
    if "lockstep-mpi" in code and not (ROOT / "build/release/bin/lockstep-mpi").exists():
        pytest.skip("./dev build has not made lockstep-mpi")
    if page.name == "tutorial.md":  # Its reader starts in an empty folder.
        monkeypatch.setenv("CHECKOUT", os.getcwd())
        os.mkdir("empty")
        monkeypatch.chdir("empty")
    names = {}
    for language, block in blocks_of(page):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            save(named[1], block)
        elif language == "console":
            compare_transcripts(block)
        elif language == "diff":
            apply_diff(block)
        elif language == "python":
            names = names or readers_names()
            exec(block, names)
        elif language == "cpp" and "sim/" in block:
            compiler = ["g++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}", f"-I{ROOT}/core/include"]
            subprocess.run([*compiler, "-xc++", "-"], input=block, text=True, check=True)
        elif language == "sh" and page.name != "installing.md":
            assert all(map(is_ours_to_run, block.splitlines()))
        else:
            assert language == "text" or page.name in ("installing.md", "core.md"), block
