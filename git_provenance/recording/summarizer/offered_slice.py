"""The scrubbed slice from which a record's sentences are offered: cut afresh, or else as it was stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_provenance.core.record import Record, known_part
from git_provenance.core.record_with_slice import Row
from git_provenance.core.session import Event, Session, Slice
from git_provenance.core.settings import Settings
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.layers.passages.passage import TALK
from git_provenance.matching import slice_cutter
from git_provenance.matching.session_secrets import scrubber_for
from git_provenance.recording.purge_rules import PurgeRules
from git_provenance.recording.second_thoughts import follow_announced_purges
from git_provenance.recording.session_choice import match_named
from git_provenance.recording.slice_rows import slice_from_rows
from git_provenance.scrub.session_scrubber import SessionScrubber
from git_provenance.store.dropped_quotes import DroppedQuotes, sessions_quoted_in


class OfferedSlice(NamedTuple):
    slice: Slice
    scrubber: SessionScrubber
    dropped: DroppedQuotes

    def clean(self, text: str) -> str:
        """For text from elsewhere than the slice, such as the commit's subject."""
        return self.dropped.cut_text(self.scrubber.text(text))


def offered_slice(
    repo: Repo, policy: Settings, commit: Commit, record: Record, rows: list[Row], session: Session | None
) -> OfferedSlice:
    """The transcript is the better source: the goal often lies before the stored slice, and a secret may show later."""
    known = known_part(record)
    follow_announced_purges(repo, [session] if session else [])
    change = changes.of_commit(repo, _original_commit(repo, commit, known))
    scrubber, raw = SessionScrubber([], policy, str(repo.top)), None
    for match in match_named(repo, [session] if session else [], change):
        scrubber, raw = scrubber_for(match.timeline, policy), slice_cutter.cut_slice(match)
    if not (raw and _is_slice_of(raw, known, rows)):
        raw = slice_from_rows(PurgeRules(repo).without_purged_rows(record, rows), known, frozenset(change.files))
    clean = scrubber.slice(raw)
    dropped = DroppedQuotes(repo.state, [*sessions_quoted_in(record), session.parent if session else ""])
    for event in clean.events if dropped else ():
        event.text = dropped.cut_text(event.text)
    return OfferedSlice(clean, scrubber, dropped)


def last_line_of(record: Record, rows: Sequence[Row]) -> int:
    """Where the record's slice ends, with the agent's closing message."""
    said = (row["at"] for row in rows if row["type"] in TALK and "in" not in row)
    return max([known_part(record).get("session", {}).get("last", 0), *said])


def _original_commit(repo: Repo, commit: Commit, record: Record) -> Commit:
    """After a rebase, it is the commit that the session made whose time and id say where the slice ends."""
    captured = record.get("captured", {}).get("commit", "")
    return repo.commit(captured) if captured.isalnum() and repo.resolve(captured) else commit


def _is_slice_of(raw: Slice, record: Record, rows: Sequence[Row]) -> bool:
    """False if the transcript has been cut short, or if the commit now seems to stand at another place in it."""

    def last_line(events: Sequence[Event]) -> int:
        return max((event.at for event in events if not event.source), default=0)

    last_stored = max((row["at"] for row in rows if "in" not in row), default=0)
    later_work = [event for event in raw.own if event.kind == "prompt" or event.is_edit]
    return last_line(raw.events) >= last_stored and last_line(later_work) <= record["session"].get("last", 0)
