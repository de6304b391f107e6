import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The C++ tests run the `console` blocks. These need PyTorch.
TRANSCRIPTS = [
    transcript.split("\n", 1)
    for page in PAGES
    for block in re.findall(
        r"^```shell-session\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )
    for transcript in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
]


def test_the_examples_hold():
    manual = (ROOT / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    assert examples
    exec("\n".join(examples), {})


def test_commands_print_what_the_manual_shows(has_sandbox, tmp_path):
    if not has_sandbox:
        pytest.skip("this system forbids the sandbox")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert TRANSCRIPTS
    for command, shown in TRANSCRIPTS:
        printed = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        pattern = "(.*\n)*".join(map(re.escape, re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE)))
        assert re.fullmatch(pattern, printed.stdout), (
            f"{command} prints:\n{printed.stdout}{printed.stderr}"
        )
