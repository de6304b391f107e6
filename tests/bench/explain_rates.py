"""Measures `explain` on made-up logs and dumps: explain_rates.py MEASURE [PROGRAM]

It prints a ratio, and the figures behind it on standard error. `dumps` needs PyTorch.
"""

import json
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import cost, median_cost

ROOT = Path(__file__).parents[2]
PROGRAM = Path(sys.argv[2]) if len(sys.argv) > 2 else ROOT / "build/release/bin/lockstep"
RANKS, ENTRIES, CULPRIT = 1024, 2000, 37


def write_log(path: Path, megabytes: int) -> Path:
    """The usual lines of a job, and then a hang."""
    forms = (
        "{rank:2}: [rank{rank}]: 2031-07-04 03:12:09 INFO step {step} | loss {loss:.4f} \n",
        " 0: {step:4}/9000 |\u2588\u2588\u2588\u2588      | [12:03, 2.1it/s, loss={loss:.3f}]\r",
        "{rank:2}: node{rank}:4011:4188 [3] NCCL INFO Channel 07/0 : 3[3] -> 4[4] via P2P/CUMEM\n",
        "{rank:2}: {{'loss': {loss:.4f}, 'grad_norm': 1.41, 'lr': 2e-05, 'step': {step}}}\n",
    )
    block = "".join(
        forms[step % 4].format(rank=step % 61, step=step, loss=9 / (step + 1))
        for step in range(20_000)
    ).encode()
    with path.open("wb") as log:
        while log.tell() < megabytes * 10**6:
            log.write(block)
        log.write((ROOT / "examples/logs/slurm-4411.out").read_bytes())
    return path


def write_dump(count: int) -> bytes:
    """Of a rank that has issued so many all-reduces. The job's last one is never completed."""
    library = "/env/lib/python3.12/site-packages/torch/"
    frames = [
        {"name": "all_reduce", "filename": library + "distributed/distributed_c10d.py", "line": 9},
        {"name": "wrapper", "filename": library + "distributed/c10d_logger.py", "line": 83},
        {"name": "<module>", "filename": "/job/train.py", "line": 40},
    ]
    entries = [
        {
            "frames": [*frames],
            "record_id": number - 1,
            "pg_id": 0,
            "process_group": ("0", "default_pg"),
            "thread_name": "python",
            "thread_id": "140191219300160",
            "collective_seq_id": number,
            "p2p_seq_id": 0,
            "op_id": number,
            "profiling_name": "nccl:all_reduce",
            "time_created_ns": 1_900_000_000 * 10**9 + number,
            "input_sizes": [[6_563_840]],
            "input_dtypes": ["Float"],
            "output_sizes": [[6_563_840]],
            "output_dtypes": ["Float"],
            "state": "completed" if number < ENTRIES else "scheduled",
            "time_discovered_started_ns": None,
            "time_discovered_completed_ns": None,
            "retired": number < ENTRIES,
            "timeout_ms": 600_000,
            "is_p2p": False,
        }
        for number in range(1, count + 1)
    ]
    status = {"last_enqueued_collective": count, "last_completed_collective": ENTRIES - 1}
    group = {"name": "0", "desc": "default_pg", "ranks": str(list(range(RANKS)))}
    dump = {"version": "2.9", "pg_config": {"0": group}, "pg_status": {"0": status}}
    return pickle.dumps(dump | {"entries": entries}, protocol=2)


def require_suspect(path: Path, rank: int) -> None:
    ran = subprocess.run([PROGRAM, "explain", path, "--format", "json"], capture_output=True)
    if json.loads(ran.stdout)["suspects"] != [rank]:
        raise RuntimeError(f"explain did not name rank {rank}")


def logs(folder: Path) -> float:
    log = write_log(folder / "job.log", 500)
    require_suspect(log, 0)
    # grep stops at the first match if its output goes to /dev/null.
    grep = median_cost("sh", "-c", 'grep -c "Watchdog caught" "$0" > "$0.count"', log)
    ours = median_cost(PROGRAM, "explain", log)
    print(f"grep: {grep}\nexplain: {ours}", file=sys.stderr)
    return grep.cpu_s / ours.cpu_s


def memory(folder: Path) -> float:
    def peak_mib(megabytes: int) -> float:
        return cost(PROGRAM, "explain", write_log(folder / "job.log", megabytes)).peak_mib

    small, large = peak_mib(5), peak_mib(500)
    print(f"5 MB: {small:.1f} MiB\n500 MB: {large:.1f} MiB", file=sys.stderr)
    return small / large


def dumps(folder: Path) -> float:
    usual, short = write_dump(ENTRIES), write_dump(ENTRIES - 1)
    for rank in range(RANKS):
        (folder / f"trace_{rank}").write_bytes(short if rank == CULPRIT else usual)
    require_suspect(folder, CULPRIT)
    ours = median_cost(PROGRAM, "explain", folder)
    analyser = "torch.distributed.flight_recorder.fr_trace"
    script = f'"$0" -m {analyser} "$1" --prefix trace_ 2>/dev/null || exit 2'
    theirs = cost("sh", "-c", script, sys.executable, folder)
    print(f"torchfrtrace: {theirs}\nexplain: {ours}", file=sys.stderr)
    return theirs.wall_s / ours.wall_s


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print({"logs": logs, "memory": memory, "dumps": dumps}[sys.argv[1]](Path(scratch)))
