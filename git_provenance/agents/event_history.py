"""Reshapes a list of events for what agents do to their own history."""

from __future__ import annotations

import heapq
from collections.abc import Iterable

from git_provenance.core.session import Event

_TALK = ("prompt", "message", "thinking", "plan")


def interleave(main: list[Event], others: Iterable[list[Event]]) -> list[Event]:
    """Subagents work beside the main agent, so their events fall between its own by time."""
    return list(heapq.merge(main, *others, key=lambda event: event.time or 0))


def rewind(events: list[Event], start: int) -> None:
    """Forget what was said from `start` on, as the user took it back.

    Turns that edited a file stay: those edits may have outlived the rewind, and only the diff can tell.
    """
    if not any(event.kind == "edit" and event.outcome == "done" for event in events[start:]):
        events[start:] = [event for event in events[start:] if event.kind not in _TALK]
