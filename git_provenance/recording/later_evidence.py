"""Completes records with what came after git's hooks: the result of the committing command, and the closing message."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from git_provenance import agents
from git_provenance.core import clock
from git_provenance.core.limits import TURN_OVER_AFTER_SECONDS
from git_provenance.core.record import known_part
from git_provenance.git import changes
from git_provenance.git.repository import Repo
from git_provenance.recording import draft_storage
from git_provenance.recording.destinations import ExistingCommit
from git_provenance.store import writer_lock
from git_provenance.store.notes import Store
from git_provenance.store.unfinished import Unfinished

_OWNERS_ABSENCE = 30 * 86400  # seconds for which another user's entry waits for them


def complete_records(repo: Repo, unfinished: Iterable[Unfinished], *, during_commit: bool) -> None:
    for waiting in unfinished:
        with draft_storage.warn_on_failure():
            _look_again(repo, waiting, during_commit=during_commit)


def _look_again(repo: Repo, waiting: Unfinished, *, during_commit: bool) -> None:
    stored = next((found for found in agents.with_prefix(waiting.session) if found.id == waiting.session), None)
    if stored and waiting.is_behind(stored.modified):
        if not during_commit or _is_quick_to_read(repo, waiting, stored):
            with writer_lock.revising(repo.state):
                _complete_record(repo, waiting, stored)
        if not during_commit:  # otherwise it goes into the notes together with the new commit's record
            draft_storage.flush_unless_locked(repo)
    elif not stored and waiting.is_another_users:
        if clock.now() - waiting.looked > _OWNERS_ABSENCE:
            waiting.forget()
    elif not stored or clock.now() - waiting.looked > TURN_OVER_AFTER_SECONDS:
        waiting.forget()


def _complete_record(repo: Repo, waiting: Unfinished, stored: agents.Stored) -> None:
    # On demand: a record can wait for long with no news, and every reader asks meanwhile.
    from git_provenance.matching import session_loader
    from git_provenance.recording.pipeline import record_change
    from git_provenance.recording.session_choice import Request, match_named

    records = Store(repo).read(waiting.commit).records
    old = next((record for record in records if record["id"] == waiting.id), None)
    if not old or old.get("purged") or not repo.resolve(waiting.commit):
        waiting.forget()
        return
    session = session_loader.read(repo, stored)
    change = changes.of_commit(repo, repo.commit(waiting.commit))
    for match in match_named(repo, [session], change, after=[record for record in records if record is not old]):
        if not match.timeline.call:  # the transcript has lost its end, and with it perhaps a failing run
            waiting.forget()
            return
        matched_by = known_part(old).get("session", {}).get("matched_by", "edits")
        request = Request(matches=[replace(match, matched_by=matched_by)], existing=[old], facts=waiting.facts)
        record_change(repo, change, request, ExistingCommit(repo, waiting.commit, [old]))


def _is_quick_to_read(repo: Repo, waiting: Unfinished, stored: agents.Stored) -> bool:
    """Whether the record's slice can be read without reading the whole of a long transcript."""
    from git_provenance.matching import session_loader  # on demand, as above

    copies = (entry.record for entry in Store(repo).journal.of(waiting.commit) if entry.record["id"] == waiting.id)
    first_lines = (record.get("session", {}).get("first", 0) for record in copies)
    return all(session_loader.is_quick_to_reach(repo, stored, line) for line in first_lines)
