"""Real jobs on real files, which are killed twice and resumed on other shapes."""

import json
from pathlib import Path

import pytest

import lockstep
from shards import write_shards
from torchrun import torchrun

JOBS = Path(__file__).parent / "jobs"
SIZES = [61, 7, 90, 45]
SETUPS = [
    ("ddp", "parquet"),
    ("fsdp2", "tar"),
    ("lightning", "parquet"),
    ("accelerate", "tar"),
    ("trainer", "parquet"),
]


@pytest.mark.parametrize(
    ("trainer", "kind"),
    [SETUPS[0], *(pytest.param(*each, marks=pytest.mark.nightly) for each in SETUPS[1:])],
)
def test_by_its_own_log_each_epoch_has_each_row_once(trainer, kind, tmp_path):
    data, trained = write_shards(tmp_path / "data", kind, SIZES), []
    # A job that is killed at its eighth batch has saved its sixth.
    for world_size, kill_at, kept in [(2, ["8"], 6), (3, ["8"], 6), (2, [], None)]:
        log = tmp_path / f"log{len(trained)}"
        job = JOBS / "exact_loader.py", trainer, data, log, *kill_at
        ran = torchrun(world_size, *job, cwd=tmp_path)
        assert "SIGKILL" in ran.stderr if kill_at else ran.returncode == 0, ran.stderr
        ranks = [
            Path(f"{log}.{rank}").read_text().splitlines()[:kept] for rank in range(world_size)
        ]
        trained += [
            row for step in zip(*ranks, strict=True) for line in step for row in json.loads(line)
        ]

    first, second = trained[: sum(SIZES)], trained[sum(SIZES) :]
    assert sorted(first) == sorted(second) == list(range(sum(SIZES)))
    assert first[:8] != second[:8]


@pytest.mark.parametrize(("trainer", "kind"), SETUPS)
def test_lockstep_run_finds_each_row_once(trainer, kind, tmp_path, workplace):
    data = write_shards(tmp_path / "data", kind, SIZES)
    restarts = [{"after_steps": 7, "world_size": 3}, {"after_steps": 7, "world_size": 4}]
    result = lockstep.run(
        JOBS / "exact_loader.py",
        trainer,
        data,
        nproc_per_node=2,
        restarts=restarts,
        inject="none",
        **workplace,
    )
    result.assert_safe()
    assert [each["unread"] for each in result.to_dict()["passes"]] == [0, 0]
    assert "stopped early" not in str(result)
    assert result.to_dict()["resume"] == {"skipped": 0, "reread": 0}


@pytest.mark.parametrize("trainer", ["ddp", "fsdp2", "lightning"])
def test_stop_together_ends_the_hang_of_a_filter(trainer, workplace):
    def run(*more):
        return lockstep.run(JOBS / "filtered.py", trainer, *more, nproc_per_node=2, **workplace)

    assert "unequal-steps" in [finding.id for finding in run("alone").findings]
    together = run()
    together.assert_safe()
    assert [each["steps"] for each in together.to_dict()["passes"]] == [[11, 11], [11, 11]]


def test_across_ranks(tmp_path):
    ran = torchrun(2, JOBS / "exact_ranks.py", tmp_path)
    assert ran.returncode == 0, ran.stderr
