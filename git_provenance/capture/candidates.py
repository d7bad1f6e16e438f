"""Finds the sessions worth reading: the one that a user names, or those that may have made a change."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from git_provenance import agents
from git_provenance.agents.base import LONG, Stored, Transcript
from git_provenance.capture.change import Change
from git_provenance.capture.edited import EditedFiles
from git_provenance.errors import ProvenanceError, UsageError
from git_provenance.git import Repo
from git_provenance.session import Event, Session

SHORTEST_PREFIX = 6
_DAYS = 30  # how long agents keep transcripts by default
_RECENT = 3
_ACTIVE = 3600  # a session this fresh may be making the commit without having edited anything

_last_read: dict[Stored, Session] = {}  # a commit often needs it twice: to complete the last record, and for its own


class NoSuchSession(UsageError):
    def __init__(self, message: str, likely: Sequence[Stored], *, share_prefix: bool = True) -> None:
        super().__init__(message)
        self.likely, self.share_prefix = likely, share_prefix


def is_file(name: str) -> bool:
    return os.path.exists(name) and not os.path.isdir(name)


def read(repo: Repo, stored: Stored) -> Session:
    """Of a long transcript this may be the end alone; see `Session.skipped`."""
    if stored not in _last_read:
        _last_read.clear()
        if stored.path.suffix == ".jsonl" and os.path.isfile(stored.path) and os.path.getsize(stored.path) > LONG:
            from git_provenance.capture import bookmarks

            _last_read[stored] = bookmarks.read(repo, stored)
        else:
            _last_read[stored] = stored.read()
    return _last_read[stored]


def by_name(repo: Repo, name: str) -> Session:
    """An id, a unique prefix of one, a transcript's path, or `-` for standard input."""
    if name == "-":
        return _with_events(Transcript(data=_standard_input()))
    if is_file(name):
        path = Path(name)
        return _with_events(Transcript(path.absolute()) if path.is_file() else Transcript(data=path.read_bytes()))
    problems: list[str] = []
    found = agents.with_prefix(name, problems) if name else []
    exact = [stored for stored in found if stored.id == name]
    if exact or (len(found) == 1 and len(name) >= SHORTEST_PREFIX):
        session = read(repo, (exact or found)[0])
        return _checked(session, str((exact or found)[0].path))
    if found and len(name) < SHORTEST_PREFIX:
        raise NoSuchSession(
            f"{name!r} is too short: give at least {SHORTEST_PREFIX} characters of a session id.", found
        )
    if found:
        raise NoSuchSession(f"{name!r} is ambiguous: {len(found)} session ids start with it.", found)
    import difflib

    near = agents.near(repo.worktrees)
    near.sort(key=lambda stored: difflib.SequenceMatcher(None, name, stored.id[: len(name)]).ratio() < 0.7)
    message = "\n".join((f"there is no session or transcript file {name!r}.", *problems))
    raise NoSuchSession(message, near, share_prefix=False)


def _standard_input() -> bytes:
    with open(0, "rb", closefd=False) as stream:
        return stream.read()


def _with_events(transcript: Transcript) -> Session:
    return _checked(agents.read(transcript), transcript.label)


def _checked(session: Session, label: str) -> Session:
    if not any(event.kind not in ("usage", "context") for event in session.events):
        message = f"{label} holds no conversation. `git provenance sessions` lists those that do."
        raise UsageError("\n".join((message, *session.warnings)))
    return session


def running(env: Mapping[str, str], warnings: list[str], repo: Repo | None = None) -> list[Session]:
    """The sessions whose shells this process runs in. A damaged one does not hide the others."""
    found = agents.in_environment(env)
    return list(readable(repo or Repo.discover(env=env), found, warnings)) if found else []


def recent_events(repo: Repo) -> list[Event]:
    """Of the latest sessions here. A value that they show to be a secret is one in what a person types, too."""
    latest = readable(repo, agents.near(repo.worktrees)[:_RECENT], [])
    return [event for session in latest for event in session.events]


def readable(repo: Repo, found: Iterable[Stored], warnings: list[str]) -> Iterator[Session]:
    for stored in found:
        try:
            yield read(repo, stored)
        except (ProvenanceError, OSError) as error:
            warnings.append(str(error))


def for_change(repo: Repo, change: Change, skip: Sequence[str], warnings: list[str]) -> Iterator[Session]:
    """Newest first."""
    paths = {path for file in change.files.values() for path in (file.path, file.old_path)}
    names = {json.dumps(posixpath.basename(p), ensure_ascii=escaped)[1:-1] for p in paths for escaped in (True, False)}
    needles, edited = {name.encode(errors="replace") for name in names}, EditedFiles(repo.state)
    for stored in agents.near(repo.worktrees, change.time - _DAYS * 86400, warnings):
        try:
            known, active = edited.includes(stored, paths), stored.modified > change.time - _ACTIVE
            if stored.id not in skip and (active or (_may_mention(stored, needles) if known is None else known)):
                session = read(repo, stored)
                if not active:
                    edited.note(stored, session)
                elif not any(event.is_edit for event in session.events):
                    warnings += session.warnings  # misread, it would match nothing and nobody would hear of it
                yield session
        except (ProvenanceError, OSError) as error:  # one damaged file must not hide the right session
            warnings.append(str(error))
    if change.tree:  # a preview writes nothing
        edited.save()


def _may_mention(stored: Stored, needles: set[bytes]) -> bool:
    """Searching a file's bytes for the changed files' names is far cheaper than parsing it."""
    if len(needles) > 100 or stored.path.suffix != ".jsonl" or (stored.path.parent / "subagents").is_dir():
        return True
    data = stored.path.read_bytes()
    # What a subagent edits is in a file of its own.
    return b"\0" in data[:4] or any(needle in data for needle in (*needles, b'"agentId"', b'"spawn_agent"'))
