"""The releases of other libraries on which their faults were recorded."""

from importlib.metadata import version

import pytest

RECORDED = {
    "accelerate": "1.13",
    "datasets": "5.0",
    "lightning": "2.6",
    "torchdata": "0.11",
    "transformers": "5.17",
    "webdataset": "1.0",
}


def skip_unless_recorded(*libraries):
    """A test that asserts a library's fault would fail on a release that has fixed it."""
    for library in libraries:
        if not f"{version(library)}.".startswith(f"{RECORDED[library]}."):
            pytest.skip(f"recorded on {library} {RECORDED[library]}, not {version(library)}")
