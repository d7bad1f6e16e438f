"""Where in a session's own file the unreadable lines of its subagents' files belong."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from git_provenance.agents import file_lookup
from git_provenance.agents.transcript import Transcript
from git_provenance.core.session import Event


def subagent_gaps(events: Sequence[Event], subagents: Mapping[str, Transcript]) -> Iterator[int]:
    """For each damaged file, the line after the main agent's last event before the damage."""
    for source, transcript in subagents.items():
        if not (transcript.unreadable and transcript.path):
            continue
        damaged = max(transcript.unreadable)
        following = next((event for event in events if event.source == source and event.at > damaged), None)
        if following:
            before = events[: events.index(following)]
        else:
            written = file_lookup.modified_time(transcript.path) or float("inf")
            before = [event for event in events if (event.time or 0) <= written]
        yield max((event.at for event in before if not event.source), default=0) + 1
