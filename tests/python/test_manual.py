import re
from pathlib import Path


def test_the_examples_hold():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    assert examples
    exec("\n".join(examples), {})
