"""Python imports this as it starts, from a folder that the command has first on its PYTHONPATH."""

import contextlib
import importlib
import os
import sys

_folder = os.path.dirname(__file__)
if os.path.basename(_folder) == "startup":
    sys.path[:] = [each for each in sys.path if each != _folder]
    _own = sys.modules.pop("sitecustomize")
    with contextlib.suppress(ImportError):  # The interpreter may have one of its own.
        importlib.import_module("sitecustomize")
    sys.modules.setdefault("sitecustomize", _own)
    if sys.version_info >= (3, 10) and "LOCKSTEP_COMMAND" in os.environ:  # noqa: UP036
        sys.path.append(os.path.dirname(_folder))
        importlib.import_module("lockstep_probe.launchers.startup").main()
        sys.path.pop()
