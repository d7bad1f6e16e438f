"""Takes a secret that a session has shown out of what was stored of it before, when nothing marked the value as one.

The secrets stay in memory. The copies are rewritten at once, so the transcript is not needed again.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from git_provenance.core.cache_files import CacheFile
from git_provenance.core.hashing import sha256
from git_provenance.core.record import Record, known_part
from git_provenance.core.record_with_slice import RecordWithSlice
from git_provenance.core.session import Session
from git_provenance.core.state_registry import JSON, LOG_ROWS, REDACT, SECRET_SEARCHES, SLICES
from git_provenance.core.text import count
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.recording.draft_storage import warn_on_failure
from git_provenance.scrub.known_secrets import SHORTEST, Secret
from git_provenance.scrub.session_scrubber import SessionScrubber
from git_provenance.store import free_text, local_state, notes_tree, slices, unreachable_notes
from git_provenance.store.notes import Store
from git_provenance.store.purged_sessions import session_hash, session_of

_log = logging.getLogger(__name__)
# An id that was printed beside a secret can pass for one, and an entry without its ids is lost.
_ID_KEYS = ("session", "head", "base", "parents", "amends")
SecretsById = Mapping[str, set[Secret]]


class RevealedSecrets:
    """All the secrets that one session has shown so far."""

    def __init__(self, session: Session, scrubber: SessionScrubber) -> None:
        self.session_ids = list(filter(None, (session.id, session.parent)))  # a fork repeats its parent's turns
        self.secrets, self._scrub = scrubber.secrets, scrubber.text

    def found_in(self, document: Any) -> set[Secret]:
        """A search for known values, which is many times quicker than scrubbing again."""
        texts = [text for text in free_text.all_texts(document) if len(text) >= SHORTEST]
        if not any(self.secrets.find("\n".join(texts))):
            return set()
        leaking = [text for text in texts if self._redact_text(text) != text]
        return {secret for text in leaking for _, _, secret in self.secrets.find(text)}

    def redact(self, document: Any) -> Any:
        return free_text.map_texts(document, self._redact_text)

    def _redact_text(self, text: str) -> str:
        return self._scrub(text) if any(self.secrets.find(text)) else text


def remove_if_new(repo: Repo, revealed: RevealedSecrets, unsaved: Iterable[RecordWithSlice]) -> None:
    """For a commit, which reads nothing that is stored unless the session has shown another secret since the last."""
    values = sorted(secret.value for secret in revealed.secrets)
    summary = len(values), sha256("\n".join(values), 2)  # 8 bits are too few to confirm a guess
    last_seen = CacheFile(SECRET_SEARCHES, repo.state, f"{session_hash(revealed.session_ids[0])}.secrets")
    if last_seen.load() != summary:
        with warn_on_failure():
            remove_from_stored(repo, revealed, unsaved)
            last_seen.save(summary)


def remove_from_stored(repo: Repo, revealed: RevealedSecrets, unsaved: Iterable[RecordWithSlice] = ()) -> set[str]:
    """Cleans the session's records, slices, checkpoints and drafts. Returns the ids of the records that changed.

    `unsaved` are records in the making. Those that revise a stored one are kept a revision ahead of it.
    """
    store = Store(repo)
    marks = [mark for session_id in revealed.session_ids for mark in slices.marks(repo.state, session_id)]
    journalled = (entry.record for commit in {mark["commit"] for mark in marks} for entry in store.journal.of(commit))
    copies = [record for record in journalled if session_of(record) in revealed.session_ids]
    ids = {each["id"] for each in (*marks, *copies)}  # no mark names a record that is held back under a new id
    _clean_session_files(repo, revealed)
    found = {record_id: _clean_slices(repo, record_id, revealed) for record_id in ids}
    for record in copies:
        found[record["id"]] |= revealed.found_in(record)
    if found := {record_id: secrets for record_id, secrets in found.items() if secrets}:
        for each in unsaved:
            if each.record["id"] in found:
                each.record = revealed.redact(each.record) | {"revision": each.record["revision"] + 1}
        _revise_records(store, found, revealed)
        _tell_user(repo, found)
    return set(found)


def _clean_session_files(repo: Repo, revealed: RevealedSecrets) -> None:
    """Checkpoints, drafts and every other entry that names the session."""
    names = [session_id.encode() for session_id in revealed.session_ids]
    for files in local_state.every_kind(repo):
        for path in files.entries() if (files.kind.form, files.kind.purge) == (JSON, REDACT) else ():
            with suppress(FileNotFoundError):  # a commit has used the entry up meanwhile
                data = path.read_bytes()
                entry = files.read(path, dict) if any(name in data for name in names) else None
                if entry and revealed.found_in(entry):
                    ids = {key: entry[key] for key in _ID_KEYS if key in entry}
                    files.write_json(revealed.redact(entry) | ids, path)


def _clean_slices(repo: Repo, record_id: str, revealed: RevealedSecrets) -> set[Secret]:
    files, found = repo.files(SLICES), set[Secret]()
    for path in slices.paths_of_id(repo.state, record_id):
        rows = files.read(path, list)
        if in_rows := revealed.found_in(rows):
            files.write_rows(revealed.redact(rows), path)
            found |= in_rows
    return found


def _revise_records(store: Store, found: SecretsById, revealed: RevealedSecrets) -> None:
    """Gives every copy, on any commit, a clean next revision, and then lets go of the earlier ones."""
    repo = store.repo
    commits = sorted({commit for holding in store.find(found).values() for commit in holding})
    revised: dict[str, list[Record]] = {}
    for commit, note in store.read_many(commits).items():
        for record in note.records:
            if record["id"] in found and not record.get("purged"):
                clean = _next_revision(revealed.redact(record), found[record["id"]])
                store.journal.add(commit, clean)
                revised.setdefault(record["id"], []).append(clean)
    for record_id, copies in revised.items():
        _forget_hashes_of_old_texts(store, record_id, copies)
    repo.files(LOG_ROWS).path.unlink(missing_ok=True)
    store.flush()
    store.update(lambda _: {}, forget_history=True)
    repo.ask("reflog", "expire", "--expire=all", "--expire-unreachable=all", RECORDS_REF)
    unreachable_notes.delete_loose_blobs(repo)
    for commit in commits:  # last, so that a run which was cut short finds them again
        for entry in store.journal.of(commit):
            if entry.record["id"] in found and revealed.found_in(entry.record):
                entry.path.unlink(missing_ok=True)


def _next_revision(record: Record, removed: set[Secret]) -> Record:
    redactions = Counter(known_part(record).get("redactions", {})) + Counter(secret.kind for secret in removed)
    return record | {"revision": record["revision"] + 1, "redactions": dict(sorted(redactions.items()))}


def _forget_hashes_of_old_texts(store: Store, record_id: str, copies: list[Record]) -> None:
    """An earlier `edit` listed a hash of each text that it kept. The list is published, and would confirm a guess."""
    if (removal := store.ledger.get(record_id)) and removal.kept:
        store.ledger.add(record_id, removal.keeping_only(copies))


def _tell_user(repo: Repo, ids: Collection[str]) -> None:
    message = f"a value in {count(len(ids), 'earlier record')} has turned out to be a secret; removed it."
    fetched = [notes_tree.listing(repo, tip) for ref, tip in notes_tree.tips(repo).items() if ref != RECORDS_REF]
    if notes_tree.commits_holding(repo, fetched, ids):
        message += (
            " It may have been published already: rotate it, and run `git provenance purge --string --remote REMOTE`."
        )
    _log.warning("%s", message)
