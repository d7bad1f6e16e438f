"""A long session of which only the end has been read, from its bookmark on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from typing import NamedTuple

from git_provenance.core.session import Event, Session


class UnreadPart(NamedTuple):
    """What an earlier run knew of the part of a transcript that this one has not read."""

    until: int  # the line from which all is read
    searched_until: int  # the secrets of the events before this line are among those below
    secrets: list[tuple[str, str]]  # each value and its kind
    secret_events: list[Event]  # these show secrets that are nowhere in the file letter for letter
    edit_hashes: dict[str, str]  # of its edits; see line_hashes.py
    read_whole: Callable[[], Session]


class PartialSession(Session):
    def __init__(self, read_part: Session, unread_part: UnreadPart) -> None:
        super().__init__(**{each.name: getattr(read_part, each.name) for each in fields(Session)})
        self.unread_part = unread_part


def first_line_read(session: Session) -> int:
    """The line from which the transcript has been read in full; 0 for all of it."""
    return session.unread_part.until if isinstance(session, PartialSession) else 0
