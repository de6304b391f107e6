"""`run` as a program: its flags, its endings, and what it leaves behind."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

import lockstep

SCRIPTS = Path(__file__).parents[1] / "data/scripts"
BEGIN = """\
import os, subprocess, sys, time, torch, torch.distributed as dist
from torch.utils.data import DataLoader, DistributedSampler
def train(epochs=1, after=lambda: None):
    data = torch.randn(32, 4)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for epoch in range(epochs):
        for x in DataLoader(data, 4, sampler=DistributedSampler(data, shuffle=False)):
            model(x).sum().backward()
            optimizer.step()
            after()
"""


def script(body, begin='dist.init_process_group("gloo")\n'):
    Path("job.py").write_text(BEGIN + begin + body)
    return "job.py"


def command(workplace, *words):
    return ["lockstep", "run", *["--no-sandbox"] * workplace["no_sandbox"], *words]


def processes_with(mark):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark.encode() in (process / "environ").read_bytes():
                found.append(process.name)
    return found


def test_ranks_get_torchruns_environment_and_their_own_arguments(workplace):
    job = script(
        'names = "RANK", "LOCAL_RANK", "GROUP_RANK", "LOCAL_WORLD_SIZE"\n'
        "print(*map(os.getenv, names), *sys.argv[1:])\ndist.barrier()"
    )
    flags = [
        "--standalone",
        "--nnodes=2",
        "--nproc_per_node",
        "2",
        "--logs",
        "logs",
        "--format",
        "json",
    ]
    ran = subprocess.run(
        command(workplace, *flags, "-m", job[:-3], "--help", "a b"), capture_output=True, text=True
    )
    assert (ran.returncode, json.loads(ran.stdout)["world_size"]) == (0, 4)
    assert Path("logs/rank-3.log").read_text().endswith("3 1 1 2 --help a b\n")


SPAWNS = """\
def main(rank, world_size):
    dist.init_process_group("gloo", "tcp://10.1.2.3:1", rank=rank, world_size=world_size)
    train(epochs=1 + rank * int(sys.argv[2]))
if __name__ == "__main__":
    os.mkdir(sys.argv[1] + "/made-once")
    torch.multiprocessing.spawn(main, (2,), nprocs=2)
"""


def test_a_script_that_spawns_its_ranks_is_started_once(workplace):
    job = script(SPAWNS, begin="")
    assert lockstep.run(job, "{out}", 0, **workplace).passes[0].steps == [4, 4]
    assert lockstep.run(job, "{out}", 1, **workplace).findings[0].id == "collective-timeout"
    other = lockstep.run(job, "{out}", 0, world_size=3, **workplace)
    assert other.verdict == "unknown" and "--world-size 2" in other.doubts[0].message


def test_lightnings_devices_must_be_the_world_size(workplace):
    result = lockstep.run(SCRIPTS / "gpu_lightning.py", "--out", "{out}", world_size=3, **workplace)
    assert result.verdict == "unknown" and "--world-size 2" in result.doubts[0].message


PEEKS = """\
class Shuffled(torch.utils.data.Sampler):
    def set_epoch(self, epoch): ...
    def __iter__(self):
        return (5 * row % 32 for row in range(dist.get_rank(), 32, 2))
loader = DataLoader(torch.ones(32, 4), 4, sampler=Shuffled())
model = torch.nn.LazyLinear(1)
model(next(iter(loader)))
model = torch.nn.parallel.DistributedDataParallel(model)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for x in (batch for epoch in range(2) for batch in loader):
    model(x).sum().backward()
    optimizer.step()
