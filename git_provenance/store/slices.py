"""The scrubbed slice behind each record, and where each session's records ended. Local files, in no ref."""

from __future__ import annotations

import gzip
import json
import zlib
from pathlib import Path

from git_provenance.core.captured import Row
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.files import write_whole
from git_provenance.core.hashing import sha256
from git_provenance.core.record import Record, known_part


def save(state: Path, commit: str, record: Record, rows: list[Row]) -> None:
    if rows:
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        write_whole(path_of(state, record), gzip.compress(lines.encode(), 6, mtime=0))
    if "id" in (session := known_part(record).get("session", {})):
        mark = {"commit": commit, "id": record["id"], "last": session.get("last", 0), "ended": session.get("ended")}
        write_whole(_marks_folder(state, session.get("id", "")) / f"{commit}.json", json.dumps(mark).encode())


def load(state: Path, record: Record) -> list[Row] | None:
    path = path_of(state, record)
    try:
        return [json.loads(line) for line in gzip.decompress(path.read_bytes()).split(b"\n") if line]
    except FileNotFoundError:
        return None
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile):
        raise ProvenanceError(f"{path} is damaged; `git provenance attach` writes it again.") from None


def marks(state: Path, session_id: str) -> list[Row]:
    found = []
    for path in _marks_folder(state, session_id).glob("*.json"):
        try:
            found.append(json.loads(path.read_bytes()))
        except (OSError, ValueError):  # without it the slice only starts earlier
            continue
    return found


def path_of(state: Path, record: Record) -> Path:
    """An amend keeps a record's id and may extend its slice, so the name also says where the slice ends."""
    last = known_part(record).get("session", {}).get("last", 0)
    return state / "slices" / record["id"][:2] / f"{record['id']}.{last}.jsonl.gz"


def _marks_folder(state: Path, session_id: str) -> Path:
    return state / "sessions" / sha256(session_id, 16)
