"""What each of Gemini CLI's tool calls and results means."""

from __future__ import annotations

import re

from git_provenance.agents.event_log import EventLog
from git_provenance.agents.json_values import Json, as_dict, as_dicts, as_text, joined_text, json_or_none
from git_provenance.agents.tool_calls import Action, set_result
from git_provenance.core.session import Event, Outcome
from git_provenance.core.timestamps import parse_time

TOOLS: dict[str, Action] = {
    "run_shell_command": "shell",
    "read_file": "read",
    "write_file": "write",
    "replace": "replace",
    "write_todos": "todos",
    "invoke_agent": "subagent",
    "delegate_to_agent": "subagent",
    "activate_skill": "skill",
}
_OUTCOMES: dict[str, Outcome] = {"success": "done", "error": "failed", "cancelled": "interrupted"}
_WAITING = ("validating", "scheduled", "executing", "awaiting_approval")
_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the last line up
_STOPPED = re.compile(r"Command was (?:automatically )?cancelled")
_BACKGROUND = re.compile(r"Command (?:moved to|is running in) (?:the )?background")


def add_call(log: EventLog, call: Json) -> list[Event]:
    made, status = log.call(as_text(call.get("name")), call.get("args")), as_text(call.get("status"))
    if status not in _OUTCOMES:
        if status not in _WAITING:
            log.note_odd_record()
        return made
    outcome, output, code = _OUTCOMES[status], _output(call.get("result")), None
    if outcome == "interrupted" and "User denied" in output[:200]:
        outcome = "failed"
    elif made[0].kind == "command":
        if outcome == "done" and (as_dict(call.get("args")).get("is_background") or _BACKGROUND.match(output)):
            return made
        outcome, output, code = _shell_result(outcome, output)
        if outcome == "done" and code is None:
            log.note_odd_record()
    elif made[0].kind == "subagent":
        answer = output.partition("\nResult:\n")[2] or output
        output = as_text(as_dict(json_or_none(answer)).get("response")) or answer
    set_result(made, outcome, output, parse_time(call.get("timestamp")), code)
    return made


def _output(result: object) -> str:
    responses = (as_dict(as_dict(part.get("functionResponse")).get("response")) for part in as_dicts(result))
    text = joined_text([response.get("output") or response.get("error") for response in responses])
    text = (text or joined_text(result)).strip()
    return text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()


def _shell_result(outcome: Outcome, report: str) -> tuple[Outcome, str, int | None]:
    """A failing command is a successful call, and newer versions leave out an exit code of 0."""
    if _STOPPED.match(report):
        return "interrupted", report, None
    lines, trailer = report.split("\n"), {}
    for name in _TRAILER:
        if lines and lines[-1].startswith(f"{name}: "):
            trailer[name] = lines.pop().removeprefix(f"{name}: ")
    if not trailer:
        return outcome, report, None
    # Without a code, a last line like this may be the tool's own word that the command never ended.
    doubtful = outcome != "done" or (bool(lines) and lines[-1].startswith("Error: ") and lines[-1] != "Error: (none)")
    body = "\n".join(lines).removesuffix("\nError: (none)")
    start = re.search(r"^Output: ?", body, re.M) if body.startswith(("Command: ", "Output:")) else None
    output = body[start.end() :] if start else body
    output = "" if output == "(empty)" else output
    if outcome == "interrupted" or trailer.get("Signal", "0") not in ("0", "(none)"):
        return "interrupted", output, None
    if "Exit Code" in trailer:
        return "done", output, int(trailer["Exit Code"]) if re.fullmatch(r"-?\d{1,10}", trailer["Exit Code"]) else None
    reworded = bool(lines) and re.match(r"(?i)\W*exit\b", lines[-1])
    return "done", output, None if doubtful or reworded or "Process Group PGID" not in trailer else 0
