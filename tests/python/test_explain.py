import json
import pickle
from pathlib import Path

import pytest

import lockstep

ROOT = Path(__file__).parents[2]
LOG = ROOT / "examples/logs/slurm-4411.out"
SCENARIO = ROOT / "examples/uneven-shards.toml"


def test_a_log_gives_its_suspect():
    result = lockstep.explain(LOG, world_size=4)
    assert (result.verdict, result.suspects, result.unobserved) == ("unsafe", [0], [])
    assert result.findings[0].id == "collective-timeout"
    assert "<svg" in result._repr_html_()
    assert "prediction" not in result.to_dict()


def test_a_scenario_may_be_a_file_a_result_or_keywords():
    checked = lockstep.check(SCENARIO)
    for keywords in ({"scenario": SCENARIO}, {"scenario": checked}, checked.scenario):
        assert lockstep.explain(LOG, **keywords).prediction.agreement == "same-ranks"


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_dumps_that_python_has_saved_again_are_read(protocol, tmp_path):
    for dump in ROOT.glob("tests/data/hangs/dumps/*.json"):
        (tmp_path / dump.stem).write_bytes(pickle.dumps(json.loads(dump.read_text()), protocol))
    assert lockstep.explain(tmp_path).suspects == [1]


def test_a_pickle_that_would_write_a_file_is_passed_over(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "written"), "w")

    (tmp_path / "trace_0").write_bytes(pickle.dumps({"entries": [Writes()]}, 2))
    (refused,) = lockstep.explain(LOG, tmp_path).passed_over
    assert "may run code" in refused.reason
    assert not (tmp_path / "written").exists()


def test_bad_input_raises():
    with pytest.raises(ValueError, match="No such file"):
        lockstep.explain("no-such.log")
