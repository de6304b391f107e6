"""`run` on real jobs, against what they did under torchrun."""

import functools
import json
import shlex
from pathlib import Path

import pytest

import lockstep

SCRIPTS = Path(__file__).parents[1] / "data/scripts"
CASES = [json.loads(line) for line in (SCRIPTS / "cases.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def results(tmp_path_factory, has_sandbox):
    """One gate runs all the cases of a script, so that its libraries are imported once."""

    @functools.cache
    def of_script(script):
        folder = tmp_path_factory.mktemp("cases")
        for case in (each for each in CASES if each["script"] == script):
            gate = {key: case[key] for key in ("name", "world_size", "restarts") if key in case}
            gate |= {"run": "script", "command": shlex.join([str(SCRIPTS / script), *case["args"]])}
            (folder / f"{case['name']}.json").write_text(json.dumps(gate))
        ran = lockstep.gate(folder, run_commands=True, no_sandbox=not has_sandbox)
        return {case.name: case for case in ran.cases}

    return of_script


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_run_tells_what_really_happened(case, results):
    result = results(case["script"])[case["name"]]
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
