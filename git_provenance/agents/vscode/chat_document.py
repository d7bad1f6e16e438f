"""A VS Code chat as one document, which newer versions store as a first state and the changes to it."""

from __future__ import annotations

from typing import Any

from git_provenance.agents.json_values import Json, as_dict, as_int, as_list
from git_provenance.agents.transcript import Transcript

_FIRST, _SET, _APPEND, _DELETE = range(4)


def read_document(transcript: Transcript) -> tuple[Json, list[int]]:
    """The chat, and the lines whose change did not fit it."""
    chat = next(iter(transcript.opening()), {})
    if "requests" in chat:
        return chat, []
    chat, misfits = {}, []
    for at, change in transcript.records():
        try:
            if change.get("kind") == _FIRST:
                chat = as_dict(change.get("v"))
            else:
                _apply(chat, change)
        except (LookupError, TypeError, ValueError, AttributeError):
            misfits.append(at)
    return chat, misfits


def _apply(chat: Json, change: Json) -> None:
    *way, key = as_list(change.get("k"))
    holder: Any = chat
    for step in way:
        holder = holder[step]
    if change["kind"] in (_SET, _DELETE):
        holder[key] = change.get("v")
    elif change["kind"] == _APPEND:
        before = as_list(holder.get(key) if isinstance(holder, dict) else holder[key])
        if (keep := as_int(change.get("i"))) is not None:
            del before[keep:]
        before += as_list(change.get("v"))
        holder[key] = before
    else:
        raise ValueError
