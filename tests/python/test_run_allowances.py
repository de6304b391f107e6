"""Nothing that `run` allows may hide a fault beside it."""

import re
from pathlib import Path

import pytest

import lockstep
from verdicts import errors_of

JOB = Path(__file__).parent / "jobs/habits.py"
TABLE = Path(__file__).parents[2] / "sim/referee/judge/allowances.def"
ALLOWANCES = re.findall(r'^ALLOWANCE\(\w+,\s+"(.*?)"', TABLE.read_text(), re.MULTILINE)
FAULTS = {
    "same-rows": "repeated-rows",
    "split-twice": "unread-rows",
    "rates-differ": "replicas-diverge",
    "weight-outside-wrapper": "replicas-diverge",
    "counted-padding": "repeated-rows",
    "crossed-keys": "crossed-collectives",
    "file-race": "file-race",
    "lone-reduction": "collective-timeout",
}
# With these habits, the same edit is no fault at all.
NO_FAULT = {
    "sampling": {"split-twice"},
    "partners": {"same-rows", "rates-differ", "weight-outside-wrapper"},
    "separate-models": {"same-rows", "rates-differ", "weight-outside-wrapper"},
    "averaging": {"rates-differ"},
    "step-limit": {"split-twice"},
}


def grid():
    """Each allowance meets one fault on every commit, and all of them in the nightly run."""
    for row, allowance in enumerate(ALLOWANCES):
        faults = [fault for fault in FAULTS if fault not in NO_FAULT.get(allowance, ())]
        for column, fault in enumerate(faults):
            is_sampled = column == row % len(faults)
            yield pytest.param(allowance, fault, marks=() if is_sampled else pytest.mark.nightly)


@pytest.mark.parametrize("allowance", ALLOWANCES)
def test_a_habit_alone_is_safe_and_is_listed(allowance, workplace):
    result = lockstep.run(JOB, "{out}", allowance, inject="none", **workplace)
    assert result.verdict == "safe", str(result)
    assert allowance in [each["id"] for each in result.allowances], str(result)


@pytest.mark.parametrize("allowance, fault", list(grid()))
def test_a_fault_is_found_beside_a_habit(allowance, fault, workplace):
    result = lockstep.run(JOB, "{out}", allowance, fault, inject="none", **workplace)
    assert FAULTS[fault] in [finding.id for finding in errors_of(result)], str(result)
