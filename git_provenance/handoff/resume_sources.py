"""What there is to resume from on this branch: records, checkpoints, and transcripts that left neither."""

from __future__ import annotations

import logging
import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from git_provenance import agents
from git_provenance.core import clock
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.record import Record, known_part
from git_provenance.core.session import Session
from git_provenance.core.timestamps import parse_time
from git_provenance.git import reflog
from git_provenance.git.default_branches import default_tips
from git_provenance.git.repository import Commit, Repo
from git_provenance.handoff import checkpoints
from git_provenance.handoff.checkpoints import Checkpoint, Remarks
from git_provenance.matching import session_loader
from git_provenance.recording import lookup

if TYPE_CHECKING:
    from git_provenance.handoff.session_state import SessionState

_log = logging.getLogger(__name__)
_ON_A_TOPIC, _ON_THE_TRUNK = 50, 10  # commits to look at
_TRANSCRIPTS, _DAYS = 8, 30


@dataclass
class Sources:
    branch: str
    is_topic: bool  # all of its commits are one piece of work
    commits: list[tuple[Commit, list[Record]]]  # newest first
    states: list[Checkpoint] = field(default_factory=list)  # the one to describe first, then the newest
    chosen: bool = False  # the first state was asked for
    package: str = ""  # the folder that the brief is limited to
    elsewhere: list[Checkpoint] = field(default_factory=list)  # the states of work outside it


def gather_sources(repo: Repo, wanted: Session | None = None, directory: Path | None = None) -> Sources:
    """`wanted` is the session to describe, if it has done any work. Otherwise work near `directory` is preferred."""
    branch = checkpoints.branch_of(repo)
    commits, is_topic = _recent_commits(repo, branch)
    notes = lookup.read_many(repo, commits)
    records = {c.id: [known_part(r) for r in notes[c.id].records if not r.get("purged")] for c in commits}
    found = Sources(branch, is_topic, [(commit, records[commit.id]) for commit in commits])
    states = {checkpoints.owner_of(each): each for each in checkpoints.of_branch(repo, branch)}
    folder = _folder_in(repo, directory)
    for state in _sessions_with_unsaved_work(repo, found, states, wanted, folder):
        states[state.session.id] = updated_checkpoint(state, states.get(state.session.id))
    found.states = sorted(
        states.values(),
        key=lambda each: (each.get("session") == (wanted and wanted.id), checkpoints.time_of(each)),
        reverse=True,
    )
    found.chosen = wanted is not None and wanted.id in states
    if not found.chosen:
        _limit_to_package(found, folder)
    return found


def gather_for_name(repo: Repo, name: str, read_session: Callable[[], Session]) -> Sources:
    """With the session whose id starts with `name` first. `read_session` is only called if no checkpoint settles it."""
    found = gather_sources(repo)
    named = [each for each in found.states if each.get("session", "").startswith(name)]
    if len(named) != 1:
        return gather_sources(repo, read_session())
    found.states.sort(key=lambda each: each is not named[0])
    found.chosen = True
    return found


def updated_checkpoint(state: SessionState, old: Checkpoint | None) -> Checkpoint:
    """A checkpoint of the session as it is now, with the remarks of the old one that later work has not overtaken."""
    new = state.checkpoint()
    remarks: Remarks = (old or {}).get("remarks", {}).copy()
    if state.worked_since(parse_time(remarks.get("next_at")) or clock.now()):
        remarks.pop("next", None)
        remarks.pop("next_at", None)
    _keep_unchanged_files(new, old or {})
    if remarks:
        new["remarks"] = remarks
    if old and old.get("shared"):
        new["shared"] = True
    new["at"] = max(new.get("at", ""), (old or {}).get("at", ""))
    return new


def authorship_test(repo: Repo, saved: Checkpoint) -> Callable[[str, str], bool]:
    """`SessionState.has_written` as of a checkpoint. The session's transcript is read only if that is asked."""
    session_id = saved.get("session", "")

    @cache
    def load() -> SessionState | None:
        stored = next((each for each in agents.with_prefix(session_id) if each.id == session_id), None)
        try:
            session = session_loader.read(repo, stored) if stored else None
            is_current = session and not _has_gone_on(session, checkpoints.time_of(saved))
            return load_session_state(repo, session) if session and is_current else None
        except ProvenanceError as error:
            _log.info("%s", error)
            return None

    def has_written(path: str, base: str) -> bool:
        state = load() if session_id else None
        return state is not None and state.has_written(path, base)

    return has_written


