"""Takes Aider's history apart: into sessions, and each into what the user, Aider and the model wrote."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

from git_provenance.agents import file_lookup
from git_provenance.agents.transcript import Transcript
from git_provenance.core.hashing import sha256

HEADING = "# aider chat started at "
Speaker = Literal["start", "user", "aider", "model"]
_START = re.compile(rf"{HEADING}(\d{{4}}-\d\d-\d\d \d\d:\d\d:\d\d)\s*")
_RESTORED = "> Restored previous conversation history."
_BREAK = "  "  # Aider ends its own lines and the user's so. The model's headings and quotes lack it.


@dataclass
class Chat:
    """A run of Aider, with the later runs that restored its history."""

    id: str
    started: float | None
    lines: list[tuple[int, str]] = field(default_factory=list)


@dataclass
class Passage:
    speaker: Speaker
    at: int
    lines: list[str]


def read_chats(transcript: Transcript) -> list[Chat]:
    if (path := transcript.path) and not transcript.data and (when := file_lookup.modified_time(path)):
        return _chats_on_disk(path, when, path.stat().st_size)
    return _chats(transcript)


@lru_cache(maxsize=2)
def _chats_on_disk(path: Path, _modified: float, _size: int) -> list[Chat]:
    """Each of its sessions is read from the same file, which can be large."""
    return _chats(Transcript(path))


def _chats(transcript: Transcript) -> list[Chat]:
    chats: list[Chat] = []
    seen: Counter[str] = Counter()
    for at, line in transcript.lines():
        line = line.rstrip("\0\x1a").rstrip("\r\n").lstrip("\ufeff")
        if start := _START.fullmatch(line):
            seen[start[1]] += 1
            name = sha256(f"aider {start[1]} {seen[start[1]]}", 16)
            chats.append(Chat(name, local_time(start[1])))
        elif not chats and line.strip():
            chats.append(Chat(sha256(line, 16), None))
        elif line.rstrip() == _RESTORED and len(chats) > 1:
            restored = chats.pop()
            chats[-1].lines += restored.lines
        if chats:
            chats[-1].lines.append((at, line))
    return chats


def passages(lines: list[tuple[int, str]]) -> Iterator[Passage]:
    current = Passage("model", lines[0][0] if lines else 1, [])
    unfinished = False  # only the first line of a long note of Aider's is marked, and only its last ends in a break
    previous = ""
    for at, line in _with_breaks(lines):
        speaker: Speaker = "model"
        if start := _START.fullmatch(line):
            speaker, line = "start", start[1]
        elif line.startswith("#### ") and line.endswith(_BREAK):
            speaker, line = "user", line[5:]
        elif unfinished:
            current.lines.append(line)
            unfinished, previous = not line.endswith(_BREAK), line
            continue
        elif line.startswith(">") and (line.endswith(_BREAK) or (previous and current.speaker != "model")):
            speaker, line = "aider", line[2:]
        unfinished = speaker == "aider" and bool(line.strip()) and not line.endswith(_BREAK)
        previous = line
        if speaker != current.speaker or speaker in ("start", "aider"):
            yield current
            current = Passage(speaker, at, [])
        current.lines.append(line if speaker == "model" else line.rstrip())
    yield current


def _with_breaks(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """An editor or a pre-commit hook may have trimmed a run's lines. Then their marks have to do."""
    starts = [number for number, (_, line) in enumerate(lines) if line.startswith(HEADING)]
    for start, end in pairwise([0, *starts, len(lines)]):
        trimmed = not any(line.endswith(_BREAK) for _, line in lines[start:end])
        for at, line in lines[start:end]:
            yield at, line + _BREAK if trimmed and line.partition(" ")[0] in ("####", ">") else line


def prompt_times(history: Path | None) -> list[tuple[float, str]]:
    """When each prompt was typed, and its first line. Only the input history has that."""
    if history is None:
        return []
    path = history.parent / os.path.expanduser(os.environ.get("AIDER_INPUT_HISTORY_FILE") or ".aider.input.history")
    text = file_lookup.read_start(path) if file_lookup.modified_time(path) else ""
    entries = re.findall(r"^# ([\d :.-]{19,26})\r?\n\+(.*)", text, re.M)
    return [(when, line.strip()) for stamp, line in entries if (when := local_time(stamp))]


def local_time(stamp: str) -> float | None:
    try:
        seconds = datetime.fromisoformat(stamp).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    return seconds if 0 < seconds < 2**36 else None
