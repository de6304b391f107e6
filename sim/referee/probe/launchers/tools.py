"""The programs of a cluster that a launch script calls. launch/session.cpp lists their names."""

import os
import re
import socket
import sys

from . import handover, slurm


def _nvidia_smi(words: list[str]) -> int:
    count = handover.node_gpus() if "LOCKSTEP_COMMAND" in os.environ else None
    count = count or int(os.getenv("LOCAL_WORLD_SIZE", 1))
    query = re.search(r"--query-gpu[= ](\S+)", " ".join(words))
    if query and not any("noheader" in word for word in words):
        print(query[1].replace(",", ", "))
    for index in range(count):
        known = {"index": index, "count": count, "name": "CPU stand-in", "gpu_name": "CPU stand-in"}
        known |= {"memory.total": 81920, "memory.free": 81920, "compute_cap": "8.0"}
        if query:
            print(*(known.get(name, 0) for name in query[1].split(",")), sep=", ")
        else:
            print(f"GPU {index}: CPU stand-in (UUID: GPU-{index})")
    return 0


def _hostname(words: list[str]) -> int:
    wants_address = {"-i", "-I", "--ip-address", "--all-ip-addresses"} & set(words)
    print("127.0.0.1" if wants_address else os.getenv("SLURMD_NODENAME") or socket.gethostname())
    return 0


def main() -> None:
    tools = {"sbatch": slurm.sbatch, "srun": slurm.srun, "scontrol": slurm.scontrol}
    tools |= {"nvidia-smi": _nvidia_smi, "hostname": _hostname}
    try:
        sys.exit(tools[sys.argv[1]](sys.argv[2:]) if sys.argv[1] in tools else 0)
    except OSError as error:
        sys.exit(f"{sys.argv[1]}: {error}")
