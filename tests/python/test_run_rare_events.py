"""Choosing, placing, replaying and drawing rare events. The tables have what each one finds."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

import lockstep
from verdicts import errors_of, summary

RARE = Path(__file__).parents[1] / "data/scripts/rare"
NAN_SKIP = RARE / "nan_skip.py", "--out", "{out}"
FAILS_IN_VALIDATION = """\
import torch, torch.distributed as dist
from torch.utils.data import DataLoader, DistributedSampler
dist.init_process_group("gloo")
rows = torch.arange(16.0)[:, None] / 16
loader = lambda: DataLoader(rows, 2, sampler=DistributedSampler(rows))
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for x in loader():
    model(x).sum().backward()
    optimizer.step()
for x in loader():
    with torch.no_grad():
        score = model(x).sum()
    if model.module.weight.isnan().any() or not score.isnan():
        dist.all_reduce(score)
"""


def test_a_finding_shrinks_to_the_first_batch_and_replays(workplace):
    result = lockstep.run(*NAN_SKIP, **workplace)
    (finding,) = errors_of(result)
    assert str(result).startswith("UNSAFE: the job hangs if one rank's loss is NaN\n")
    assert "--inject nan-loss@1:1 " in finding.replay
    assert "nan-loss struck at batch 1" in result._repr_html_()
    words = shlex.split(finding.replay)
    ran = subprocess.run([*words[:2], "--format=json", *words[2:]], capture_output=True, text=True)
    assert json.loads(ran.stdout)["findings"][0] == finding


@pytest.mark.parametrize(
    ("inject", "expected", "status"),
    [
        ("none", "safe", "not-checked"),
        (["out-of-memory", "clock"], "safe", "passed"),
        ("nan-loss@0:3", "nan-loss", "failed"),
        ("nan-loss@0:999", "unknown", "not-checked"),
        ("nan-loss@7:1", "unknown", "not-checked"),
    ],
)
def test_events_are_chosen_and_placed(inject, expected, status, workplace):
    result = lockstep.run(*NAN_SKIP, inject=inject, **workplace)
    assert (summary(result), result.checks["rare-events"].status) == (expected, status)


@pytest.mark.parametrize("inject", ["nan", "nan-loss@1", "clock@0:0", "nan-loss@a:1"])
def test_an_event_that_cannot_be_read_is_refused(inject):
    with pytest.raises(ValueError, match="rare event|inject"):
        lockstep.run(*NAN_SKIP, inject=inject)


def test_a_campaign_draws_an_event_in_a_validation_and_its_corpus_keeps_it(workplace):
    Path("job.py").write_text(FAILS_IN_VALIDATION)
    lockstep.run("job.py", "{out}", **workplace).assert_safe()
    options = {"inject": "nan-loss", "threads": 1, "corpus": "corpus", **workplace}
    (failure,) = lockstep.fuzz(run="job.py {out}", vary={"world_size": [2]}, **options).failures
    assert "--inject nan-loss@0:5 " in failure.replay
    (case,) = lockstep.gate("corpus", run_commands=True, **workplace).cases
    assert summary(case) == "nan-loss"
