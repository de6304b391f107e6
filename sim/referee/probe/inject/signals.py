"""A signal that the user's code handles arrives, a batch sooner on one rank than on the rest."""

import signal
from typing import Any

from .. import frames
from ..channel import in_rank, orders
from ..observe import model_calls
from ..patching import Function, around
from . import branches, could_strike, is_due, strike

# Those that a scheduler or a person sends, as opposed to timers, terminals and children.
_SENT = ("SIGUSR1", "SIGTERM", "SIGUSR2", "SIGINT", "SIGHUP", "SIGXCPU", "SIGQUIT", "SIGURG")


def _is_users(handler: Any) -> bool:
    inner = getattr(handler, "func", getattr(handler, "__func__", handler))
    code = getattr(inner, "__code__", None)
    return frames.is_users(code.co_filename) if code else frames.called_by_user()


def _on_batch() -> None:
    if is_due("signal", reaches_all=True):
        number = signal.Signals[orders.strike["signal"]]
        if callable(signal.getsignal(number)):
            strike()
            with branches.paused():
                signal.raise_signal(number)


def install() -> None:
    model_calls.on_batch.append(_on_batch)

    @around(signal, "signal")
    def handle(original: Function, signalnum: int, handler: Any) -> Any:
        name = next((each for each in _SENT if signal.Signals[each] == signalnum), "")
        is_handler = callable(handler) and handler is not signal.default_int_handler
        if name and is_handler and in_rank():
            is_own = _is_users(handler) or frames.called_by_user()
            could_strike("signal", name, is_librarys=not is_own)
        return original(signalnum, handler)
