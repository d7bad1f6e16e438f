"""Which parts of which sessions have been purged here, so that capturing again does not bring them back."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from git_provenance.core.hashing import sha256
from git_provenance.core.state_access import is_readable
from git_provenance.core.state_files import StateFiles
from git_provenance.core.state_registry import PURGED_SPANS

WHOLE = (0, 2**53)
_SPAN = re.compile(r"([0-9]+)-([0-9]+)")


def spans(state: Path, session_id: str) -> list[tuple[int, int]]:
    """The first and last lines of the session's purged records, or only WHOLE if the session itself was purged."""
    folder = StateFiles(PURGED_SPANS, state).path / session_hash(session_id)
    # While the folder cannot be read, `PurgeRules` lets no record leave.
    names = map(_SPAN.fullmatch, os.listdir(folder) if os.path.isdir(folder) and is_readable(folder) else ())
    found = sorted((int(name[1]), int(name[2])) for name in names if name)
    return [WHOLE] if WHOLE in found else found


def is_purged(state: Path, session_id: str) -> bool:
    """Whether the whole session was purged."""
    return is_hash_purged(state, session_hash(session_id))


def is_hash_purged(state: Path, hashed_session: str) -> bool:
    return os.path.exists(_path_of(state, hashed_session, WHOLE))


def add(state: Path, hashed_session: str, span: tuple[int, int]) -> bool:
    """Returns whether it is new."""
    path = _path_of(state, hashed_session, span)
    if path.exists():
        return False
    StateFiles(PURGED_SPANS, state).write(b"", path)
    return True


def session_of(record: Mapping[str, Any]) -> str:
    """The id of a record's session, or nothing. The record may be anyone's."""
    session = record.get("session")
    name = session.get("id") if isinstance(session, dict) else None
    return name if isinstance(name, str) else ""


def session_hash(session_id: str) -> str:
    return sha256(session_id, 16)


def _path_of(state: Path, hashed_session: str, span: tuple[int, int]) -> Path:
    return StateFiles(PURGED_SPANS, state).path / hashed_session / f"{max(0, span[0])}-{max(0, span[1])}"
