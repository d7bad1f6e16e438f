"""Makes scrubbers that know all the secrets of a session, also those in a part of it that was not read."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from typing import NamedTuple

from git_provenance.agents.transcript import LONG_TRANSCRIPT_BYTES
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Session, Slice
from git_provenance.core.settings import Settings
from git_provenance.git import settings_file
from git_provenance.git.repository import Repo
from git_provenance.matching import session_loader
from git_provenance.matching.secret_search import FirstSeen, learn_secrets
from git_provenance.matching.timeline import Timeline
from git_provenance.scrub.session_scrubber import SessionScrubber

_log = logging.getLogger(__name__)


class _Search(NamedTuple):
    """The search of one session for secrets."""

    session: Session
    made_for: object
    scrubber: SessionScrubber
    first_seen: FirstSeen


_last_search: list[_Search] = []  # a run often searches a session twice: for the last record, and for new work


def scrubber_for(timeline: Timeline, policy: Settings) -> SessionScrubber:
    """A scrubber for the timeline's session, whose count of redactions starts at zero."""
    scrubber = _search_once(timeline, policy).scrubber
    scrubber.recount()
    return scrubber


def scrubber_for_typed_text(repo: Repo, also: Iterable[Session] = ()) -> SessionScrubber:
    """A secret that a running or recent session has shown is one in a command's arguments too."""
    scrubber = SessionScrubber([], settings_file.load_settings(repo), str(repo.top))
    for session in (*also, *session_loader.recent(repo)):
        learn_secrets(scrubber, session, session.events)
    return scrubber


def move_bookmark(timeline: Timeline, work_slice: Slice, policy: Settings) -> None:
    """Lets the next commit of a long session read on from this one's slice. A preview writes nothing."""
    path = timeline.session.files.get("")
    if not path or not timeline.change.tree or timeline.change.commit:
        return
    try:
        if path.stat().st_size > LONG_TRANSCRIPT_BYTES:
            from git_provenance.matching import bookmark_update  # on demand: few transcripts are this long

            bookmark_update.advance_bookmark(timeline, work_slice, _search_once(timeline, policy).first_seen)
    except (OSError, LookupError, ProvenanceError) as error:  # as when the transcript has been cut short meanwhile
        _log.info("cannot move the bookmark of session %s (%s).", timeline.session.id, type(error).__name__)


def _search_once(timeline: Timeline, policy: Settings) -> _Search:
    made_for = (timeline.workspace, policy.secrets, policy.state)
    for last in _last_search[:]:
        if last.session is timeline.session and last.made_for == made_for:
            return last
    scrubber = SessionScrubber([], policy, timeline.workspace.root, timeline.workspace.nested)
    search = _Search(timeline.session, made_for, scrubber, learn_secrets(scrubber, timeline.session, timeline.events))
    _last_search[:] = [search]
    return search
