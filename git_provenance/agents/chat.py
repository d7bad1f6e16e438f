"""A chat exported as Markdown. It has words but no tool results, so nothing in it counts as evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from git_provenance.agents.base import Transcript
from git_provenance.session import Event, Kind, Session

_PEOPLE = ("user", "human", "you", "me", "prompt")
_MODELS = ("assistant", "ai", "agent", "model", "response")
_PRODUCTS = ("Claude Code", "Claude", "ChatGPT", "Codex", "Gemini", "GitHub Copilot", "Copilot", "Cursor")
_NAMES = "|".join((*_PEOPLE, *_MODELS, *_PRODUCTS, "system", "tool"))
# `## User`, `**User**` and `_**User (10:02)**_` alone on a line, or `User:` and `**User:**` before the words.
_SPEAKER = (
    rf"(?i)(?P<marks>[#*_> ]{{0,12}})(?:[^\w\s]{{1,3}} )?(?P<name>{_NAMES})(?: said)?(?: ?\([^)]{{0,80}}\))?"
    r"(?:[*_]{0,3}:[*_]{0,3}(?: +(?P<words>.*))?|(?P<bare>[*_# ]{0,9}))$"
)
_FENCE = r" {0,3}(`{3,}|~{3,})"


def recognises(transcript: Transcript) -> bool:
    return any(name.lower() in _PEOPLE for _, name, _ in islice(_lines(transcript), 200))


def read(transcript: Transcript) -> Session:
    session = Session("", "Chat")
    turns: list[tuple[Kind | None, int, list[str]]] = []
    for at, name, words in _lines(transcript):
        if name:
            product = next((known for known in _PRODUCTS if known.lower() == name.lower()), "")
            session.agent = product or session.agent
            speaks = product or name.lower() in _MODELS
            turns.append(("prompt" if name.lower() in _PEOPLE else "message" if speaks else None, at, []))
        if turns:
            turns[-1][2].append(words)
    for kind, at, lines in turns:
        if kind and (text := re.sub(r"\n(?:-{3,}|\*{3,})$", "", "\n".join(lines).strip()).strip()):
            session.events.append(Event(kind, at, text=text))
    return session


def _lines(transcript: Transcript) -> Iterator[tuple[int, str, str]]:
    """Each line's number, the speaker that it introduces if any, and its words."""
    fence = ""
    for at, line in transcript.lines():
        line = line.rstrip()
        if mark := re.match(_FENCE, line):
            fence = mark[1] if not fence else "" if mark[1].startswith(fence) else fence
        found = None if fence else re.match(_SPEAKER, line.replace("\u00a0", " "))
        if found and (found["bare"] is None or found["marks"].strip("> ")) and not line.startswith(("  ", "* ")):
            yield at, found["name"], found["words"] or ""
        else:
            yield at, "", line
