"""Searches a session for secrets, and takes those of a part that was not read from its bookmark."""

from __future__ import annotations

from collections.abc import Iterable

from git_provenance.core.session import Event, Session
from git_provenance.matching.partial_session import PartialSession
from git_provenance.scrub.known_secrets import Secret
from git_provenance.scrub.session_scrubber import SessionScrubber

FirstSeen = list[tuple[Event, list[Secret]]]  # each event that showed new secrets, and those secrets


def learn_secrets(scrubber: SessionScrubber, session: Session, events: Iterable[Event]) -> FirstSeen:
    """Teaches the scrubber a session's secrets. The result leaves out those that its bookmark already lists."""
    searched_until = 0
    if isinstance(session, PartialSession):
        unread_part = session.unread_part
        searched_until = unread_part.searched_until
        scrubber.add_secrets(Secret(value, kind) for value, kind in unread_part.secrets)
        for event in unread_part.secret_events:
            scrubber.learn(event)
    first_seen: FirstSeen = []
    for event in events:
        if event.at < searched_until and not event.source:
            scrubber.learn_from_context(event)  # it may be the question that a later event answers
        elif secrets := scrubber.learn(event):
            first_seen.append((event, secrets))
    return first_seen
