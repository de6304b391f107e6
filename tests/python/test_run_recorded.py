"""`run` on real jobs, against what they did under torchrun."""

import json
from pathlib import Path

import pytest

import lockstep

SCRIPTS = Path(__file__).parents[1] / "data/scripts"
CASES = [
    json.loads(line) | {"folder": table.parent}
    for table in sorted(SCRIPTS.glob("**/cases.jsonl"))
    for line in table.read_text().splitlines()
]


def keywords_of(case):
    flags = case.get("flags", [])
    keywords = {name[2:]: int(value) for name, value in zip(flags[::2], flags[1::2], strict=True)}
    return keywords | {key: case[key] for key in ("world_size", "restarts") if key in case}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_run_tells_what_really_happened(case, workplace, needs):
    needs(*["deepspeed"] * ("deepspeed" in case["script"]))
    script = case["folder"] / case["script"]
    result = lockstep.run(script, *case["args"], **keywords_of(case), **workplace)
    assert result.verdict == case["verdict"], str(result)
    assert result.outcome == case.get("outcome", result.outcome), str(result)

    errors = [finding for finding in result.findings if finding.severity == "error"]
    ids, enough = {finding.id for finding in errors}, set(case.get("any_of", []))
    assert ids & enough or not enough, str(result)
    assert ids <= enough, str(result)
    assert {finding.get("injected") for finding in errors} <= {case.get("injected")}, str(result)
    assert set(case.get("warns", [])) <= {finding.id for finding in result.findings}, str(result)
    if "lines" in case:
        lines = {site.line for each in result.findings for site in each.sites}
        assert lines & set(case["lines"]), str(result)
    if "train" in case:
        first = next(each for each in result.passes if each.mode == "train")
        assert {name: first[name] for name in case["train"]} == case["train"], str(result)
    if "skipped" in case:
        assert result.resume == {"skipped": case["skipped"], "reread": case["reread"]}, str(result)
