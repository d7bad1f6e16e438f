"""Output of real runs on a tiny project. A fixture holds the command, its exit code, then all it printed."""

from pathlib import Path
from typing import NamedTuple

from git_provenance.core.session import Event
from git_provenance.layers.verification.checks import check_runs_in

FIXTURES = Path(__file__).parent / "fixtures"
NAMES = sorted(f"{path.parent.name}/{path.stem}" for path in FIXTURES.glob("*/*.txt"))


class Recording(NamedTuple):
    command: str
    code: int
    output: str


def recorded(name):
    command, code, output = (FIXTURES / f"{name}.txt").read_text(encoding="utf-8").split("\n", 2)
    return Recording(command.removeprefix("$ "), int(code.removeprefix("exit ")), output)


def runs(line, output="", code=0, custom=None, **fields):
    return check_runs_in(Event("command", 1, text=line, output=output, exit_code=code, **fields), custom or {})


def one(*args, **fields):
    (run,) = runs(*args, **fields)
    return run