"""


def test_a_model_run_on_a_peeked_batch_makes_no_pass(workplace):
    result = lockstep.run(script(PEEKS), **workplace)
    assert [(each.mode, each.epoch, each.steps) for each in result.passes] == [
        ("train", 1, [4, 4]),
        ("train", 2, [4, 4]),
    ]
    assert [finding.id for finding in result.findings] == ["same-order"]


def test_max_steps_stops_an_endless_job(workplace):
    result = lockstep.run(script("train(10**9)"), max_steps=6, **workplace)
    assert (result.verdict, result.optimizer_steps) == ("safe", 6)
    assert any("--max-steps" in sentence for sentence in result.not_checked)


def test_a_slow_rank_is_no_hang_and_the_timeout_shows_its_stack(workplace):
    job = script("if dist.get_rank() == 1:\n    time.sleep(600)\ndist.barrier()")
    result = lockstep.run(job, timeout=15, **workplace)
    assert (result.verdict, result.doubts[0].id) == ("unknown", "unfinished")
    assert result.stacks[1] == {"ranks": [1], "frames": ["job.py:14 in <module>"]}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_however_it_ends(ending, workplace, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    job = script(
        'subprocess.Popen(["setsid", "sleep", "600"], env={"MARK": sys.argv[1]})\ntime.sleep(600)'
    )
    own, orphans = uuid.uuid4().hex, uuid.uuid4().hex
    environment = os.environ | {"TMPDIR": str(temporary), "MARK": own}
    with subprocess.Popen(
        command(workplace, job, orphans), env=environment, stdout=subprocess.DEVNULL
    ) as run:
        while len(processes_with(orphans)) < 2:
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(ending)
    for _ in range(100 if ending == signal.SIGKILL else 0):  # Its keeper cleans up after it.
        time.sleep(0.1 if processes_with(own) else 0)
    assert processes_with(own) + processes_with(orphans) == []
    assert list(temporary.glob("lockstep-*")) == []


def test_what_cannot_start_is_bad_input(workplace):
    with pytest.raises(ValueError, match="there is no script 'nothing.py'"):
        lockstep.run("nothing.py", **workplace)
    with pytest.raises(ValueError, match="cannot start the interpreter 'no-such-python'"):
        lockstep.run(script(""), **workplace | {"python": "no-such-python"})
    with pytest.raises(ValueError, match="needs after_steps"):
        lockstep.run("job.py", restarts=[{}], **workplace)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    with pytest.raises(ValueError, match="cannot import PyTorch"):
        lockstep.run("job.py", **workplace | {"python": "bare/bin/python"})


def test_a_pytorch_with_an_unknown_collective_gives_no_verdict(workplace, monkeypatch, tmp_path):
    Path("sitecustomize.py").write_text(
        'import torch\nkept = torch.library.Library("c10d", "FRAGMENT")\n'
        'kept.define("all_shuffle(Tensor x) -> ()")'
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    result = lockstep.run(script("train()"), **workplace)
    assert result.verdict == "unknown" and "all_shuffle" in str(result)


def test_a_scripts_text_stays_text_on_the_page(workplace):
    job = script('train(after=lambda: dist.get_rank() and {}["<img src=x>"])')
    page = lockstep.run(job, **workplace)._repr_html_()
    assert "&lt;img src=x&gt;" in page and "<img" not in page
    assert "rank 1" in page and "job.py:13" in page


SAVES_EVERY_THIRD_STEP = """\
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
path, done = sys.argv[1] + "/last.pt", 0
if "--resume" in sys.argv:
    weights, done = torch.load(path)
    model.load_state_dict(weights)
data = torch.arange(256.0).view(64, 4) / 256
for step, x in enumerate(DataLoader(data, 4, sampler=DistributedSampler(data)), 1):
    if step > done:
        model(x).sum().backward()
        optimizer.step()
        if step % 3 == 0 and dist.get_rank() == 0:
            torch.save((model.state_dict(), step), path)
