"""Process: what the session touched and spent."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from git_provenance.core.record import Process, Subagent, Symbol, cite
from git_provenance.core.session import SHELL, Event, Slice, is_inside
from git_provenance.core.text import shorten
from git_provenance.layers.prose import blocks

_IDLE = 300  # a longer gap, with no tool running, is a person being away
_FILES, _ITEMS = 1000, 10
_NOT_TOOLS = ("prompt", "message", "thinking", "summary", "usage")


def process(piece: Slice) -> Process:
    own = piece.own
    edits = [event for event in (*piece.credited, *own) if event.is_edit]
    # A shell line's target may be a log, a folder or a glob, so it counts only where it is committed.
    written = [event.path for event in edits if event.name != SHELL]
    written += [path for path in piece.committed if any(e.name == SHELL and e.touches(path) for e in edits)]
    read = (event for event in own if event.kind == "read" and event.outcome != "failed")
    tokens = [event.tokens for event in own if event.tokens]
    totals = {name: sum(getattr(each, name) for each in tokens) for name in ("input", "cached", "output")}
    calls = (event for event in own if event.kind not in _NOT_TOOLS and event.name != SHELL)
    return {
        "files_read": _files(e.path for e in read if not (e.name == SHELL and re.search(r"[*?$`]", e.path))),
        "files_written": _files(written),
        "commands": sum(event.kind == "command" for event in own),
        "duration_s": active_seconds(own),
        "tokens": {name: total for name, total in totals.items() if total},
        "tools": dict(Counter(shorten(e.name, 60) if e.kind == "tool" else e.kind for e in calls).most_common(20)),
        "skills": [shorten(e.name, 80) for e in own if e.kind == "skill" and e.name and e.outcome != "failed"][:20],
        "symbols": _symbols(own),
        "subagents": [_subagent(e) for e in own if e.kind == "subagent" and e.outcome != "failed"][-_ITEMS:],
    }


def active_seconds(events: Sequence[Event]) -> int:
    total, reached = 0.0, None
    for event in events:
        if event.time is None:
            continue
        if reached is not None and 0 < event.time - reached <= _IDLE:
            total += event.time - reached
        reached = max(reached or event.time, event.time)
        # A tool's time counts, but a call can also wait hours for approval.
        if event.kind == "command" and event.ended and event.ended > reached:
            total += min(event.ended - reached, 2 * _IDLE)
            reached = event.ended
    return round(total)


def _files(paths: Iterable[str]) -> list[str]:
    return sorted({path for path in paths if path and is_inside(path)})[:_FILES]


def _symbols(events: Sequence[Event]) -> list[Symbol]:
    found = {
        (e.name, f"{e.path}:{e.line}" if e.path and is_inside(e.path) else ""): e for e in events if e.kind == "symbol"
    }
    placed = {name for name, place in found if place}
    kept = [(name, place) for name, place in found if place or (name and name not in placed)]
    return [{"name": shorten(name, 80), "defined": place} for name, place in kept[:20]]


def _subagent(event: Event) -> Subagent:
    answer = next(
        (block.text for block in blocks(event.output) if block.kind != "heading" and not block.text.endswith(":")), ""
    )
    return {
        "task": shorten(event.text.partition("\n")[0] or event.name, 120),
        "result": shorten(" ".join(answer.split()), 160),
        **cite(event),
    }
