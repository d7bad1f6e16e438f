"""What Gemini CLI tells a hook of a shell command that has ended: the report that its transcript gets afterwards."""

from __future__ import annotations

from git_provenance.agents.event_log import EventLog
from git_provenance.agents.gemini.tools import TOOLS, add_call
from git_provenance.agents.hook_dialect import ShellCall
from git_provenance.agents.json_values import Json, as_dict, as_text


def shell_call(payload: Json) -> ShellCall | None:
    response = as_dict(payload.get("tool_response"))
    call = {
        "name": "run_shell_command",
        "args": payload.get("tool_input"),
        "status": "error" if response.get("error") else "success",
        "result": response.get("llmContent"),
    }
    [command] = add_call(EventLog(TOOLS, as_text(payload.get("cwd"))), call)
    return ShellCall(command, None) if command.outcome in ("done", "interrupted") else None
