"""Tells before launch whether a distributed job will hang, crash or lose rows."""

from lockstep._check_loader import check_loader, check_resume
from lockstep._count import count
from lockstep._fuzz import fuzz
from lockstep._fuzz_loader import fuzz_loader
from lockstep._native import version as __version__
from lockstep._result import Result
from lockstep._run import keep_imports, run
from lockstep._verbs import advise, check, explain, gate, plan, reproduce, ring, simulate, sweep

__all__ = [
    "Result",
    "__version__",
    "advise",
    "check",
    "check_loader",
    "check_resume",
    "count",
    "explain",
    "fuzz",
    "fuzz_loader",
    "gate",
    "keep_imports",
    "plan",
    "reproduce",
    "ring",
    "run",
    "simulate",
    "sweep",
]
