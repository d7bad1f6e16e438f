"""The neutral JSON Lines format that any agent can write; docs/transcripts.md describes it."""

from __future__ import annotations

from itertools import islice
from typing import cast, get_args

from git_provenance.agents.json_values import Json, as_dict, as_dicts, as_int, as_list, as_text, json_or_none
from git_provenance.agents.transcript import Transcript
from git_provenance.agents.user_turns import with_turns_read
from git_provenance.core.edit_lines import note_replacement
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.session import Event, Kind, Outcome, Session, Todo, Tokens
from git_provenance.core.timestamps import parse_time

VERSION = 1
_MARK = "provenance_transcript"
_FORMS = {
    **dict.fromkeys(("text", "name", "path", "output", "cwd", "subagent", "content", "old", "new"), "a string"),
    **dict.fromkeys(("exit_code", "line"), "a whole number"),
    **dict.fromkeys(("added", "removed", "todos"), "a list"),
    "tokens": "an object",
    "time": "in ISO 8601",
    "outcome": f"one of {', '.join(get_args(Outcome))}",
}


def recognises(transcript: Transcript) -> bool:
    return any(_MARK in record for _, record in islice(transcript.records(), 1))


def read(transcript: Transcript) -> Session:
    records = transcript.records()
    _, header = next(records, (0, {}))
    if _number(header.get(_MARK)) != VERSION:
        raise ProvenanceError(
            f"{transcript.label}: `{_MARK}` must be {VERSION}; a newer one needs a newer git-provenance."
        )
    name, agent, version, cwd = (as_text(header.get(key)) for key in ("id", "agent", "version", "cwd"))
    session = Session(name, agent or "Unknown agent", version, cwd)
    unknown, misfits = [], []
    for at, record in records:
        if record.get("type") in get_args(Kind):
            session.events.append(event_from(record, at, session.cwd))
            misfits += [(at, key) for key in _FORMS if not _has_right_form(record, key)]
        else:
            unknown.append(at)
    session.events = with_turns_read(session.events)
    if session.events and (model := as_text(header.get("model"))):
        first = session.events[0]
        session.events.insert(0, Event("usage", first.at, time=first.time, cwd=first.cwd, name=model))
    session.warnings = transcript.warnings()
    if unknown:
        session.warnings.append(f"{transcript.label}: line {unknown[0]} has no known `type` and was skipped.")
    if misfits:
        at, key = misfits[0]
        session.warnings.append(f"{transcript.label}: line {at}: `{key}` must be {_FORMS[key]}, so it was not used.")
    return session


def event_from(record: Json, at: int, cwd: str = "") -> Event:
    event = Event(cast(Kind, record["type"]), at, time=parse_time(record.get("time")))
    for key in ("subagent", "text", "name", "path", "output"):
        setattr(event, key, as_text(record.get(key)))
    event.cwd = as_text(record.get("cwd")) or cwd
    event.line, event.exit_code = _number(record.get("line")) or 0, _number(record.get("exit_code"))
    if record.get("outcome") in get_args(Outcome):
        event.outcome = record["outcome"]
    if event.kind == "command" and not all(_has_right_form(record, key) for key in ("outcome", "exit_code", "output")):
        event.outcome = "pending"  # what could not be read may be the part that says it failed
    event.added, event.removed = ([as_text(line) for line in as_list(record.get(key))] for key in ("added", "removed"))
    note_replacement(event, as_text(record.get("old")), as_text(record.get("new") or record.get("content")))
    event.replaces_file = "content" in record
    event.todos = [Todo(as_text(todo.get("text")), todo.get("done") is True) for todo in as_dicts(record.get("todos"))]
    if tokens := as_dict(record.get("tokens")):
        event.tokens = Tokens(*(max(_number(tokens.get(key)) or 0, 0) for key in ("input", "cached", "output")))
    return event


def _number(value: object) -> int | None:
    """A shell script writes 1 as "1", and a data frame as 1.0."""
    number = json_or_none(value) if isinstance(value, str) else value
    return as_int(int(number) if isinstance(number, float) and number.is_integer() else number)


def _has_right_form(record: Json, key: str) -> bool:
    if (value := record.get(key)) in (None, ""):
        return True
    if key == "outcome":
        return value in get_args(Outcome)
    if key in ("exit_code", "line"):
        return _number(value) is not None
    if key == "time":
        return isinstance(value, str) and parse_time(value) is not None
    return isinstance(value, list if key in ("added", "removed", "todos") else dict if key == "tokens" else str)
