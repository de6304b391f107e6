"""Starts the user's command in the sandbox, and reports how it ends."""

import os
import re
import shlex
import subprocess
import sys

from .. import confinement
from ..shared_files import write_whole
from . import handover

# Bash reads this before each script. It puts our folders back wherever the script replaces a path.
_BASH_HOOK = """
__lockstep_paths() {{
  case :${{PYTHONPATH-}}: in
    :{startup}:*) ;;
    *) export PYTHONPATH={startup}${{PYTHONPATH:+:$PYTHONPATH}} ;;
  esac
  case :$PATH: in :{tools}:*) ;; *) PATH={tools}:$PATH ;; esac
}}
for __lockstep_name in python python3 torchrun accelerate deepspeed; do
  eval "$__lockstep_name() {{ PYTHONPATH={startup}\\${{PYTHONPATH:+:\\$PYTHONPATH}} \
    command $__lockstep_name \\"\\$@\\"; }}"
done
unset -f module ml
set -T
trap '{{ __lockstep_paths "$_"; }} 2>/dev/null' DEBUG
"""


def interpreter_of(script: str) -> list[str]:
    """A script for sh is run by bash, which alone reads our hook."""
    with open(script, errors="replace") as file:
        first = file.readline(512)
    words = first[2:].split() if first.startswith("#!") else []
    names = [os.path.basename(word) for word in words]
    if not words or {"sh", "bash", "dash"} & set(names):
        return ["bash", *(word for word in words if word.startswith("-") and word != "-l")]
    return words


def _is_for_slurm(script: str) -> bool:
    with open(script, errors="replace") as file:
        return re.search(r"^#SBATCH\b", file.read(1 << 20), re.MULTILINE) is not None


def _words(words: list[str]) -> list[str]:
    while re.match(r"[A-Za-z_]\w*=", words[0]) and len(words) > 1:
        name, _, value = words.pop(0).partition("=")
        os.environ[name] = value
    script = words[1:] if words[0] in ("bash", "sh") else words
    if not script or not os.path.isfile(script[0]):
        return words
    if _is_for_slurm(script[0]):
        return ["sbatch", *script]
    with open(script[0], "rb") as file:
        is_binary = b"\0" in file.read(64)
    return (
        [os.path.abspath(script[0]), *script[1:]]
        if is_binary
        else interpreter_of(script[0]) + script
    )


def main() -> None:
    context = handover.context()
    os.chdir(context["working_folder"])
    confinement.confine()
    folders = {"startup": shlex.quote(handover.STARTUP), "tools": shlex.quote(handover.TOOLS)}
    with open(hook := handover.path_of("hook.bash"), "w") as file:
        file.write(_BASH_HOOK.format(**folders))
    words = _words(context["words"])
    paths = [handover.STARTUP, *filter(None, [os.getenv("PYTHONPATH")])]
    os.environ.update(BASH_ENV=hook, PYTHONPATH=os.pathsep.join(paths))
    try:
        status = subprocess.call(words)
    except OSError as error:
        print(error, file=sys.stderr)
        status = 127
    write_whole(handover.path_of("~end.request"), {"is": "end", "status": status})
