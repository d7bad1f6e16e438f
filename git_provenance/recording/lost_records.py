"""Makes again, from the transcripts, the records that a commit's trailers name but that were never stored."""

from __future__ import annotations

from dataclasses import replace

from git_provenance import agents
from git_provenance.core.record import record_id
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.recording import draft_storage
from git_provenance.recording.destinations import ExistingCommit
from git_provenance.recording.pipeline import record_change
from git_provenance.recording.session_choice import Request, match_named
from git_provenance.store.notes import Store

_IN_A_ROW = 50  # commits without their records; older ones are for `doctor`


def remake_up_to(repo: Repo, commit: Commit | None) -> None:
    """Remakes those of this commit and of the ones just before it, since a fault may have lasted for several."""
    lacking: list[tuple[Commit, list[agents.Stored]]] = []
    while commit and len(lacking) < _IN_A_ROW and (transcripts := transcripts_of(repo, commit)):
        lacking.append((commit, transcripts))
        commit = repo.commit(commit.parents[0]) if commit.parents else None
    for each, transcripts in reversed(lacking):  # each record tells the next where its slice starts
        remake(repo, each, transcripts)


def transcripts_of(repo: Repo, commit: Commit, near: list[agents.Stored] | None = None) -> list[agents.Stored]:
    """The transcripts behind the records that a commit names but lacks. An id is a hash of session and content."""
    store, missing = Store(repo), set(record_ids_in(commit.message))
    if missing:  # the journal answers without git or a YAML parser
        missing -= {entry.record["id"] for entry in store.journal.of(commit.id)}
    if not missing:
        return []

    def matching() -> list[agents.Stored]:
        found = agents.near(repo.worktrees) if near is None else near
        return [stored for stored in found if record_id(stored.id, commit.tree, commit.parents) in missing]

    if repo.is_partial and not matching():  # reading a teammate's note would make a commit wait for the network
        return []
    missing -= {record["id"] for record in store.read(commit.id).records}
    return matching() if missing else []


def remake(repo: Repo, commit: Commit, transcripts: list[agents.Stored]) -> None:
    change = changes.of_commit(repo, commit)
    named = match_named(repo, [stored.read() for stored in transcripts], change)
    if matches := [replace(match, matched_by="edits") for match in named]:
        record_change(repo, change, Request(matches=matches), ExistingCommit(repo, commit.id))
        draft_storage.flush(repo)
