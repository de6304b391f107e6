import os
import sys
from pathlib import Path

import pytest

import lockstep

# The `lockstep` command and torchrun are those of this environment, activated or not.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def has_sandbox():
    """`false` is no interpreter, so the run ends as soon as the sandbox has been tried."""
    with pytest.raises(ValueError) as refusal:
        lockstep.run(__file__, python="false")
    return "--no-sandbox" not in str(refusal.value)


@pytest.fixture
def workplace(tmp_path, monkeypatch, has_sandbox):
    """An empty working directory, and the keywords with which scripts can be run here."""
    monkeypatch.chdir(tmp_path)
    return {"no_sandbox": not has_sandbox}
