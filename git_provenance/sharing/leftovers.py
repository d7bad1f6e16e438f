"""Purged text outside the notes: slices, drafts, decisions, runs, caches, and objects that nothing names now."""

from __future__ import annotations

import gzip
import json
import re
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_provenance.core.files import write_whole
from git_provenance.core.record import Record
from git_provenance.git.repository import Repo
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store import cached, free_text, purged_sessions
from git_provenance.store.note_text import is_record
from git_provenance.store.removals import Ledger

_NOT_LEFTOVERS = ("cache", "journal", "fingerprints", "removed", "purged")
_OUR_BLOB = re.compile(rb'blob [0-9]+\0(?:---\s+\{?provenance: |\{"(?:provenance-transcript|checkpoint|kept)":)')
_ABANDONED_AFTER = 60


def clean(repo: Repo, prints: Fingerprints, clean_record: Callable[[Record], Record]) -> list[str]:
    """Returns warnings."""
    ledger = Ledger(repo.state)
    stuck = [root / "cache" for root in _roots(repo) if not cached.clear(root)]
    for path in _files(repo):
        with suppress(FileNotFoundError):
            named = path.name.split(".")[path.parent.name == "unfinished"]  # slices start with the record's id
            if path.suffix == ".partial":
                if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                    path.unlink()
            elif named and (removal := ledger.get(named)) and removal.purged:
                path.unlink()
            elif path.name.endswith(".jsonl.gz") and prints:
                _clean_slice(path, prints)
            elif path.suffix == ".json" and (prints or path.parent.name in ("drafts", "decisions")):
                _clean_json(repo, path, prints, clean_record)
    return [f"{path} may still hold what was removed, and cannot be deleted. Please delete it." for path in stuck]


def drop_objects(repo: Repo) -> None:
    """Delete our loose blobs that nothing reaches. `git prune` would take the user's dropped work with them."""
    objects = repo.top / repo.run("rev-parse", "--git-path", "objects")
    for line in (repo.ask("prune", "--dry-run", "--expire=now") or "").split("\n"):
        name, _, kind = line.partition(" ")
        if kind == "blob":
            with suppress(OSError, zlib.error), open(path := objects / name[:2] / name[2:], "rb") as stream:
                if _OUR_BLOB.match(zlib.decompressobj().decompress(stream.read(4096), 100)):
                    path.unlink()


def _roots(repo: Repo) -> list[Path]:
    return [repo.state, *repo.common_dir.glob("worktrees/*/provenance")]


def _files(repo: Repo) -> Iterator[Path]:
    for root in _roots(repo):
        for path in list(root.rglob("*")):
            if path.is_file() and (path.suffix == ".partial" or path.relative_to(root).parts[0] not in _NOT_LEFTOVERS):
                yield path


def _clean_slice(path: Path, prints: Fingerprints) -> None:
    try:
        rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).split(b"\n") if line]
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile):  # of no use, and it may hold the string
        path.unlink()
        return
    if (cleaned := free_text.changed(rows, prints.replace)) != rows:
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in cleaned)
        write_whole(path, gzip.compress(lines.encode(), 6, mtime=0))


def _clean_json(repo: Repo, path: Path, prints: Fingerprints, clean_record: Callable[[Record], Record]) -> None:
    try:
        saved: Any = json.loads(path.read_bytes())
    except ValueError:
        path.unlink()
        return
    cleaned = saved
    if path.parent.name == "decisions" and purged_sessions.WHOLE in purged_sessions.spans(
        repo.state, saved.get("session", "")
    ):
        path.unlink()
        return
    if path.parent.name == "drafts":
        cleaned = saved | {"captured": [_in_draft(repo, each, clean_record) for each in saved.get("captured", [])]}
    if (cleaned := free_text.changed(cleaned, prints.replace)) != saved:
        write_whole(path, json.dumps(cleaned).encode(), durable=True)


def _in_draft(repo: Repo, captured: dict[str, Any], clean_record: Callable[[Record], Record]) -> dict[str, Any]:
    if not is_record(record := captured.get("record")):
        return captured
    if purged_sessions.WHOLE in purged_sessions.spans(repo.state, record.get("session", {}).get("id", "")):
        record = record | {"purged": True}
    if (record := clean_record(record)).get("purged"):
        record = {key: record[key] for key in ("provenance", "id", "revision", "purged")}
        return captured | {"record": record, "rows": None, "facts": None}
    return captured | {"record": record}
