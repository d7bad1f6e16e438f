"""What Cursor tells a hook of a shell command that has ended. Its transcript has none of this."""

from __future__ import annotations

import posixpath

from git_provenance.agents.hook_dialect import ShellCall
from git_provenance.agents.json_values import Json, as_dict, as_int, as_list, as_text, json_or_none
from git_provenance.core.session import Event


def shell_call(payload: Json) -> ShellCall | None:
    arguments, result = as_dict(payload.get("tool_input")), payload.get("tool_output")
    result = as_dict(json_or_none(result) if isinstance(result, str) else result)
    if payload.get("tool_name") != "Shell" or arguments.get("is_background") or arguments.get("block_until_ms") == 0:
        return None
    workspace = as_text(payload.get("cwd")) or next(map(as_text, as_list(payload.get("workspace_roots"))), "")
    folder = as_text(arguments.get("working_directory") or arguments.get("cwd"))
    command = Event("command", 0, cwd=posixpath.join(workspace, folder), text=as_text(arguments.get("command")))
    command.exit_code = as_int(result.get("exitCode"))
    if command.exit_code is not None:
        parts = (result.get("output") or result.get("stdout"), result.get("stderr"))
        command.output = "\n".join(filter(None, map(as_text, parts)))
    elif payload.get("failure_type") in ("error", "timeout"):  # without a code, it can show a failure but no pass
        command.output, command.outcome = as_text(payload.get("error_message")), "interrupted"
    else:
        return None
    duration = payload.get("duration")
    return ShellCall(command, duration if isinstance(duration, int | float) else None)
