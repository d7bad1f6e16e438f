"""Slices that their authors chose to share. They are filed by record id, so they need no carrying."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from git_provenance.core.record import Record, known_part
from git_provenance.core.record_with_slice import Row
from git_provenance.git.notes_refs import SLICES_REF
from git_provenance.git.repository import Repo
from git_provenance.store import notes_tree
from git_provenance.store.removals import Ledger, published

LIMIT = 8 * 1024 * 1024
HEADER = b'{"provenance-transcript": 1}\n'
_ROWS = 50_000
_PATH = re.compile(r"slices/[0-9a-f]{2}/([0-9a-f]{16})\.[0-9]+\.jsonl")
_TEXTS = ("type", "in", "subagent", "time", "name", "path", "cwd", "text", "output", "outcome")
_NUMBERS = ("at", "line", "exit_code")


def path_of(record: Record) -> str:
    last = max(0, known_part(record).get("session", {}).get("last", 0))
    return f"slices/{record['id'][:2]}/{record['id']}.{last}.jsonl"


def id_of(path: str) -> str | None:
    return found[1] if (found := _PATH.fullmatch(path)) else None


def load(repo: Repo, record: Record) -> list[Row] | None:
    if not (tips := notes_tree.tips(repo, SLICES_REF)):
        return None
    if Ledger(repo.state).get(record["id"]) or published(repo, notes_tree.tips(repo).values(), [record["id"]]):
        return None  # the slice may hold what was taken out of the record
    blobs = repo.blobs((f"{tip}:{path_of(record)}" for tip in tips.values()), LIMIT)
    return next((rows for data in blobs.values() if data and (rows := decode(data))), None)


def encode(rows: Iterable[Row]) -> bytes:
    return HEADER + "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode(errors="replace")


def decode(data: bytes) -> list[Row]:
    """Only the rows, and the keys, that have the types we write."""
    rows = []
    for line in data.split(b"\n", _ROWS)[:_ROWS]:
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            continue
        kept = _known_keys(row) if isinstance(row, dict) else {}
        if "type" in kept and "at" in kept:
            rows.append(kept)
    return rows


def _known_keys(row: dict[str, Any]) -> Row:
    kept: Row = {}
    for key, value in row.items():
        if key in ("added", "removed") and isinstance(value, list):
            kept[key] = [line for line in value if isinstance(line, str)]
        elif key == "todos" and isinstance(value, list):
            todos = (todo for todo in value if isinstance(todo, dict) and isinstance(todo.get("text"), str))
            kept[key] = [{"text": todo["text"], "done": todo.get("done") is True} for todo in todos]
        elif (key in _TEXTS and type(value) is str) or (key in _NUMBERS and type(value) is int and abs(value) < 2**53):
            kept[key] = value
    return kept
