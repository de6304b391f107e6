"""The files through which the ranks of a rehearsal agree, while the referee may kill any rank."""

import json
import signal
import subprocess
import sys
from pathlib import Path

REFEREE = Path(__file__).parents[2] / "sim/referee"

ADD = """
for _ in range(200):
    with editing(sys.argv[1], {"count": 0}) as content:
        content["count"] += 1
"""

# With these limits, the kernel kills a process in the middle of its write.
DIE_WHILE_SAVING = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))
with editing(sys.argv[1], {}) as content:
    content["count"] = -1
"""


def editor(code, file):
    code = "import sys\nfrom probe.shared_files import editing\n" + code
    return subprocess.Popen([sys.executable, "-B", "-c", code, file], cwd=REFEREE)


def test_editors_at_the_same_time_lose_no_change(tmp_path):
    file = tmp_path / "agreed.json"
    editors = [editor(ADD, file) for _ in range(3)]
    assert [each.wait() for each in editors] == [0, 0, 0]
    assert json.loads(file.read_text()) == {"count": 600}


def test_an_editor_that_is_killed_while_it_saves_leaves_what_was_agreed(tmp_path):
    file = tmp_path / "agreed.json"
    file.write_text('{"count": 7}')
    assert editor(DIE_WHILE_SAVING, file).wait() == -signal.SIGXFSZ
    assert editor(ADD, file).wait() == 0
    assert json.loads(file.read_text()) == {"count": 207}
