"""Finds the sessions that may have made a change, opening as few as it can."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from git_provenance import agents
from git_provenance.agents import places
from git_provenance.agents.base import Stored
from git_provenance.core import clock, listing_watch
from git_provenance.core.limits import UNCOMMITTED_WORK_SECONDS
from git_provenance.core.session import Session
from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.matching import edit_search, shell_effects
from git_provenance.matching.partial_session import PartialSession
from git_provenance.matching.session_index import Entry, Index
from git_provenance.matching.session_loader import readable

_AT_HAND = 3  # sessions kept in memory, so as not to read them twice
_ACTIVE = 3600  # a session this fresh may be making the commit without having edited anything
_SPARE = 4_000_000  # bytes that one commit reads of sessions that cannot matter to it
_CHUNK = 1024 * 1024


def for_change(repo: Repo, change: Change, skip: Sequence[str], warnings: list[str]) -> Iterator[Session]:
    """Newest first."""
    nearby = _Nearby(repo, change.time, warnings)
    others = [stored for stored in nearby.sessions if stored.id not in skip]
    files = _files(change)
    names, needles = {name for file in files for name in file.names}, _needles(files)
    at_hand: dict[Stored, Session] = {}
    spare = _SPARE if change.tree else 0
    for stored in (stored for stored in others if not nearby.entry(stored)):
        needed = stored.modified > change.time - _ACTIVE or _may_mention(stored, needles)
        if needed or spare > 0:  # once every session is known, a commit need open none
            spare -= 0 if needed else _size(stored)
            session = nearby.learn(stored, warnings if needed else [])
            until, edits = nearby.entry(stored) or (0, {})
            if session and len(at_hand) < _AT_HAND and (until > change.time or names & edits.keys()):
                at_hand[stored] = session
    if change.tree:  # a preview writes nothing
        nearby.save()
    known = [(stored, entry) for stored in others if (entry := nearby.entry(stored))]
    search = search_for(repo, change, [edits for _, (_, edits) in known])
    chosen = {*search.likely(), *(n for n, (_, (until, _)) in enumerate(known) if until > change.time)}
    if chosen or skip or change.claimed:
        chosen.update(search.possible())
    for stored, _ in (known[number] for number in sorted(chosen)):
        for session in [at_hand.pop(stored)] if stored in at_hand else readable(repo, [stored], warnings):
            if stored.modified > change.time - _ACTIVE and not any(event.is_edit for event in session.events):
                warnings += session.warnings  # misread, it would match nothing and nobody would hear of it
            yield session


def search_for(repo: Repo, change: Change, sessions: Sequence[edit_search.Edits]) -> edit_search.Search:
    parent = change.parents[0] if change.parents else ""
    return edit_search.Search(sessions, _files(change), parent, lambda *args: repo.attempt(*args).stdout)


def warm(repo: Repo, seconds: float) -> None:
    """Reads sessions now, newest first, so that the first commit need not."""
    began = clock.now()
    nearby = _Nearby(repo, began, [])
    for stored in nearby.sessions:
        if not nearby.entry(stored) and clock.now() < began + seconds:
            nearby.learn(stored, [])
    nearby.save()


class _Nearby:
    """The recent sessions of a repository, and what is known of each."""

    def __init__(self, repo: Repo, now: float, warnings: list[str]) -> None:
        self._repo, self._since = repo, now - UNCOMMITTED_WORK_SECONDS
        self._index = Index(str(repo.top), str(repo.git_dir), str(repo.common_dir))
        with self._index.watching() as self._seen:
            for worktree in places.files_in(repo.common_dir / "worktrees"):
                places.saved(Path(worktree, "gitdir"))
            self.sessions = agents.near(repo.worktrees, self._since, warnings)
        self._keys = {stored.id: _key(stored) for stored in self.sessions}
        self._passing: dict[str, Entry] = {}  # of sessions that may change while their time stays

    def entry(self, stored: Stored) -> Entry | None:
        return self._passing.get(stored.id) or self._index.entries.get(self._keys[stored.id])

    def learn(self, stored: Stored, warnings: list[str]) -> Session | None:
        at_rest = stored.modified < self._seen.began - _ACTIVE
        if not (session := next(readable(self._repo, [stored], warnings, whole=at_rest), None)):
            return None
        # The end of a long session that is still growing says too little, and is cheap to read every time.
        if isinstance(session, PartialSession):
            self._passing[stored.id] = (float("inf"), {})
            return session
        events = session.events
        edits = edit_search.of_events(shell_effects.expand(events), stored.modified)
        running = [event for event in events if event.outcome == "pending"]
        commits = any(e.kind == "command" and ("commit" in e.text or "amend" in e.text) for e in running)
        misread = session.warnings and not any(event.is_edit for event in events)
        entry = (stored.modified + _ACTIVE if commits or misread else 0, edits)
        # A subagent writes to a file of its own, and may wait long for the user's leave.
        last = max([stored.modified, *(event.time or 0 for event in events if event.subagent)])
        patience = _ACTIVE * (24 if any(e.kind == "subagent" or e.subagent for e in running) else 1)
        delegates = any(event.kind == "subagent" or event.subagent for event in events)
        if listing_watch.is_racy(stored.modified, self._seen.began) or (
            delegates and self._seen.began < last + patience
        ):
            self._passing[stored.id] = entry
        else:
            self._index.entries[self._keys[stored.id]] = entry
        return session

    def save(self) -> None:
        listed = [(stored.modified, self._keys[stored.id]) for stored in self.sessions]
        self._index.save(self._seen, self._since, listed, agents.session_variables())


def _key(stored: Stored) -> int:
    return listing_watch.key(f"{stored.path} {stored.id} {stored.modified}")


def _files(change: Change) -> list[edit_search.File]:
    return [edit_search.File.of(file, change.claimed) for file in change.files.values()]


def _needles(files: Sequence[edit_search.File]) -> set[bytes]:
    names = {posixpath.basename(path) for file in files for path in file.paths}
    return {
        json.dumps(n, ensure_ascii=escaped)[1:-1].encode(errors="replace") for n in names for escaped in (True, False)
    }


def _size(stored: Stored) -> int:
    return status.st_size if (status := listing_watch.status_of(stored.path)) else 0


def _may_mention(stored: Stored, needles: set[bytes]) -> bool:
    """Searching a file's bytes for the changed files' names is far cheaper than parsing it."""
    if len(needles) > 100 or stored.path.suffix != ".jsonl" or (stored.path.parent / "subagents").is_dir():
        return True
    wanted = (*needles, b'"agentId"', b'"spawn_agent"')  # what a subagent edits is in a file of its own
    overlap, data = max(map(len, wanted)), b""
    try:
        with stored.path.open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                data = data[-overlap:] + chunk
                if b"\0" in data[:4] or any(needle in data for needle in wanted):
                    return True
    except OSError:  # reading it will say why
        return True
    return False
