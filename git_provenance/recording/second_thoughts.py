"""Keeps what was purged or dropped, in any clone, out of what is newly made from a session."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import cast

from git_provenance.core.record import Record
from git_provenance.core.record_with_slice import RecordWithSlice
from git_provenance.core.session import Session
from git_provenance.core.state_registry import DROPPED_QUOTES
from git_provenance.git.repository import Repo
from git_provenance.store import removals
from git_provenance.store.quotes import QUOTING_KEYS, WITHHELD, change_quotes


def follow_announced_purges(repo: Repo, sessions: Sequence[Session]) -> None:
    """Call it before these sessions are cut and scrubbed."""
    if sessions and (version := removals.version(repo)):
        from git_provenance.recording import announced_purges  # on demand: most repositories have had no purge

        announced_purges.learn_before_quoting(repo, version, sessions)


def for_commit_message(repo: Repo, records: Sequence[Record]) -> list[Record]:
    """A message leaves with its commit, so it has no quote of a record that is held back."""
    from git_provenance.recording.purge_rules import PurgeRules  # on demand: only `--describe` needs it

    rules = PurgeRules(repo)
    without_quotes = partial(change_quotes, keys=QUOTING_KEYS, change=lambda *_: WITHHELD)
    return [cast(Record, without_quotes(each)) if rules.reason_to_hold(each) else each for each in records]


def without_dropped_quotes(repo: Repo, made: RecordWithSlice, session: Session | None) -> RecordWithSlice:
    """Done to the finished record, so that no other prompt is taken for the goal in place of a dropped one."""
    if repo.files(DROPPED_QUOTES).path.exists():
        from git_provenance.store.dropped_quotes import DroppedQuotes, sessions_quoted_in  # on demand, as above

        dropped = DroppedQuotes(repo.state, [*sessions_quoted_in(made.record), session.parent if session else ""])
        made.record, made.rows = dropped.cut_record(made.record), made.rows and dropped.cut_rows(made.rows)
    return made