"""


def test_steps_after_the_last_checkpoint_are_redone_and_not_reread(workplace):
    job = script(SAVES_EVERY_THIRD_STEP)
    restarts = [{"after_steps": 5, "args": ["--resume"]}, {"after_steps": 4, "args": ["--resume"]}]
    result = lockstep.run(job, "{out}", restarts=restarts, **workplace)
    assert (result.verdict, result.resume) == ("safe", {"skipped": 0, "reread": 0})
    late = lockstep.run(job, "{out}", restarts=[{"after_steps": 8}], **workplace)
    assert late.verdict == "unknown" and "never tried" in late.doubts[0].message


def test_weights_that_never_change_do_not_hide_a_resume_that_starts_over(workplace):
    job = script(SAVES_EVERY_THIRD_STEP.replace("lr=0.1", "lr=0").replace("step > done", "True"))
    result = lockstep.run(
        job, "{out}", restarts=[{"after_steps": 5, "args": ["--resume"]}], **workplace
    )
    assert (result.verdict, result.resume) == ("unsafe", {"skipped": 0, "reread": 24})


def test_a_rank_that_loses_a_race_on_a_file_gives_one_finding_with_its_error(workplace):
    Path("best.pt").touch()
    job = script(
        'torch.load("best.pt") if dist.get_rank() else open("best.pt", "w")\ndist.barrier()'
    )
    result = lockstep.run(job, **workplace)
    (race,) = result.findings
    assert (race.id, result.outcome) == ("file-race", "crashed"), str(result)
    assert "EOFError" in race.traceback and "The error\n" in str(result)
    assert lockstep.run(job, allow=["file-race"], **workplace).verdict == "unsafe"


def test_an_error_whose_text_is_not_unicode_is_still_named(workplace):
    result = lockstep.run(script('raise OSError(os.fsdecode(b"caf\\xe9"))'), **workplace)
    assert result.findings[0].id == "rank-error" and "OSError: caf" in str(result)


def test_an_error_that_the_script_turns_into_an_exit_is_still_named(workplace):
    job = script("try:\n    1 / 0\nexcept Exception:\n    sys.exit(1)")
    (site,) = lockstep.run(job, **workplace).findings[0].sites
    assert (site.operation, site.line) == ("ZeroDivisionError", 14)


@pytest.mark.parametrize(
    "name, args, keys",
    [
        ("ddp_batchnorm", [], {"strategy": "torch-sampler", "batch_norm": True, "rows": [66]}),
        ("ddp_accumulate", ["--fixed"], {"grad_accum": 4, "sync": "step", "flush_accum": True}),
        (
            "webdataset_shards",
            [],
            {"strategy": "webdataset", "rows": [32] * 3, "epoch_end": "barrier"},
        ),
        ("parquet_stream", [], {"strategy": "hf-datasets"}),
        ("accelerate_classifier", [], {"strategy": "accelerate", "variant": "uneven"}),
        (
            "lightning_classifier",
            ["--fixed"],
            {"strategy": "torch-sampler", "trainer": "lightning"},
        ),
        ("fsdp2_mlp", [], {"strategy": "torch-iterable", "variant": "stride", "wrapper": "fsdp2"}),
        ("ddp_stream", [], {"strategy": "explicit"}),
    ],
)
def test_the_saved_scenario_is_the_job_that_was_seen(name, args, keys, workplace):
    result = lockstep.run(
        SCRIPTS / f"{name}.py", "--out", "{out}", *args, save_scenario="job.toml", **workplace
    )
    checked = lockstep.check("job.toml")
    assert checked.verdict == result.verdict
    assert {key: checked.scenario.get(key) for key in keys} == keys


def test_no_scenario_is_saved_for_a_fault_that_check_cannot_have(workplace):
    result = lockstep.run(
        SCRIPTS / "ddp_logging.py", "--out", "{out}", save_scenario="job.toml", **workplace
    )
    assert "No scenario was saved" in str(result) and not Path("job.toml").exists()


@pytest.mark.parametrize(
    ("saves", "words"), [("False", "saves nothing"), ("step == 7", "began again")]
)
def test_a_restart_that_resumes_nothing_is_unknown(saves, words, workplace):
    job = script(SAVES_EVERY_THIRD_STEP.replace("step % 3 == 0", saves))
    result = lockstep.run(job, "{out}", restarts=[{"after_steps": 5}], **workplace)
    assert result.verdict == "unknown" and words in result.checks.resume.reason


def test_a_job_that_finds_a_finished_checkpoint_is_unknown(workplace):
    result = lockstep.run(script("train(epochs=0)"), **workplace)
    assert (result.verdict, result.doubts[0].id) == ("unknown", "nothing-trained")


def test_rows_that_cannot_be_checked_are_named_and_are_unknown_if_asked_for(workplace):
    job = script("dist.barrier()")
    assert "rows were not checked" in str(lockstep.run(job, **workplace)).splitlines()[0]
    assert lockstep.run(job, max_unread=0, **workplace).verdict == "unknown"
    assert lockstep.run(job, deny="repeated-rows", **workplace).verdict == "unknown"


def test_a_job_that_would_not_end_is_stopped_and_says_so(workplace):
    job = script("train(10**9)")
    lockstep.run(job, max_steps=1, **workplace)  # The libraries are imported from here on.
    result = lockstep.run(job, timeout=60, **workplace)
    assert result.verdict == "safe" and "was stopped after" in str(result).splitlines()[0], str(
        result
    )


WAITS_IN_THE_LAST_STEP = """\
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for step in range(100):
    model(torch.randn(4)).sum().backward()
    if step == 1 and dist.get_rank() == 1:
        dist.barrier()
    optimizer.step()
"""


def test_a_wait_on_a_halted_rank_is_played_out(workplace):
    result = lockstep.run(script(WAITS_IN_THE_LAST_STEP), max_steps=2, **workplace)
    assert [finding.id for finding in result.findings] == ["collective-mismatch"]
