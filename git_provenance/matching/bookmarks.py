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
from git_provenance.agents.transcript import Part, Stretch
from git_provenance.core.cache_files import CacheFile
from git_provenance.core.hashing import sha256
from git_provenance.core.session import Event, Session
from git_provenance.core.state_registry import BOOKMARKS
from git_provenance.git import settings_file
from git_provenance.git.repository import Repo
from git_provenance.matching import line_hashes, shell_effects
from git_provenance.matching.partial_session import PartialSession, Skipped
from git_provenance.scrub.rules_version import rules_version

if TYPE_CHECKING:
    from git_provenance.git.diff_parser import FileChange
    from git_provenance.matching.line_credit import Credit
    from git_provenance.matching.timeline import Timeline

_SEALED = 4096
_CHANCE = 10  # lines


class Pin(NamedTuple):
    """An event before the bookmark that is read all the same."""

    source: str
    at: int
    stretch: Stretch | None  # None in a subagent's file, which is read whole
    # "context" for the reader alone; "outline"; "uncommitted", an edit; "secret", an event that shows one;
    # or "open", a command that has not ended
    role: str


class Place(NamedTuple):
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
    searched: int = 0  # see Skipped
    pins: list[Pin] = field(default_factory=list)
    secrets: list[Place] = field(default_factory=list)
    traces: dict[str, str] = field(default_factory=dict)
    others: dict[str, str] = field(default_factory=dict)  # by source, the files of subagents
    seals: dict[str, tuple[int, str]] = field(default_factory=dict)  # by file: a size, and a hash of the bytes there

    @classmethod
    def load(cls, repo: Repo, transcript: Path) -> Bookmark | None:
        """None if there is none, or if the files have been changed other than by adding to them."""
        with suppress(OSError, TypeError):
            if saved := _file(repo, transcript).load():
                mark = cls(**json.loads(saved))
                mark.pins = [Pin(source, at, lines and Stretch(*lines), role) for source, at, lines, role in mark.pins]
                mark.secrets = [Place(*place) for place in mark.secrets]
                if all(seal(transcript.parent / name, size) == old for name, (size, old) in mark.seals.items()):
                    return mark
        return None

    def save(self, repo: Repo, transcript: Path) -> None:
        saved = json.dumps(vars(self))  # marshal takes no named tuples
        _file(repo, transcript).save(saved)


def read(repo: Repo, stored: Stored) -> Session:
    mark = Bookmark.load(repo, stored.path)
    return (mark and read_from(mark, stored)) or stored.read()


def suffices(timeline: Timeline, skipped: Skipped) -> bool:
    """Whether the change owes nothing to the unread part."""
    from git_provenance.matching import slice_cutter

    events, credit = timeline.events, timeline.credit
    credited = set(credit.lines.values()) - credit.spent
    first = next((n for n, event in enumerate(events[: timeline.start]) if event in credited), timeline.start)
    ours = set(slice_cutter.about_this_repository(timeline))
    before = [event for event in events[:first] if event in ours]
    in_full = before[slice_cutter.reach(before)[1] :]
    if not in_full or events.index(in_full[0]) < resumes_at(events, skipped.until):
        return False
    return not any(_may_be_old(file, credit, skipped) for file in timeline.change.files.values())


def _may_be_old(file: FileChange, credit: Credit, skipped: Skipped) -> bool:
    """Whether lines that no edit explains may have been written in the unread part, as when a stash comes back."""
    keys = {line_hashes.name_key(name) for name in (file.path, file.old_path)} & skipped.traces.keys()
    if not keys:
        return False
    unexplained = (line for number, line in file.added.items() if (file.path, number) not in credit.lines)
    moved = {"", *map(line_hashes.telling, file.removed)}
    new = [line for line in unexplained if line_hashes.telling(line) not in moved]
    hashes, unhashed = line_hashes.of_lines(new), len(set(filter(line_hashes.withheld, new)))
    old = line_hashes.split("".join(skipped.traces[key] for key in keys))
    return bool(new) and len(hashes & old) + unhashed >= min(_CHANCE, (len(hashes) + unhashed) / 2)


def resumes_at(events: list[Event], line: int) -> int:
    return next((n for n, event in enumerate(events) if not event.source and event.at >= line), len(events))


def seal(path: Path, size: int) -> str:
    with path.open("rb") as file:
        opening = file.read(min(size, _SEALED))
        file.seek(max(0, size - _SEALED))
        return sha256(opening + file.read(min(size, _SEALED)))


def read_from(mark: Bookmark, stored: Stored) -> Session | None:
    stretches = _joined([*(pin.stretch for pin in mark.pins if pin.stretch), Stretch(mark.line, mark.start)])
    session = stored.read(part := Part(stretches, mark.time, {pin.source for pin in mark.pins}))
    resumed = resumes_at(session.events, mark.line)
    before, after = session.events[:resumed], session.events[resumed:]
    # Resuming a session can write old records again, and only the whole transcript shows them to be old.
    if not after or any(e.kind in ("command", "edit") and (e.time or mark.time) < mark.time for e in after):
        return None

    def pinned(*roles: str) -> list[Event]:
        places = {(pin.source, pin.at) for pin in mark.pins if pin.role in roles}
        return [event for event in session.events if (event.source, event.at) in places]

    found = {(event.source, event.at) for event in pinned("uncommitted", "secret") if event.outcome != "pending"}
    if any(pin.role in ("uncommitted", "secret") and (pin.source, pin.at) not in found for pin in mark.pins):
        return None
    # A result belongs with its call, and may show secrets that the last search could not see.
    if any(event.outcome != "pending" and (event.ended or 0) > mark.ended for event in before):
        return None
    folder = stored.path.parent
    try:
        # A reader may know of a subagent only from the line that started it.
        if any(part.wants(name, folder / file) for name, file in mark.others.items() if name not in session.files):
            return None
        secrets = [(_value(folder / place.file, place), place.kind) for place in mark.secrets]
    except (OSError, ValueError):
        return None
    telling = list(shell_effects.expand(pinned("secret")))
    skipped = Skipped(mark.line, mark.searched, secrets, telling, mark.traces, stored.read)
    kept = set(pinned("outline", "uncommitted"))
    session.events = [*(event for event in before if event in kept), *after]
    return PartialSession(session, skipped)


def _value(path: Path, place: Place) -> str:
    with path.open("rb", buffering=0) as file:
        file.seek(place.start)
        return str(json.loads(b'"%s"' % file.read(place.length)))


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for stretch in sorted(stretches):
        if joined and stretch.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, stretch.end))
        else:
            joined.append(stretch)
    return joined


def _file(repo: Repo, transcript: Path) -> CacheFile:
    return CacheFile(BOOKMARKS, repo.state, sha256(json.dumps([str(repo.top), str(transcript)]), 16), _key(repo))


def _key(repo: Repo) -> str:
    """Other rules or patterns may find secrets where the last search found none."""
    return json.dumps([rules_version(), settings_file.load_settings(repo).secrets])
