"""The scrubbed slice behind each record, and where each session's records ended. Local files, in no ref."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, known_part
from git_provenance.core.record_with_slice import Row
from git_provenance.core.state_files import DamagedEntry, StateFiles
from git_provenance.core.state_registry import SESSION_MARKS, SLICES
from git_provenance.store.purged_sessions import session_hash


def save(state: Path, commit: str, record: Record, rows: list[Row]) -> None:
    if rows:
        replace(state, record, rows)
    if "id" in (session := known_part(record).get("session", {})):
        mark = {"commit": commit, "id": record["id"], "last": session.get("last", 0), "ended": session.get("ended")}
        StateFiles(SESSION_MARKS, state).write_json(mark, f"{session_hash(session['id'])}/{commit}.json")


def replace(state: Path, record: Record, rows: list[Row]) -> None:
    StateFiles(SLICES, state).write_rows(rows, path_of(state, record))


def load(state: Path, record: Record) -> list[Row] | None:
    path = path_of(state, record)
    try:
        return StateFiles(SLICES, state).load(path, list)
    except FileNotFoundError:
        return None
    except DamagedEntry:
        raise ProvenanceError(f"{path} is damaged; `git provenance attach` writes it again.") from None


def marks(state: Path, session_id: str) -> list[Row]:
    """For each record of the session: its commit, and the last line and time of its slice."""

    def checked(entry: dict[str, Any], _: Path) -> Row:
        return {key: entry[key] for key in ("commit", "id", "last", "ended")}

    return StateFiles(SESSION_MARKS, state).read_all(checked, session_hash(session_id))


def path_of(state: Path, record: Record) -> Path:
    """An amend keeps a record's id and may extend its slice, so the name also says where the slice ends."""
    last = known_part(record).get("session", {}).get("last", 0)
    return StateFiles(SLICES, state).path / record["id"][:2] / f"{record['id']}.{last}.jsonl.gz"


def paths_of_id(state: Path, record_id: str) -> list[Path]:
    """The slices of all of a record's revisions."""
    return sorted((StateFiles(SLICES, state).path / record_id[:2]).glob(f"{record_id}.*.jsonl.gz"))
