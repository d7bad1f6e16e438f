"""The scrubbed slice as it is kept: known fields only, long text cut, and no bodies of files read."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable, Iterator
from typing import Any, cast

from git_provenance.core.record import Record, without_empty
from git_provenance.core.record_with_slice import Row
from git_provenance.core.session import SHELL, Event, Slice
from git_provenance.core.timestamps import format_time
from git_provenance.layers.passages.passage import TALK
from git_provenance.scrub.secret_file_output import WITHHELD

_MAX_TEXT, _MAX_OUTPUT, _MAX_ARGUMENTS, _MAX_LINE = 12_000, 1500, 300, 200  # characters
_MAX_EVENTS, _MAX_LINES = 2000, 40
# As `env` prints it, or a secret file that was not recognised.
_SETTING = re.compile(r"^([ \t]*(?:export |declare -x )?[A-Z][A-Z0-9_]+=).+", re.M)
_SHOWS_BLOB = re.compile(r"\bgit (?:show|cat-file)\b[^|;&\n]*\S:\S")


def rows_to_store(clean: Slice, record: Record) -> list[Row]:
    cited = set(_citations(record))
    prints_file = {(event.source, event.at) for event in clean.events if event.kind == "read" and event.name == SHELL}

    def worth_storing(events: Iterable[Event]) -> list[Event]:
        return [event for event in events if event.kind != "usage" and (event.name != SHELL or event in clean.credited)]

    own = worth_storing(clean.own + clean.closing)
    older = worth_storing(clean.earlier) + own[:-_MAX_EVENTS]
    older = [event for event in older if (event.source, event.at) in cited]
    rows = [
        _row(event, prints_file=(event.source, event.at) in prints_file)
        for event in older[-_MAX_EVENTS:] + own[-_MAX_EVENTS:]
    ]
    if len(own) > _MAX_EVENTS:
        notice = f"[… of {len(own)} events, only the last {_MAX_EVENTS} and those that the record cites are kept …]"
        rows.insert(0, {"type": "summary", "at": 0, "text": notice})
    return rows


def with_cited_events(rows: list[Row], clean: Slice, record: Record) -> list[Row]:
    """A stored slice, with whatever its record has come to quote from earlier in the session."""
    missing = set(_citations(record)) - {(row.get("in", ""), row["at"]) for row in rows}
    events = [event for event in clean.events if (event.source, event.at) in missing and event.kind in TALK]
    order = {(event.source, event.at): number for number, event in enumerate(clean.events)}
    added = (_row(event, prints_file=False) for event in events)
    return list(heapq.merge(added, rows, key=lambda row: order.get((row.get("in", ""), row["at"]), -1)))


def slice_from_rows(rows: Iterable[Row], record: Record, committed: frozenset[str]) -> Slice:
    """What was said and where the edits were made, for when the transcript is gone."""
    span, written = record.get("session", {}), set(_citations(record.get("lines")))
    work_slice = Slice([], [], [], {}, committed)
    part = work_slice.earlier
    for row in (row for row in rows if row["at"]):
        event = Event(row["type"], row["at"], row.get("in", ""), row.get("subagent", ""))
        event.text, event.name, event.path = (row.get(key, "") for key in ("text", "name", "path"))
        if not event.source and event.at >= span.get("first", 0):
            part = work_slice.closing if event.at > span.get("last", 0) else work_slice.own
        part.append(event)
        if event.kind == "edit" and (event.source, event.at) in written:
            work_slice.credited[event] = len(row.get("added", []))
    return work_slice


def _citations(value: Any) -> Iterator[tuple[str, int]]:
    if isinstance(value, dict) and isinstance(value.get("at"), int):
        yield value.get("in", ""), value["at"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _citations(item)


def _row(event: Event, *, prints_file: bool) -> Row:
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
        "text": _stored_text(event),
        "removed": _first_lines(event.removed),
        "added": _first_lines(event.added),
        "todos": [{"text": todo.text, "done": todo.done} for todo in event.todos],
        "output": _stored_output(event, prints_file=prints_file),
        "exit_code": event.exit_code,
        "outcome": None if event.outcome == "done" else event.outcome,
    }
    return cast(Row, without_empty(row))


def _stored_text(event: Event) -> str:
    text = _cut_middle(event.text, {"tool": _MAX_ARGUMENTS, "command": _MAX_OUTPUT}.get(event.kind, _MAX_TEXT))
    may_write_secret_file = event.names_secret_file and (event.kind == "tool" or re.search(r"[=<>'\"]", text))
    if not may_write_secret_file:
        return text
    program = text.split()[0] if event.kind == "command" else ""
    return f"{program} {WITHHELD}" if program and "=" not in program else WITHHELD


def _stored_output(event: Event, *, prints_file: bool) -> str:
    output = _cut_middle(event.output, _MAX_TEXT if event.kind == "subagent" else _MAX_OUTPUT)
    if not output or event.kind != "command":
        return output
    if event.names_secret_file:
        return WITHHELD
    if prints_file or _SHOWS_BLOB.search(event.text):
        return "[a file's content is not kept]"
    return _SETTING.sub(r"\1…", output)


def _cut_middle(text: str, limit: int) -> str:
    """Keeps both ends, since a run's verdict comes last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 3]}\n[… {len(text) - limit} characters cut …]\n{text[limit // 3 - limit :]}"


def _first_lines(lines: list[str]) -> list[str]:
    kept = [line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + "…" for line in lines[:_MAX_LINES]]
    return [*kept, f"[… {len(lines) - _MAX_LINES} more lines …]"] if len(lines) > _MAX_LINES else kept
