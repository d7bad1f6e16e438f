"""Look-ups through Claude Code's LSP tool, as a symbol and the place where it is defined."""

from __future__ import annotations

import re
from collections.abc import Mapping

from git_provenance.agents.json_values import Json, as_int, as_text
from git_provenance.core.session import Event

# Few sessions use the tool, so these are compiled only when they are needed.
_PLACE = r"(?m)^(?:Defined in|Found \d+ definitions:\n) *+(.+?):(\d{1,9}):\d+$"
_LISTED = r"(?m)^(\S.*):\n +(\S+) \(\w+\) - Line (\d{1,9})"


def note_symbol(event: Event, tool_input: Json, bodies: Mapping[str, str]) -> None:
    """The call names only a position, so the name comes from the file as the agent last read it."""
    path, line, column = (
        as_text(tool_input.get("filePath")),
        as_int(tool_input.get("line")),
        as_int(tool_input.get("character")) or 1,
    )
    source = re.search(rf"^ *{line}[\t→](.*)$", bodies.get(path, ""), re.M)
    words = re.finditer(r"[\w$]+", source[1] if source else "")
    name = next((word[0] for word in words if word.start() < column <= word.end() + 1), "")
    if place := re.search(_PLACE, event.output):
        event.name, event.path, event.line = name, place[1], int(place[2])
    elif (
        tool_input.get("operation") == "workspaceSymbol"
        and tool_input.get("query")
        and (listed := re.search(_LISTED, event.output))
    ):
        event.name, event.path, event.line = listed[2], listed[1], int(listed[3])
    elif name and tool_input.get("operation") in ("findReferences", "hover", "incomingCalls", "outgoingCalls"):
        event.name, event.path = name, ""
    else:
        return
    event.kind, event.text = "symbol", ""
