"""`checkpoint`: saves where a session's work stands, or a person's, with the remarks that only its author can make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from git_provenance import agents
from git_provenance.core import clock
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.invisible_text import visible
from git_provenance.core.record import without_empty
from git_provenance.core.session import Session
from git_provenance.core.text import one_line, shorten
from git_provenance.core.timestamps import format_time
from git_provenance.git.repository import Repo
from git_provenance.handoff import checkpoints, resume_sources, session_state
from git_provenance.handoff.checkpoints import Checkpoint, Remarks
from git_provenance.matching import session_loader
from git_provenance.matching.session_secrets import scrubber_for_typed_text

_LONGEST_REMARK = 500


@dataclass
class TypedRemarks:
    """Each one that is given replaces what was said before, and an empty text takes that back."""

    next_step: str | None
    blockers: Sequence[str]
    traps: Sequence[str]
    assumptions: Sequence[str]


def save_checkpoint(repo: Repo, session: Session | None, typed: TypedRemarks, *, share: bool | None) -> Checkpoint:
    """Without a session, it is of the one that runs this, or the latest, or else of this clone's work tree."""
    session = session or _current_session(repo)
    owner = session.id if session else checkpoints.this_clone(repo)
    saved = checkpoints.of_branch(repo, checkpoints.branch_of(repo))
    old = next((each for each in saved if checkpoints.owner_of(each) == owner), None)
    if session:
        new = resume_sources.updated_checkpoint(session_state.SessionState(repo, session), old)
    elif old or typed.next_step or typed.blockers or typed.traps or typed.assumptions:
        new = (old or Checkpoint()) | session_state.work_tree_checkpoint(repo) | {"clone": owner}
        new.setdefault("uncommitted", list(new.get("work_tree", {})))
    else:
        raise UsageError("no session has worked here. Name one, or say what is next with --next.")
    new["at"] = format_time(clock.now())
    scrub = scrubber_for_typed_text(repo, [session] if session else []).text
    new["remarks"] = new.get("remarks", {}) | _scrubbed_remarks(typed, scrub, new["at"])
    if share is not None:
        new["shared"] = share
    new.setdefault("shared", False)
    checkpoints.save(repo, without_empty(new))
    return new


def _current_session(repo: Repo) -> Session | None:
    if running := agents.in_environment(repo.env):
        return session_loader.read(repo, running[0])
    latest = next((each.get("session") for each in resume_sources.gather_sources(repo).states), None)
    try:
        return session_loader.by_name(repo, latest) if latest else None
    except ProvenanceError:  # a teammate's session, of which we have only the checkpoint
        return None


def _scrubbed_remarks(typed: TypedRemarks, scrub: Callable[[str], str], now: str) -> Remarks:
    def clean(text: str) -> str:
        return shorten(one_line(scrub(visible(text))), _LONGEST_REMARK)

    def clean_all(texts: Sequence[str]) -> list[str]:
        return [clean(text) for text in texts if text.strip()]

    remarks = Remarks()
    if typed.next_step is not None:
        remarks |= {"next": clean(typed.next_step), "next_at": now if typed.next_step else ""}
    if typed.blockers:
        remarks["blockers"] = clean_all(typed.blockers)
    if typed.traps:
        remarks["traps"] = clean_all(typed.traps)
    if typed.assumptions:
        remarks["assumptions"] = clean_all(typed.assumptions)
    return remarks
