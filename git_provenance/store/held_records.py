"""What a teammate's purge would have taken, but was never published: it stays here, and stays local."""

from __future__ import annotations

from pathlib import Path

from git_provenance.core.state_files import StateFiles
from git_provenance.core.state_registry import HOLDS


def add(state: Path, name: str) -> None:
    """`name` is a record's id, or the hash of a session's id for all its records, now and later."""
    StateFiles(HOLDS, state).write(b"", name)


def names(state: Path) -> set[str]:
    return {path.name for path in StateFiles(HOLDS, state).entries()}
