"""Stores a draft once its commit exists, also when the run that made it did not get that far."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

from git_provenance import agents, completion
from git_provenance.capture import change as changes
from git_provenance.committing import drafts
from git_provenance.committing.drafts import Draft
from git_provenance.committing.message import ids_in
from git_provenance.errors import ProvenanceError
from git_provenance.git import Commit, Repo
from git_provenance.pipeline import Capture
from git_provenance.record import record_id
from git_provenance.store.keeping import keep
from git_provenance.store.notes import Store

_IN_FLIGHT, _FORGOTTEN = 600, 30 * 86400


def settle(repo: Repo, draft: Draft, commit: Commit) -> None:
    store = keep(repo, commit.id, draft.captured)
    for file in draft.decisions:
        Path(file).unlink(missing_ok=True)
    draft.discard(repo)
    store.flush()


def catch_up(capture: Capture, commit: Commit | None) -> None:
    """Finish what earlier runs left: drafts, unfinished records, and any record that `commit` names but lacks."""
    repo = capture.repo
    try:
        for draft in drafts.waiting(repo):
            if made := commit_of(repo, draft):
                settle(repo, draft, made)
        if commit:
            _from_transcripts(capture, commit)
        completion.complete(capture)
    except (ProvenanceError, OSError) as error:
        capture.warnings.append(f"an earlier commit's record is not stored yet: {error}")


def forget_abandoned(repo: Repo, new: Draft) -> None:
    """Drafts of commits that were aborted. A recent one for other content may belong to a commit under way."""
    for draft in drafts.waiting(repo):
        age = time.time() - draft.made
        same = (draft.tree, draft.parents) == (new.tree, new.parents)
        if age > _FORGOTTEN or (draft.worktree == new.worktree and (same or age > _IN_FLIGHT)):
            draft.discard(repo)


def commit_of(repo: Repo, draft: Draft) -> Commit | None:
    """Content alone is not enough: after an abort, a person may have committed it without us."""
    naming = ("--fixed-strings", f"--grep=Provenance-Id: {draft.records[-1]['id']}")
    found = repo.log("--all", "--reflog", "--ignore-missing", *naming, "--not", *draft.parents)
    return next((c for c in found if draft.fits(c) and c.id != draft.amends), None)


def _from_transcripts(capture: Capture, commit: Commit) -> None:
    """An id is a hash of the session and the content, so it says exactly which transcript to read."""
    repo = capture.repo
    store, missing = Store(repo), set(ids_in(commit.message))
    if missing:  # the journal answers without git or a YAML parser
        missing -= {entry.record["id"] for entry in store.journal.of(commit.id)}
    if missing:
        missing -= {record["id"] for record in store.read(commit.id).records}
    near = agents.near(repo.worktrees) if missing else []
    if found := [stored for stored in near if record_id(stored.id, commit.tree, commit.parents) in missing]:
        change = changes.of_commit(repo, commit)
        matches = [replace(m, matched_by="edits") for m in capture.named([stored.read() for stored in found], change)]
        keep(repo, commit.id, capture.records(change, matches)).flush()
