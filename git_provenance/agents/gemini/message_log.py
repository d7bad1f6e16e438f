"""The messages of a Gemini CLI session, from a log of changes or from the one document of older versions."""

from __future__ import annotations

from dataclasses import dataclass, field

from git_provenance.agents.json_values import Json, as_dict, as_dicts, as_list, as_text
from git_provenance.agents.transcript import Transcript
from git_provenance.core.timestamps import parse_time


@dataclass
class Message:
    at: int  # where it first appeared
    body: Json  # its last version
    calls: list[tuple[int, float | None]] = field(default_factory=list)  # where and when each tool call began
    rewinds: list[str] = field(default_factory=list)  # the messages that the user went back to after this one


def read_messages(transcript: Transcript) -> tuple[Json, list[Message]]:
    """The session's header, and its messages."""
    header = next(iter(transcript.opening()), {})
    if "messages" in header:
        transcript.count = len(as_list(header["messages"]))
        return header, _from_document(header)
    return header, _from_log(transcript)


def _from_document(document: Json) -> list[Message]:
    """The file is rewritten whole, so its rows are counted: messages, and the calls that get added to the last."""
    messages, row = [], 0
    for body in as_dicts(document["messages"]):
        calls = len(as_dicts(body.get("toolCalls")))
        messages.append(Message(row + 1, body, [(row + 2 + n, None) for n in range(calls)]))
        row += 1 + calls
    return messages


def _from_log(transcript: Transcript) -> list[Message]:
    """`$patch` and `$set` track what the model is shown, and drop real prompts: they may only add."""
    messages: dict[str, Message] = {}
    for at, record in transcript.records():
        added = as_dicts(as_dict(record.get("$set")).get("messages")) + as_dicts(record.get("messages"))
        fresh = [body for body in added if as_text(body.get("id")) not in messages]
        for body in [record] if "id" in record else fresh:
            message = messages.setdefault(as_text(body.get("id")) or str(at), Message(at, body))
            message.body = message.body | body
            for call in as_dicts(body.get("toolCalls"))[len(message.calls) :]:
                # Once a call has a result, its time is when it ended.
                message.calls.append((at, None if call.get("result") else parse_time(call.get("timestamp"))))
        if messages and (target := as_text(record.get("$rewindTo"))):
            next(reversed(messages.values())).rewinds.append(target)
    return list(messages.values())
