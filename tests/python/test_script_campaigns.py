"""Sweeps, fuzz campaigns and gates whose points are runs of a script."""

import shutil
import subprocess
from pathlib import Path

import pytest

import lockstep
from shards import write_shards

PLANTED = Path(__file__).parent / "jobs/planted.py"
SIZES = {"world_size": range(2, 4), "rows": range(16, 200)}


def campaign(defect, vary=SIZES, **keywords):
    return lockstep.fuzz(
        run=f"{PLANTED} {defect} {{rows}} {{out}}", vary=vary, inject="none", **keywords
    )


def test_a_sweep_counts_the_points_that_hang(workplace):
    vary = {"world_size": [2, 3], "rows": range(24, 28)}
    result = lockstep.sweep(run=f"{PLANTED} remainder {{rows}} {{out}}", vary=vary, **workplace)
    assert (result.points, result.unsafe, result.counts["unequal-steps"]) == (8, 3, 3)
    assert result.first_unsafe == {"world_size": 2, "rows": 25}
    assert "lockstep run --world-size 2" in result._repr_html_()


def test_a_defect_of_the_second_epoch_is_shrunk_and_its_replay_fails(workplace):
    failure = campaign("second-epoch", cases=16, **workplace).failures[0]
    assert (failure.id, failure.at) == ("unequal-steps", {"world_size": 2, "rows": 17})
    assert subprocess.run(failure.replay, shell=True, stdout=subprocess.DEVNULL).returncode == 1


def test_a_resume_defect_is_shrunk_and_the_sound_twin_passes(workplace):
    vary = {"rows": range(16, 40), "restart_after": range(1, 8)}
    failure = campaign("resume", vary, cases=8, **workplace).failures[0]
    assert (failure.id, failure.at) == ("resume-repeats-rows", {"rows": 16, "restart_after": 3})
    campaign("none", vary | {"world_size": [2, 3]}, cases=12, **workplace).assert_safe()


def test_a_corpus_fails_the_gate_until_the_script_is_fixed(workplace, monkeypatch, tmp_path):
    script = Path(shutil.copy(PLANTED, "train.py"))
    found = lockstep.fuzz(
        run="train.py remainder {rows} {out}",
        vary=SIZES,
        cases=16,
        inject="none",
        corpus="ci/corpus",
        **workplace,
    )
    assert found.failures[0].at == {"world_size": 2, "rows": 17}
    monkeypatch.chdir("ci")
    assert "--run-commands" in lockstep.gate("corpus").cases[0].problem
    assert lockstep.gate("corpus", run_commands=True, **workplace).passed == 0
    (tmp_path / script).write_text(PLANTED.read_text().replace('!= "remainder"', '!= "fixed"'))
    lockstep.gate("corpus", run_commands=True, **workplace).assert_safe()


def test_a_gate_file_runs_its_script_from_its_own_folder(workplace):
    Path("jobs").mkdir()
    shutil.copy(PLANTED, "jobs/train.py")
    Path("jobs/resume.toml").write_text(
        'run = "script"\ncommand = "train.py resume 16 {out}"\nworld_size = 2\n'
        'restarts = [{after_steps = 3}]\nexpect = ["resume-repeats-rows"]\n'
    )
    lockstep.gate("jobs", run_commands=True, **workplace).assert_safe()


@pytest.mark.parametrize(
    "command, vary, error",
    [
        ("{rows} {size} {out}", {"rows": [1]}, "nothing fills {size}"),
        ("{rows} {out}", {"rows": [1], "wrold_size": [2]}, "wrold_size would have no effect"),
        ("'{rows} {out}", {"rows": [1]}, "a quote that is not closed"),
    ],
)
def test_a_command_that_does_not_fit_its_axes_is_refused(command, vary, error):
    with pytest.raises(ValueError, match=error):
        lockstep.sweep(run=f"{PLANTED} {command}", vary=vary)


READS = """\
import glob, pyarrow.parquet, torch.distributed as dist, helper
dist.init_process_group()
tables = [pyarrow.parquet.read_table(each) for each in glob.glob("data/*.parquet")]
dist.barrier()
"""


@pytest.mark.parametrize("verb", ["sweep", "fuzz"])
def test_a_state_holds_only_while_all_that_the_script_read_is_unchanged(verb, workplace):
    Path("job.py").write_text(READS)
    Path("helper.py").write_text("SIZE = 1")
    write_shards(Path("data"), "parquet", [3])

    def go_on():
        keywords = {"run": "job.py {out}", "vary": {"world_size": [2]}, "state": "state"}
        return getattr(lockstep, verb)(**keywords, **workplace)

    go_on().assert_safe()
    Path("slurm-2.out").write_text("a log")
    go_on().assert_safe()
    for name, cause in [
        ("helper.py", "helper.py"),
        ("data/000.parquet", "000"),
        ("data/1.parquet", "data/"),
    ]:
        file = Path(name)
        before = file.read_bytes() if file.exists() else None
        file.write_text("1 / 0")
        with pytest.raises(ValueError, match=f"{cause}.* has changed"):
            go_on()
        file.unlink() if before is None else file.write_bytes(before)
    go_on().assert_safe()
