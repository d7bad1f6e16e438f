"""Records the commits of an agent whose shell switches git's hooks off. They are not rewritten, so get no trailers."""

from __future__ import annotations

from itertools import zip_longest

from git_provenance.committing import commit_steps
from git_provenance.core.session import Session
from git_provenance.git import changes, reflog
from git_provenance.git.commit_args import CommitArgs
from git_provenance.git.repository import Commit
from git_provenance.matching.timeline import Timeline
from git_provenance.recording import finishing
from git_provenance.recording.pipeline import Recorder
from git_provenance.store.drafts import Draft
from git_provenance.store.notes import Store

_MOVES = 30  # of HEAD; older commits are for `backfill`


def record(capture: Recorder, session: Session, *, just_now: bool) -> None:
    """`just_now`: the command that committed has only just ended, so the work tree is as the commit left it."""
    repo = capture.repo
    began = min((event.time for event in session.events if event.time), default=0)
    moves = reflog.moves(repo)[: _MOVES + 1]
    found: list[tuple[Commit, Commit | None]] = []
    for move, before in zip_longest(moves[:_MOVES], moves[1:]):
        if move.action.startswith("commit") and move.time >= began - 1 and repo.resolve(move.commit):
            note, commit = Store(repo).read(move.commit), repo.commit(move.commit)
            if not (note.records or note.refused) and _made(capture.timeline(session, changes.of_commit(repo, commit))):
                amends = move.action == "commit (amend)" and before and repo.resolve(before.commit)
                found.append((commit, repo.commit(before.commit) if amends else None))
    for commit, amended in reversed(found):  # each record tells the next where its slice starts
        if just_now and len(found) == 1 and commit.id == repo.resolve("HEAD"):
            # As git's hooks would have seen it, which takes in what `decide` has saved.
            change = changes.of_tree(repo, commit.tree, commit.parents, commit.committed)
        else:
            change = changes.of_commit(repo, commit)
        draft = Draft(commit.tree, list(commit.parents), "")
        commit_steps.fill(
            draft, capture, commit_steps.Request(CommitArgs(amend=bool(amended))), change, amended, commit.message
        )
        if draft.records:
            finishing.settle(repo, draft, commit)


def _made(timeline: Timeline) -> bool:
    """A person's own commit in another terminal is not ours to record, nor is one that opted out."""
    return timeline.call is not None and "PROVENANCE=0" not in timeline.call.event.text
