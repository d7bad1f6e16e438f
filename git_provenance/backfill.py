"""Finds the sessions behind past commits. Where the evidence is thin or points two ways, it says so and stops."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from git_provenance.agents.base import Stored
from git_provenance.capture import candidates, match, shell_effects
from git_provenance.capture import change as changes
from git_provenance.capture.change import Change
from git_provenance.capture.index import DAYS
from git_provenance.capture.lines import telling_lines
from git_provenance.capture.match import Match
from git_provenance.capture.timeline import Timeline
from git_provenance.committing.message import ids_in
from git_provenance.git import Commit
from git_provenance.pipeline import Capture
from git_provenance.session import Session
from git_provenance.store.keeping import keep
from git_provenance.store.note import Note

_DAY = 86400
UNCOMMITTED = DAYS * _DAY
_FEW_LINES = 3  # fewer could be anyone's, unless they were written just before the commit


@dataclass
class Outcome:
    commit: Commit
    sessions: list[Session] = field(default_factory=list)
    why: str = ""  # it was left alone
    unsure: bool = False


@dataclass
class _Work:
    """A session, with what rules it out for most commits at a glance."""

    session: Session
    started: float
    ended: float
    names: set[str]  # of the files that it edited
    commits: str  # its commands that may have committed

    def may_explain(self, commit: Commit) -> bool:
        dates = (commit.authored, commit.committed)
        return self.started < max(dates) + 1 and min(dates) < self.ended + UNCOMMITTED


class Backfill:
    def __init__(self, capture: Capture) -> None:
        self.capture, self.repo = capture, capture.repo
        self._work: list[_Work] = []

    def read(self, found: Iterable[Stored]) -> None:
        for session in candidates.readable(self.repo, found, self.capture.warnings):
            events = list(shell_effects.expand(session.events))
            names = {posixpath.basename(event.path.replace("\\", "/")) for event in events if event.is_edit}
            commits = "\n".join(event.text for event in events if event.kind == "command" and "commit" in event.text)
            if not (times := [event.time for event in events if event.time]) or not (names or commits):
                self.capture.warnings += session.warnings
            elif self.capture.allows(session):
                self._work.append(_Work(session, min(times), max(times), names, commits))

    def fill(self, commit: Commit, note: Note, *, write: bool) -> Outcome:
        """Take commits oldest first: each record tells the next where its slice starts."""
        if note.records or note.refused:
            return Outcome(commit, why="it has a record")
        if ids_in(commit.message):
            return Outcome(commit, why="it names a record that is not here; try `git provenance sync`")
        if not (near := [work for work in self._work if work.may_explain(commit)]):
            return Outcome(commit, why="no transcript on disk covers its time")
        change = changes.of_commit(self.repo, commit)
        names = {posixpath.basename(path) for file in change.files.values() for path in (file.path, file.old_path)}
        near = [work for work in near if work.names & names or (commit.subject and commit.subject in work.commits)]
        timelines = [self.capture.timeline(work.session, change) for work in near]
        if not (matches := match.by_content(change, [], timelines, commit.subject)):
            return Outcome(commit, why="no session made it or wrote enough of it")
        if doubt := _doubt(change, matches, timelines):
            return Outcome(commit, why=doubt, unsure=True)
        if write:
            keep(self.repo, commit.id, self.capture.records(change, matches))
        return Outcome(commit, [each.timeline.session for each in matches])


def _doubt(change: Change, matches: Sequence[Match], timelines: Sequence[Timeline]) -> str:
    """Why these sessions may not be the authors. One that ran the commit is beyond doubt."""
    telling = telling_lines(change)
    passed_over = [timeline for timeline in timelines if all(timeline is not each.timeline for each in matches)]
    for each in (each for each in matches if not each.timeline.call):
        session, lines = each.timeline.session, telling & each.credit.lines.keys()
        for rival in passed_over:
            is_fork = rival.session.parent == session.id or session.parent == rival.session.id
            if not is_fork and lines <= rival.credit.lines.keys():
                return f"sessions {session.id[:8]} and {rival.session.id[:8]} both wrote these lines"
        written = max((each.credit.lines[line].time or 0 for line in lines), default=0)
        if len(lines) < _FEW_LINES and change.commit and written < change.commit.authored - _DAY:
            return f"session {session.id[:8]} wrote too few of its lines, too long before"
    return ""
