"""Turns a VS Code chat into events. The file is rewritten as it grows, so `at` is the number of the request."""

from __future__ import annotations

import re
from dataclasses import replace

from git_provenance.agents.event_log import EventLog
from git_provenance.agents.format_changes import format_warning
from git_provenance.agents.json_values import (
    Json,
    as_dict,
    as_dicts,
    as_int,
    as_list,
    as_text,
    joined_text,
    json_or_none,
    seconds_from_milliseconds,
)
from git_provenance.agents.tool_calls import Action, set_result
from git_provenance.agents.transcript import Transcript
from git_provenance.agents.vscode.chat_document import read_document
from git_provenance.core.edit_lines import lines_of
from git_provenance.core.session import Event, Session

TOOLS: dict[str, Action] = {
    "run_in_terminal": "shell",
    "read_file": "read",
    "create_file": "write",
    "replace_string_in_file": "replace",
    "multi_replace_string_in_file": "replace",
    "insert_edit_into_file": "replace",
    "apply_patch": "patch",
    "manage_todo_list": "todos",
    "runSubagent": "subagent",
}
_REFUSED = re.compile(r"The user (?:chose to skip|cancelled|denied)")
_NOT_APPLIED = re.compile(r"String replacement failed|Applying patch failed|ERROR")
_EXITED = re.compile(r"\s*Command exited with code (-?\d{1,10})\s*\Z")


def read_session(transcript: Transcript, agent: str, cwd: str) -> Session:
    chat, misfits = read_document(transcript)
    log = EventLog(TOOLS, cwd)
    for number, request in enumerate(map(as_dict, as_list(chat.get("requests"))), 1):
        log.move(number, seconds_from_milliseconds(request.get("timestamp")))
        _read_request(log, request)
    transcript.count = len(as_list(chat.get("requests")))  # an idle chat logs what is typed into its box
    warnings = transcript.warnings() + log.warnings(transcript.label)
    if misfits or not isinstance(chat.get("requests"), list):
        symptom = f"the change on line {misfits[0]} does not fit the chat" if misfits else "it has no list of requests"
        warnings.append(format_warning(transcript.label, symptom))
    return Session(as_text(chat.get("sessionId")), agent, cwd=cwd, events=log.events, warnings=warnings)


def _read_request(log: EventLog, request: Json) -> None:
    details = as_dict(as_dict(request.get("result")).get("metadata"))
    if not isinstance(text := as_dict(request.get("message")).get("text"), str):
        log.note_odd_record()
    log.say("context", joined_text(details.get("renderedUserMessage")))  # with the files that were attached
    if request.get("confirmation") or request.get("isSystemInitiated"):  # as in "Continue to iterate?"
        log.say("context", as_text(text))
    else:
        log.hear(as_text(text))
    log.usage(as_text(request.get("modelId")).removeprefix("copilot/"))
    shown = as_dicts(request.get("response"))
    if rounds := as_dicts(details.get("toolCallRounds")):
        terminals: dict[str, list[Json]] = {}  # by command, the first of them last
        for terminal in filter(None, map(_terminal_details, reversed(shown))):
            terminals.setdefault(terminal["asked"], []).append(terminal)
        for each in rounds:
            _read_round(log, each, as_dict(details.get("toolCallResults")), terminals)
    else:
        _read_panel(log, shown)


def _read_round(log: EventLog, answer: Json, results: Json, terminals: dict[str, list[Json]]) -> None:
    log.move(log.here.at, seconds_from_milliseconds(answer.get("timestamp")))
    log.say("thinking", joined_text(as_dict(answer.get("thinking")).get("text")))
    log.say("message", as_text(answer.get("response")))
    for call in as_dicts(answer.get("toolCalls")):
        made = log.call(as_text(call.get("name")), call.get("arguments"))
        output, first = _text_of(results.get(as_text(call.get("id")))), made[0]
        terminal = terminals[first.text].pop() if first.kind == "command" and terminals.get(first.text) else {}
        if _REFUSED.match(output) or (first.kind == "edit" and _NOT_APPLIED.match(output)):
            set_result(made, "failed", output, None)
        elif first.kind != "command":
            set_result(made, "done", output, None)
        elif not as_dict(json_or_none(as_text(call.get("arguments")))).get("isBackground"):
            _finish_command(first, terminal, output)


def _read_panel(log: EventLog, parts: list[Json]) -> None:
    """While a request runs, and after one was cancelled, there is only what the panel shows."""
    words = ""
    for part in parts:
        kind, terminal = part.get("kind"), _terminal_details(part)
        if kind in (None, "markdownContent"):
            words += as_text(part.get("value") or as_dict(part.get("content")).get("value"))
        elif kind == "inlineReference":
            words += _path(part.get("inlineReference")).replace("\\", "/").rpartition("/")[2]
        elif kind == "textEditGroup" or terminal:
            log.say("message", words.strip().strip("`"))  # an edit is shown in an empty code block
            words = ""
            if terminal:
                _finish_command(log.call("run_in_terminal", {"command": terminal["asked"]})[0], terminal, "")
                continue
            texts = (as_text(edit.get("text")) for group in as_list(part.get("edits")) for edit in as_dicts(group))
            added = [line for text in texts for line in lines_of(text)]
            log.events.append(replace(log.new("edit"), path=_path(part.get("uri")), added=added))
    log.say("message", re.sub(r"\A\s*```\n", "", words))


def _terminal_details(part: Json) -> Json:
    data = as_dict(part.get("toolSpecificData"))
    if data.get("kind") != "terminal":
        return {}
    line = as_dict(data.get("commandLine"))
    return {
        "asked": as_text(line.get("original") or data.get("command")),
        "ran": as_text(line.get("userEdited")),
        "code": as_int(as_dict(data.get("terminalCommandState")).get("exitCode")),
        "output": as_text(as_dict(data.get("terminalCommandOutput")).get("text")),
    }


def _finish_command(command: Event, terminal: Json, output: str) -> None:
    code = terminal.get("code")
    if exited := _EXITED.search(output[-200:]):
        code, output = int(exited[1]), output.removesuffix(exited[0])
    command.text = terminal.get("ran") or command.text
    set_result([command], "done", output or terminal.get("output", ""), None, code)


def _path(address: object) -> str:
    return as_text(as_dict(address).get("fsPath") or as_dict(address).get("path"))


def _text_of(result: object) -> str:
    """A tool's result is text, or the tree of the prompt that was rendered from it."""
    pieces, waiting = [], [result]
    while waiting:
        if isinstance(node := waiting.pop(), str):
            pieces.append(node)
        elif isinstance(node, list):
            waiting += reversed(node)
        elif isinstance(node, dict):
            if node.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
            waiting += (node.get(key) for key in ("content", "value", "node", "children", "text"))
    return "".join(pieces)
