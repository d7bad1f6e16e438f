"""Stores a draft once its commit exists, also when the run that made it did not get that far."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from git_provenance import agents
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import record_id
from git_provenance.git import changes
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Commit, GitError, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.recording import later_evidence
from git_provenance.recording.pipeline import Recorder
from git_provenance.store import drafts, writer_lock
from git_provenance.store.drafts import Draft
from git_provenance.store.journal import RecentWrites
from git_provenance.store.notes import Store, Waiting
from git_provenance.store.unfinished import save_records

_IN_FLIGHT, _FORGOTTEN = 600, 30 * 86400
_IN_A_ROW = 50  # commits without their records; older ones are for `doctor`
_FAULTS = (ProvenanceError, OSError)


class Drafted(Waiting):
    """The records have not reached the journal, but their draft is safe."""

    def __init__(self, why: str) -> None:
        ProvenanceError.__init__(self, f"{why} The record waits as a draft; the next commit or `show` stores it.")


def settle(repo: Repo, draft: Draft, commit: Commit) -> None:
    """Raises `Waiting` if the records are safe but not in the ref."""
    try:
        store = save_records(repo, commit.id, draft.captured)
    except OSError as error:
        if draft.is_saved(repo) and draft.records[-1]["id"] in record_ids_in(commit.message):  # see `commit_of`
            raise Drafted(_cause(error)) from None
        raise
    try:
        for file in draft.decisions:
            Path(file).unlink(missing_ok=True)
        draft.discard(repo)
        _flush(store)
    except Waiting:
        raise
    except _FAULTS as error:
        raise Waiting(_cause(error)) from None


def catch_up(capture: Recorder, commit: Commit | None) -> None:
    """Finish what earlier runs left: drafts, the journal, unfinished records, and any that `commit` names but lacks."""
    repo = capture.repo
    steps: list[Callable[[], object]] = [lambda: _mend(repo), lambda: _store_waiting(repo)]
    steps += [lambda: _make_up_for(capture, commit), lambda: later_evidence.complete(capture)]
    for step in steps:
        try:
            step()
        except Waiting as error:
            capture.warnings.append(str(error))
        except _FAULTS as error:
            capture.warnings.append(f"an earlier commit's record is not up to date yet: {_cause(error)}")


def forget_abandoned(repo: Repo, new: Draft) -> None:
    """Drafts of commits that were aborted. A recent one for other content may belong to a commit under way."""
    for draft in drafts.waiting(repo):
        age = time.time() - draft.made
        same = (draft.tree, draft.parents) == (new.tree, new.parents)
        stale = age > _FORGOTTEN or (draft.worktree == new.worktree and (same or age > _IN_FLIGHT))
        if stale and (same or not commit_of(repo, draft)):  # or it has only been waiting for room on the disk
            with suppress(OSError):
                draft.discard(repo)


def commit_of(repo: Repo, draft: Draft) -> Commit | None:
    """Content alone is not enough: after an abort, a person may have committed it without us."""
    naming = ("--fixed-strings", f"--grep=Provenance-Id: {draft.records[-1]['id']}")
    found = repo.log("--all", "--reflog", "--ignore-missing", *naming, "--not", *draft.parents)
    return next((c for c in found if draft.fits(c) and c.id != draft.amends), None)


def sources_of(repo: Repo, commit: Commit, near: list[agents.Stored] | None = None) -> list[agents.Stored]:
    """The transcripts behind the records that a commit names but lacks. An id is a hash of session and content."""
    store, missing = Store(repo), set(record_ids_in(commit.message))
    if missing:  # the journal answers without git or a YAML parser
        missing -= {entry.record["id"] for entry in store.journal.of(commit.id)}
    if not missing:
        return []

    def transcripts() -> list[agents.Stored]:
        found = agents.near(repo.worktrees) if near is None else near
        return [stored for stored in found if record_id(stored.id, commit.tree, commit.parents) in missing]

    if repo.is_partial and not transcripts():  # reading a teammate's note would make a commit wait for the network
        return []
    missing -= {record["id"] for record in store.read(commit.id).records}
    return transcripts() if missing else []


def from_transcripts(capture: Recorder, commit: Commit, sources: list[agents.Stored]) -> None:
    change = changes.of_commit(capture.repo, commit)
    matches = [replace(m, matched_by="edits") for m in capture.named([stored.read() for stored in sources], change)]
    _flush(save_records(capture.repo, commit.id, capture.records(change, matches)))


def _make_up_for(capture: Recorder, commit: Commit | None) -> None:
    """A fault may have lasted for several commits. Each record tells the next where its slice starts."""
    repo = capture.repo
    lacking: list[tuple[Commit, list[agents.Stored]]] = []
    while commit and len(lacking) < _IN_A_ROW and (sources := sources_of(repo, commit)):
        lacking.append((commit, sources))
        commit = repo.commit(commit.parents[0]) if commit.parents else None
    for each, sources in reversed(lacking):
        from_transcripts(capture, each, sources)


def _store_waiting(repo: Repo) -> None:
    for draft in reversed(drafts.waiting(repo)):
        if made := commit_of(repo, draft):
            settle(repo, draft, made)
    flush_unless_locked(repo)


def flush_unless_locked(repo: Repo) -> None:
    """Only a commit with a record of its own should wait for a lock."""
    store = Store(repo)
    if store.journal.waiting() and not any(
        lock.exists() for lock in writer_lock.locks_of(repo.common_dir, RECORDS_REF)
    ):
        _flush(store)


def _flush(store: Store) -> None:
    """A `git gc --prune=now` may take our objects before, while or after we write them."""
    _mend(store.repo)
    try:
        store.flush()
    except GitError:
        _mend(store.repo)
        store.flush()
    _mend(store.repo)


def _mend(repo: Repo) -> None:
    if RecentWrites(repo).not_loose():
        from git_provenance.store.notes_repair import mend

        mend(repo)


def _cause(error: BaseException | None) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'cannot write'}: {error.strerror}."
    return f"{str(error).rstrip('.')}."
