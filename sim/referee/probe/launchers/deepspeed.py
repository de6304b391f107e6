"""DeepSpeed's launcher, which would reach other nodes by ssh."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from ..patching import after_import
from . import handover


def _shape(runner: ModuleType, flags: Any) -> tuple[int, int]:
    hosts = runner.fetch_hostfile(flags.hostfile)
    if hosts or flags.include or flags.exclude:
        # Without a host file, --include may name any GPU that the node could have.
        pool = hosts or {"localhost": 64 if ":" in flags.include else handover.node_gpus()}
        slots = list(runner.parse_inclusion_exclusion(pool, flags.include, flags.exclude).values())
    else:
        slots = [range(handover.node_gpus())]
    return (
        flags.num_nodes if flags.num_nodes > 0 else len(slots),
        flags.num_gpus if flags.num_gpus > 0 else len(slots[0]),
    )


def install(hand_over: Callable[[handover.Launch], None]) -> None:
    def patch(runner: ModuleType) -> None:
        def main(args: list[str] | None = None) -> None:
            flags = runner.parse_args(args)
            words = [] if flags.no_python else [sys.executable, *["-m"] * flags.module]
            words += [
                flags.user_script,
                *["--local_rank=${local_rank}"] * (not flags.no_local_rank),
            ]
            launch = handover.of_command("deepspeed", [*words, *flags.user_args])
            nodes, per_node = _shape(runner, flags)
            launch.environment["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(per_node)))
            hand_over(replace(launch, nodes=nodes, per_node=per_node))

        vars(runner)["main"] = main

    os.environ["DS_ACCELERATOR"] = "cpu"
    after_import("deepspeed.launcher.runner", patch)
