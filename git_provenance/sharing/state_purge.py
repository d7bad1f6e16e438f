"""Purged text outside the notes: slices, drafts, decisions, runs, caches, and objects that nothing names now."""

from __future__ import annotations

import logging
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_provenance.core.files import write_whole
from git_provenance.core.record import Record
from git_provenance.core.state_files import DamagedEntry, NewerEntry, StateFiles
from git_provenance.core.state_registry import DELETE, JSON, REDACT, ROWS
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store import free_text, local_state, purged_sessions
from git_provenance.store.note_text import ID, is_record
from git_provenance.store.removals import Ledger

_log = logging.getLogger(__name__)
_OUR_BLOB = re.compile(rb'blob [0-9]+\0(?:---\s+\{?provenance: |\{"(?:provenance-transcript|checkpoint|kept)":)')


def purge_local_files(repo: Repo, prints: Fingerprints, clean_record: Callable[[Record], Record]) -> list[str]:
    """Applies each kind's purge rule to its files. Returns warnings."""
    stuck: set[Path | None] = set()
    local_state.delete_abandoned_writes(repo)
    kinds = list(local_state.every_kind(repo))
    for files in (files for files in kinds if files.kind.purge == REDACT):
        for path in files.entries():
            try:
                _redact_entry(repo, files, path, prints, clean_record)
            except FileNotFoundError:  # a commit has used it up meanwhile
                continue
            except DamagedEntry:
                _log.warning("%s is damaged, and was deleted in case it held what was removed.", path)
                path.unlink()
            except NewerEntry:
                stuck.add(path)
    for files in (files for files in kinds if files.kind.purge == DELETE):
        stuck.add(local_state.delete_kind(files))
    for path in local_state.unlisted_files(repo) if prints else ():  # as from a later release
        if (redacted := prints.replace(text := decode(path.read_bytes()))) != text:
            write_whole(path, encode(redacted), durable=True)
    return [
        f"{path} may still hold what was removed, and cannot be deleted. Please delete it."
        for path in sorted(filter(None, stuck))
    ]


def drop_objects(repo: Repo) -> None:
    """Delete our loose blobs that nothing reaches. `git prune` would take the user's dropped work with them."""
    objects = repo.top / repo.run("rev-parse", "--git-path", "objects")
    for line in (repo.ask("prune", "--dry-run", "--expire=now") or "").split("\n"):
        name, _, kind = line.partition(" ")
        if kind == "blob":
            with suppress(OSError, zlib.error), open(path := objects / name[:2] / name[2:], "rb") as stream:
                if _OUR_BLOB.match(zlib.decompressobj().decompress(stream.read(4096), 100)):
                    path.unlink()


def _redact_entry(
    repo: Repo, files: StateFiles, path: Path, prints: Fingerprints, clean_record: Callable[[Record], Record]
) -> None:
    removals = (Ledger(repo.state).get(part) for part in path.name.split(".") if ID.fullmatch(part))
    if any(removal and removal.purged for removal in removals):  # it is named after a purged record
        path.unlink()
        return
    if files.kind.form == ROWS and not prints:
        return
    saved = cleaned = files.load(path, lambda entry: entry)
    if files.kind.form == JSON:
        if purged_sessions.is_purged(repo.state, str(saved.get("session", ""))):
            path.unlink()
            return
        if "captured" in saved:
            cleaned = saved | {"captured": [_in_draft(repo, each, clean_record) for each in saved["captured"]]}
    if (cleaned := free_text.changed(cleaned, prints.replace)) != saved:
        (files.write_rows if files.kind.form == ROWS else files.write_json)(cleaned, path)


def _in_draft(repo: Repo, captured: dict[str, Any], clean_record: Callable[[Record], Record]) -> dict[str, Any]:
    if not is_record(record := captured.get("record")):
        return captured
    if purged_sessions.WHOLE in purged_sessions.spans(repo.state, record.get("session", {}).get("id", "")):
        record = record | {"purged": True}
    if (record := clean_record(record)).get("purged"):
        record = {key: record[key] for key in ("provenance", "id", "revision", "purged")}
        return captured | {"record": record, "rows": None, "facts": None}
    return captured | {"record": record}
