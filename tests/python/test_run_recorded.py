"""`run` on real jobs, against what they did under torchrun."""

import json
from pathlib import Path

import pytest

import lockstep

SCRIPTS = Path(__file__).parents[1] / "data/scripts"
CASES = [json.loads(line) for line in (SCRIPTS / "cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_run_tells_what_really_happened(case, workplace):
    result = lockstep.run(
        SCRIPTS / case["script"],
        *case["args"],
        world_size=case["world_size"],
        restarts=case.get("restarts", []),
        **workplace,
    )
    assert (result.verdict, result.outcome) == (case["verdict"], case["outcome"]), result
    errors = {finding.id for finding in result.findings if finding.severity == "error"}
    assert errors & set(case["any_of"]) if "any_of" in case else not errors
    assert set(case.get("warns", [])) <= {finding.id for finding in result.findings}
    if "lines" in case:
        assert {site.line for each in result.findings for site in each.sites} & set(case["lines"])
    if "train" in case:
        first = next(each for each in result.passes if each.mode == "train")
        assert {name: first[name] for name in case["train"]} == case["train"]
    if "restarts" in case:
        assert result.resume == {"skipped": case["skipped"], "reread": case["reread"]}
