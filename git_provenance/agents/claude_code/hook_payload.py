"""What Claude Code tells a hook of a shell command that has succeeded. One that failed is in the transcript."""

from __future__ import annotations

from git_provenance.agents.hook_dialect import ShellCall
from git_provenance.agents.json_values import Json, as_dict, as_int, as_text
from git_provenance.agents.saved_output import CUT_MARK
from git_provenance.core.session import Event


def shell_call(payload: Json) -> ShellCall | None:
    arguments, result = as_dict(payload.get("tool_input")), as_dict(payload.get("tool_response"))
    if "stdout" not in result or arguments.get("run_in_background") or result.get("backgroundTaskId"):
        return None
    parts = (result.get("stdout"), result.get("stderr"), result.get("persistedOutputPath") and CUT_MARK)
    command = Event("command", 0, cwd=as_text(payload.get("cwd")), text=as_text(arguments.get("command")))
    command.output = "\n".join(filter(None, map(as_text, parts)))
    if result.get("interrupted"):
        command.outcome = "interrupted"
    elif not result.get("returnCodeInterpretation"):
        command.exit_code = 0
    return ShellCall(command, as_int(payload.get("duration_ms")))
