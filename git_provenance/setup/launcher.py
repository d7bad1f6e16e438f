"""The script in .git/provenance that every hook of ours calls, and that alone knows where we are installed."""

from __future__ import annotations

import shlex
import sys

from git_provenance.core import import_path
from git_provenance.core.shipped_files import read_shipped
from git_provenance.core.state_registry import LAUNCHER
from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode
from git_provenance.setup.hook_scripts import read_script


def write(repo: Repo) -> None:
    libraries = ascii(import_path.added_folders())
    repo.files(LAUNCHER).write(encode(_script(shlex.quote(sys.executable), shlex.quote(libraries))))


def python_of(repo: Repo) -> str | None:
    """The interpreter that the launcher starts. None if the launcher is from another version, or damaged."""
    script = read_script(repo.files(LAUNCHER).path)
    python, libraries = _value(script, "python"), _value(script, "libraries")
    try:
        return "".join(shlex.split(python)) if script == _script(python, libraries) else None
    except ValueError:  # a quote is not closed
        return None


def is_from_first_release(repo: Repo) -> bool:
    """That one lets PYTHONPATH choose what is imported."""
    script = read_script(repo.files(LAUNCHER).path)
    return bool(_value(script, "python")) and not _value(script, "libraries")


def _script(python: str, libraries: str) -> str:
    return read_shipped("launcher").replace("@PYTHON@", python).replace("@LIBRARIES@", libraries)


def _value(script: str, variable: str) -> str:
    return script.partition(f"\n{variable}=")[2].partition("\n")[0]
