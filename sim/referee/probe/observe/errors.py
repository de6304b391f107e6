"""Reports the error with which a rank ends."""

import re
import traceback

from .. import frames
from ..channel import LONGEST_TEXT, send
from ..stand_in import nccl_rules, rehearsal_errors

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PEER_LEFT = re.compile(r"Connection (closed|reset) by peer|Broken pipe|Read error")


def report_error(error: BaseException) -> None:
    if isinstance(error, SystemExit) and error.__context__:  # Hydra, for one, exits on an error.
        error = error.__context__
    summary = traceback.TracebackException.from_exception(error)
    shown = [
        each
        for each in summary.stack
        if not each.filename.startswith((frames.PROBE, "<frozen runpy"))
    ]
    summary.stack[:] = shown
    place = ([each for each in shown if frames.is_users(each.filename)] or shown[:1])[-1:]
    peer_left = isinstance(error, RuntimeError) and bool(_PEER_LEFT.search(str(error)))
    refusal = nccl_rules.refusal_in(rehearsal_errors.text_of(error))
    limit = (
        rehearsal_errors.Limit() if peer_left or refusal else rehearsal_errors.limit_behind(error)
    )
    words = str(error) if refusal else "".join(summary.format_exception_only())
    send(
        "error",
        file=place[0].filename if place else "",
        line=(place[0].lineno or 0) if place else 0,
        summary=_COLOUR.sub("", words).strip()[:1000],
        traceback=_COLOUR.sub("", "".join(summary.format()))[-LONGEST_TEXT:],
        limit=limit.advice,
        fidelity=limit.fidelity,
        refusal=refusal,
        peer_left=peer_left,
    )
