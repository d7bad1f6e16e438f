"""Records the commits of an agent whose shell switches git's hooks off. They are not rewritten, so get no trailers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from git_provenance.committing.pending_commit import CommitOptions, record_commit
from git_provenance.core.session import Session
from git_provenance.git import changes, reflog
from git_provenance.git.commit_args import CommitArgs
from git_provenance.git.repository import Commit, Repo
from git_provenance.matching.timeline_builder import build_timeline
from git_provenance.recording import draft_storage
from git_provenance.recording.destinations import ExistingCommit
from git_provenance.recording.summarizer import after_commit
from git_provenance.store.notes import Store

_MOVES = 30  # of HEAD; older commits are for `backfill`


def record_unhooked_commits(repo: Repo, session: Session, *, just_now: bool) -> None:
    """`just_now`: the command that committed has only just ended, so the work tree is as the commit left it."""
    found = list(_unrecorded_commits(repo, session))
    for commit, amended in reversed(found):  # each record tells the next where its slice starts
        if just_now and len(found) == 1 and commit.id == repo.resolve("HEAD"):
            # As git's hooks would have seen it, which takes in what `decide` has saved.
            change = changes.of_tree(repo, commit.tree, commit.parents, commit.committed)
        else:
            change = changes.of_commit(repo, commit)
        options = CommitOptions(CommitArgs(amend=bool(amended)))
        draft = record_commit(repo, options, change, amended, commit.message, ExistingCommit(repo, commit.id))
        after_commit.start_if_wanted(repo, commit.id, draft)
    if found:
        draft_storage.flush(repo)


def _unrecorded_commits(repo: Repo, session: Session) -> Iterator[tuple[Commit, Commit | None]]:
    """The session's recent commits that have no note, newest first, each with the commit that it amended."""
    began = min((event.time for event in session.events if event.time), default=0)
    moves = reflog.moves(repo)[: _MOVES + 1]
    for move, before in zip_longest(moves[:_MOVES], moves[1:]):
        if move.action.startswith("commit") and move.time >= began - 1 and repo.resolve(move.commit):
            note, commit = Store(repo).read(move.commit), repo.commit(move.commit)
            if not (note.records or note.refused) and _made_commit(repo, session, commit):
                amends = move.action == "commit (amend)" and before and repo.resolve(before.commit)
                yield commit, repo.commit(before.commit) if amends else None


def _made_commit(repo: Repo, session: Session, commit: Commit) -> bool:
    """A person's own commit in another terminal is not ours to record, nor is one that opted out."""
    call = build_timeline(repo, session, changes.of_commit(repo, commit)).call
    return call is not None and "PROVENANCE=0" not in call.event.text
