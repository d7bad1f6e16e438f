"""A session laid against one change: where its slice starts and ends, and what it wrote."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from git_provenance.core.session import Event, Session
from git_provenance.git import reflog
from git_provenance.git.changes import Change
from git_provenance.git.diff_parser import FILE_LIMIT, FileChange
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode
from git_provenance.matching import commit_calls, line_credit, shell_effects, workspace
from git_provenance.matching.partial_session import first_line_read

_CALL_LASTS = 3600  # a commit call may wait this long for tests, hooks or the user's approval


class Mark(NamedTuple):
    """Where the slice of an earlier record of the session ended."""

    commit: str  # empty if it holds whatever became of its commit
    last: int
    ended: float | None


class Timeline:
    def __init__(self, repo: Repo, session: Session, change: Change, marks: Sequence[Mark], *, named: bool) -> None:
        self.repo, self.session, self.change, self._marks = repo, session, change, marks
        events = list(shell_effects.expand(session.events))
        edits = [event for event in events if event.is_edit]
        self.workspace = workspace.find(session, edits, change.files, repo.worktrees, anywhere=named)
        self.events = [self.workspace.locate(event) for event in events]
        self.calls = list(commit_calls.calls(self.events, self.workspace))

    def pending_call(self, subject: str | None = None) -> commit_calls.CommitCall | None:
        """The commit call that is running now, if any: with this subject, if one is given."""
        turn = max((n for n, e in enumerate(self.events) if e.kind == "prompt" and e.name != "queued"), default=0)
        for call in reversed(self.calls):
            fresh = call.position >= turn and self.change.time - (call.event.time or self.change.time) < _CALL_LASTS
            if fresh and call.event.outcome == "pending" and (subject is None or call.holds(subject)):
                return call
        return None

    @cached_property
    def call(self) -> commit_calls.CommitCall | None:
        """The call that made the commit, if the session made it."""
        if not (commit := self.change.commit):
            return self.pending_call()
        by_id = [call for call in self.calls if commit.id.startswith(tuple(call.made))]
        by_message = [
            call
            for call in self.calls
            if call.holds(commit.subject)
            and (call.succeeded or call.event.outcome == "pending" or call.event.exit_code == 0)
            and any(-2 < when - (call.event.time or when) < _CALL_LASTS for when in (commit.authored, commit.committed))
        ]
        ended_at = {mark.last for mark in self._marks if mark.commit == commit.id}
        by_record = [call for call in self.calls if call.event.at in ended_at and not call.event.source]
        return next(reversed(by_id or by_message or by_record), None)

    @cached_property
    def end(self) -> int:
        if not (commit := self.change.commit):
            return len(self.events)
        if self.call:
            return self.call.position + 1
        # A rebase moves the committer's date and an amend adds work after the author's: the edits say which.
        ends = [self._until(when) for when in (commit.authored, commit.committed)]
        ends = [end for end in ends if end] or [len(self.events)]
        return max(ends, key=lambda end: (len(self._credit(0, end).lines), -end))

    @cached_property
    def start(self) -> int:
        """Just after the latest earlier record or own commit that still stands."""
        unread = first_line_read(self.session)
        bounds = [(self._after(mark), mark.commit) for mark in self._marks if not 0 < mark.last < unread]
        for call in self.calls:
            made = call.made[-1] if call.made else self._made_quietly(call)
            if (made or call.succeeded) and not (self.call and call.event is self.call.event):
                bounds.append((call.position + 1, made))
        standing = (at for at, commit in sorted(bounds, reverse=True) if at <= self.end and self._stands(commit))
        return self._after_hand_commits(next(standing, 0))

    @cached_property
    def credit(self) -> line_credit.Credit:
        return self._credit(self.start, self.end)

    @cached_property
    def _old_blobs(self) -> dict[str, bytes | None]:
        edited = {event.path for event in self.events if event.is_edit}
        files = [file for file in self.change.files.values() if {file.path, file.old_path} & edited and file.old_blob]
        return self.repo.blobs((file.old_blob for file in files), FILE_LIMIT)

    def before(self, file: FileChange) -> str:
        """An edited file's content in the parent commit."""
        return decode(self._old_blobs.get(file.old_blob) or b"") if file.old_blob else ""

    def _credit(self, start: int, end: int) -> line_credit.Credit:
        return line_credit.attribute(self.change, self.events[:start], self.events[start:end], self.before)

    def _until(self, when: float) -> int:
        """Git's dates are in whole seconds, so the whole of that second counts."""
        return next((n for n, event in enumerate(self.events) if (event.time or 0) >= when + 1), len(self.events))

    def _after(self, mark: Mark) -> int:
        def covered(event: Event) -> bool:
            if event.source:  # a subagent's or a parent's file has lines of its own
                return (event.time or 0) <= (mark.ended or 0) + 0.001
            return event.at <= mark.last

        at = max((n + 1 for n, event in enumerate(self.events) if not event.source and covered(event)), default=0)
        while at < len(self.events) and self.events[at].source and covered(self.events[at]):
            at += 1
        return at

    def _made_quietly(self, call: commit_calls.CommitCall) -> str:
        """`git commit -q` prints no id, but the reflog has the commit, even if it was amended or undone."""
        began, ended = call.event.time or 0, call.event.ended or float("inf")
        made = (move for move in self.moves if move.action.startswith("commit") and began - 1 <= move.time <= ended)
        return next((move.commit for move in made if call.holds(move.detail)), "")

    def _after_hand_commits(self, start: int) -> int:
        """A person may have committed part of the session without leaving a record."""
        edits = [event for event in self.events[start : self.end] if event.is_edit and event.time]
        for move in self.moves if edits else ():
            if move.time < (edits[0].time or 0):
                break
            if move.action.startswith("commit") and (at := self._until(move.time - 1)) < self.end:
                paths = self.repo.run("diff-tree", "-r", "--root", "-z", "--name-only", move.commit).split("\0")
                holds_edits = any(edit.path in paths for edit in edits if (edit.time or 0) < move.time)
                if holds_edits and self.change.parents and self.repo.is_ancestor(move.commit, self.change.parents[0]):
                    return at
        return start

    @cached_property
    def moves(self) -> list[reflog.Move]:
        return reflog.moves(self.repo)

    def _stands(self, name: str) -> bool:
        """False for the commit that this change is or replaces: amended, or undone with `git reset`."""
        parents = self.change.parents
        if name and self.change.amends.startswith(name):
            return False
        if not name or (parents and parents[0].startswith(name)) or not (commit := self.repo.resolve(name)):
            return True
        if parents and not self.repo.is_ancestor(parents[0], commit):
            return True
        if any(move.action == "commit (amend)" and before.commit == commit for move, before in pairwise(self.moves)):
            return False
        if self.change.commit and self.repo.is_ancestor(self.change.commit.id, commit):
            return False
        branches = self.repo.run("for-each-ref", "--format=%(HEAD)", "--contains", commit, "refs/heads")
        return " " in branches.split("\n")  # on a branch other than the one being committed to
