"""Reads a long transcript from where the last commit left off, with the few earlier lines that still matter.

A bookmark holds places in the transcript and hashes, never its text. It can be deleted at any time.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from git_provenance.agents.base import Stored
from git_provenance.agents.transcript import LineSpan, WantedPart
from git_provenance.core.cache_files import CacheFile
from git_provenance.core.hashing import sha256
from git_provenance.core.session import Event, Session
from git_provenance.core.state_registry import BOOKMARKS
from git_provenance.git import settings_file
from git_provenance.git.repository import Repo
from git_provenance.matching import line_hashes, shell_effects
from git_provenance.matching.partial_session import PartialSession, UnreadPart
from git_provenance.scrub.rules_version import rules_version

if TYPE_CHECKING:
    from git_provenance.git.diff_parser import FileChange
    from git_provenance.matching.line_credit import Credit
    from git_provenance.matching.timeline import Timeline

_FINGERPRINT_BYTES = 4096
_LINES_BY_CHANCE = 10  # lines


class KeptEvent(NamedTuple):
    """An event before the bookmark that is read all the same."""

    source: str
    at: int
    span: LineSpan | None  # None in a subagent's file, which is read whole
    # "context" for the reader alone; "outline"; "uncommitted", an edit; "secret", an event that shows one;
    # or "open", a command that has not ended
    role: str


class SecretPlace(NamedTuple):
    """Where a secret is written."""

    file: str
    start: int
    length: int
    kind: str


@dataclass
class Bookmark:
    line: int = 1
    start: int = 0
    time: float = 0
    ended: float = 0  # the time of the last result that had come
    searched_until: int = 0  # see UnreadPart
    kept_events: list[KeptEvent] = field(default_factory=list)
    secrets: list[SecretPlace] = field(default_factory=list)
    edit_hashes: dict[str, str] = field(default_factory=dict)
    subagent_files: dict[str, str] = field(default_factory=dict)  # by source, the files of subagents
    fingerprints: dict[str, tuple[int, str]] = field(
        default_factory=dict
    )  # by file: a size, and a hash of the bytes there

    @classmethod
    def load(cls, repo: Repo, transcript: Path) -> Bookmark | None:
        """None if there is none, or if the files have been changed other than by adding to them."""
        with suppress(OSError, TypeError):
            if saved := _cache_file(repo, transcript).load():
                bookmark = cls(**json.loads(saved))
                bookmark.kept_events = [
                    KeptEvent(source, at, lines and LineSpan(*lines), role)
                    for source, at, lines, role in bookmark.kept_events
                ]
                bookmark.secrets = [SecretPlace(*place) for place in bookmark.secrets]
                if all(
                    file_fingerprint(transcript.parent / name, size) == old
                    for name, (size, old) in bookmark.fingerprints.items()
                ):
                    return bookmark
        return None

    def save(self, repo: Repo, transcript: Path) -> None:
        saved = json.dumps(vars(self))  # marshal takes no named tuples
        _cache_file(repo, transcript).save(saved)


def read(repo: Repo, stored: Stored) -> Session:
    bookmark = Bookmark.load(repo, stored.path)
    return (bookmark and read_from(bookmark, stored)) or stored.read()


def read_part_is_enough(timeline: Timeline, unread_part: UnreadPart) -> bool:
    """Whether the change owes nothing to the unread part."""
    from git_provenance.matching import slice_cutter

    events, credit = timeline.events, timeline.credit
    credited = set(credit.lines.values()) - credit.spent
    first = next((n for n, event in enumerate(events[: timeline.start]) if event in credited), timeline.start)
    ours = set(slice_cutter.about_this_repository(timeline))
    before = [event for event in events[:first] if event in ours]
    in_full = before[slice_cutter.reach_back(before)[1] :]
    if not in_full or events.index(in_full[0]) < first_index_from_line(events, unread_part.until):
        return False
    return not any(_may_be_old(file, credit, unread_part) for file in timeline.change.files.values())


def _may_be_old(file: FileChange, credit: Credit, unread_part: UnreadPart) -> bool:
    """Whether lines that no edit explains may have been written in the unread part, as when a stash comes back."""
    keys = {line_hashes.name_key(name) for name in (file.path, file.old_path)} & unread_part.edit_hashes.keys()
    if not keys:
        return False
    unexplained = (line for number, line in file.added.items() if (file.path, number) not in credit.lines)
    moved = {"", *map(line_hashes.distinctive_text, file.removed)}
    new = [line for line in unexplained if line_hashes.distinctive_text(line) not in moved]
    hashes, unhashed = line_hashes.hash_lines(new), len(set(filter(line_hashes.credential_sign, new)))
    old = line_hashes.split_hashes("".join(unread_part.edit_hashes[key] for key in keys))
    return bool(new) and len(hashes & old) + unhashed >= min(_LINES_BY_CHANCE, (len(hashes) + unhashed) / 2)


def first_index_from_line(events: list[Event], line: int) -> int:
    return next((n for n, event in enumerate(events) if not event.source and event.at >= line), len(events))


def file_fingerprint(path: Path, size: int) -> str:
    with path.open("rb") as file:
        opening = file.read(min(size, _FINGERPRINT_BYTES))
        file.seek(max(0, size - _FINGERPRINT_BYTES))
        return sha256(opening + file.read(min(size, _FINGERPRINT_BYTES)))


def read_from(bookmark: Bookmark, stored: Stored) -> Session | None:
    spans = _merge_spans(
        [*(kept.span for kept in bookmark.kept_events if kept.span), LineSpan(bookmark.line, bookmark.start)]
    )
    session = stored.read(part := WantedPart(spans, bookmark.time, {kept.source for kept in bookmark.kept_events}))
    resumed = first_index_from_line(session.events, bookmark.line)
    before, after = session.events[:resumed], session.events[resumed:]
    # Resuming a session can write old records again, and only the whole transcript shows them to be old.
    if not after or any(e.kind in ("command", "edit") and (e.time or bookmark.time) < bookmark.time for e in after):
        return None

    def kept_for(*roles: str) -> list[Event]:
        places = {(kept.source, kept.at) for kept in bookmark.kept_events if kept.role in roles}
        return [event for event in session.events if (event.source, event.at) in places]

    found = {(event.source, event.at) for event in kept_for("uncommitted", "secret") if event.outcome != "pending"}
    if any(
        kept.role in ("uncommitted", "secret") and (kept.source, kept.at) not in found for kept in bookmark.kept_events
    ):
        return None
    # A result belongs with its call, and may show secrets that the last search could not see.
    if any(event.outcome != "pending" and (event.ended or 0) > bookmark.ended for event in before):
        return None
    folder = stored.path.parent
    try:
        # A reader may know of a subagent only from the line that started it.
        if any(
            part.wants(name, folder / file)
            for name, file in bookmark.subagent_files.items()
            if name not in session.files
        ):
            return None
        secrets = [(_read_secret(folder / place.file, place), place.kind) for place in bookmark.secrets]
    except (OSError, ValueError):
        return None
    secret_events = list(shell_effects.expand(kept_for("secret")))
    unread_part = UnreadPart(
        bookmark.line, bookmark.searched_until, secrets, secret_events, bookmark.edit_hashes, stored.read
    )
    earlier = set(kept_for("outline", "uncommitted"))
    session.events = [*(event for event in before if event in earlier), *after]
    return PartialSession(session, unread_part)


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
