"""Takes what has been purged out of the clone's local files, each by its kind's rule in the state registry."""

from __future__ import annotations

import gzip
import logging
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from git_provenance.core.files import write_whole
from git_provenance.core.record import Record
from git_provenance.core.state_files import DamagedEntry, NewerEntry, StateFiles
from git_provenance.core.state_registry import CHECKPOINTS, DELETE, DRAFTS, JSON, PLAIN, REDACT, ROWS
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.handoff import checkpoints
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.store import free_text, local_state, purged_sessions
from git_provenance.store.note_text import ID, is_record
from git_provenance.store.removals import Ledger

_log = logging.getLogger(__name__)
_GZIP_MAGIC = b"\x1f\x8b"
CleanRecord = Callable[[Record], Record]


def purge_local_files(repo: Repo, fingerprints: Fingerprints, clean_record: CleanRecord) -> None:
    """A file that cannot be cleaned is named in a warning, and keeps nothing else from being cleaned."""
    local_state.delete_abandoned_writes(repo)
    kinds = list(local_state.every_kind(repo))
    for files in kinds:
        for path in files.entries() if files.kind.purge == REDACT else ():
            with _warning_on_failure(path):
                _purge_entry(repo, files, path, fingerprints, clean_record)
    for files in kinds:  # second, because reading an entry can set a damaged one aside
        if files.kind.purge == DELETE and (left := local_state.delete_kind(files)):
            _warn_about(left)
    for path in local_state.unlisted_files(repo) if fingerprints else ():  # as from a later release
        with _warning_on_failure(path):
            _redact_as_text(path, fingerprints)


@contextmanager
def _warning_on_failure(path: Path) -> Iterator[None]:
    try:
        try:
            yield
        except DamagedEntry:
            path.unlink()
            _log.warning("%s is damaged, and was deleted in case it held what was removed.", path)
    except FileNotFoundError:  # a commit has used the entry up meanwhile
        pass
    except (NewerEntry, OSError):
        _warn_about(path)


def _warn_about(path: Path) -> None:
    _log.warning("%s may still hold what was removed, and cannot be deleted. Please delete it.", path)


def _purge_entry(
    repo: Repo, files: StateFiles, path: Path, fingerprints: Fingerprints, clean_record: CleanRecord
) -> None:
    def saved_and_kept(entry: Any) -> tuple[Any, Any]:
        kept = _without_purged_records(repo, files, entry, clean_record) if files.kind.form == JSON else entry
        return entry, free_text.map_texts(kept, fingerprints.replace)

    if _is_named_after_purged_record(repo, path):
        path.unlink()
    elif files.kind.form == PLAIN:
        _redact_as_text(path, fingerprints)
    elif files.kind.form == JSON or fingerprints:
        try:
            saved, kept = files.load(path, saved_and_kept)
        except NewerEntry:  # strings can be found in it, but its records and sessions cannot
            _redact_as_text(path, fingerprints)
            raise
        if kept is None:
            path.unlink()
        elif kept != saved:
            (files.write_rows if files.kind.form == ROWS else files.write_json)(kept, path)


def _is_named_after_purged_record(repo: Repo, path: Path) -> bool:
    ledger = Ledger(repo.state)
    removals = (ledger.get(part) for part in path.name.split(".") if ID.fullmatch(part))
    return any(removal and removal.purged for removal in removals)


def _without_purged_records(repo: Repo, files: StateFiles, entry: Any, clean_record: CleanRecord) -> Any:
    """None if the whole entry goes."""
    if files.kind is CHECKPOINTS:
        return checkpoints.without_purged_quotes(repo, entry)
    if files.kind is DRAFTS:
        return entry | {"captured": [_clean_captured(repo, each, clean_record) for each in entry["captured"]]}
    return None if purged_sessions.is_purged(repo.state, str(entry.get("session", ""))) else entry


def _clean_captured(repo: Repo, captured: dict[str, Any], clean_record: CleanRecord) -> dict[str, Any]:
    """One record of a draft, with its slice."""
    record = captured.get("record")
    if not is_record(record):
        return captured
    if purged_sessions.is_purged(repo.state, record.get("session", {}).get("id", "")):
        record = record | {"purged": True}
    record = clean_record(record)
    if record.get("purged"):
        tombstone = {key: record[key] for key in ("provenance", "id", "revision", "purged")}
        return captured | {"record": tombstone, "rows": None, "facts": None}
    return captured | {"record": record}


def _redact_as_text(path: Path, fingerprints: Fingerprints) -> None:
    """For a file whose structure we do not know. It keeps its mode, and stays compressed if it was."""
    data = path.read_bytes()
    is_compressed = data.startswith(_GZIP_MAGIC)
    try:
        text = decode(gzip.decompress(data) if is_compressed else data)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DamagedEntry(path) from None
    if (redacted := fingerprints.replace(text)) != text:
        data = gzip.compress(encode(redacted), mtime=0) if is_compressed else encode(redacted)
        write_whole(path, data, durable=True, mode=stat.S_IMODE(path.stat().st_mode), umask=False)
