"""Turns the messages of a Gemini CLI session, and of its subagents, into events."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePath

from git_provenance.agents import file_lookup
from git_provenance.agents.event_history import interleave, rewind
from git_provenance.agents.event_log import EventLog
from git_provenance.agents.gemini.message_log import Message, read_messages
from git_provenance.agents.gemini.projects import project_hash, project_root
from git_provenance.agents.gemini.tools import TOOLS, add_call
from git_provenance.agents.json_values import Json, as_dict, as_dicts, as_list, as_text, joined_text, sum_of_counts
from git_provenance.agents.transcript import Transcript
from git_provenance.core.session import Event, Session, Tokens
from git_provenance.core.timestamps import parse_time

_WINDOW = 1_048_576
_LONGEST_PATH = 4096
_BLOCKED = "Agent execution blocked: "
_TOO_SOON_TO_TYPE = 1  # seconds
_FILES_FOLLOW = "--- Content from referenced files ---"
# Older versions put no tag around what a hook adds, but our own hand-off ends with one.
_HAND_OFF = r"(?s)\A.*(?:<|&lt;)/earlier-work(?:>|&gt;)(?:\s*</hook_context>)?"


def read_session(transcript: Transcript, agent: str) -> Session:
    header, messages = read_messages(transcript)
    session = Session(as_text(header.get("sessionId")), agent, window=_WINDOW)
    session.cwd = _directory(transcript.path, header, messages)
    main = _read_events(messages, EventLog(TOOLS, session.cwd), _preamble(messages) if "messages" in header else "")
    session.warnings = transcript.warnings() + main.warnings(transcript.label)
    subagent_events = []
    for path in _subagent_files(transcript.path, session.id):
        own = transcript.open_subagent(path.stem, path)
        subagent_events.append(log := _read_events(read_messages(own)[1], EventLog(TOOLS, session.cwd, path.stem)))
        session.warnings += own.warnings() + log.warnings(own.label)
    session.events = interleave(main.events, (log.events for log in subagent_events))
    return session


def _read_events(messages: list[Message], log: EventLog, preamble: str = "") -> EventLog:
    starts: dict[str, int] = {}
    block: Event | None = None  # the warning that a hook has held the agent back, until a user's message follows
    for message in messages:
        body = message.body
        starts[as_text(body.get("id"))] = len(log.events)
        log.move(message.at, parse_time(body.get("timestamp")))
        if body.get("type") == "user":
            _read_user(log, joined_text(body.get("content")).strip(), preamble, block)
            block = None
        elif body.get("type") == "gemini":
            _read_answer(log, message)
        elif (notice := joined_text(body.get("content"))).startswith(_BLOCKED):
            block = log.new("context", notice.removeprefix(_BLOCKED))
        elif body.get("type") not in ("info", "warning", "error"):
            log.note_odd_record()
        for target in filter(starts.__contains__, message.rewinds):
            rewind(log.events, starts[target])
    return log


def _read_user(log: EventLog, text: str, preamble: str, block: Event | None) -> None:
    # A hook may have the warning show other words than its reason. Then only the time tells.
    if block and 0 < (log.here.time or 0) - (block.time or 0) < _TOO_SOON_TO_TYPE:
        return log.say("context", text)
    if block:
        log.expect_feedback(block.text)
    words = text.partition(_FILES_FOLLOW)[0]
    if "/earlier-work" in words:
        words = re.sub(_HAND_OFF, "", words)
    words = words.strip().removeprefix(preamble)
    if words != text:
        log.say("context", text)
    return log.hear(words)


def _read_answer(log: EventLog, message: Message) -> None:
    body, used = message.body, as_dict(message.body.get("tokens"))
    output = sum_of_counts(used.get("output"), used.get("thoughts"))
    tokens = Tokens(sum_of_counts(used.get("input")), sum_of_counts(used.get("cached")), output)
    log.usage(as_text(body.get("model")), tokens if used else None)
    content = body.get("content")
    thoughts = [as_text(thought.get("description")) for thought in as_dicts(body.get("thoughts"))]
    for thought in thoughts or [as_text(part.get("text")) for part in as_dicts(content) if part.get("thought")]:
        log.say("thinking", thought)
    spoken = [part for part in as_list(content) if not as_dict(part).get("thought")]
    log.say("message", as_text(content) or joined_text(spoken))
    for call, (at, began) in zip(as_dicts(body.get("toolCalls")), message.calls, strict=False):
        log.move(at, began)
        log.move(at, add_call(log, call)[0].ended)


def _preamble(messages: list[Message]) -> str:
    """Untagged text from a hook shows only as the paragraphs that every prompt begins with."""
    prompts = {joined_text(m.body.get("content")).strip() for m in messages if m.body.get("type") == "user"} - {""}
    columns = zip(*(prompt.split("\n\n")[:-1] for prompt in prompts), strict=False) if len(prompts) > 1 else ()
    return "".join(f"{column[0]}\n\n" for column in takewhile(lambda column: len(set(column)) == 1, columns))


def _directory(path: Path | None, header: Json, messages: list[Message]) -> str:
    """Where the session ran. Its records name the directory only by a hash."""
    if path and path.parent.name == "chats" and (root := project_root(path.parent.parent)):
        return root
    named = (parent for name in _paths(messages) if len(name) <= _LONGEST_PATH for parent in PurePath(name).parents)
    guesses = (str(guess) for group in (file_lookup.cwd_and_parents(), named) for guess in group)
    return next((guess for guess in guesses if project_hash(guess) == header.get("projectHash")), "")


def _paths(messages: list[Message]) -> Iterator[str]:
    for call in (call for message in messages for call in as_dicts(message.body.get("toolCalls"))):
        yield as_text(as_dict(call.get("resultDisplay")).get("filePath") or as_dict(call.get("args")).get("file_path"))


def _subagent_files(path: Path | None, session_id: str) -> list[Path]:
    if path is None or not re.fullmatch(r"[\w-]{1,100}", session_id):
        return []
    return [found for found in sorted((path.parent / session_id).glob("*.jsonl")) if file_lookup.modified_time(found)]
