"""Aider: where its history is. One Markdown file in the repository holds every session."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from git_provenance.agents import file_lookup, listing_watch
from git_provenance.agents.base import Stored, Traits
from git_provenance.agents.transcript import Transcript
from git_provenance.core.session import Session

NAME = "Aider"
TRAITS = Traits(co_author_addresses=(r"(?:noreply|aider)@aider\.chat",))
_HISTORY = ".aider.chat.history.md"


def current_id(env: Mapping[str, str]) -> str | None:
    return None  # Aider has no ids; ours come from when a session began


def with_prefix(prefix: str) -> Iterator[Stored]:
    """Only this repository's: nothing lists the others."""
    return (found for found in _sessions(file_lookup.cwd_and_parents(), 0) if found.id.startswith(prefix))


def near(roots: Sequence[str], since: float) -> Iterator[Stored]:
    return _sessions(map(Path, roots), since)


def recognises(transcript: Transcript) -> bool:
    from git_provenance.agents.aider.history_file import HEADING  # readers load on demand

    first = next((line for _, line in transcript.lines() if line.strip("\ufeff \r\n")), "")
    return first.lstrip("\ufeff").startswith(HEADING)


def read(transcript: Transcript) -> Session:
    from git_provenance.agents.aider.conversation import read_session  # readers load on demand

    return read_session(transcript, NAME)


def _sessions(folders: Iterable[Path], since: float) -> Iterator[Stored]:
    names = (_HISTORY, os.path.expanduser(listing_watch.variable("AIDER_CHAT_HISTORY_FILE") or _HISTORY))
    for path in dict.fromkeys(folder / name for folder in folders for name in names):
        if (when := file_lookup.modified_time(path)) and when >= since:
            from git_provenance.agents.aider.history_file import read_chats  # readers load on demand

            chats = read_chats(Transcript(path))
            # A session was over by the time that the next one began.
            for chat, following in zip(chats, [*chats[1:], None], strict=False):
                ended = min(when, following.started or when) if following else when
                if ended >= since:
                    yield Stored(file_lookup.agent_of_module(__name__), chat.id, path, ended)
