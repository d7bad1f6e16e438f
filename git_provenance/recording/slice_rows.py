"""The scrubbed slice as it is kept: known fields only, long text cut, and no bodies of files read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from git_provenance.core.captured import Row
from git_provenance.core.record import Record, without_empty
from git_provenance.core.session import SHELL, Event, Slice, format_time
from git_provenance.scrub.secret_files import WITHHELD

_TEXT, _OUTPUT, _ARGUMENTS, _LINES, _LINE = 12_000, 1500, 300, 40, 200
_EVENTS = 2000
_SETTING = re.compile(
    r"^([ \t]*(?:export |declare -x )?[A-Z][A-Z0-9_]+=).+", re.M
)  # from `env`, or a file we did not spot
_SHOWS_BLOB = re.compile(r"\bgit (?:show|cat-file)\b[^|;&\n]*\S:\S")


def rows(piece: Slice, record: Record) -> list[Row]:
    cited = set(_citations(record))
    prints_file = {(e.source, e.at) for e in piece.events if e.kind == "read" and e.name == SHELL}

    def kept(events: Iterable[Event]) -> list[Event]:
        return [e for e in events if e.kind != "usage" and (e.name != SHELL or e in piece.credited)]

    own = kept(piece.own + piece.closing)
    earlier = [event for event in kept(piece.earlier) + own[:-_EVENTS] if (event.source, event.at) in cited][-_EVENTS:]
    found = [
        _row(event, shows_file=(event.source, event.at) in prints_file or bool(_SHOWS_BLOB.search(event.text)))
        for event in earlier + own[-_EVENTS:]
    ]
    if len(own) > _EVENTS:
        said = f"[… of {len(own)} events, only the last {_EVENTS} and those that the record cites are kept …]"
        found.insert(0, {"type": "summary", "at": 0, "text": said})
    return found


def _citations(value: Any) -> Iterator[tuple[str, int]]:
    if isinstance(value, dict) and isinstance(value.get("at"), int):
        yield value.get("in", ""), value["at"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _citations(item)


def _row(event: Event, *, shows_file: bool) -> Row:
    output = cut(event.output, _TEXT if event.kind == "subagent" else _OUTPUT)
    text = cut(event.text, {"tool": _ARGUMENTS, "command": _OUTPUT}.get(event.kind, _TEXT))
    if output and event.kind == "command":
        kept_back = WITHHELD if event.private else "[a file's content is not kept]" if shows_file else ""
        output = kept_back or _SETTING.sub(r"\1…", output)
    if event.private and (event.kind == "tool" or re.search(r"[=<>'\"]", text)):  # it may be writing the file
        text = f"{text.split()[0] if event.kind == 'command' and '=' not in text.split()[0] else ''} {WITHHELD}".strip()
    row = {
        "type": event.kind,
        "at": event.at,
        "in": event.source,
        "subagent": event.subagent,
        "time": format_time(event.time) if event.time else None,
        "name": event.name,
        "path": event.path,
        "line": event.line or None,
        "cwd": event.cwd if event.kind == "command" else None,
        "text": text,
        "removed": _some(event.removed),
        "added": _some(event.added),
        "todos": [{"text": todo.text, "done": todo.done} for todo in event.todos],
        "output": output,
        "exit_code": event.exit_code,
        "outcome": None if event.outcome == "done" else event.outcome,
    }
    kept: Row = without_empty(row)
    return kept


def cut(text: str, limit: int) -> str:
    """Keeps both ends, since a run's verdict comes last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 3]}\n[… {len(text) - limit} characters cut …]\n{text[limit // 3 - limit :]}"


def _some(lines: list[str]) -> list[str]:
    kept = [line if len(line) <= _LINE else line[:_LINE] + "…" for line in lines[:_LINES]]
    return [*kept, f"[… {len(lines) - _LINES} more lines …]"] if len(lines) > _LINES else kept
