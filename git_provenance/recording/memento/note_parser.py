"""The text of a Memento note, taken apart. Nothing here is scrubbed yet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from git_provenance.agents.user_turns import with_turns_read
from git_provenance.core.session import Event, Kind

_CONVERSATION, _SUMMARY = "# Git Memento Session", "# Git Memento Session Summary"
_START, _END = "<!-- git-memento-session:start -->", "<!-- git-memento-session:end -->"
_MARKERS = ("<!-- git-memento-sessions:v1 -->", "<!-- git-memento-note-version:1 -->", _START, _END)
_CARRIED = re.compile(r"# Git Memento Carried Notes|## Source Commit [0-9a-f]{7,64}")
_BULLET = re.compile(r"- (Provider|Session ID|Committer|Captured At \(UTC\)): *(.+)")
_MOST_ENTRIES = 50

_Line = tuple[int, str]


@dataclass
class Entry:
    provider: str
    session: str
    captured: str
    is_summary: bool
    events: list[Event] = field(default_factory=list)  # `at` is the line of the note


def parse_note(text: str) -> list[Entry]:
    """An entry that does not name its provider and its session is not Memento's, by its own audit."""
    found = (_parse_entry(lines) for lines in _split_entries(text))
    return [entry for entry in found if entry.provider and entry.session][-_MOST_ENTRIES:]


def _split_entries(text: str) -> Iterator[list[_Line]]:
    """Inside an envelope only its markers end an entry. Old notes have none, so there a title does too."""
    current: list[_Line] = []
    enveloped = False
    for at, line in enumerate(text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"), 1):
        bare = line.strip()
        is_title = bare in (_CONVERSATION, _SUMMARY)
        if bare in _MARKERS or (not enveloped and (is_title or _CARRIED.fullmatch(bare))):
            if current:
                yield current
            current, enveloped = [], bare == _START
        if current or is_title:
            current.append((at, bare[1:] if bare[:1] == "\\" and bare[1:] in _MARKERS else line))
    if current:
        yield current


def _parse_entry(lines: list[_Line]) -> Entry:
    is_summary = lines[0][1].strip() == _SUMMARY
    # The session's title is a whole prompt, with headings of its own, so no other heading ends the header.
    heading = "## Summary" if is_summary else "## Conversation"
    end = next((n for n, (_, line) in enumerate(lines) if line.strip() == heading), len(lines))
    bullets = [(found[1], found[2].strip()) for _, line in lines[:end] if (found := _BULLET.fullmatch(line))]
    first, last = dict(reversed(bullets)), dict(bullets)  # the title stands between these two pairs
    entry = Entry(first.get("Provider", ""), first.get("Session ID", ""), last.get("Captured At (UTC)", ""), is_summary)
    body = lines[end + 1 :]
    if is_summary and body:
        entry.events = [Event("message", lines[end][0], text="\n".join(line for _, line in body).strip())]
    elif body:
        # Memento files what the agent's harness injects under the user's name.
        entry.events = with_turns_read(_parse_messages(body, last.get("Committer", ""), entry.provider))
    return entry


def _parse_messages(body: list[_Line], user: str, agent: str) -> Iterator[Event]:
    speakers: dict[str, Kind] = {"System": "context", "Tool": "context", user: "prompt", agent: "message"}
    turns: list[tuple[Kind, int, list[str]]] = []
    for at, line in body:
        if line.startswith("### ") and (kind := speakers.get(line[4:].strip())):
            turns.append((kind, at, []))
        elif turns:
            turns[-1][2].append(line)
    for kind, at, said in turns:
        if (text := "\n".join(said).strip()) not in ("", "_No content_"):
            yield Event(kind, at, text=text)
