"""The log of what went wrong in hooks: two files of a bounded size, the current one and the one before it."""

from __future__ import annotations

import os
from pathlib import Path

from git_provenance.core import clock
from git_provenance.core.state_registry import LOGS
from git_provenance.core.timestamps import format_time
from git_provenance.git.repository import Repo

_FILE_LIMIT, _ENTRY_LIMIT = 128 * 1024, 8 * 1024  # bytes


def path_of(repo: Repo) -> Path:
    return repo.files(LOGS).path / "hooks.log"


def append(repo: Repo, level: str, scrubbed: str) -> None:
    """An entry is one line that starts with its time and level, and then any indented lines."""
    entry = f"{format_time(int(clock.now()))} {level} {scrubbed}".encode(errors="replace")[:_ENTRY_LIMIT]
    path = path_of(repo)
    if os.path.isfile(path) and path.stat().st_size + len(entry) >= _FILE_LIMIT:
        repo.files(LOGS).move(path, path.with_name("earlier.log"))
    with repo.files(LOGS).open_to_append(path.name) as file:
        file.write(entry.rstrip(b"\n") + b"\n")


def last_failure(repo: Repo) -> tuple[str, str] | None:
    """The time and message of the newest error in the current file."""
    try:
        text = path_of(repo).read_text(errors="replace")
    except OSError:  # there is none, or the check of local files reports it
        return None
    for line in reversed(text.split("\n")):
        time, _, rest = line.partition(" ")
        if rest.startswith("ERROR "):
            return time, rest.removeprefix("ERROR ")
    return None
