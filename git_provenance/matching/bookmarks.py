"""Reads a long transcript from where the last commit left off, with the few earlier lines that still matter.

A bookmark holds places in the transcript and hashes, never its text. It can be deleted at any time.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from git_provenance.agents.base import Stored
from git_provenance.agents.transcript import LineSpan, WantedPart
from git_provenance.core.cache_files import CacheFile
from git_provenance.core.hashing import sha256
from git_provenance.core.session import Event, Session
from git_provenance.core.state_registry import BOOKMARKS
from git_provenance.git import settings_file
from git_provenance.git.repository import Repo
from git_provenance.matching import shell_effects
from git_provenance.matching.partial_session import PartialSession, UnreadPart
from git_provenance.scrub.rules_version import rules_version

_FINGERPRINT_BYTES = 4096

Role = Literal[
    "context",  # only the reader needs it, as for the session's id or model
    "outline",  # it tells what the session is about
    "uncommitted",  # an edit that no commit has yet
    "secret",  # it shows a secret that is nowhere in the file letter for letter
    "open",  # a command that has not ended
]


class KeptEvent(NamedTuple):
    """An event before the bookmark that is read all the same."""

    source: str
    at: int
    span: LineSpan | None  # None in a subagent's file, which is read whole
    role: Role


class SecretPlace(NamedTuple):
    """Where a secret is written."""

    file: str
    start: int
    length: int
    kind: str


@dataclass
class Bookmark:
    line: int = 1  # from which everything is read
    start: int = 0  # of that line, in bytes
    time: float = 0  # of that line
    ended: float = 0  # the time of the last result that had come
    searched_until: int = 0  # see UnreadPart
    kept_events: list[KeptEvent] = field(default_factory=list)
    secrets: list[SecretPlace] = field(default_factory=list)
    edit_hashes: dict[str, str] = field(default_factory=dict)  # see `line_hashes.of_edits`
    subagent_files: dict[str, str] = field(default_factory=dict)  # by source, from the transcript's folder
    fingerprints: dict[str, tuple[int, str]] = field(default_factory=dict)  # by file: a size, and a hash up to it

    @classmethod
    def load(cls, repo: Repo, transcript: Path) -> Bookmark | None:
        """None if there is none, or if the files have been changed other than by adding to them."""
        try:
            if not (saved := _cache_file(repo, transcript).load()):
                return None
            bookmark = cls(**json.loads(saved))
            for name, (size, fingerprint) in bookmark.fingerprints.items():
                if file_fingerprint(transcript.parent / name, size) != fingerprint:
                    return None
        except (OSError, TypeError):  # a file is gone, or the bookmark has other fields
            return None
        rows = bookmark.kept_events
        bookmark.kept_events = [
            KeptEvent(source, at, span and LineSpan(*span), role) for source, at, span, role in rows
        ]
        bookmark.secrets = [SecretPlace(*row) for row in bookmark.secrets]
        return bookmark

    def save(self, repo: Repo, transcript: Path) -> None:
        saved = json.dumps(vars(self))  # marshal takes no named tuples
        _cache_file(repo, transcript).save(saved)

    def with_role(self, *roles: Role) -> list[KeptEvent]:
        return [kept for kept in self.kept_events if kept.role in roles]


def read(repo: Repo, stored: Stored) -> Session:
    bookmark = Bookmark.load(repo, stored.path)
    return (bookmark and read_from(bookmark, stored)) or stored.read()


def first_index_from_line(events: list[Event], line: int) -> int:
    return next((n for n, event in enumerate(events) if not event.source and event.at >= line), len(events))


def file_fingerprint(path: Path, size: int) -> str:
    """A hash of the first and the last bytes of the file, as it was at this size."""
    with path.open("rb") as file:
        opening = file.read(min(size, _FINGERPRINT_BYTES))
        file.seek(max(0, size - _FINGERPRINT_BYTES))
        return sha256(opening + file.read(min(size, _FINGERPRINT_BYTES)))


def read_from(bookmark: Bookmark, stored: Stored) -> Session | None:
    """None if only the whole transcript can tell what has happened."""
    kept_spans = [kept.span for kept in bookmark.kept_events if kept.span]
    spans = _merge_spans([*kept_spans, LineSpan(bookmark.line, bookmark.start)])
    part = WantedPart(spans, bookmark.time, {kept.source for kept in bookmark.kept_events})
    session = stored.read(part)
    resumed = first_index_from_line(session.events, bookmark.line)
    before, after = session.events[:resumed], session.events[resumed:]
    if not _reads_as_before(bookmark, before, after):
        return None
    folder = stored.path.parent
    try:
        for source, file in bookmark.subagent_files.items():
            # A reader may know of a subagent only from the line that started it.
            if source not in session.files and part.wants(source, folder / file):
                return None
        secrets = [(_read_secret(folder / place.file, place), place.kind) for place in bookmark.secrets]
    except (OSError, ValueError):
        return None
    unread_part = UnreadPart(
        until=bookmark.line,
        searched_until=bookmark.searched_until,
        secrets=secrets,
        secret_events=list(
            shell_effects.with_shell_effects(_events_among(session.events, bookmark.with_role("secret")))
        ),
        edit_hashes=bookmark.edit_hashes,
        read_whole=stored.read,
    )
    session.events = _events_among(before, bookmark.with_role("outline", "uncommitted")) + after
    return PartialSession(session, unread_part)


def _reads_as_before(bookmark: Bookmark, before: list[Event], after: list[Event]) -> bool:
    """Whether the events on both sides of the bookmark are what they would be in the whole transcript."""
    # Resuming a session can write old records again, and only the whole transcript shows them to be old.
    if not after or any(e.kind in ("command", "edit") and (e.time or bookmark.time) < bookmark.time for e in after):
        return False
    complete = {(event.source, event.at) for event in (*before, *after) if event.outcome != "pending"}
    if any((kept.source, kept.at) not in complete for kept in bookmark.with_role("uncommitted", "secret")):
        return False
    # A result belongs with its call, and may show secrets that the last search could not see.
    return not any(event.outcome != "pending" and (event.ended or 0) > bookmark.ended for event in before)


def _events_among(events: Iterable[Event], kept_events: Iterable[KeptEvent]) -> list[Event]:
    places = {(kept.source, kept.at) for kept in kept_events}
    return [event for event in events if (event.source, event.at) in places]


def _read_secret(path: Path, place: SecretPlace) -> str:
    with path.open("rb", buffering=0) as file:
        file.seek(place.start)
        return str(json.loads(b'"%s"' % file.read(place.length)))


def _merge_spans(spans: Iterable[LineSpan]) -> list[LineSpan]:
    joined: list[LineSpan] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _cache_file(repo: Repo, transcript: Path) -> CacheFile:
    return CacheFile(BOOKMARKS, repo.state, sha256(json.dumps([str(repo.top), str(transcript)]), 16), _rules_key(repo))


def _rules_key(repo: Repo) -> str:
    """Other rules or patterns may find secrets where the last search found none."""
    return json.dumps([rules_version(), settings_file.load_settings(repo).secrets])