def is_in_package(path: str, package: str) -> bool:
    return not package or f"{path}/".startswith(f"{package}/")


def _keep_unchanged_files(new: Checkpoint, old: Checkpoint) -> None:
    """A file that was as tested at the old checkpoint, and has the same hash now, has only been saved again."""
    if "changed" in new and old.get("checks") and (old["checks"], old.get("head")) == (new.get("checks"), new["head"]):
        doubted = {*old.get("changed", []), *old.get("untested", [])}
        same = {path for path, _ in old.get("work_tree", {}).items() & new.get("work_tree", {}).items()} - doubted
        new["changed"] = [path for path in new["changed"] if path not in same]


def _folder_in(repo: Repo, directory: Path | None) -> str:
    """Empty for the top of the work tree, and for anywhere outside it."""
    top, directory = repo.top.resolve(), directory and directory.resolve()
    return directory.relative_to(top).as_posix() if directory and top in directory.parents else ""


def _limit_to_package(found: Sources, folder: str) -> None:
    """To the folder, or else the nearest one above it in which a session has worked."""

    def is_state_in(state: Checkpoint) -> bool:
        return any(is_in_package(path, folder) for path in state.get("folders") or state.get("uncommitted", []))

    def is_record_in(record: Record) -> bool:
        return any(is_in_package(path, folder) for path in record.get("lines", {}).get("files", {}))

    records = [record for _, records in found.commits for record in records]
    while folder and not (any(map(is_state_in, found.states)) or any(map(is_record_in, records))):
        folder = posixpath.dirname(folder)
    if folder:
        found.package = folder
        found.elsewhere = [state for state in found.states if state.get("session") and not is_state_in(state)]
        found.states = [state for state in found.states if state not in found.elsewhere]
        found.commits = [
            (commit, [record for record in records if is_record_in(record) or "agent" not in record])
            for commit, records in found.commits
        ]


def _recent_commits(repo: Repo, branch: str) -> tuple[list[Commit], bool]:
    """Newest first, and whether they are a topic branch's own."""
    if not repo.resolve("HEAD"):
        return [], False
    tips = default_tips(repo)
    trunks = [tip.commit for tip in tips]
    if trunks and not any(branch == (tip.name if tip.is_local else tip.name.partition("/")[2]) for tip in tips):
        if own := repo.log(f"-{_ON_A_TOPIC}", "HEAD", "--not", *trunks):
            return own, True
        if branch != "HEAD":  # a new branch: the trunk's history is other work
            return [], True
    return repo.log(f"-{_ON_THE_TRUNK}", "--first-parent", "HEAD"), False


def _sessions_with_unsaved_work(
    repo: Repo, found: Sources, saved_states: dict[str, Checkpoint], wanted: Session | None, folder: str
) -> list[SessionState]:
    """The sessions on this branch that have gone on since their checkpoint, or never made one."""
    recorded = {record.get("session", {}).get("id") for _, records in found.commits for record in records}
    arrived = reflog.last_checkout(repo)
    states = [load_session_state(repo, wanted)] if wanted else []
    since = clock.now() - _DAYS * 86400
    recent = agents.near([str(repo.top)], since)
    if folder and len(recent) > _TRANSCRIPTS:  # busier packages must not crowd this one's session out
        recent[:0] = [
            each for each in agents.near([str(repo.top / folder)], since)[:1] if each in recent[_TRANSCRIPTS:]
        ]
    for stored in recent[:_TRANSCRIPTS]:
        saved_at = parse_time(saved_states.get(stored.id, {}).get("at"))
        if (wanted and stored.id == wanted.id) or (saved_at and stored.modified < saved_at):
            continue
        try:
            session = session_loader.read(repo, stored)
            if saved_at and not _has_gone_on(session, saved_at):
                continue
            state = load_session_state(repo, session)
        except ProvenanceError as error:
            _log.warning("%s", error)
            continue
        if stored.id in recorded or saved_at or state.timeline.credit.lines or state.last_active >= arrived:
            states.append(state)
    return [state for state in states if state.has_work]


def load_session_state(repo: Repo, session: Session) -> SessionState:
    from git_provenance.handoff.session_state import SessionState  # slow to load, and often not needed

    return SessionState(repo, session)


def _has_gone_on(session: Session, since: float) -> bool:
    """What an agent writes as it shuts down is no more work."""
    work = (event for event in session.events if event.kind in ("edit", "command", "prompt", "todos"))
    return any((event.time or 0) > since + 0.001 for event in work)
