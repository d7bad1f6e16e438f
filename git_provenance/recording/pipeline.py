"""From sessions and a change to records. Every command that captures comes through here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from git_provenance.core.captured import Captured, CommitFacts
from git_provenance.core.record import Record, known_part
from git_provenance.core.session import Session, parse_time
from git_provenance.git import settings_file
from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.matching import candidates, session_loader, session_match, tree_runs
from git_provenance.matching.session_match import Match
from git_provenance.matching.timeline import Mark, Timeline
from git_provenance.store import declared, purged_sessions, slices
from git_provenance.store.declared import Decision, TreeRun


@dataclass
class Recorder:
    """One run's work on one repository. What went wrong without stopping it gathers in `warnings`."""

    repo: Repo
    warnings: list[str] = field(default_factory=list)
    used: list[str] = field(default_factory=list)  # the files of the decisions that went into records
    hurried: bool = False  # a commit is waiting

    def named(self, sessions: Iterable[Session], change: Change, after: Sequence[Record] = ()) -> list[Match]:
        """A session's slice starts after any record of it in `after`."""
        sessions = [session for session in sessions if self.allows(session)]
        return session_match.named([self.timeline(session, change, named=True, after=after) for session in sessions])

    def found(self, change: Change, subject: str = "", *, committing: bool = False) -> list[Match]:
        """The sessions that wrote the change or, while `committing`, are making the commit."""
        running = session_loader.running(self.repo, self.warnings) if committing else []
        others = candidates.for_change(self.repo, change, [session.id for session in running], self.warnings)
        return session_match.by_content(
            change,
            [self.timeline(session, change) for session in running if self.allows(session)],
            [self.timeline(session, change) for session in others if self.allows(session)],
            subject,
        )

    def timeline(
        self, session: Session, change: Change, *, named: bool = False, after: Sequence[Record] = ()
    ) -> Timeline:
        rows = slices.marks(self.repo.state, session.id)
        marks = [Mark(row["commit"], row["last"], parse_time(row["ended"])) for row in rows]
        if session.parent:  # what a fork inherited may have been committed under its parent's id
            marks += [
                Mark(row["commit"], 0, parse_time(row["ended"]))
                for row in slices.marks(self.repo.state, session.parent)
            ]
        spans = (span for record in after if (span := known_part(record).get("session", {})).get("id") == session.id)
        marks += [Mark("", span.get("last", 0), parse_time(span.get("ended"))) for span in spans]
        timeline = Timeline(self.repo, session, change, marks, named=named)
        if session.skipped:
            from git_provenance.matching import bookmarks

            if not bookmarks.suffices(timeline, session.skipped):
                return Timeline(self.repo, session.skipped.whole(), change, marks, named=named)
        return timeline

    def allows(self, session: Session) -> bool:
        return purged_sessions.WHOLE not in purged_sessions.spans(self.repo.state, session.id)

    def records(
        self,
        change: Change,
        matches: Sequence[Match],
        existing: Sequence[Record] = (),
        *,
        facts: CommitFacts | None = None,
        no_verify: bool = False,
        others: bool = False,
    ) -> list[Captured]:
        """A session that has a record among `existing` gets that record's next revision.

        `others` says that the commit takes over records besides `existing`.
        """
        decisions = [] if change.commit else declared.listed(self.repo, Decision)
        runs = tree_runs.runs_for(self.repo, change, declared.listed(self.repo, TreeRun))
        fresh = any(run.differences and (differing == [] or not others) for run, differing in runs)
        if not (matches or decisions or fresh):  # a hand-made commit should not pay for loading what follows
            return []
        from git_provenance.recording.record_builder import RecordInputs, condense, declared_only

        policy = settings_file.load_settings(self.repo)
        self.warnings += policy.warnings + [w for each in matches for w in each.timeline.session.warnings]
        self.used += declared.decision_files(self.repo, decisions)
        given = RecordInputs(self.repo, change, policy, existing, decisions, runs, facts, no_verify)
        if not matches:
            return [declared_only(given)]
        owners = [each.timeline.session.id for each in matches]
        return [
            condense(each, replace(given, decisions=[d for d in decisions if _owner(d, owners) == owner]))
            for each, owner in zip(matches, owners, strict=True)
        ]


def _owner(decision: Decision, sessions: Sequence[str]) -> str:
    return decision.session if decision.session in sessions else sessions[0]
