"""Takes what has been purged out of the clone's local files, each by its kind's rule in the state registry."""

from __future__ import annotations

import gzip
import logging
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from git_provenance.core.files import write_whole
from git_provenance.core.record import Record
from git_provenance.core.state_files import DamagedEntry, NewerEntry, StateFiles
from git_provenance.core.state_registry import CHECKPOINTS, DELETE, DRAFTS, JSON, PLAIN, REDACT, REVISE, ROWS
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode, encode
from git_provenance.handoff import checkpoints
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.scrub.fingerprints import Fingerprints
from git_provenance.sharing import foreign_text
from git_provenance.store import free_text, local_state, purged_sessions
from git_provenance.store.note_text import ID, is_record
from git_provenance.store.removals import Ledger

_log = logging.getLogger(__name__)
_GZIP_MAGIC = b"\x1f\x8b"
CleanRecord = Callable[[Record], Record]


def purge_local_files(rules: PurgeRules, clean_record: CleanRecord) -> set[Path]:
    """Returns the files that cannot be cleaned. They keep nothing else from being cleaned."""
    repo, stuck = rules.repo, set[Path]()
    local_state.delete_abandoned_writes(repo)
    kinds = list(local_state.every_kind(repo))
    for files in kinds:
        for path in files.entries() if files.kind.purge in (REDACT, REVISE) else ():
            with _noting_failure(path, stuck):
                _purge_entry(rules, files, path, clean_record)
    for files in kinds:  # second, because reading an entry can set a damaged one aside
        if files.kind.purge == DELETE and (left := local_state.delete_kind(files)):
            _warn_about(left, stuck)
    for path in local_state.unlisted_files(repo) if rules.fingerprints else ():  # as from a later release
        with _noting_failure(path, stuck):
            _redact_as_text(path, rules.fingerprints)
    return stuck


@contextmanager
def _noting_failure(path: Path, stuck: set[Path]) -> Iterator[None]:
    try:
        try:
            yield
        except DamagedEntry:
            path.unlink()
            _log.warning("%s is damaged, and was deleted in case it held what was removed.", path)
    except FileNotFoundError:  # a commit has used the entry up meanwhile
        pass
    except (NewerEntry, OSError):
        _warn_about(path, stuck)


def _warn_about(path: Path, stuck: set[Path]) -> None:
    _log.warning("%s may still hold what was removed, and cannot be deleted. Please delete it.", path)
    stuck.add(path)


def _purge_entry(rules: PurgeRules, files: StateFiles, path: Path, clean_record: CleanRecord) -> None:
    fingerprints = rules.fingerprints

    def saved_and_kept(entry: Any) -> tuple[Any, Any]:
        kept = _without_purged_records(rules, files, entry, clean_record) if files.kind.form == JSON else entry
        return entry, free_text.map_texts(kept, fingerprints.replace)

    try:
        if files.kind.purge == REVISE:  # the eraser has revised those that it can read
            files.load(path, dict)
        elif _is_named_after_purged_record(rules.repo, path):
            path.unlink()
        elif files.kind.form == PLAIN:
            _redact_as_text(path, fingerprints)
        elif files.kind.form == JSON or fingerprints:
            saved, kept = files.load(path, saved_and_kept)
            if kept is None:
                path.unlink()
            elif kept != saved:
                (files.write_rows if files.kind.form == ROWS else files.write_json)(kept, path)
    except NewerEntry:
        _purge_newer_entry(rules, path)


def _purge_newer_entry(rules: PurgeRules, path: Path) -> None:
    """Its structure is not known, so it goes whole if it names a purged record or session."""
    names = set(re.findall(r'"([\w.-]{8,80})"', decode(path.read_bytes())))
    names_purged_session = any(purged_sessions.is_purged(rules.repo.state, name) for name in names)
    if names_purged_session or _is_named_after_purged_record(rules.repo, path):
        path.unlink()
    else:
        _redact_as_text(path, rules.fingerprints)


def _is_named_after_purged_record(repo: Repo, path: Path) -> bool:
    ledger = Ledger(repo.state)
    removals = (ledger.get(part) for part in path.name.split(".") if ID.fullmatch(part))
    return any(removal and removal.purged for removal in removals)


def _without_purged_records(rules: PurgeRules, files: StateFiles, entry: Any, clean_record: CleanRecord) -> Any:
    """None if the whole entry goes."""
    repo = rules.repo
    if files.kind is CHECKPOINTS:
        return checkpoints.without_purged_quotes(repo, entry)
    if files.kind is DRAFTS:
        return entry | {"captured": [_clean_captured(rules, each, clean_record) for each in entry["captured"]]}
    return None if purged_sessions.is_purged(repo.state, str(entry.get("session", ""))) else entry


def _clean_captured(rules: PurgeRules, captured: dict[str, Any], clean_record: CleanRecord) -> dict[str, Any]:
    """One record of a draft, with its slice."""
    record = captured.get("record")
    if not is_record(record):
        return captured
    if purged_sessions.is_purged(rules.repo.state, record.get("session", {}).get("id", "")):
        record = record | {"purged": True}
    record = clean_record(record)
    if record.get("purged"):
        tombstone = {key: record[key] for key in ("provenance", "id", "revision", "purged")}
        return captured | {"record": tombstone, "rows": None, "facts": None}
    rows = captured.get("rows")
    return captured | {"record": record, "rows": rows and rules.without_purged_rows(record, rows)}


def _redact_as_text(path: Path, fingerprints: Fingerprints) -> None:
    """For a file whose structure we do not know. It keeps its mode, and stays compressed if it was."""
    data = path.read_bytes()
    is_compressed = data.startswith(_GZIP_MAGIC)
    try:
        text = decode(gzip.decompress(data) if is_compressed else data)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DamagedEntry(path) from None
    if (redacted := foreign_text.without_strings(text, fingerprints)) != text:
        data = gzip.compress(encode(redacted), mtime=0) if is_compressed else encode(redacted)
        write_whole(path, data, durable=True, mode=stat.S_IMODE(path.stat().st_mode), umask=False)
