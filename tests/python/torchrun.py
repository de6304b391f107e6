"""Starts a job with the real torchrun. As a program, this file is one rank of that job."""

import os
import runpy
import subprocess
import sys

LOOPBACK = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


def torchrun(world_size, job, *arguments, cwd=None):
    command = ["torchrun", f"--nproc-per-node={world_size}", *LOOPBACK, __file__, job, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


if __name__ == "__main__":
    del sys.argv[0]
    variables = runpy.run_path(sys.argv[0], run_name="__main__")
    # A job that has ended well skips Python's shutdown. PyTorch aborts there if a thread of gloo
    # is late in freeing its last tensor, and under DDP destroy_process_group leaves those threads.
    sys.stdout.flush()
    os._exit(0)
