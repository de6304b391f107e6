"""torchrun, `accelerate launch` and most tools' own commands end in this one function."""

import sys
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from ..patching import after_import
from . import handover


def install(hand_over: Callable[[handover.Launch], None]) -> None:
    def launch_agent(config: Any, entrypoint: Any, args: list[Any], **_: Any) -> dict[int, None]:
        if getattr(entrypoint, "__name__", "") == "run_script_path":
            entrypoint = sys.executable
        if not isinstance(entrypoint, str):
            handover.give_up("The launcher is given a function. Put that in a script of its own.")
        launch = handover.of_command("torchrun", [entrypoint, *map(str, args)])
        hand_over(replace(launch, nodes=config.max_nodes, per_node=config.nproc_per_node))
        return dict.fromkeys(range(config.nproc_per_node))

    def patch(module: ModuleType) -> None:
        vars(module)["launch_agent"] = launch_agent

    after_import("torch.distributed.launcher.api", patch)
