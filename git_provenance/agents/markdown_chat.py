"""A chat exported as Markdown. It has words but no tool results, so nothing in it counts as evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from git_provenance.agents.transcript import Transcript
from git_provenance.agents.user_turns import with_turns_read
from git_provenance.core.session import Event, Kind, Session

_PEOPLE = ("user", "human", "you", "me", "prompt")
_MODELS = ("assistant", "ai", "agent", "model", "response")
_PRODUCTS = ("Claude Code", "Claude", "ChatGPT", "Codex", "Gemini", "GitHub Copilot", "Copilot", "Cursor")
_NAMES = "|".join((*_PEOPLE, *_MODELS, *_PRODUCTS, "system", "tool"))
# `## User`, `**User**` and `_**User (10:02)**_` alone on a line, or `User:` and `**User:**` before the words.
_SPEAKER = (
    rf"(?i)(?P<marks>[#*_> ]{{0,12}})(?:[^\w\s]{{1,3}} )?(?P<name>{_NAMES})(?: said)?(?: ?\([^)]{{0,80}}\))?"
    r"(?:[*_]{0,3}:[*_]{0,3}(?: +(?P<words>.*))?|(?P<bare>[*_# ]{0,9}))$"
)
_FENCE = r" {0,3}(`{3,}+(?!.*`)|~{3,})"
_FRONT_MATTER = 100  # lines


def recognises(transcript: Transcript) -> bool:
    return any(name.lower() in _PEOPLE for _, name, _ in islice(_lines_with_speakers(transcript), 200))


def read(transcript: Transcript) -> Session:
    session = Session("", "Chat")
    turns: list[tuple[Kind | None, int, list[str]]] = []
    for at, name, words in _lines_with_speakers(transcript):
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
    session.events = with_turns_read(session.events)
    return session


def _lines_with_speakers(transcript: Transcript) -> Iterator[tuple[int, str, str]]:
    """Each line's number, the speaker that it introduces if any, and its words."""
    fence, marks_speakers = "", None
    for at, line in _below_front_matter(transcript):
        if mark := re.match(_FENCE, line):
            closes = mark[1].startswith(fence) and mark.end() == len(line)
            fence = mark[1] if not fence else "" if closes else fence
        found = None if fence else re.match(_SPEAKER, line.replace("\u00a0", " "))
        marked = bool(found and found["marks"].strip("> "))
        # Where the person has a heading, a plain `Response: 200 OK` is part of what someone said.
        plain = bool(found and found["bare"] is None and not marks_speakers)
        if found and (marked or plain) and not line.startswith(("  ", "* ")):
            if marks_speakers is None and found["name"].lower() in _PEOPLE:
                marks_speakers = marked
            yield at, found["name"], found["words"] or ""
        else:
            yield at, "", line


def _below_front_matter(transcript: Transcript) -> Iterator[tuple[int, str]]:
    """Note-taking programs put keys such as `model:` and `user:` at the top, between two rules."""
    lines = ((at, line.lstrip("\ufeff").rstrip("\0\x1a").rstrip()) for at, line in transcript.lines())
    top = list(islice(lines, _FRONT_MATTER))
    texts = [line for _, line in top]
    end = texts.index("---", 1) + 1 if texts[:1] == ["---"] and "---" in texts[1:] else 0
    # A chat may have a rule above each turn too, but it writes its speakers with capitals or as headings.
    is_keys = all(re.match(r"[a-z_][\w-]*:|[ -]|$", line) for line in texts[:end])
    return chain(top[end if is_keys else 0 :], lines)
